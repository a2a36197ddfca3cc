"""A long text file as a series of tables, in memory that does not grow with its rows.

Each piece is read below the file's top and a sample of rows from all over it. So all pieces get the
same header and notation, and a column is judged by more than the rows that lie together.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cytodiag.arrays import Ints
from cytodiag.errors import InputError
from cytodiag.memory import MB
from cytodiag.options import FileOptions
from cytodiag.tables.decoding import to_utf8
from cytodiag.tables.delimited import read_delimited
from cytodiag.tables.grid import to_table
from cytodiag.tables.reading import is_delimited
from cytodiag.tables.table import Table

PIECE = 8 * MB
EDGE, EDGE_LINES = MB // 4, 150  # the top holds the header, and the last piece any footnotes
FEWEST_SAMPLED, MOST_SAMPLED = 20, 2000
_PADDING = b',;|"\t\r\n \x1a'


class Piece(NamedTuple):
    table: Table
    own: Ints  # the rows that no other piece stands for
    sample: Ints


class _Run(NamedTuple):
    """Whole rows, and the numbers in the file of their first line and of the line below."""

    text: bytes
    start: int
    end: int


def comes_in_pieces(path: Path, options: FileOptions) -> bool:
    try:
        if options.transpose or options.sheet or path.stat().st_size < 2 * PIECE:
            return False
        with path.open("rb") as file:
            top = file.read(EDGE)
    except OSError:
        return False  # reading it whole says why
    return is_delimited(top) and top.count(b"\n") > top.count(b"\r") / 2


def read_pieces(path: Path, options: FileOptions, expected: Collection[str]) -> Iterator[Piece]:
    try:
        with path.open("rb") as file:
            top = _take(file, 1, EDGE, EDGE_LINES)
            start = file.tell()
            sample, tail = _survey(file, top, path.stat().st_size)
            file.seek(start)
            last, line = False, top.end
            while not last:
                last = file.tell() + PIECE >= tail
                run = _take(file, line, -1 if last else PIECE)
                last, line = last or not file.peek(1), run.end
                yield _piece(path.name, [top, *sample, run], last, options, expected)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _take(file: BufferedReader, start: int, size: int, lines: int = 1) -> _Run:
    """At least so many bytes and lines, up to a line's end that is outside quotes."""
    parts = [file.read(size), *(file.readline() for _ in range(lines))]
    quotes = sum(part.count(b'"') for part in parts)
    while quotes % 2 and parts[-1]:
        parts.append(file.readline())
        quotes += parts[-1].count(b'"')
    text = b"".join(parts)
    ends = text.count(b"\n") + (text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0)
    return _Run(text, start, start + ends)


def _survey(file: BufferedReader, top: _Run, size: int) -> tuple[list[_Run], int]:
    """Rows from all over, and the place from which the footnotes or a sheet's padding may start."""
    rows = np.clip(PIECE // 4 * top.end // len(top.text), FEWEST_SAMPLED, MOST_SAMPLED)
    found, line, tail, step = [], top.end, 0, min(size // rows, PIECE)
    rng = np.random.default_rng(0)  # even steps could meet, say, each patient's first visit alone
    while (row := _take(file, line, 0)).text:
        place = file.tell()
        passed = _take(file, row.end, int(rng.integers(2 * step)))
        if passed.text.strip(_PADDING):
            tail = place - EDGE
        if row.end - row.start < EDGE_LINES:  # or a stray quote has joined many
            found.append((place, row))
        line = passed.end
    return [row for place, row in found if place < tail], tail


def _piece(
    name: str, runs: list[_Run], last: bool, options: FileOptions, expected: Collection[str]
) -> Piece:
    top, own = runs[0], runs[-1]
    lines = np.concatenate([[0], *(np.arange(run.start, run.end) for run in runs), [own.end]])
    text, notes = to_utf8(name, b"".join(run.text for run in runs), options.encoding)
    grid = read_delimited(name, text, options.separator, notes, lines)
    named = replace(grid, row_numbers=lines[grid.row_numbers])
    table = to_table(named, options, expected, open_ended=not last)
    first_row = int(np.argmax(named.row_numbers == table.row_numbers[0]))
    borders = top.end, len(lines) - 1 - (own.end - own.start)
    below_top, below_sample = grid.row_numbers.searchsorted(borders) - first_row
    rows = np.r_[: below_top if own.start == top.end else 0, below_sample : len(table)]
    sampled = below_sample - below_top >= FEWEST_SAMPLED / 2
    return Piece(table, rows, np.arange(below_top, below_sample) if sampled else rows)
