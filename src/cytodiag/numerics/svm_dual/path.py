"""Solving for each C in turn, starting from the solution for the one below it."""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.errors import InputError
from cytodiag.numerics.compiled import inlined, kernel
from cytodiag.numerics.svm_dual.newton import step_together
from cytodiag.numerics.svm_dual.pairs import step_pairs
from cytodiag.numerics.svm_dual.table import (
    DIAGONAL,
    DUAL,
    HIGH,
    LOW,
    SLOPE,
    TOLERANCE,
    adopt,
    extremes,
    list_free,
    pack,
)

MOST_ROUNDS = 20_000


def solve_path(
    gram: Floats, sign: Floats, costs: Floats, tolerances: Floats | float = TOLERANCE
) -> tuple[Floats, Floats]:
    """Dual coefficients (costs, rows) and intercepts, for rising `costs`."""
    size = len(sign)
    duals, intercepts = np.empty((len(costs), size)), np.full(len(costs), np.nan)
    table, part = np.zeros((2, 7, size))
    table[SLOPE], table[DIAGONAL] = sign, gram.diagonal()
    room, rows = np.empty(size * size), np.empty(size, np.uint32)
    _follow_path(
        gram,
        sign,
        costs,
        np.full(len(costs), tolerances),
        duals,
        intercepts,
        table,
        part,
        room,
        rows,
    )
    if np.isnan(intercepts).any():
        raise InputError(
            f"The SVM found no solution with C = {costs[np.isnan(intercepts)][0]:g}. "
            "Lower C, or scale the features."
        )
    return duals, intercepts


@kernel
def _follow_path(
    gram: Floats,
    sign: Floats,
    costs: Floats,
    tolerances: Floats,
    duals: Floats,
    intercepts: Floats,
    table: Floats,
    part: Floats,
    room: Floats,
    rows: Ints,
) -> None:
    for place in range(len(costs)):
        _widen(table, sign, costs[place], costs[place] / costs[max(place - 1, 0)])
        work, tolerance = 0.0, tolerances[place]
        for _ in range(MOST_ROUNDS):
            top, bottom = extremes(table)
            free, level = list_free(table, rows)
            if top - bottom < tolerance:
                intercepts[place] = level if free else (top + bottom) / 2
                break
            # A Newton step costs free**3, so it waits until the pairs have cost about as much.
            if free > 2 and 4 * work > free * free * free:
                step_together(pack(gram, table, rows, free, part, room), part, level)
                adopt(gram, table, rows, free, part)
                top, bottom = extremes(table)
            size = _list_active(table, top, bottom, rows)
            whole = size > 0.6 * len(sign) or size < 2  # then packing does not pay
            steps = (len(sign) // 8 if whole else size) + 10
            if whole:
                step_pairs(gram, table, steps, tolerance)
            else:
                step_pairs(pack(gram, table, rows, size, part, room), part, steps, tolerance)
                adopt(gram, table, rows, size, part)
            work += steps * (size + 100)
        for row in range(len(sign)):
            duals[place, row] = table[DUAL, row]


@inlined
def _widen(table: Floats, sign: Floats, cost: float, growth: float) -> None:
    """Set the box for a new C, and scale the solution up with it while the boxes still bind."""
    linear = quadratic = 0.0
    for row in range(len(sign)):
        linear += sign[row] * table[DUAL, row]
        quadratic += table[DUAL, row] * (sign[row] - table[SLOPE, row])
    scale = growth if linear > quadratic * (growth + 1) / 4 else 1.0
    for row in range(len(sign)):
        bound = table[DUAL, row] != 0 and table[DUAL, row] == table[LOW, row] + table[HIGH, row]
        table[DUAL, row] = sign[row] * cost if bound and scale > 1 else table[DUAL, row] * scale
        table[SLOPE, row] = sign[row] - scale * (sign[row] - table[SLOPE, row])
        table[LOW, row], table[HIGH, row] = min(sign[row] * cost, 0), max(sign[row] * cost, 0)


@inlined
def _list_active(table: Floats, top: float, bottom: float, rows: Ints) -> int:
    """List the rows that could still move, and count them."""
    size = 0
    for row in range(table.shape[1]):
        rises = table[DUAL, row] < table[HIGH, row] and table[SLOPE, row] >= bottom
        falls = table[DUAL, row] > table[LOW, row] and table[SLOPE, row] <= top
        rows[size] = row
        size += rises or falls
    return size
