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

    def __init__(self, y: Bools, patients: Ints) -> None:
        self.y = y
        self.patients = patients

    def subset(self, rows: Bools) -> "Sample":
        return Sample(self.y[rows], self.patients[rows])

    @cached_property
    def class_counts(self) -> tuple[float, float]:
        """The effective numbers of positive and of negative patients."""
        return effective_count(self.patients[self.y]), effective_count(self.patients[~self.y])

    def rate(self, event: Bools, among: Bools) -> Estimate:
        """How often `event` holds where `among` does. Both broadcast to (repeats, rows)."""
        event, among = np.broadcast_arrays(event & among, among)
        if not among.any():
            return estimate(math.nan)
        share = np.count_nonzero(event) / np.count_nonzero(among)
        count = sum(effective_count(self.patients[rows]) for rows in among) / len(among)
        # A wider margin becomes a smaller count, as in Korn and Graubard's survey intervals. On the
        # logit scale, one error would give a far wider interval than either none or two.
        if (margin := self._rate_margin(event, among, share)) > 0:
            count = min(count, share * (1 - share) * (Z / margin) ** 2)
        return estimate(share, wilson(share, count))

    def mean(self, values: Floats) -> Estimate:
        if not values.size:
            return estimate(math.nan)
        return estimate(values.mean(), symmetric(values.mean(), self._mean_margin(values)))

    def brier(self, risk: Floats) -> Estimate:
        if not risk.size:
            return estimate(math.nan)
        losses = np.square(risk - self.y)
        score = losses.mean()
        # However sure and right the risks were, the sample may have missed a rare gross error.
        unseen = wilson(0.0, effective_count(self.patients))[1]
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

    def _rate_margin(self, event: Bools, among: Bools, share: float) -> float:
        return 0.0  # Wilson's interval is the whole story

    def _mean_margin(self, values: Floats) -> float:
        return self.margin((values - values.mean()) / values.size)

    def _auc(self, risk: Floats) -> tuple[float, float]:
        value, influence = self._pooled_auc(risk)
        return value, self.margin(influence)

    def _pooled_auc(self, risk: Floats) -> tuple[float, Floats]:
        value = np.mean([ranking.auc(self.y, repeat) for repeat in risk])
        influence = np.array([ranking.auc_influence(self.y, repeat) for repeat in risk])
        return float(value), influence / len(risk)


class FoldedSample(Sample):
    """Cross-validation. Training sets vary too, and overlap: Nadeau and Bengio's corrected t."""

    def __init__(self, y: Bools, patients: Ints, fold_of: Ints) -> None:
        """`fold_of` has the shape (repeats, rows), and numbers the folds across repeats."""
        super().__init__(y, patients)
        self.fold_of = np.unique(fold_of, return_inverse=True)[1].reshape(fold_of.shape)
        self.sizes = np.bincount(self.fold_of.ravel())
        self.degrees = len(self.sizes) - 1
        self.quantile = float(stdtrit(self.degrees, 0.975))
        positives = self._totals(np.broadcast_to(y, fold_of.shape))
        self.pooled = bool(np.any((positives == 0) | (positives == self.sizes)))

    @classmethod
    def of(cls, y: Bools, patients: Ints, folds: Sequence[Fold]) -> Self:
        fold_of = np.zeros((max(fold.repeat for fold in folds) + 1, len(y)), dtype=np.intp)
        for number, fold in enumerate(folds):
            fold_of[fold.repeat, fold.test] = number
        return cls(y, patients, fold_of)

    def subset(self, rows: Bools) -> "FoldedSample":
        return FoldedSample(self.y[rows], self.patients[rows], self.fold_of[:, rows])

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
        return np.array([ranking.auc(y, risk.take(cells)) for y, cells in self._folds])

    @cached_property
    def no_skill_error(self) -> float:
        """The standard error of the AUC of random scores, if the folds were independent."""
        if self.pooled:
            return auc_error(0.5, *self.class_counts)
        folds = [Sample(y, self.patients[cells % len(self.y)]) for y, cells in self._folds]
        return math.hypot(*(auc_error(0.5, *fold.class_counts) for fold in folds)) / len(folds)

    @cached_property
    def _folds(self) -> list[tuple[Bools, Ints]]:
        """Each fold's outcomes, and its places in a flattened (repeats, rows) array."""
        places = np.split(np.argsort(self.fold_of, axis=None), np.cumsum(self.sizes)[:-1])
        return [(self.y[cells % len(self.y)], cells) for cells in places]

    def _totals(self, values: Floats) -> Floats:
        return np.bincount(self.fold_of.ravel(), values.ravel())

    def _fold_margin(self, influence: Floats) -> float:
        # With equal folds these totals are the fold scores less their mean. They also serve when
        # folds are unequal, or have nobody to count.
        return self.quantile * self.error(len(self.sizes) * self._totals(influence))

    def _rate_margin(self, event: Bools, among: Bools, share: float) -> float:
        return self._fold_margin((event - share * among) / np.count_nonzero(among))

    def _auc(self, risk: Floats) -> tuple[float, float]:
        scores = self.fold_aucs(risk)
        return min(max(float(scores.mean()), 0.0), 1.0), self.quantile * self.error(scores)
