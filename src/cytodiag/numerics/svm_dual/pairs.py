"""Sequential minimal optimisation.

Pairs are chosen as in LIBSVM (Fan, Chen and Lin). Each step is made conjugate to the one before
(Torres-Barran, Alaiz and Dorronsoro), which saves most of the steps at a large C.
"""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.numerics.compiled import INDEX_BITS, inlined, subroutine, tagged
from cytodiag.numerics.svm_dual.table import (
    DIAGONAL,
    DIRECTION,
    DUAL,
    FAR,
    FLAT,
    HIGH,
    IMAGE,
    LOW,
    SLOPE,
)


@subroutine
def step_pairs(gram: Floats, table: Floats, steps: int, tolerance: float) -> None:
    for row in range(len(gram)):
        table[DIRECTION, row] = table[IMAGE, row] = 0
    curvature = step = 0.0
    for done in range(steps + 1):
        first = _advance(table, len(gram), step)
        second = _partner(gram, table, first, tolerance)
        if second < 0 or done == steps:
            return
        bend = gram[first, first] + gram[second, second] - 2 * gram[first, second]
        overlap = table[IMAGE, first] - table[IMAGE, second]
        keep = -overlap / curvature if curvature > FLAT else 0.0
        curvature = bend + keep * overlap
        if curvature < FLAT:
            keep, curvature = 0.0, max(bend, FLAT)
        limit = _turn(gram, table, first, second, keep)
        step = (table[SLOPE, first] - table[SLOPE, second]) / curvature
        if step >= limit:  # a wall ends the conjugate chain
            step, curvature = limit, 0.0


@inlined
def _advance(table: Floats, size: int, step: float) -> int:
    """Step along the direction, and return the row that now most wants to rise."""
    best = tagged(-FAR, 0)
    for row in range(size):
        low, high = table[LOW, row], table[HIGH, row]
        dual = table[DUAL, row] + step * table[DIRECTION, row]
        slope = table[SLOPE, row] - step * table[IMAGE, row]
        near = FLAT * (high - low)
        dual = high if dual > high - near else dual
        dual = low if dual < low + near else dual
        table[DUAL, row], table[SLOPE, row] = dual, slope
        best = max(best, tagged(slope if dual < high else -FAR, row))
    return best & INDEX_BITS


@inlined
def _partner(gram: Floats, table: Floats, first: int, tolerance: float) -> int:
    """The row whose fall gains most together with the rise of `first`; -1 at the optimum."""
    top, own = table[SLOPE, first], table[DIAGONAL, first]
    best, widest = 0, 0
    for row in range(len(gram)):
        gap = max(top - table[SLOPE, row], 0.0) * (table[DUAL, row] > table[LOW, row])
        bend = max(own + table[DIAGONAL, row] - 2 * gram[first, row], FLAT)
        best = max(best, tagged(gap * gap / bend, row))
        widest = max(widest, tagged(gap, 0))
    return best & INDEX_BITS if widest > tagged(0.9 * tolerance, 0) else -1


@inlined
def _turn(gram: Floats, table: Floats, first: int, second: int, keep: float) -> float:
    """Point along the pair plus `keep` of the last direction; return the distance to a wall."""
    tightest = 0
    for row in range(len(gram)):
        way = keep * table[DIRECTION, row] + (
            1.0 if row == first else -1.0 if row == second else 0.0
        )
        table[DIRECTION, row] = way
        table[IMAGE, row] = keep * table[IMAGE, row] + gram[first, row] - gram[second, row]
        low, high = table[LOW, row], table[HIGH, row]
        slack = abs((high if way > 0 else low) - table[DUAL, row])
        # Positive numbers sort as their bits do, and a maximum of integers vectorises.
        tightest = max(tightest, int(np.float64(abs(way) / (slack + 1 / FAR)).view(np.int64)))
    return 1 / np.int64(tightest).view(np.float64)
