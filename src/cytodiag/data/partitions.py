"""Columns that divide the rows: the user's own folds, and subgroups to report on."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.data.dataset import Partition
from cytodiag.data.missing import without_unknowns
from cytodiag.data.order import in_order
from cytodiag.errors import InputError
from cytodiag.tables.table import Column, Table

_MOST_SUBGROUPS = 50


def read_sites(table: Table, name: str) -> Partition:
    column = replace(table.column(name), missing=())  # --missing 0 is not about fold 0
    labels, index, _ = column.levels
    if index.min() < 0:
        row = table.row_numbers[index.argmin()]
        raise InputError(f"The fold column {column.name!r} is blank in row {row}. Fill it in.")
    if len(labels) < 2:
        raise InputError(f"The fold column {column.name!r} has one value; it needs two or more.")
    return Partition(column.name, labels, index)


def read_subgroups(column: Column) -> Partition:
    """A measurement is cut at its quartiles. Blanks are a subgroup of their own."""
    column = without_unknowns(column)
    values, stray = column.measured
    if not stray.any() and not column.nominal and len(np.unique(values[~np.isnan(values)])) > 10:
        labels, index = _bands(values)
    elif column.distinct > 1000 or len(column.levels.labels) > _MOST_SUBGROUPS:
        raise InputError(f"--by {column.name!r} would make over {_MOST_SUBGROUPS} subgroups.")
    else:
        (labels, index, _), _ = in_order(column)
    if index.min() < 0:
        labels, index = (*labels, "(blank)"), np.where(index < 0, len(labels), index)
    return Partition(column.name, labels, index)


def _bands(values: Floats) -> tuple[tuple[str, ...], Ints]:
    cuts = np.unique(np.nanquantile(values, [0.25, 0.5, 0.75], method="lower"))
    cuts = cuts[cuts < np.nanmax(values)]
    if not len(cuts):  # most rows have the top value
        cuts = values[values < np.nanmax(values)].max(keepdims=True)
    middle = (f"over {low:g} to {high:g}" for low, high in pairwise(cuts))
    labels = (f"up to {cuts[0]:g}", *middle, f"over {cuts[-1]:g}")
    return labels, np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
