"""The SVM dual, by conjugate sequential minimal optimisation along a path of C.

Pairs are chosen as in LIBSVM (Fan, Chen and Lin). Each step is made conjugate to the one before
(Torres-Barran, Alaiz and Dorronsoro), which saves most of the steps at a large C.
With b = sign * alpha the problem is to maximise sign.b - b'Kb / 2, with sum(b) = 0 and b in a box.
"""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.numerics.compiled import INDEX_BITS, inlined, kernel, tagged

TOLERANCE = 1e-3  # LIBSVM's
MOST_ROUNDS = 20_000
FAR = 1e30
FLAT = 1e-12
MOST_COST = 1e9  # beyond it, FLAT of the box's width is no longer a negligible dual
# The rows of a problem's table. The last two are the last direction and the kernel times it.
DUAL, SLOPE, LOW, HIGH, DIAGONAL, DIRECTION, IMAGE = range(7)


def solve_path(gram: Floats, sign: Floats, costs: Floats) -> tuple[Floats, Floats]:
    """Dual coefficients (costs, rows) and intercepts. Each C starts from the one below it."""
    size = len(sign)
    duals, intercepts = np.empty((len(costs), size)), np.empty(len(costs))
    tables, room = np.empty((2, 7, size)), np.empty(size * size)
    _follow_path(gram, sign, costs, duals, intercepts, tables, room, np.empty(size, np.uint32))
    return duals, intercepts


@kernel
def _follow_path(
    gram: Floats,
    sign: Floats,
    costs: Floats,
    duals: Floats,
    intercepts: Floats,
    tables: Floats,
    room: Floats,
    active: Ints,
) -> None:
    table = tables[0]
    for row in range(len(sign)):
        table[DUAL, row], table[SLOPE, row], table[DIAGONAL, row] = 0, sign[row], gram[row, row]
    for place in range(len(costs)):
        _widen(table, sign, costs[place], costs[place] / costs[max(place - 1, 0)])
        for _ in range(MOST_ROUNDS):
            top, bottom = _extremes(table)
            if top - bottom < TOLERANCE:
                break
            _solve_active(gram, table, top, bottom, tables[1], room, active)
        intercepts[place] = _intercept(table)
        for row in range(len(sign)):
            duals[place, row] = table[DUAL, row]


@inlined
def _widen(table: Floats, sign: Floats, cost: float, growth: float) -> None:
    """Set the box for a new C, and scale the solution up with it if that is the better start."""
    linear = quadratic = 0.0
    for row in range(len(sign)):
        linear += sign[row] * table[DUAL, row]
        quadratic += table[DUAL, row] * (sign[row] - table[SLOPE, row])
    scale = growth if linear > quadratic * (growth + 1) / 2 * 0.5 else 1.0
    for row in range(len(sign)):
        bound = table[DUAL, row] != 0 and table[DUAL, row] == table[LOW, row] + table[HIGH, row]
        table[DUAL, row] = sign[row] * cost if bound and scale > 1 else table[DUAL, row] * scale
        table[SLOPE, row] = sign[row] - scale * (sign[row] - table[SLOPE, row])
        table[LOW, row], table[HIGH, row] = min(sign[row] * cost, 0), max(sign[row] * cost, 0)


@inlined
def _extremes(table: Floats) -> tuple[float, float]:
    """The steepest slope that can rise and the flattest that can fall. Optimal when they meet."""
    top, bottom = -FAR, FAR
    for row in range(table.shape[1]):
        top = max(top, table[SLOPE, row] if table[DUAL, row] < table[HIGH, row] else -FAR)
        bottom = min(bottom, table[SLOPE, row] if table[DUAL, row] > table[LOW, row] else FAR)
    return top, bottom


@inlined
def _intercept(table: Floats) -> float:
    total, free = 0.0, 0
    for row in range(table.shape[1]):
        if table[LOW, row] < table[DUAL, row] < table[HIGH, row]:
            total, free = total + table[SLOPE, row], free + 1
    top, bottom = _extremes(table)
    return total / free if free else (top + bottom) / 2


@inlined
def _solve_active(
    gram: Floats, table: Floats, top: float, bottom: float, part: Floats, room: Floats, active: Ints
) -> None:
    """Work for a while on the rows that could still move, packed together."""
    rows, size = table.shape[1], 0
    for row in range(rows):
        rises = table[DUAL, row] < table[HIGH, row] and table[SLOPE, row] >= bottom
        falls = table[DUAL, row] > table[LOW, row] and table[SLOPE, row] <= top
        active[size] = row
        size += rises or falls
    if size > 0.6 * rows:  # not worth the packing
        _descend(gram, table, rows // 8 + 10)
        return
    packed = room[: size * size].reshape(size, size)
    for at in range(size):
        for line in range(DIAGONAL + 1):
            part[line, at] = table[line, active[at]]
        source = gram[active[at]]
        for other in range(size):
            packed[at, other] = source[active[other]]
    _descend(packed, part, 2 * size + 10)
    for at in range(size):
        moved = part[DUAL, at] - table[DUAL, active[at]]
        if moved:
            table[DUAL, active[at]], source = part[DUAL, at], gram[active[at]]
            for row in range(rows):
                table[SLOPE, row] -= moved * source[row]


@kernel
def _descend(gram: Floats, table: Floats, steps: int) -> None:
    for row in range(len(gram)):
        table[DIRECTION, row] = table[IMAGE, row] = 0
    curvature = step = 0.0
    for done in range(steps + 1):
        first = _advance(table, len(gram), step)
        second = _partner(gram, table, first)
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
def _partner(gram: Floats, table: Floats, first: int) -> int:
    """The row whose fall gains most together with the rise of `first`; -1 at the optimum."""
    top, own = table[SLOPE, first], table[DIAGONAL, first]
    best, widest = 0, 0
    for row in range(len(gram)):
        gap = max(top - table[SLOPE, row], 0.0) * (table[DUAL, row] > table[LOW, row])
        bend = max(own + table[DIAGONAL, row] - 2 * gram[first, row], FLAT)
        best = max(best, tagged(gap * gap / bend, row))
        widest = max(widest, tagged(gap, 0))
    return best & INDEX_BITS if widest > tagged(0.9 * TOLERANCE, 0) else -1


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
        tightest = max(tightest, np.float64(abs(way) / (slack + 1 / FAR)).view(np.int64))
    return 1 / np.int64(tightest).view(np.float64)
