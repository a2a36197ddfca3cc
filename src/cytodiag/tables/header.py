"""Where the names and the data begin, judged from the top rows of a sheet or a text file."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from cytodiag.tables.cells import MISSING, fold, numeral

_NUMBER = re.compile(r"[-+\u2212<>]?[.,]?\d[\d.,' \xa0\u202f]*(e[+-]?\d+)?%?")


class _Row(NamedTuple):
    cells: list[str]  # those that are filled
    as_names: int  # how many are unlike the rest of their column
    as_data: int  # how many are like it
    numbers: list[float]


def find_header(
    top: list[list[str]], expected: Collection[str], overlong: Collection[int]
) -> tuple[int | None, int]:
    """The place of the row of names, if there is one, and of the first row of data.

    `expected` holds names that are known to be in the table, such as a model's features.
    `overlong` holds the places of rows that have more cells than the table has columns.
    """
    top = [[fold(cell) for cell in row] for row in top]
    known = {fold(name) for name in expected}
    matches = [len(known.intersection(row)) for row in top]
    if all(map(numeral, known)):  # a row of data can hold some of such names by chance
        matches = [len(known) if matches[0] == len(known) else 0]
    if 2 * max(matches) > min(len(known), len(top[0])):
        return matches.index(max(matches)), matches.index(max(matches)) + 1
    rows = _judge(top)
    half = sum(map(any, zip(*top, strict=True))) / 2
    header = _likeliest_header(rows, half, overlong)
    if header is None:
        return None, next(i for i, r in enumerate(rows) if r.as_data or len(r.cells) > half)
    has_units = not known and header + 2 < len(rows) and _are_units(rows[header + 1])
    return header, header + 1 + has_units


def _judge(top: list[list[str]]) -> list[_Row]:
    votes = zip(*map(_votes, zip(*top, strict=True)), strict=True)
    return [
        _Row(
            [cell for cell in row if cell],
            vote.count("name"),
            vote.count("number") + vote.count("label"),
            [] if "label" in vote else [float(n) for n in map(numeral, row) if n],
        )
        for row, vote in zip(top, votes, strict=True)
    ]


def _votes(column: tuple[str, ...]) -> list[str]:
    """What each cell looks like beside the others in its column."""
    counts = Counter(cell for cell in column if cell not in MISSING)
    numbers = {cell for cell in counts if _NUMBER.fullmatch(cell)}
    lower = [cell for cell in column[len(column) // 2 :] if cell in counts]
    if 2 * sum(cell in numbers for cell in lower) > len(lower):
        return ["number" if c in numbers else "name" if c in counts else "" for c in column]
    repeats = 2 * len(counts) <= counts.total()
    return ["label" if counts[c] > 1 else "name" if counts[c] and repeats else "" for c in column]


def _likeliest_header(rows: list[_Row], half: float, overlong: Collection[int]) -> int | None:
    scores = {}
    fullest_data = 0  # a header never stands below a row of data as full as itself
    for place, row in enumerate(rows):
        if not _could_be_names(row):
            fullest_data = max(fullest_data, len(row.cells))
        elif len(row.cells) > max(half, fullest_data):
            scores[place] = len(set(row.cells)) - row.as_data - (place in overlong) / 2
    if not scores and not any(row.as_data for row in rows):
        return 0
    return max(scores, key=scores.__getitem__, default=None)


def _could_be_names(row: _Row) -> bool:
    if row.as_names > row.as_data or not row.as_data:
        return True
    # Numbers are names where they run in order: 0, 1, 2 from pandas, or wavelengths.
    steps = {b - a for a, b in pairwise(row.numbers)}
    if len(row.numbers) < 2 or min(steps) <= 0 <= max(steps):
        return False
    counts_up, count = steps == {1} and row.numbers[0] in (0, 1), len(row.numbers)
    if not row.as_names:
        return counts_up and count > 4
    return counts_up or count > 4 or (count > 2 and len(steps) == 1)


def _are_units(row: _Row) -> bool:
    """No cell of it is like its column, so it has neither a measurement nor an outcome."""
    return row.as_names > 0 and not row.as_data
