"""Distances between rows."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.numerics.compiled import exp, kernel, subroutine


def squared_distances(a: Floats, b: Floats) -> Floats:
    """(len(a), len(b)), as one matrix product."""
    out = _room(a, b)
    left, right = np.empty((len(a), a.shape[1] + 2)), np.empty((len(b), b.shape[1] + 2))
    a, b = np.ascontiguousarray(a), np.ascontiguousarray(b)
    _extend_both(a, b, np.zeros(a.shape[1]), left, right)
    return np.matmul(left, right.T, out=out)


def _room(a: Floats, b: Floats) -> Floats:
    if a.shape[1] != b.shape[1]:  # the kernels check no bounds
        raise ValueError("the rows differ in length")
    return np.empty((len(a), len(b)))


@kernel
def _extend_both(a: Floats, b: Floats, centre: Floats, left: Floats, right: Floats) -> None:
    """|a|^2 + |b|^2 - 2ab, about the mean of b: far from the origin the terms would cancel."""
    for row in range(len(b)):
        for column in range(len(centre)):
            centre[column] += b[row, column] * (1 / len(b))
    _extend(a, centre, 1.0, 0, left)
    _extend(b, centre, -2.0, 1, right)


@subroutine
def _extend(x: Floats, centre: Floats, factor: float, place: int, out: Floats) -> None:
    """Centred rows times `factor`, then their squared length at `place` and a 1 at the other."""
    columns = x.shape[1]
    for row in range(len(x)):
        length = 0.0
        for column in range(columns):
            value = x[row, column] - centre[column]
            out[row, column] = factor * value
            length += value * value
        out[row, columns + place], out[row, columns + 1 - place] = length, 1


@kernel
def gaussian(distances: Floats, gamma: float, out: Floats) -> None:
    """exp(-gamma * distances), into `out`."""
    for row in range(distances.shape[0]):
        for other in range(distances.shape[1]):
            out[row, other] = exp(-gamma * max(distances[row, other], 0.0))


def power_distances(a: Floats, b: Floats, power: float) -> Floats:
    """The Minkowski distances, (len(a), len(b)), before taking the root."""
    if power == 2:
        return squared_distances(a, b)
    out = _room(a, b)
    out[:] = 0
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
