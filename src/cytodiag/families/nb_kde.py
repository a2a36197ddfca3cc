"""Naive Bayes with a Gaussian kernel density for each class and column (Anvesh, section 2.2.2)."""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import count, positive
from cytodiag.numerics.compiled import exp, kernel
from cytodiag.numerics.logistic import log_odds


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    return {
        "prior": np.array([log_odds(y.sum(), len(y))]),
        "classes": [_support(x[y == label], batch[0]["points"]) for label in (0, 1)],
    }


def _support(rows: Floats, most: int) -> State:
    """Each column's distinct values and their shares, merged with neighbours past `most`."""
    ordered = np.sort(rows.T.copy())
    starts = np.diff(ordered, prepend=-np.inf) > 0
    crowded = starts.sum(axis=1) > most
    starts[crowded] = np.diff(np.arange(len(rows)) * most // len(rows), prepend=-1) > 0
    first = np.flatnonzero(starts)
    sizes = np.diff(first, append=starts.size)
    return {
        "points": np.add.reduceat(ordered.ravel(), first) / sizes,
        "shares": sizes / len(rows),
        "ends": starts.sum(axis=1).cumsum(),  # of each column's stretch of points
    }


def score(state: State, x: Floats, batch: Batch) -> Floats:
    sharpness = np.array([0.5 / candidate["bandwidth"] ** 2 for candidate in batch])
    x = np.ascontiguousarray(x)
    densities = np.zeros((2, len(batch), len(x)))
    for support, density in zip(state["classes"], densities, strict=True):
        points, shares, ends = support["points"], support["shares"], support["ends"]
        if len(ends) != x.shape[1] or len(points) != len(shares):
            raise ValueError("the densities do not fit the columns")
        _add_log_densities(x, points, shares, ends, sharpness, density)
    return state["prior"] + densities[1] - densities[0]


@kernel
def _add_log_densities(
    x: Floats, all_points: Floats, all_shares: Floats, ends: Ints, sharpness: Floats, out: Floats
) -> None:
    for column in range(x.shape[1]):
        start = ends[column - 1] if column else 0
        points, shares = all_points[start : ends[column]], all_shares[start : ends[column]]
        for row in range(len(x)):
            value = x[row, column]
            # The nearest point is factored out, so that a far value does not underflow to log(0).
            nearest = 1e300
            for at in range(len(points)):
                nearest = min(nearest, (value - points[at]) * (value - points[at]))
            for candidate in range(len(sharpness)):
                total, sharp = 0.0, sharpness[candidate]
                for at in range(len(points)):
                    gap = value - points[at]
                    total += shares[at] * exp(min(nearest - gap * gap, 0.0) * sharp)
                out[candidate, row] += np.log(total) - nearest * sharp


FAMILY = Family(
    "nb-kde",
    fit,
    score,
    settings={"bandwidth": positive(0.4), "points": count(512, least=2)},
    grid=[{"bandwidth": [0.1, 0.2, 0.4, 0.8, 1.6], "scaling": ["clipped"]}],
    shared=("bandwidth",),
    holds_rows=True,
    shortcut=(1024, "may have merged neighbouring values of a column into one kernel"),
    title="kernel-density naive Bayes",
)
