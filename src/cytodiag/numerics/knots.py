"""Reshaping columns by straight lines between knots, flat beyond the first and the last.

Knots have the shape (2, columns, knots): values, and what they become.
"""

from statistics import NormalDist

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.numerics.compiled import checked_kernel

NORMAL_SCORES = np.linspace(-2.5, 2.5, 17)
FENCE = 2  # widths of the middle 90% beyond it; for a normal column, 8 standard deviations out


def normal_score_knots(x: Floats) -> Floats:
    values = _quantiles(x, np.array([NormalDist().cdf(score) for score in NORMAL_SCORES]))
    # A value that spans several quantiles takes their mean score, weighted by normal density.
    same = (values[:, :, None] == values[:, None, :]) * np.exp(-(NORMAL_SCORES**2) / 2)
    return np.array([values, same @ NORMAL_SCORES / same.sum(axis=2)])


def fence_knots(x: Floats) -> Floats:
    """These change nothing but wild values, such as a blood pressure of 16,000."""
    least, low, high, most = _quantiles(x, np.array([0, 0.05, 0.95, 1])).T
    low, high = np.where(high > low, [low, high], [least, most])
    fences = np.column_stack([low - FENCE * (high - low), high + FENCE * (high - low)])
    return np.array([fences, fences])


def _quantiles(x: Floats, shares: Floats) -> Floats:
    ordered = np.sort(x.T.copy())  # missing values go last
    known = (~np.isnan(ordered)).sum(axis=1, keepdims=True)
    places = (shares * np.maximum(known - 1, 0)).round().astype(np.intp)
    # The smallest and the largest value would each be stored as one patient had it.
    places = np.where(known > 3, places.clip(1, known - 2), places)
    return np.nan_to_num(np.take_along_axis(ordered, places, axis=1))


@checked_kernel
def interpolate(x: Floats, knots: Floats) -> None:
    """np.interp for all columns at once, in place."""
    last = knots.shape[2] - 1
    for row in range(x.shape[0]):
        for column in range(x.shape[1]):
            value = x[row, column]
            if value == value:
                passed = 0
                for knot in range(last + 1):
                    passed += knots[0, column, knot] <= value
                below, above = max(passed - 1, 0), min(passed, last)
                span = knots[0, column, above] - knots[0, column, below]
                share = (value - knots[0, column, below]) / span if span else 0.0
                rise = knots[1, column, above] - knots[1, column, below]
                x[row, column] = knots[1, column, below] + share * rise
