"""Whether two results differ by more than chance."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, stdtr

from cytodiag.arrays import Floats
from cytodiag.stats.intervals import (
    Estimate,
    Z,
    auc_error,
    corrected_error,
    ends,
    estimate,
    symmetric,
)
from cytodiag.stats.samples import FoldedSample, Sample

DRAWS = 4000


class Contrast(Estimate):
    p: float


class Losses(NamedTuple):
    """A model's (repeats, rows) losses from 0 to 1, and the sample as that model scored it."""

    sample: Sample
    values: Floats

    @classmethod
    def brier(cls, sample: Sample, risk: Floats) -> Self:
        return cls(sample.scored_by(risk), np.square(risk - sample.y, dtype=float))

    @property
    def mean(self) -> float:
        return self.sample.truth.mean(self.values)


def auc_difference(sample: Sample, ours: Floats, theirs: Floats) -> Contrast:
    """Of two sets of (repeats, rows) scores, paired. For fixed ones this is DeLong's test."""
    if not all(sample.class_counts):
        return {**estimate(math.nan), "p": 1.0}
    (one, own), (other, rival) = sample.auc_parts(ours), sample.auc_parts(theirs)
    margin = sample.margin(own - rival)
    # Scores that never disagree, or a lone case, show no spread. That is no proof of none.
    if not margin > 1e-12 or min(sample.class_counts) < 2:
        margin = Z * auc_error(0.5, *sample.class_counts)
    return contrast(one - other, margin)


def loss_difference(ours: Losses, theirs: Losses) -> Contrast:
    return contrast(*_gap(ours, theirs))


def confidence_set_p(losses: dict[str, Losses]) -> dict[str, float]:
    """Hansen, Lunde and Nason's model confidence set: the level at which each model leaves it.

    The model that lags most is dropped in turn, and is judged against the largest lag that chance
    gives among those that were left.
    """
    if len(own := list(losses.values())) < 2:
        return dict.fromkeys(losses, 1.0)
    lags = np.zeros((len(own), len(own)))
    for a, b in combinations(range(len(own)), 2):
        gap, margin = _gap(own[a], own[b])
        lags[a, b], lags[b, a] = Z * gap / margin, -Z * gap / margin
    by_chance, left, p = _lags_by_chance(own), list(range(len(own))), np.ones(len(own))
    level = 0.0
    while len(left) > 1:
        among = np.ix_(left, left)
        level = max(level, np.mean(by_chance[among].max(axis=(0, 1)) >= lags[among].max()))
        p[left.pop(lags[among].max(axis=1).argmax())] = level
    return dict(zip(losses, p.tolist(), strict=True))


def no_skill_p(sample: FoldedSample, aucs: Floats) -> float:
    """The one-sided p-value for an AUC above 0.5.

    A few folds can agree by luck, so it is never below a rank test's on the count of patients.
    """
    gain = aucs.mean() - 0.5
    by_folds = stdtr(sample.degrees, -gain / max(corrected_error(aucs, len(sample.fold_of)), 1e-12))
    return float(max(by_folds, ndtr(-gain / auc_error(0.5, *sample.class_counts))))


def no_skill_p_by_site(sample: FoldedSample, aucs: Floats) -> float:
    """The same for folds that the user gave: a rank test, widened as in the corrected t.

    Hospitals differ in how well a model works, and a t over a few of them would read that as doubt
    that it works at all.
    """
    error = sample.no_skill_error * math.sqrt(1 + len(aucs) / sample.degrees)
    return float(ndtr((0.5 - aucs.mean()) / error))


def holm(p_values: dict[str, float]) -> dict[str, float]:
    """Adjust p-values for having made all of these tests."""
    adjusted, highest = {}, 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = adjusted[name] = min(1.0, max(highest, (len(p_values) - rank) * p_values[name]))
    return adjusted


def permutation_p(observed: float, permuted: Sequence[float]) -> float:
    """The real labelling counts as one of the permutations, so this is never zero."""
    return (1 + sum(value >= observed - 1e-12 for value in permuted)) / (1 + len(permuted))


def contrast(gap: float, margin: float) -> Contrast:
    return {**estimate(gap, symmetric(gap, margin)), "p": float(2 * ndtr(-Z * abs(gap) / margin))}


def _gap(ours: Losses, theirs: Losses) -> tuple[float, float]:
    """A mean and its margin, which is never less than what one more patient could overturn."""
    sample = max(ours.sample, theirs.sample, key=lambda own: own.ties)  # the less stable model's
    gap, _, high = ends(sample.mean(ours.values - theirs.values))
    return gap, float(np.fmax(high - gap, 1 / sum(sample.class_counts)))


def _lags_by_chance(losses: list[Losses]) -> Floats:
    """(models, models, draws) of standard normal differences, correlated as the losses are."""
    sample = losses[0].sample
    centred = ((own.values.mean(axis=0) - own.mean) * sample.weights for own in losses)
    totals = np.array([np.bincount(sample.patients, own) for own in centred])
    variances, axes = np.linalg.eigh(totals @ totals.T)
    # The symmetric root, unlike the axes, is the same on every machine.
    root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
    gaps = root[:, None] - root
    gaps /= np.linalg.norm(gaps, axis=2, keepdims=True) + 1e-9
    return gaps @ np.random.default_rng(0).normal(size=(len(losses), DRAWS))
