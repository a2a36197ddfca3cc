"""Reshaping columns by straight lines between knots, flat beyond the first and the last.

Knots have the shape (2, columns, knots): values, and what they become.
"""

from statistics import NormalDist

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.numerics.compiled import exact_kernel

NORMAL_SCORES = np.linspace(-2.5, 2.5, 17)
_SHARES = np.array([NormalDist().cdf(score) for score in NORMAL_SCORES])
_ENDS = np.array([0, 0.05, 0.95, 1])
FENCE = 2  # widths of the middle 90% beyond it; for a normal column, 8 standard deviations out


def normal_score_knots(x: Floats) -> Floats:
    values = _quantiles(x, _SHARES)
    # A value that spans several quantiles takes their mean score, weighted by normal density.
    same = (values[:, :, None] == values[:, None, :]) * np.exp(-(NORMAL_SCORES**2) / 2)
    return np.array([values, same @ NORMAL_SCORES / same.sum(axis=2)])


def fence_knots(x: Floats) -> Floats:
    """These change nothing but wild values, such as a blood pressure of 16,000."""
    ends = _quantiles(x, _ENDS)
    middle = np.where(ends[:, 2:3] > ends[:, 1:2], ends[:, 1:3], ends[:, ::3])
    fences = middle + FENCE * (middle - middle[:, ::-1])
    return np.array([fences, fences])


def _quantiles(x: Floats, shares: Floats) -> Floats:
    ordered, out = x.T.copy(), np.zeros((x.shape[1], len(shares)))
    ordered.sort()  # missing values go last
    _pick(ordered, shares, out)
    return out


@exact_kernel
def _pick(ordered: Floats, shares: Floats, out: Floats) -> None:
    for column in range(len(ordered)):
        known = ordered.shape[1]
        while known and np.isnan(ordered[column, known - 1]):
            known -= 1
        # The smallest and the largest value would each be stored as one patient had it.
        spared = 1 if known > 3 else 0
        for at in range(len(shares) if known else 0):
            place = int(np.rint(shares[at] * (known - 1)))
            out[column, at] = ordered[column, min(max(place, spared), known - 1 - spared)]


def interpolate(x: Floats, knots: Floats) -> None:
    """np.interp for all columns at once, in place."""
    if knots.ndim != 3 or knots.shape[:2] != (2, x.shape[1]) or not knots.size:
        raise ValueError("the knots do not fit the columns")
    _interpolate(x, knots)


@exact_kernel
def _interpolate(x: Floats, knots: Floats) -> None:
    last = knots.shape[2] - 1
    for row in range(x.shape[0]):
        for column in range(x.shape[1]):
            value = x[row, column]
            if value == value:
                if last == 1:  # a loop would take three times as long over fences
                    passed = int(knots[0, column, 0] <= value) + int(knots[0, column, 1] <= value)
                else:
                    passed = 0
                    for knot in range(last + 1):
                        passed += knots[0, column, knot] <= value
                below, above = np.uint32(max(passed - 1, 0)), np.uint32(min(passed, last))
                span = knots[0, column, above] - knots[0, column, below]
                share = (value - knots[0, column, below]) / span if span else 0.0
                rise = knots[1, column, above] - knots[1, column, below]
                x[row, column] = knots[1, column, below] + share * rise
