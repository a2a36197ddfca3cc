"""Distances between rows."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.numerics.compiled import kernel


def squared_distances(a: Floats, b: Floats) -> Floats:
    """(len(a), len(b)), as one matrix product."""
    centre = b.mean(axis=0)  # far from the origin the product would cancel its own digits
    a, b = a - centre, b - centre
    left = np.column_stack([a, np.einsum("ij,ij->i", a, a), np.ones(len(a))])
    right = np.column_stack([-2 * b, np.ones(len(b)), np.einsum("ij,ij->i", b, b)])
    return left @ right.T


def power_distances(a: Floats, b: Floats, power: float) -> Floats:
    """The Minkowski distances, (len(a), len(b)), before taking the root."""
    if power == 2:
        return squared_distances(a, b)
    if a.shape[1] != b.shape[1]:
        raise ValueError("the rows differ in length")
    out = np.zeros((len(a), len(b)))
    _add_powers(np.ascontiguousarray(a), b.T.copy(), float(power), out)
    return out


@kernel
def _add_powers(a: Floats, columns: Floats, power: float, out: Floats) -> None:
    for row in range(a.shape[0]):
        for column in range(a.shape[1]):
            value = a[row, column]
            if power == 1:
                for other in range(columns.shape[1]):
                    out[row, other] += abs(value - columns[column, other])
            else:
                for other in range(columns.shape[1]):
                    out[row, other] += abs(value - columns[column, other]) ** power
