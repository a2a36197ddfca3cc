"""From the bare cells of a sheet or a text file to a Table."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from cytodiag.arrays import Bools, Ints
from cytodiag.errors import InputError
from cytodiag.options import FileOptions
from cytodiag.phrases import listing
from cytodiag.tables.cells import PADDING, Cells, tidy
from cytodiag.tables.header import Header, count_comments, find_header
from cytodiag.tables.numbers import NOTATIONS, infer_notation
from cytodiag.tables.spans import join_names
from cytodiag.tables.table import Column, Table

_SAMPLE_ROWS, _SAMPLE_COLUMNS = 100, 100
_FOOTER_ROWS = 20
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median|std|stdev):?", re.IGNORECASE)
_PARTICLE = re.compile(r"v[ao]n|d[aeiou]|d[aeo][lmnrs]|della|l[ae]s?|los|te[nr]|bint?|ibn|[ae]l|y")


@dataclass(frozen=True)
class CellGrid:
    name: str
    columns: list[Cells]  # chunked text with no nulls; titles, names and footnotes included
    row_numbers: Ints
    notes: tuple[str, ...] = ()
    separator: str | None = None
    ragged: dict[int, list[str]] = field(default_factory=dict)  # rows with more or fewer cells

    def rows(self, start: int, stop: int) -> list[list[str]]:
        """Enough of these rows to judge them by: the first columns and the last."""
        sample = self.columns[:-1][:_SAMPLE_COLUMNS] + self.columns[-1:]
        cells = (pc.utf8_trim(column[start:stop], PADDING).to_pylist() for column in sample)
        return [list(row) for row in zip(*cells, strict=True)]


def to_table(
    grid: CellGrid, options: FileOptions, expected: Collection[str] = (), open_ended: bool = False
) -> Table:
    """`open_ended` says that more rows follow, so that none of these is a footnote."""
    filled = _filled_rows(grid)
    header, start = _top(grid, options.header, expected)
    stop, footnotes = (len(filled), False) if open_ended else _bottom(grid, start, filled)
    if stop <= start:
        raise InputError(f"{grid.name} has no rows of data.")
    body = [column[start:stop] for column in grid.columns]
    _check_ragged(grid, body, start, stop)
    notation = (
        NOTATIONS[options.decimal] if options.decimal else infer_notation(body, grid.separator)
    )
    names = _names(grid, header, body) if header else [""] * len(body)
    columns = tuple(
        Column(name or f"column {place}", cells, notation)
        for place, (name, cells) in enumerate(zip(names, body, strict=True), 1)
        if name or not blank(cells).all()
    )
    notes = [*grid.notes, *_top_notes(grid, header, start, filled)]
    if footnotes:
        notes.append(f"From row {grid.row_numbers[stop]} on, notes or totals were skipped.")
    if notation.get(",") and not options.decimal:
        notes.append("Commas in numbers are decimal commas (--decimal).")
    return Table(grid.name, columns, grid.row_numbers[start:stop], bool(header), (*notes,))


def blank(cells: Cells) -> Bools:
    return np.asarray(pc.binary_length(pc.utf8_trim(cells, PADDING))) == 0


def _filled_rows(grid: CellGrid) -> Bools:
    filled = np.zeros(len(grid.row_numbers), bool)
    for column in grid.columns:
        filled |= ~blank(column)
        if filled.all():
            break
    if not filled.any():
        raise InputError(f"{grid.name} is empty.")
    return filled


def _top(grid: CellGrid, header: str | None, expected: Collection[str]) -> Header:
    if header is None:
        width, comments = len(grid.columns), count_comments(grid.columns[0])
        overlong = {place for place, cells in grid.ragged.items() if any(cells[width:])}
        return find_header(grid.rows(0, comments + _SAMPLE_ROWS), comments, expected, overlong)
    if header in ("none", "0"):
        return Header((), 0)
    places = np.flatnonzero(grid.row_numbers == int(header))
    if not len(places):
        raise InputError(f"Row {header} of {grid.name} is empty, so it cannot be the --header.")
    return Header((int(places[0]),), int(places[0]) + 1)


def _top_notes(grid: CellGrid, header: tuple[int, ...], start: int, filled: Bools) -> list[str]:
    if not header:
        first = grid.row_numbers[start]
        return [f"No row holds column names; the data begin in row {first} (--header)."]
    names, notes = grid.row_numbers[list(header)], []
    if len(names) > 1:
        notes.append(f"The columns are named from rows {names[0]} and {names[1]} (--header).")
    if filled[: header[0]].any():
        notes.append(
            f"Row {names[0]} holds the column names; rows above it were skipped (--header)."
        )
    extra = [grid.row_numbers[place] for place in range(header[-1] + 1, start) if filled[place]]
    if len(extra) == 1:
        notes.append(f"Row {extra[0]} holds units or headings; it was skipped.")
    elif extra:
        notes.append(f"Rows {listing(extra)} hold units or headings; they were skipped.")
    return notes


def _bottom(grid: CellGrid, start: int, filled: Bools) -> tuple[int, bool]:
    """Where the data end, and whether any text follows them."""
    end = int(np.flatnonzero(filled)[-1]) + 1
    stop = end
    for row in reversed(grid.rows(min(end, max(start + 1, end - _FOOTER_ROWS)), end)):
        note = _is_footnote([cell for cell in row if cell], len(row), stop - 1 in grid.ragged)
        if _is_lone_name(grid, row, start, stop - 1) or not (note or _is_summary(grid, row, start)):
            break
        stop -= 1
    stop = _above_workings(grid, start, stop, filled)
    # One blank last row is a case with nothing filled in; a run of them is a sheet's padding.
    if stop == end and (len(filled) == end + 1 or end <= start):
        return len(filled), False
    return stop, stop < end


def _above_workings(grid: CellGrid, start: int, stop: int, filled: Bools) -> int:
    """Sums and extremes without a label stand below a gap, and lack most of what every case has."""
    gaps = [n for n in range(max(start + _FOOTER_ROWS, stop - _FOOTER_ROWS), stop) if not filled[n]]
    if not gaps:
        return stop
    cases = [row for row in grid.rows(max(start, gaps[0] - _SAMPLE_ROWS), gaps[0]) if any(row)]
    always = [place for place, cells in enumerate(zip(*cases, strict=True)) if all(cells)]
    if len(always) < 5:
        return stop
    rows = ([row[place] for place in always] for row in grid.rows(gaps[0], stop))
    sparse = all(not row[0] and 2 * sum(map(bool, row)) < len(row) for row in rows)
    return gaps[0] if sparse else stop


def _is_lone_name(grid: CellGrid, row: list[str], start: int, place: int) -> bool:
    """A patient without values: the row's one cell is like the names that stand above it."""
    filled = [column for column, cell in enumerate(row) if cell]
    if len(filled) != 1 or ": " in row[filled[0]]:
        return False
    above = grid.rows(max(start, place - _SAMPLE_ROWS), place)
    names = [r[filled[0]].split() for r in above if r[filled[0]] and sum(map(bool, r)) > 1]
    full, words = [name for name in names if len(name) > 1], row[filled[0]].split()
    alike = (len(words) <= len(n) + 2 and _case(words) == _case(n) for n in full)
    if 2 * len(full) > len(names) and any(alike):
        return True
    worded = {tuple(name) for name in names if _is_name(name[:1])}
    return 2 * len(worded) > len(names) and _is_name(words)


def _is_name(words: list[str]) -> bool:
    """Such as Jan van der Berg, or O'Neill, Mary A."""
    own = [re.sub(r"^(d'|[ae]l-)|[-'\u2019.,]", "", w) for w in words if not _PARTICLE.fullmatch(w)]
    return 0 < len(own) <= 5 and all(word.isalpha() and not word[0].islower() for word in own)


def _case(words: list[str]) -> tuple[bool, bool]:
    """Unlike a sentence, a name ends as it begins."""
    return words[0][0].isupper(), words[-1][0].isupper()


def _is_footnote(cells: list[str], width: int, ragged: bool) -> bool:
    if not cells:
        return True
    if ragged:
        return all(re.search(r"[^\d\s.,+-]", cell) for cell in cells) and 2 * len(cells) <= width
    return width > 2 and len(cells) == 1 and bool(re.search(r": |( .*){2}", cells[0]))


def _is_summary(grid: CellGrid, row: list[str], start: int) -> bool:
    """A label such as "Total" that no other row has, followed by nothing but numbers."""
    place = next(place for place, cell in enumerate(row) if cell)
    if not _SUMMARY.fullmatch(row[place]) or any(cell[:1].isalpha() for cell in row[place + 1 :]):
        return False
    return pc.sum(pc.equal(grid.columns[place][start:], row[place])).as_py() == 1


def _check_ragged(grid: CellGrid, body: list[Cells], start: int, stop: int) -> None:
    """A row may have or lack a trailing separator. Any other difference could shift its cells."""
    ragged = {place: cells for place, cells in grid.ragged.items() if start <= place < stop}
    if not ragged:
        return
    width, used = len(body), _used(body)
    last_is_full = not blank(body[-1]).any()
    for place, cells in ragged.items():
        spare = last_is_full and not any(map(tidy, cells[width:]))
        if any(map(tidy, cells)) and (len(cells) < used or (len(cells) > width and not spare)):
            raise _ragged_error(grid, place)


def _used(body: list[Cells]) -> int:
    """The number of columns up to the last that holds anything."""
    return next((n for n in range(len(body), 0, -1) if not blank(body[n - 1]).all()), 0)


def _names(grid: CellGrid, places: tuple[int, ...], body: list[Cells]) -> list[str]:
    if len(places) > 1:
        return join_names(*([tidy(column[p].as_py()) for column in grid.columns] for p in places))
    header = places[0]
    cells = grid.ragged.get(header) or [column[header].as_py() for column in grid.columns]
    names, width = [tidy(cell) for cell in cells], len(body)
    if len(names) == _used(body) - 1 and pc.count_distinct(body[0]).as_py() == len(body[0]):
        names.insert(0, "")  # R's write.table gives its row names no heading
    if len(names) < _used(body) or any(names[width:]):
        raise _ragged_error(grid, header)
    return (names + [""] * width)[:width]


def _ragged_error(grid: CellGrid, place: int) -> InputError:
    return InputError(
        f"Row {grid.row_numbers[place]} of {grid.name} has {len(grid.ragged[place])} cells where "
        f"most rows have {len(grid.columns)}. Look there for a lost cell, or for text that holds "
        f"{grid.separator!r} without quotes. If that is not the separator, use --separator."
    )
