"""The Neyman-Pearson threshold (Tong, Feng and Li) for a required sensitivity."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, expit

from cytodiag.arrays import Floats, Ints

RISK = 0.05  # of the true sensitivity falling short
MARGIN = 4  # standard deviations of the cases' log odds, over their number


@dataclass(frozen=True)
class Cut:
    """A threshold and the rule that set it."""

    risk: float
    aim: float
    supported: float  # with 95% confidence: the aim, or less when there were too few patients
    rule: str = "sensitivity"  # the measure that is aimed for


def choose_cut(log_odds: Floats, weights: Floats, sensitivity: float) -> Cut:
    """From the inner fits' log odds of positive cases.

    The cut is lowered a little, since the same cases chose the settings, which flatters them, and
    the final fit spreads its scores wider than the inner ones. Both effects fade with more cases.
    """
    cut, supported = neyman_pearson(log_odds, weights, sensitivity)
    return Cut(float(expit(cut - MARGIN * log_odds.std() / len(log_odds))), sensitivity, supported)


def neyman_pearson(scores: Floats, weights: Floats, sensitivity: float) -> tuple[float, float]:
    """From independent held-out scores of positive cases: the cut and the sensitivity it supports.

    With too few cases for `sensitivity` the cut is the lowest score, which supports less. Cases of
    unequal weight count as Kish's effective number.
    """
    cases = round(weights.sum() ** 2 / np.square(weights).sum())
    rank = int((bdtr(np.arange(cases), cases, 1 - sensitivity) <= RISK).sum())
    order = np.argsort(scores)
    below = (weights[order].cumsum() - weights[order]) * (cases / weights.sum())
    cut = float(scores[order][np.searchsorted(below, max(rank, 1) - 1, "right") - 1])
    return cut, sensitivity if rank else RISK ** (1 / cases)


def one_row_each(patients: Ints, seed: int) -> Ints:
    """A random row of each patient, since a patient's rows are not independent cases."""
    shuffled = np.random.default_rng(seed).permutation(len(patients))
    return shuffled[np.unique(patients[shuffled], return_index=True)[1]]
