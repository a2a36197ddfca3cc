"""Tables that have a patient in each column."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cytodiag.errors import InputError
from cytodiag.options import FileOptions
from cytodiag.tables.cells import MISSING, Cells, fold, numeral, tidy
from cytodiag.tables.grid import CellGrid, blank, to_table
from cytodiag.tables.header import count_comments
from cytodiag.tables.limits import MOST, check_shape
from cytodiag.tables.table import Column, Table

_NOTE = "Each column was read as a case (--transpose), so a row's number is that of its column."


def transpose_hint(table: Table) -> str:
    """An offer for a message, if the first column could be names and no other could be classes."""
    first, others = table.columns[0], table.columns[1:200]
    names = first.cells.type == pa.string() and first.distinct > 0.9 * len(table)
    classes = any(1 < column.distinct <= min(10, len(table) // 2) for column in others)
    likely = names and len(others) > 3 and not classes and _NOTE not in table.notes
    return " If each patient is a column, use --transpose." if likely else ""


def check_upright(table: Table, expected: Collection[str]) -> None:
    """Refuse a table that has the expected names down its first column."""
    if len(expected) < 2 or any(map(table.find, list(expected)[-2:])):
        return
    cells = {fold(cell) for cell in table.columns[0].written[: MOST["columns"]].to_pylist()}
    if all(fold(name) in cells and not numeral(name) for name in list(expected)[-2:]):
        raise InputError(f"{table.name} has the model's columns as its rows. Use --transpose.")


def transpose_grid(grid: CellGrid, options: FileOptions) -> Table:
    """A row of words among numbers is a variable here, so only titles and notes are skipped."""
    first = options.header if options.header not in (None, "none", "0") else _first_row(grid)
    table = to_table(grid, replace(options, header=first))
    return _turned(table, _heads(table), has_names=options.header not in ("none", "0"))


def transpose_table(table: Table) -> Table:
    return _turned(table, table.names if table.named else None)


def _first_row(grid: CellGrid) -> str:
    """The number of the first row that is no comment or title."""
    start = count_comments(grid.columns[0])
    top = grid.rows(start, start + 100)
    if start and all(map(numeral, filter(None, top[0][1:]))):  # the IDs' line begins with #
        start -= 1
        top = grid.rows(start, start + 100)
    counts = [sum(map(bool, row)) for row in top]
    place = next(i for i, count in enumerate(counts) if 2 * count > max(counts) or not max(counts))
    return str(grid.row_numbers[start + place])


def _heads(table: Table) -> list[str]:
    """The first row as it was written, without the names made up for its blanks."""
    return ["" if re.fullmatch(r"column \d+", name) else name for name in table.names]


def _turned(table: Table, heads: list[str] | None, has_names: bool = True) -> Table:
    lines = [column.written for column in table.columns]
    if heads:
        lines = [
            pa.chunked_array([[head], *_chunks(c)]) for head, c in zip(heads, lines, strict=True)
        ]
    named = has_names and _holds_names(lines)
    if len(lines) <= named:
        raise InputError(f"{table.name} has no column of values to --transpose.")
    rows = _rows(table.name, lines[named:])
    names = [tidy(name) for name in lines[0].to_pylist()] if named else [""] * len(rows)
    kept = [(n, cells) for n, cells in zip(names, rows, strict=True) if n or not blank(cells).all()]
    notation = table.columns[0].notation
    columns = [
        Column(name, cells, notation)
        for name, (_, cells) in zip(_distinct(n for n, _ in kept), kept, strict=True)
    ]
    if heads and _are_ids(heads[named:]):
        columns[0] = replace(columns[0], row_names=True)
    places = np.arange(named, len(lines)) + 1
    return Table(table.name, tuple(columns), places, named, (*table.notes, _NOTE))


def _chunks(cells: Cells) -> list[Cells]:
    return cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]


def _rows(name: str, lines: list[Cells]) -> list[Cells]:
    width, height = len(lines), len(lines[0])
    check_shape(name, width, height)
    cells = pa.concat_arrays([chunk for line in lines for chunk in _chunks(line)])
    by_row = pc.take(cells, np.arange(width * height).reshape(width, height).T.ravel())
    return [pa.chunked_array([by_row.slice(row * width, width)]) for row in range(height)]


def _holds_names(lines: list[Cells]) -> bool:
    """Numbers are names, such as gene IDs, only under a heading that is unlike the patients'."""
    corner, *below = (tidy(cell) for cell in lines[0][:100].to_pylist())
    if 2 * sum(not numeral(cell) and fold(cell) not in MISSING for cell in below) > len(below):
        return True
    beside = tidy(lines[-1][0].as_py())
    return len(set(below)) == len(below) and _pattern(corner) != _pattern(beside)


def _pattern(cell: str) -> str:
    return "0" if numeral(cell) else re.sub(r"\d+", "0", cell)


def _are_ids(heads: Sequence[str]) -> bool:
    return len(set(heads)) == len(heads) and not any(map(numeral, heads))


def _distinct(names: Iterable[str]) -> list[str]:
    """A gene may have several probes, so a name that comes again gets a number."""
    seen: Counter[str] = Counter()
    made = []
    for place, name in enumerate(names, 1):
        seen[name] += 1
        again = f" ({seen[name]})" if seen[name] > 1 else ""
        made.append(name + again if name else f"column {place}")
    return made
