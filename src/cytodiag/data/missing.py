"""Values that stand for a missing one: those the user declares, and spikes such as -99."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.counts import counted
from cytodiag.data.notes import Notes
from cytodiag.data.outcome import MOST_CLASSES
from cytodiag.tables.table import Column, Table

_SENTINELS = (-9999, -999, -99, -9, 99, 999, 9999, 99999)
_CODE = re.compile(r"[<>\u2264\u2265]=? ?\d+,\d+|[^,]+")  # the comma of <0,1 is decimal


def declare_missing(table: Table, entries: Sequence[str], target: str | None = None) -> Table:
    """Apply --missing. A code for all columns does not take a class from a two-class target."""
    if not entries:
        return table
    codes = defaultdict(list)
    for entry in entries:
        for name, code in _parse(table, entry):
            codes[name].append(code)
    columns = []
    for column in table.columns:
        own, both = (
            column.without(codes[column.name]),
            column.without(codes[None] + codes[column.name]),
        )
        is_classes = column.name == target and column.distinct <= MOST_CLASSES
        columns.append(own if is_classes and len(both.levels.labels) < 2 else both)
    return replace(table, columns=tuple(columns))


def _parse(table: Table, entry: str) -> Iterator[tuple[str | None, str]]:
    """Read "-9,-99", "chol=0,-9" or "chol=0,bp=0". A code belongs to the last column named."""
    name = None
    while entry := entry.lstrip(", "):
        head, equals, rest = entry.partition("=")
        if equals and (table.find(head) or re.fullmatch(r"[^,<>]+", head)):
            name, entry = table.column(head).name, rest
        if code := _CODE.match(entry):
            yield name, code[0].strip()
            entry = entry[code.end() :]


def without_spikes(column: Column, notes: Notes) -> Column:
    """Count as missing each of the customary codes that lies far outside the other values."""
    values = column.numbers.values
    if np.fmin.reduce(values) > -9 and np.fmax.reduce(values) < 99:
        return column
    suspect = np.isin(values, _SENTINELS)
    if not suspect.any():
        return column
    others = values[~suspect & ~np.isnan(values)]
    if not len(others) or others.min() == others.max():
        return column
    codes = []
    for code, count in zip(*np.unique(values[suspect], return_counts=True), strict=True):
        cells = f"{column.name!r} is {code:.0f} in {counted(count, 'row')}"
        if _is_far(code, count, others):
            codes.append(f"{code:.0f}")
            notes.assumptions.append(f"{cells}, far from its other values: missing (--keep).")
        elif count >= 5 and count > 3 * np.sum(np.abs(others - code) <= abs(code) / 10):
            notes.warnings.append(f"{cells}. {_advice(column, code)}")
    return column.without(codes) if codes else column


def _is_far(code: float, count: int, others: Floats) -> bool:
    low, high = others.min(), others.max()
    gap = max(low - code, code - high) / (high - low)  # in widths of the others' range
    if code < 0 <= low:
        return True
    if abs(code) in (9, 99) and code != -99:  # these are often real: an age, a base excess
        return count > 1 and gap > 2
    return gap > 2 or (count > 2 and gap > 0.1)


def check_zeros(column: Column, notes: Notes) -> None:
    """Point out zeros that stand apart from an otherwise positive measurement."""
    values = column.numbers.values
    zeros = int(np.count_nonzero(values == 0))
    if zeros < max(3, len(values) / 200) or np.fmin.reduce(values) < 0:
        return
    positive = values[values > 0]
    gap = 1 / 12 if zeros > len(values) / 10 else 1 / 5  # a taller spike needs a smaller gap
    if len(positive) < 20 or positive.min() < gap * positive.mean():
        return
    distinct = np.unique(positive)
    if len(distinct) > 10 and distinct[0] > 5 * np.median(np.diff(distinct[:11])):
        notes.warnings.append(
            f"{column.name!r} is 0 in {counted(zeros, 'row')}, and otherwise at least "
            f"{distinct[0]:g}. {_advice(column, 0)}"
        )


def _advice(column: Column, code: float) -> str:
    return f"If that means missing, use --missing {f'{column.name}={code:.0f}'!r}."
