"""The solver's state: a table with one column for each training row."""

from cytodiag.arrays import Floats, Ints
from cytodiag.numerics.compiled import inlined

# The table's lines. SLOPE is the gradient; IMAGE is the kernel times the last DIRECTION.
DUAL, SLOPE, LOW, HIGH, DIAGONAL, DIRECTION, IMAGE = range(7)
TOLERANCE = 1e-3  # LIBSVM's
FAR, FLAT = 1e30, 1e-12
MOST_COST = 1e9  # beyond it, FLAT of the box's width is no longer a negligible dual


@inlined
def extremes(table: Floats) -> tuple[float, float]:
    """The steepest slope that can rise and the flattest that can fall. Optimal when they meet."""
    top, bottom = -FAR, FAR
    for row in range(table.shape[1]):
        top = max(top, table[SLOPE, row] if table[DUAL, row] < table[HIGH, row] else -FAR)
        bottom = min(bottom, table[SLOPE, row] if table[DUAL, row] > table[LOW, row] else FAR)
    return top, bottom


@inlined
def list_free(table: Floats, rows: Ints) -> tuple[int, float]:
    """List the rows that are at neither bound. Returns their number and their mean slope."""
    size, total = 0, 0.0
    for row in range(table.shape[1]):
        if table[LOW, row] < table[DUAL, row] < table[HIGH, row]:
            rows[size] = row
            size, total = size + 1, total + table[SLOPE, row]
    return size, total / max(size, 1)


@inlined
def adopt(gram: Floats, table: Floats, rows: Ints, size: int, part: Floats) -> None:
    """Take the duals of some rows from a table of their own, and bring all slopes up to date."""
    for at in range(size):
        moved = part[DUAL, at] - table[DUAL, rows[at]]
        if moved:
            table[DUAL, rows[at]] = part[DUAL, at]
            source = rows[at]
            for row in range(len(gram)):
                table[SLOPE, row] -= moved * gram[source, row]


@inlined
def pack(gram: Floats, table: Floats, rows: Ints, size: int, part: Floats, room: Floats) -> Floats:
    """Copy some rows' columns to `part`, and return their kernel matrix, built in `room`."""
    packed = room[: size * size].reshape(size, size)
    for at in range(size):
        source = rows[at]
        for line in range(DIAGONAL + 1):
            part[line, at] = table[line, source]
        for other in range(size):
            packed[at, other] = gram[source, rows[other]]
    return packed
