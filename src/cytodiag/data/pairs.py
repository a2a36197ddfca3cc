"""Cells that hold two numbers, such as a blood pressure of 120/80."""

from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from cytodiag.data.dataset import part_names
from cytodiag.data.kinds import share_matching
from cytodiag.data.missing import without_unknowns
from cytodiag.tables.table import Column, Table

_PAIR = r"^(\d{1,3}(?:[.,]\d\d?)?) ?/ ?(\d{1,3}(?:[.,]\d\d?)?)(?: ?mm ?[Hh]g)?$"


def holds_pairs(column: Column) -> bool:
    """A few spellings with single digits, as in the genotype 3/4, are categories."""
    if column.cells.type != pa.string() or not column.numbers.stray.any():
        return False
    if not share_matching(column.text, _PAIR):
        return False
    column = without_unknowns(column)
    varied = column.distinct > 12 or share_matching(column.text, r"^\d\d+ ?/ ?\d\d") > 0.9
    return varied and share_matching(column.text, _PAIR) > 0.8


def split_pairs(table: Table, names: Collection[str]) -> Table:
    """Two columns in place of each one named. A cell that holds no pair stays as it is in both."""
    split = {column: name for name in names if (column := table.find(name))}
    if not split:
        return table
    columns: list[Column] = []
    for column in table.columns:
        columns += _parts(column, split[column]) if column in split else [column]
    return replace(table, columns=tuple(columns))


def _parts(column: Column, name: str) -> list[Column]:
    # A lone number could be either part, so it is made unreadable.
    text = pc.replace_substring_regex(column.text, r"^([\d.,]+)$", r"\1/?")
    missing = (*column.missing, *(f"{code}/?" for code in column.missing))
    return [
        Column(part, pc.replace_substring_regex(text, _PAIR, rf"\{n}"), missing=missing)
        for n, part in enumerate(part_names(name), 1)
    ]
