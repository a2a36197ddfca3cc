"""Lloyd's k-means from a k-means++ start."""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.numerics.compiled import inlined, kernel
from cytodiag.numerics.distances import squared_distances

MOST_ROUNDS = 50


def kmeans(x: Floats, clusters: int, seed: int) -> Floats:
    """The centres. There are fewer than `clusters` when there are fewer distinct rows."""
    x = np.ascontiguousarray(x)
    draws = np.random.default_rng(seed).random(min(clusters, len(x)))
    centres = np.empty((len(draws), x.shape[1]))
    centres = centres[: _spread(x, draws, centres, np.full(len(x), 1e300))]
    _settle(x, centres, np.full(len(x), -1), np.empty_like(centres), np.empty(len(centres)))
    return centres


def nearest_centre(x: Floats, centres: Floats) -> Ints:
    return squared_distances(x, centres).argmin(axis=1)


@inlined
def _distance(x: Floats, row: int, centres: Floats, centre: int) -> float:
    total = 0.0
    for column in range(x.shape[1]):
        gap = x[row, column] - centres[centre, column]
        total += gap * gap
    return total


@kernel
def _spread(x: Floats, draws: Floats, centres: Floats, nearest: Floats) -> int:
    """Draw each centre with a chance in proportion to its squared distance from the others."""
    pick, total = int(draws[0] * len(x)), 0.0
    for centre in range(len(centres)):
        if centre:
            pick, left = 0, draws[centre] * total
            while pick < len(x) - 1 and left >= nearest[pick]:
                left -= nearest[pick]
                pick += 1
        for column in range(x.shape[1]):
            centres[centre, column] = x[pick, column]
        total = 0.0
        for row in range(len(x)):
            nearest[row] = min(nearest[row], _distance(x, row, centres, centre))
            total += nearest[row]
        if total == 0:
            return centre + 1
    return len(centres)


@kernel
def _settle(x: Floats, centres: Floats, owner: Ints, sums: Floats, sizes: Floats) -> None:
    for _ in range(MOST_ROUNDS):
        moved = False
        sums[:] = 0
        sizes[:] = 0
        for row in range(len(x)):
            best, least = 0, 1e300
            for centre in range(len(centres)):
                distance = _distance(x, row, centres, centre)
                if distance < least:
                    best, least = centre, distance
            moved |= owner[row] != best
            owner[row] = best
            sizes[best] += 1
            for column in range(x.shape[1]):
                sums[best, column] += x[row, column]
        if not moved:
            return
        for centre in range(len(centres)):
            if sizes[centre]:
                for column in range(x.shape[1]):
                    centres[centre, column] = sums[centre, column] / sizes[centre]
