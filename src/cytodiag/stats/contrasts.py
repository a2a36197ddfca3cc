"""Whether two results differ by more than chance."""

import math
from collections.abc import Sequence

from scipy.special import ndtr, stdtr

from cytodiag.arrays import Floats
from cytodiag.stats.intervals import Estimate, auc_error, estimate, symmetric
from cytodiag.stats.samples import FoldedSample


class Contrast(Estimate):
    p: float


def auc_difference(sample: FoldedSample, differences: Floats) -> Contrast:
    """The mean of paired differences in fold AUC, with the corrected t's two-sided `p`."""
    mean, error = differences.mean(), _paired_error(sample, differences)
    p = 2 * stdtr(sample.degrees, -abs(mean) / error)
    return {**estimate(mean, symmetric(mean, sample.quantile * error)), "p": float(p)}


def no_skill_p(sample: FoldedSample, aucs: Floats) -> float:
    """The one-sided p-value for an AUC above 0.5.

    A few folds can agree by luck, so it is never below a rank test's on the count of patients.
    """
    gain = aucs.mean() - 0.5
    by_folds = stdtr(sample.degrees, -gain / max(sample.error(aucs), 1e-12))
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


def _paired_error(sample: FoldedSample, differences: Floats) -> float:
    """Folds that all tie show no spread, which is no proof that there is none."""
    error = sample.error(differences)
    return error if error > 1e-12 else auc_error(0.5, *sample.class_counts)
