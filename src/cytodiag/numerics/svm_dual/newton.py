"""A Newton step on the free rows together.

With few features the kernel is nearly singular, and steps on pairs crawl along its flat valleys.
"""

from cytodiag.arrays import Floats
from cytodiag.numerics.compiled import inlined, subroutine
from cytodiag.numerics.svm_dual.table import DIRECTION, DUAL, HIGH, IMAGE, LOW, SLOPE

RIDGE = 1e-6  # damps the step, and so leaves the optimum where it is
PIVOT = IMAGE  # a spare line of the table


@subroutine
def step_together(matrix: Floats, table: Floats, level: float) -> None:
    """Head for the optimum of these rows; one that meets a wall stays there and the rest go on.

    `matrix` is their kernel, and is overwritten. `level` is their mean slope.
    """
    size = len(matrix)
    if not _invert(matrix, table):
        return
    total = 0.0
    for at in range(size):
        ones = pull = 0.0
        for other in range(size):
            ones += matrix[at, other]
            pull += matrix[at, other] * (table[SLOPE, other] - level)
        table[PIVOT, at], table[DIRECTION, at] = ones, pull
        total += ones
    _constrain(matrix, table, total, _sum(table, size), 1.0)  # the duals keep their sum
    for _ in range(size - 1):
        step, wall = _walk(table, size)
        if wall < 0 or matrix[wall, wall] <= 0:
            return
        for at in range(size):
            table[PIVOT, at] = matrix[wall, at]
        _constrain(matrix, table, matrix[wall, wall], table[DIRECTION, wall], 1 - step)
        for at in range(size):
            matrix[at, wall] = matrix[wall, at] = 0
        table[DIRECTION, wall] = 0


@inlined
def _invert(matrix: Floats, table: Floats) -> bool:
    """In place, by sweeps. False if it is not positive definite, as a sigmoid kernel may not be."""
    size = len(matrix)
    for at in range(size):
        for other in range(size):
            matrix[at, other] = -matrix[at, other]
        matrix[at, at] *= 1 + RIDGE
    for at in range(size):
        bend = matrix[at, at]
        if bend >= 0:
            return False
        for other in range(size):
            table[PIVOT, other] = matrix[at, other]
        _subtract_outer(matrix, table, bend)
        for other in range(size):
            matrix[at, other] = matrix[other, at] = table[PIVOT, other] / bend
        matrix[at, at] = -1 / bend
    return True


@inlined
def _constrain(inverse: Floats, table: Floats, bend: float, excess: float, rest: float) -> None:
    """Take a linear constraint, whose image is in PIVOT, into the inverse and the direction."""
    for at in range(len(inverse)):
        table[DIRECTION, at] = rest * (table[DIRECTION, at] - excess / bend * table[PIVOT, at])
    _subtract_outer(inverse, table, bend)


@subroutine
def _subtract_outer(matrix: Floats, table: Floats, scale: float) -> None:
    for at in range(len(matrix)):
        factor = table[PIVOT, at] / scale
        if factor:
            for other in range(len(matrix)):
                matrix[at, other] -= factor * table[PIVOT, other]


@inlined
def _sum(table: Floats, size: int) -> float:
    total = 0.0
    for at in range(size):
        total += table[DIRECTION, at]
    return total


@inlined
def _walk(table: Floats, size: int) -> tuple[float, int]:
    """Follow the direction to its end or to a wall. Returns the share walked, and that row."""
    moving = 0
    for at in range(size):
        moving += table[DIRECTION, at] != 0
    drift = _sum(table, size) / max(moving, 1)  # from rounding; the duals must keep their sum
    step, wall, edge = 1.0, -1, 0.0
    for at in range(size):
        if table[DIRECTION, at]:
            way = table[DIRECTION, at] = table[DIRECTION, at] - drift
            end = table[HIGH if way > 0 else LOW, at]
            if abs(end - table[DUAL, at]) < step * abs(way):
                step, wall, edge = (end - table[DUAL, at]) / way, at, end
    for at in range(size):
        table[DUAL, at] += step * table[DIRECTION, at]
    if wall >= 0:
        table[DUAL, wall] = edge
    return step, wall
