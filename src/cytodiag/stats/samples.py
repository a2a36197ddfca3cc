"""The two ways in which predictions are held out. Each knows how uncertain its measures are.

Predictions have the shape (repeats, rows). Repeats never add to the count of patients.
"""

import math
from collections.abc import Sequence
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
    Estimate,
    Z,
    auc_error,
    clustered_error,
    corrected_error,
    effective_count,
    estimate,
    newcombe,
    on_logit_scale,
    symmetric,
    wilson,
)


class Sample:
    """Patients whom a fixed model never saw. The only chance lies in who was sampled."""

    def __init__(self, truth: Binary, patients: Ints) -> None:
        self.truth, self.y, self.weights = truth, truth.y, truth.weights
        self.patients = patients

    def subset(self, rows: Bools) -> "Sample":
        return Sample(self.truth.take(rows), self.patients[rows])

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
        return estimate(share, wilson(share, count))

    def mean(self, values: Floats) -> Estimate:
        if not values.size:
            return estimate(math.nan)
        mean = self.truth.mean(values)
        return estimate(mean, symmetric(mean, self._mean_margin(values)))

    def brier(self, risk: Floats) -> Estimate:
        if not risk.size:
            return estimate(math.nan)
        losses = np.square(risk - self.y)
        score = self.truth.mean(losses)
        # However sure and right the risks were, the sample may have missed a rare gross error.
        unseen = wilson(0.0, effective_count(self.patients, self.weights))[1]
        interval = on_logit_scale(score, self._mean_margin(losses))
        return estimate(score, interval, (score, max(score, unseen)))

    def auc(self, risk: Floats) -> Estimate:
        if not all(self.class_counts):
            return estimate(math.nan)
        value, margin = self._auc(risk)
        return estimate(value, on_logit_scale(value, margin), newcombe(value, *self.class_counts))

    def margin(self, influence: Floats) -> float:
        """A statistic's margin of error, from each prediction's share in its deviation."""
        return Z * clustered_error(influence, self.patients)

    def _effective(self, rows: Bools) -> float:
        return effective_count(self.patients[rows], self.weights[rows])

    def _rate_margin(self, event: Bools, among: Bools, share: float) -> float:
        """Of the count of events."""
        return 0.0  # Wilson's interval is the whole story

    def _mean_margin(self, values: Floats) -> float:
        shares = self.weights / (self.weights.sum() * len(values))
        return self.margin((values - self.truth.mean(values)) * shares)

    def _auc(self, risk: Floats) -> tuple[float, float]:
        value, influence = self._pooled_auc(risk)
        return value, self.margin(influence)

    def _pooled_auc(self, risk: Floats) -> tuple[float, Floats]:
        value = np.mean([ranking.auc(self.truth, repeat) for repeat in risk])
        influence = np.array([ranking.auc_influence(self.truth, repeat) for repeat in risk])
        return float(value), influence / len(risk)


class FoldedSample(Sample):
    """Cross-validation. Training sets vary too, and overlap: Nadeau and Bengio's corrected t."""

    def __init__(self, truth: Binary, patients: Ints, fold_of: Ints) -> None:
        """`fold_of` has the shape (repeats, rows), and numbers the folds across repeats."""
        super().__init__(truth, patients)
        self.fold_of = np.unique(fold_of, return_inverse=True)[1].reshape(fold_of.shape)
        self.sizes = np.bincount(self.fold_of.ravel())
        self.degrees = len(self.sizes) - 1
        self.quantile = float(stdtrit(self.degrees, 0.975))
        classes = (np.broadcast_to(own * self.weights, fold_of.shape) for own in (self.y, ~self.y))
        self.pooled = not all(self._totals(weights).all() for weights in classes)

    @classmethod
    def of(cls, dataset: Dataset, folds: Sequence[Fold]) -> Self:
        fold_of = np.zeros((max(fold.repeat for fold in folds) + 1, len(dataset.y)), dtype=np.intp)
        for number, fold in enumerate(folds):
            fold_of[fold.repeat, fold.test] = number
        return cls(dataset.binary, dataset.patients, fold_of)

    def subset(self, rows: Bools) -> "FoldedSample":
        return FoldedSample(self.truth.take(rows), self.patients[rows], self.fold_of[:, rows])

    def error(self, scores: Floats) -> float:
        return corrected_error(scores, repeats=len(self.fold_of))

    def margin(self, influence: Floats) -> float:
        # Stratified folds can agree more closely than new samples of patients would.
        return float(np.fmax(self._fold_margin(influence), super().margin(influence)))

    def fold_aucs(self, risk: Floats) -> Floats:
        """Each fold's AUC. When folds are pooled, pseudo-values whose mean is the pooled AUC."""
        if self.pooled:
            value, influence = self._pooled_auc(risk)
            return value + len(self.sizes) * self._totals(influence)
        return np.array([ranking.auc(own, risk.take(cells)) for own, cells in self._folds])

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

    def _totals(self, values: Floats) -> Floats:
        return np.bincount(self.fold_of.ravel(), values.ravel()).astype(float)

    def _fold_margin(self, influence: Floats) -> float:
        # With equal folds these totals are the fold scores less their mean. They also serve when
        # folds are unequal, or have nobody to count.
        return self.quantile * self.error(len(self.sizes) * self._totals(influence))

    def _rate_margin(self, event: Bools, among: Bools, share: float) -> float:
        return self._fold_margin((event - share * among) * self.weights)

    def _auc(self, risk: Floats) -> tuple[float, float]:
        scores = self.fold_aucs(risk)
        return min(max(float(scores.mean()), 0.0), 1.0), self.quantile * self.error(scores)
