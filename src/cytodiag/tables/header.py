"""Where the names and the data begin, judged from the top rows of a sheet or a text file."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from cytodiag.tables.cells import MISSING, Cells, fold, numeral
from cytodiag.tables.spans import are_halves, join_names

_NUMBER = re.compile(r"[-+\u2212<>]?[.,]?\d[\d.,' \xa0\u202f]*(e[+-]?\d+)?%?")
_MOST_EXTRA = 5  # rows of units, descriptions or codes under the names

Rows = list[list[str]]


class Header(NamedTuple):
    places: tuple[int, ...]  # of the row of names, or the two; none if there is no such row
    start: int  # the place of the first row of data


class _Row(NamedTuple):
    cells: list[str]  # those that are filled
    as_names: int  # how many are unlike the rest of their column
    as_data: int  # how many are like it
    numbers: list[float]


def count_comments(first_column: Cells) -> int:
    """How many rows at the top begin with #. Where all do, it is a part of their IDs."""
    marked = np.asarray(pc.match_substring_regex(first_column[:10_000], r'^[\s"]*#'))
    return int(marked.argmin())


def find_header(
    top: Rows, comments: int, expected: Collection[str], overlong: Collection[int]
) -> Header:
    """`comments` is the number of rows at the top that begin with #, as the names may too.

    `expected` holds names that are known to be in the table, such as a model's features.
    `overlong` holds the places of rows that have more cells than the table has columns.
    """
    folded = [[fold(cell) for cell in row] for row in top]
    known = {fold(name) for name in expected}
    first = _below_comments(folded, comments, known)
    rest = folded[first:]
    places = _known_places(rest, known)
    if not places:
        place = _likeliest_header(_judge(rest), _half(rest), {p - first for p in overlong})
        places = () if place is None else _with_other_half(top[first:], rest, place)
    if not places:
        return Header((), first + _first_data(rest))
    below = places[-1] + 1
    start = below + _extra_rows(rest[below - 1], rest[below:], cases=bool(known))
    return Header(tuple(first + place for place in places), first + start)


def _below_comments(top: Rows, comments: int, known: set[str]) -> int:
    """The last line with a # holds the names, unless a row of names follows it."""
    if not comments:
        return 0
    rest = top[comments:]
    numbered = top[comments - 1][0] == "#" and all(top[comments - 1])  # a column called #
    place = _likeliest_header(rows := _judge(rest), _half(rest), ())
    follows = _known_places(rest, known) or (place is not None and rows[place].as_names)
    if follows and not numbered:
        return comments
    return comments - 1 if comments == 1 or any(top[comments - 1][1:]) else comments


def _known_places(top: Rows, known: set[str]) -> tuple[int, ...]:
    if all(map(numeral, known)):  # a row of data can hold some of such names by chance
        return (0,) if known and known <= set(top[0]) else ()
    names: dict[tuple[int, ...], list[str]] = {(place,): row for place, row in enumerate(top)}
    names |= {(n, n + 1): join_names(*pair) for n, pair in enumerate(pairwise(top[:20]))}
    matches = {places: len(known.intersection(row)) for places, row in names.items()}
    best = max(matches, key=matches.__getitem__)
    return best if 2 * matches[best] > min(len(known), len(top[0])) else ()


def _with_other_half(top: Rows, folded: Rows, place: int) -> tuple[int, ...]:
    below = top[place + 2 :]
    if below and are_halves(top[place], top[place + 1], below) and _is_heading(folded[place + 1 :]):
        return place, place + 1
    if place and are_halves(top[place - 1], top[place], top[place + 1 :]):
        return place - 1, place
    return (place,)


def _first_data(top: Rows) -> int:
    half = _half(top)
    return next((i for i, r in enumerate(_judge(top)) if r.as_data or len(r.cells) > half), 0)


def _half(top: Rows) -> float:
    return sum(map(any, zip(*top, strict=True))) / 2


def _extra_rows(names: list[str], below: Rows, cases: bool) -> int:
    """How many rows under the names describe the columns. `cases` says that each row is to be
    scored: one of mere words may then be a patient's, and it takes more to skip it.
    """
    count = 0
    while count < min(_MOST_EXTRA, len(below) - 1) and (
        _restates(names, below[count], below[-1]) or _is_heading(below[count:])
    ):
        count += 1
    if cases:
        varied = count > 1 and all(2 * len(set(row) - {""}) > len(row) for row in below[:count])
        restated = any(_restates(names, row, below[-1]) for row in below[:count])
        return count if varied or restated else 0
    return next((n for n in range(count, len(below)) if any(below[n])), count)


def _restates(names: list[str], row: list[str], last: list[str]) -> bool:
    """Most cells hold their column's name, as "age at entry" does, and none is a number.

    So does the value "stage II", but then the last row has the name too.
    """
    cells = [three for three in zip(names, row, last, strict=True) if all(three)]
    echoes = sum(_words(name) <= _words(cell) - _words(value) for name, cell, value in cells)
    return echoes > max(1, len(cells) / 2) and not any(map(_NUMBER.fullmatch, row))


def _words(cell: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", cell)) or {cell}


def _is_heading(rows: Rows) -> bool:
    """No cell of the first is like its column, so it has neither a measurement nor an outcome."""
    if len(rows) < 2:
        return False
    votes = (_votes(column)[0] for column in zip(*rows, strict=True))
    return {vote for vote in votes if vote} == {"name"}


def _judge(top: Rows) -> list[_Row]:
    votes = zip(*(_votes(_without_echo(c)) for c in zip(*top, strict=True)), strict=True)
    return [
        _Row(
            [cell for cell in row if cell],
            vote.count("name"),
            vote.count("number") + vote.count("label"),
            [] if "label" in vote else [float(n) for n in map(numeral, row) if n],
        )
        for row, vote in zip(top, votes, strict=True)
    ]


def _without_echo(column: tuple[str, ...]) -> tuple[str, ...]:
    """A name that the next row repeats, and no other, is still a name."""
    echoed = len(column) > 8 and column[0] == column[1] and column.count(column[0]) == 2
    return (column[0], "", *column[2:]) if echoed else column


def _votes(column: tuple[str, ...]) -> list[str]:
    """What each cell looks like beside the others in its column."""
    counts = Counter(cell for cell in column if cell not in MISSING)
    numbers = {cell for cell in counts if _NUMBER.fullmatch(cell)}
    lower = [cell for cell in column[len(column) // 2 :] if cell in counts]
    if 2 * sum(cell in numbers for cell in lower) + (column[-1] in numbers) > len(lower):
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
