"""Where a risk becomes a positive call: a fixed risk, or Tong, Feng and Li's Neyman-Pearson cut."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.special import bdtr, expit, ndtr

from cytodiag.arrays import Floats, Ints
from cytodiag.data.outcome import Binary
from cytodiag.numerics.logistic import log_loss

RISK = 0.05  # of the true sensitivity falling short
MARGIN = 4  # standard deviations of the cases' log odds, over their number
ABOVE = 1e-4  # on the log odds; more than rounding
STEPS = np.linspace(-4, 4, 41)  # bandwidths


@dataclass(frozen=True)
class Cut:
    """A threshold and the rule that set it."""

    risk: float
    aim: float
    supported: float  # with 95% confidence: the aim, or less when there were too few patients
    rule: str = "sensitivity"  # the option that gave the aim


@dataclass(frozen=True)
class Scores:
    """Out-of-fold log odds of one row for each patient and class, to set thresholds by."""

    log_odds: Floats
    truth: Binary

    @classmethod
    def of(cls, log_odds: Floats, truth: Binary, patients: Ints, seed: int) -> Self:
        sides = np.flatnonzero(truth.y), np.flatnonzero(~truth.y & truth.known)
        rows = np.concatenate([own[one_row_each(patients[own], seed)] for own in sides])
        return cls(log_odds[rows], truth.take(rows))

    @property
    def loss(self) -> float:
        return float(log_loss(self.log_odds, self.truth.y.astype(float), self.truth.weights))

    def cut(self, rule: str, aim: float) -> Cut:
        """The cut is moved a little to the safe side, since the same cases chose the settings,
        which flatters them, and the final fit spreads its scores wider than the inner ones. Both
        effects fade with more cases.
        """
        if rule == "threshold":
            return Cut(aim, aim, aim, rule)
        # Specificity is the sensitivity for negative cases, on the reversed scale.
        own, sign = (self.truth.y, 1) if rule == "sensitivity" else (~self.truth.y, -1)
        scores = sign * self.log_odds[own]
        cut, supported = neyman_pearson(scores, self.truth.weights[own], aim)
        # A risk at the threshold is a positive call, so it must lie above the negative cases' cut.
        margin = MARGIN * scores.std() / len(scores) + ABOVE * (sign < 0)
        return Cut(float(expit(sign * (cut - margin))), aim, supported, rule)


def neyman_pearson(scores: Floats, weights: Floats, sensitivity: float) -> tuple[float, float]:
    """From independent held-out scores of positive cases: the cut and the sensitivity it supports.

    With too few cases for `sensitivity` the cut is the lowest score, which supports less.
    Cases of unequal weight count as Kish's effective number.
    """
    cases = round(weights.sum() ** 2 / np.square(weights).sum())
    if not (rank := tolerance_rank(cases, sensitivity)):
        # Smoothing so few scores would break the promise more often.
        return float(scores[weights > 0].min()), RISK ** (1 / cases)
    return smoothed_quantile(scores, weights / weights.sum(), rank / (cases + 1)), sensitivity


@lru_cache
def tolerance_rank(cases: int, sensitivity: float) -> int:
    """The highest score, counted from the lowest, that reaches `sensitivity` with confidence."""
    return int((bdtr(np.arange(cases), cases, 1 - sensitivity) <= RISK).sum())


def smoothed_quantile(scores: Floats, shares: Floats, level: float) -> float:
    """Of a kernel density with the scores' own variance, so that it follows no single case.

    The bandwidth falls quickly in large samples, where a bias would outweigh what is gained.
    """
    width = min(len(scores) ** -0.2, 4 * len(scores) ** -0.5)
    mean, order = shares @ scores, np.argsort(scores)
    centres, shares = mean + (scores[order] - mean) / math.hypot(1, width), shares[order]
    bandwidth = width * math.sqrt(shares @ np.square(centres - mean) * (1 + width**2))
    rough = centres[int(shares[:-1].cumsum().searchsorted(level))]
    if bandwidth < 1e-9:
        return float(rough)
    near, grid = centres < rough + 10 * bandwidth, rough + bandwidth * STEPS
    below = ndtr((grid[:, None] - centres[near]) / bandwidth) @ shares[near]
    return float(np.interp(level, below, grid))


def one_row_each(patients: Ints, seed: int) -> Ints:
    """A random row of each patient, since a patient's rows are not independent cases."""
    shuffled = np.random.default_rng(seed).permutation(len(patients))
    return shuffled[np.unique(patients[shuffled], return_index=True)[1]]
