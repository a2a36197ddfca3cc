"""The two ways in which predictions are held out. Each knows how uncertain its measures are.

Predictions have the shape (repeats, rows). Repeats never add to the count of patients.
"""

import math
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import stdtrit

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.data.outcome import Binary
from cytodiag.fitting.folds import Fold
from cytodiag.stats import ranking
from cytodiag.stats.intervals import (
    Bounds,
    Estimate,
    Z,
    auc_error,
    clustered_error,
    effective_count,
    estimate,
    newcombe,
    on_logit_scale,
    symmetric,
    wilson,
)

# Of a variance, for the overlap of training sets. docs/statistics.md gives the resulting coverage.
INFLATION = 1.6
SMOOTHNESS = 0.25  # how much a moving block adds to a score's variance, beside a rate's


class Sample:
    """Patients whom a fixed model never saw. The only chance lies in who was sampled."""

    def __init__(self, truth: Binary, patients: Ints) -> None:
        self.truth, self.y, self.weights = truth, truth.y, truth.weights
        self.patients = patients
        self.ties = 0.0  # about the chance that two patients of a fold share a middling risk

    def scored_by(self, risk: Floats) -> Self:
        """For the measures of the model that gave these risks."""
        return self

    def subset(self, rows: Bools) -> "Sample":
        return Sample(self.truth.within(rows), self.patients[rows])

    @cached_property
    def class_counts(self) -> tuple[float, float]:
        """The effective numbers of positive and of negative patients."""
        return self._effective(self.y), self._effective(~self.y)

    def count(self, rows: Bools) -> float:
        """Of (repeats, rows), in one pass through the data: the mean over repeats."""
        mean = float((rows @ self.weights).sum()) / len(rows)
        return int(mean) if mean.is_integer() else mean

    def rate(self, event: Bools, among: Bools) -> Estimate:
        """How often `event` holds where `among` does. Both broadcast to (repeats, rows)."""
        event, among = np.broadcast_arrays(event & among, among)
        if not (total := (among @ self.weights).sum()):
            return estimate(math.nan)
        share = (event @ self.weights).sum() / total
        count = sum(map(self._effective, among)) / len(among)
        # A wider margin becomes a smaller count, as in Korn and Graubard's survey intervals. On the
        # logit scale, one error would give a far wider interval than either none or two.
        if (margin := self._rate_margin(event, among, share) / total) > 0:
            count = min(count, share * (1 - share) * (Z / margin) ** 2)
        return estimate(share, self._rate_interval(share, count))

    def mean(self, values: Floats) -> Estimate:
        if not values.size:
            return estimate(math.nan)
        mean = self.truth.mean(values)
        return estimate(mean, symmetric(mean, self._mean_margin(values)))

    def brier(self, risk: Floats) -> Estimate:
        return self.mean_loss(np.square(risk - self.y))

    def mean_loss(self, losses: Floats) -> Estimate:
        """Of losses from 0 to 1."""
        if not losses.size:
            return estimate(math.nan)
        score = self.truth.mean(losses)
        # However sure and right the risks were, the sample may have missed a rare gross error.
        unseen = wilson(0.0, effective_count(self.patients, self.weights))[1]
        interval = on_logit_scale(score, self._mean_margin(losses))
        return estimate(score, interval, (score, max(score, unseen)))

    def auc(self, risk: Floats) -> Estimate:
        if not all(self.class_counts):
            return estimate(math.nan)
        value, influence = self.auc_parts(risk)
        interval = on_logit_scale(value, self.margin(influence))
        return estimate(value, interval, newcombe(value, *self.class_counts))

    def auc_parts(self, risk: Floats) -> tuple[float, Floats]:
        """The AUC, and each prediction's share in its deviation."""
        value = np.mean([ranking.auc(self.truth, repeat) for repeat in risk])
        influence = np.array([ranking.auc_influence(self.truth, repeat) for repeat in risk])
        return float(value), influence / len(risk)

    def ranked(self, risk: Floats) -> list[tuple[Binary, Floats]]:
        """The sets of cases whose AUCs are averaged."""
        return [(self.truth, repeat) for repeat in risk]

    def margin(self, influence: Floats) -> float:
        """A statistic's margin of error, from each prediction's share in its deviation."""
        return Z * clustered_error(influence, self.patients)

    def _effective(self, rows: Bools) -> float:
        return effective_count(self.patients[rows], self.weights[rows])

    def _rate_interval(self, share: float, count: float) -> Bounds:
        return wilson(share, count)

    def _rate_margin(self, event: Bools, among: Bools, share: float) -> float:
        """Of the count of events."""
        return 0.0  # Wilson's interval is the whole story

    def _mean_margin(self, values: Floats) -> float:
        shares = self.weights / (self.weights.sum() * len(values))
        return self.margin((values - self.truth.mean(values)) * shares)


class FoldedSample(Sample):
    """Cross-validation. Training sets vary too, and overlap, which inflates every variance."""

    def __init__(self, truth: Binary, patients: Ints, fold_of: Ints) -> None:
        """`fold_of` has the shape (repeats, rows), and numbers the folds across repeats."""
        super().__init__(truth, patients)
        self.fold_of = np.unique(fold_of, return_inverse=True)[1].reshape(fold_of.shape)
        self.sizes = np.bincount(self.fold_of.ravel())
        self.degrees = len(self.sizes) - 1
        classes = (np.broadcast_to(own * self.weights, fold_of.shape) for own in (self.y, ~self.y))
        self.pooled = not all(self._totals(weights).all() for weights in classes)

    @classmethod
    def of(cls, dataset: Dataset, folds: Sequence[Fold]) -> Self:
        fold_of = np.zeros((max(fold.repeat for fold in folds) + 1, len(dataset.y)), dtype=np.intp)
        for number, fold in enumerate(folds):
            fold_of[fold.repeat, fold.test] = number
        return cls(dataset.binary, dataset.patients, fold_of)

    def scored_by(self, risk: Floats) -> Self:
        """A tree gives blocks of cases one risk, and a refit moves whole blocks. The more that
        risks tie, the further the final model can lie from the mean of the folds' models.
        """
        scored, codes = copy(self), np.unique(risk, return_inverse=True)[1].reshape(risk.shape)
        if risk.size and codes.max() + 1 < risk.size and (pairs := self._pairs(self.fold_of, 1.0)):
            # Blocks with a risk near 0 or 1 stay where they are.
            doubt = (4 * risk * (1 - risk)) ** 0.25
            scored.ties = self._pairs(codes * len(self.sizes) + self.fold_of, doubt) / pairs
        return scored

    def subset(self, rows: Bools) -> "FoldedSample":
        return FoldedSample(self.truth.within(rows), self.patients[rows], self.fold_of[:, rows])

    def margin(self, influence: Floats) -> float:
        return self._margin(influence, SMOOTHNESS * self.ties)

    def auc_parts(self, risk: Floats) -> tuple[float, Floats]:
        if self.pooled:
            return super().auc_parts(risk)
        scores, influence = self.fold_aucs(risk), np.zeros(risk.size)
        for (own, cells), excess in zip(self._folds, scores - scores.mean(), strict=True):
            shares = own.weights / np.where(own.y, *own.totals) / 2
            influence[cells] = ranking.auc_influence(own, risk.take(cells)) + excess * shares
        return float(np.clip(scores.mean(), 0, 1)), influence.reshape(risk.shape) / len(scores)

    def fold_aucs(self, risk: Floats) -> Floats:
        """Each fold's AUC. When folds are pooled, pseudo-values whose mean is the pooled AUC."""
        if self.pooled:
            value, influence = self.auc_parts(risk)
            return value + len(self.sizes) * self._totals(influence)
        return np.array([ranking.auc(*fold) for fold in self.ranked(risk)])

    def ranked(self, risk: Floats) -> list[tuple[Binary, Floats]]:
        if self.pooled:
            return super().ranked(risk)
        return [(own, risk.take(cells)) for own, cells in self._folds]

    @cached_property
    def no_skill_error(self) -> float:
        """The standard error of the AUC of random scores, if the folds were independent."""
        if self.pooled:
            return auc_error(0.5, *self.class_counts)
        folds = [Sample(own, self.patients[cells % len(self.y)]) for own, cells in self._folds]
        return math.hypot(*(auc_error(0.5, *fold.class_counts) for fold in folds)) / len(folds)

    @cached_property
    def _folds(self) -> list[tuple[Binary, Ints]]:
        """Each fold's outcomes, and its places in a flattened (repeats, rows) array."""
        places = np.split(np.argsort(self.fold_of, axis=None), np.cumsum(self.sizes)[:-1])
        return [(self.truth.take(cells % len(self.y)), cells) for cells in places]

    def _pairs(self, blocks: Ints, factor: Floats | float) -> float:
        """The weight of the pairs of different patients' rows that share a block."""
        weights = np.broadcast_to(self.weights * factor, blocks.shape).ravel()
        keys = blocks, blocks * (self.patients.max() + 1) + self.patients
        together, own = (
            np.bincount(np.unique(key.ravel(), return_inverse=True)[1], weights) for key in keys
        )
        return max(float(together @ together - own @ own), 0.0)

    def _totals(self, values: Floats) -> Floats:
        return np.bincount(self.fold_of.ravel(), values.ravel()).astype(float)

    def _margin(self, influence: Floats, jumps: float) -> float:
        """From the spread between patients or that between folds, whichever is wider.

        The share `jumps` of one fold's variance belongs to the model, and is not averaged away.
        """
        by_patient, folds = super().margin(influence), len(self.sizes) / len(self.fold_of)
        if folds <= 1:
            return math.sqrt(INFLATION) * by_patient
        # With equal folds these totals are the fold scores less their mean. They also serve when
        # folds are unequal, or have nobody to count.
        variance = (len(self.sizes) * self._totals(influence)).var(ddof=1)
        # A few folds, such as hospitals, say little about their own spread.
        by_fold = max(INFLATION * Z**2, stdtrit(self.degrees, 0.975) ** 2) * variance / folds
        return math.sqrt(np.fmax(by_fold, INFLATION * by_patient**2) + Z**2 * jumps * variance)

    def _rate_margin(self, event: Bools, among: Bools, share: float) -> float:
        return self._margin((event - share * among) * self.weights, self.ties)

    def _rate_interval(self, share: float, count: float) -> Bounds:
        """A refit can call all cases or none, which one or two exceptions do not rule out."""
        low, high = wilson(share, count)
        return 0.0 if share * count <= 2 else low, 1.0 if (1 - share) * count <= 2 else high
