"""Values that stand for a missing one: declared ones, words, and codes such as -99."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.notes import Notes
from cytodiag.phrases import counted, listing
from cytodiag.tables.cells import numeral, words
from cytodiag.tables.question import Answer, keep
from cytodiag.tables.table import MOST_CLASSES, Column, Table

# "None", "other" and "ND" are absent on purpose: each can be a finding.
_UNKNOWN = (
    r"(?i)^[\[(<'_ -]*(-?\d+ ?[:=.,_)-] ?)?"
    r"(unk(nown?|n)?|missing( data| values?)?|pending|nask|asku|navu|blank\(s\)"
    r"|n[/.][kr]|refus(ed|al)|declined|no[ _](answer|data|info(rmation)?|response|results?)"
    r"|not[ _-]?(avail(able)?|applicable|known|done|recorded|assess(ed|able)|asked|evalua(ted|ble)"
    r"|reported|measured|tested|stated|performed|collected|documented|ascertained|answered|sure)"
    r"|(do ?n.?t|do not|does ?n.?t) know|unavailable|inapplicable|prefer not to (say|answer)"
    r"|cannot be (assessed|determined)|unbekannt|keine angabe|inconnue?|desconocid[oa]|onbekend"
    r"|y?[cp][tnm]x|(stage|grade) x)( ?(/|,|;| or ).*| [a-z]+ status)?[\])>_ .-]*$"
    r"|^\[[a-z ]+\]$"  # TCGA brackets every reason for a missing value
    r"|^\.[a-z_]$"  # and SAS and Stata give each a letter
)
_UNSTAGED = r"(?i)^[tnm]x( ?[(:,;-].*)?$"  # TX is also Texas, and a transplant
_STAGED = r"(?i)^y?[cp]?([tnm] ?(\d|is|a\b)|[0-4][a-d]?$)"
_NO_READING = r"(?i)^(ni|np|nav|msk|inv)$"  # HL7's reasons, which only numbers make plain
_NINES = [sign * (10**digits - 1) for sign in (1, -1) for digits in range(1, 10)]
_CUSTOMARY = np.unique(
    [
        *_NINES,
        *range(-8, 0),
        *(nines - np.sign(nines) * less for nines in _NINES for less in (1, 2, 3)),  # 997
        *(nines // 9 * digit for nines in _NINES for digit in (6, 7, 8)),  # 777
        *(99.9, 99.99, 999.9, 999.99, 9999.9, -99.9, -999.9, -100, -1000),
    ]
)
_AMOUNT = re.compile(r"\b(dos(e|age)|gy|pack|cig\w*|smok\w*|drinks|duration|cost|charges?)\b")
_MAY_BE_NONE = re.compile(
    r"\b(pct|percent\w*|minutes|hours|days|time|score|load|count|volume|stenosis)\b"
)
_NEVER_NONE = re.compile(
    r"\b(chol\w*|gluc\w*|bmi|insulin|skin\w*|triceps|pressure|[sd]?bp|weight|height)\b"
)
_OLDEST = 125
_CODE = re.compile(r"[<>\u2264\u2265]=? ?\d+,\d+|[^,]+")  # the comma of <0,1 is decimal


class _Suspects(NamedTuple):
    which: Bools  # of a column's distinct values
    plain: bool  # or else the user is asked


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
        if name and "," in entry and entry.strip() in table.column(name).text.unique().to_pylist():
            yield name, entry.strip()  # a label that holds a comma
            return
        if code := _CODE.match(entry):
            yield name, code[0].strip()
            entry = entry[code.end() :]


def means_unknown(label: str, beside: Collection[str] = ()) -> bool:
    """`beside` has the column's labels."""
    if re.match(_UNSTAGED, label):
        others = [s for s in beside if not re.match(_UNSTAGED, s) and not re.match(_UNKNOWN, s)]
        return 2 * sum(bool(re.match(_STAGED, other)) for other in others) >= len(others)
    return bool(re.match(_UNKNOWN, label))


def without_unknowns(column: Column) -> Column:
    """The column with blanks for words such as "not done", and for the codes labelled so."""
    if codes := [code for code in column.labels if _labelled_unknown(column, code)]:
        column = column.without(codes)
    if column.cells.type != pa.string() or not column.numbers.stray.any():
        return column
    spellings = pc.unique(column.text)
    patterns = [_UNKNOWN]
    staged = pc.any(pc.match_substring_regex(spellings, _UNSTAGED)).as_py()
    if staged and means_unknown("TX", pc.drop_null(spellings).to_pylist()):
        patterns.append(_UNSTAGED)
    values, stray = column.numbers
    if np.count_nonzero(~np.isnan(values)) > stray.sum():
        patterns.append(_NO_READING)
    unknown = spellings.filter(pc.match_substring_regex(spellings, "|".join(patterns)))
    return column.blanking(np.asarray(pc.is_in(column.text, unknown)))


def _labelled_unknown(column: Column, code: str) -> bool:
    """In any language, a labelled value apart from a measurement's own is no measurement."""
    label, values = column.labels[code], column.numbers.values
    if means_unknown(label, column.labels.values()):
        return True
    if column.nominal or not numeral(code) or code in label:  # as in "90 or older"
        return False
    own = values[~np.isin(values, [float(c) for c in column.labels if numeral(c)])]
    low, high = np.fmin.reduce(own, initial=np.inf), np.fmax.reduce(own, initial=-np.inf)
    value = float(code)
    return low < high and (value < 0 <= low or (value in _CUSTOMARY and value > 2 * high))


def without_codes(column: Column, notes: Notes) -> Column:
    """Count as missing the numbers that are too far from a measurement's others to be its own."""
    values = column.numbers.values
    if np.fmin.reduce(values) > 0 and np.fmax.reduce(values) < 9:
        return column
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 3:
        return column
    coded = _customary_codes(distinct, counts)
    doubted = np.zeros_like(coded)
    zeros = partial(_zero_spike, column.name)
    for find in _past_a_scale, _nineties, _below_zero, zeros:
        rest = np.flatnonzero(~coded & ~doubted)
        if len(rest) > 2 and (found := find(distinct[rest], counts[rest])):
            (coded if found.plain else doubted)[rest[found.which]] = True
    if doubted.any():
        codes = [f"{code:.10g}" for code in distinct[doubted]]
        problem = (
            f"{column.name!r} is {listing(codes)} in {counted(counts[doubted].sum(), 'row')}, "
            "apart from its other values. That may stand for a missing value."
        )
        _ask_about_codes(column.name, codes, problem, notes)
    if coded.any():
        codes = [f"{code:.10g}" for code in distinct[coded]]
        rows = counted(counts[coded].sum(), "row")
        notes.assume(
            f"{column.name!r} is {listing(codes)} in {rows}, far from its other values: missing "
            "(--keep)."
        )
        column = column.without(codes)
    own = ~coded & ~doubted
    return _without_island(column, distinct[own], counts[own], notes)


def _customary_codes(distinct: Floats, counts: Ints) -> Bools:
    """Which values are codes such as -9, 777 or 999, and lie outside the others."""
    suspect = _CUSTOMARY.take(np.searchsorted(_CUSTOMARY, distinct), mode="clip") == distinct
    if not suspect.any():
        return suspect
    # In a column that runs through 0, as a change in a score does, -1 to -8 are real.
    small = (distinct > -9) & (distinct < 0)
    signed = np.any(distinct[~suspect] < 0) or (0 in distinct and np.any(distinct[small] > -6))
    others = distinct[~suspect | (small & signed)]
    if len(others) < 2:
        return np.zeros_like(suspect)
    low, high = others[0], others[-1]
    gap = np.maximum(low - distinct, distinct - high) / (high - low)  # in widths of their range
    size, nines = np.abs(distinct), np.isin(distinct, _NINES)
    far = np.select(
        [
            (distinct < 0) & (low >= 0) & (size < 9),
            (distinct < 0) & (low >= 0),
            size < 10,
            (size < 100) & (distinct != -99),  # often real: an age, a percentage
        ],
        [
            (counts > 2) & (len(others) > 5) & (low >= 5 or np.any(others % 1)),
            nines | (counts > 1),
            nines & (counts > 2) & (high <= 2) & (6 not in distinct),
            (counts > 1) & (gap > 2),
        ],
        ((gap > 2) & (nines | (counts > 1))) | ((counts > 2) & (gap > 0.1)),
    )
    coded = suspect & far
    relatives = suspect & (gap > 0.5) & np.isin(np.sign(distinct), np.sign(distinct[coded]))
    return coded | relatives  # where 99 is a code, so are 77 and 88


def _past_a_scale(distinct: Floats, counts: Ints) -> _Suspects | None:
    """7 to 9 beside a short scale that ends at once. A score or a count thins out instead."""
    codes = distinct >= 7
    scale = distinct[~codes]
    if not np.isin(distinct[codes], (7, 8, 9)).all() or len(scale) < 2 or scale[-1] > 5:
        return None
    whole = scale[0] in (0, 1) and np.all(np.diff(scale) == 1)
    if not whole or counts[codes].sum() < 3 or counts[~codes][-1] < 10:
        return None
    return _Suspects(codes, plain=distinct[-1] == 9)


def _nineties(distinct: Floats, counts: Ints) -> _Suspects | None:
    """A registry's block of codes, such as 95 to 99 or 990 to 999, well above the measurement."""
    top = 10 ** np.ceil(np.log10(max(distinct[-1], 11)))
    codes = distinct >= top - 10
    block, rest = distinct[codes], distinct[~codes]
    if not top - 3 <= distinct[-1] < top or np.any(block % 1) or len(rest) < 6:
        return None
    gap = (block[0] - rest[-1]) / np.ptp(rest)
    if gap < 0.5 or counts[codes].sum() < max(4, 2 * len(block)):
        return None
    several = np.count_nonzero(block > top - 5) > 1
    return _Suspects(codes, plain=bool(several and (gap > 2 or np.any(rest % 1))))


def _below_zero(distinct: Floats, counts: Ints) -> _Suspects | None:
    """A few repeated codes such as -1 and -3, where a signed measurement would have -2 too."""
    codes = distinct < 0
    below, rest = distinct[codes], distinct[~codes]
    if not 0 < len(below) < 5 or np.any(below % 1) or len(rest) < 6:
        return None
    step = np.median(np.diff(rest))
    if counts[codes].sum() < max(3, 2 * len(below)):
        return None
    if rest[0] > max(1, step):
        return _Suspects(codes, plain=True)
    broken = below[0] < -len(below) and step <= 1 and counts[codes].min() > 2
    return _Suspects(codes, plain=False) if broken else None


def _zero_spike(name: str, distinct: Floats, counts: Ints) -> _Suspects | None:
    """Zeros that stand apart from an otherwise positive measurement."""
    zeros, rows = counts[0] * (distinct[0] == 0), counts.sum()
    if not max(3, rows / 200) <= zeros <= min(0.6 * rows, rows - 20) or len(distinct) <= 11:
        return None
    least, mean = distinct[1], np.average(distinct[1:], weights=counts[1:])
    gap = 1 / 12 if zeros > rows / 10 else 1 / 5  # a taller spike needs a smaller gap
    apart = least >= gap * mean and least > 5 * np.median(np.diff(distinct[1:12]))
    if not apart or _AMOUNT.search(words(name)):  # a dose can be none
        return None
    if _NEVER_NONE.search(words(name)):
        return _Suspects(distinct == 0, plain=True)
    spread = np.sqrt(np.average((distinct[1:] - mean) ** 2, weights=counts[1:]))
    # A wide or skewed amount reaches down to none. The fewer the zeros, the less width it takes.
    if mean < (2 if zeros > rows / 10 else 3) * spread:
        return None
    # Many zeros are as likely the patients who had none of it.
    plain = mean > 3 * spread and zeros <= rows / 5 and not _MAY_BE_NONE.search(words(name))
    return _Suspects(distinct == 0, bool(plain))


def _without_island(column: Column, distinct: Floats, counts: Ints, notes: Notes) -> Column:
    """A tight cluster far above the rest, such as masked ages of 300 or Stata's 2147483621."""
    edge = int(np.diff(distinct).argmax()) + 1 if len(distinct) > 2 else 0
    if edge < 2:
        return column
    rest, island, rows = distinct[:edge], distinct[edge:], counts[edge:].sum()
    gap = (island[0] - rest[-1]) / np.ptp(rest)
    if gap < 2 or np.ptp(island) > abs(island[0]) / 10 or rows > counts.sum() / 3:
        return column
    aged = "age" in words(column.name).split() and rest[-1] < _OLDEST < island[0] and edge > 5
    where = f"{column.name!r} is far above all its other values in {counted(rows, 'row')}"
    if gap > 1e5 or (rows > 1 and (aged or (gap > 100 and edge > 5))):
        notes.assume(f"{where}: missing (--keep).", f"They begin at {island[0]:.10g}.")
        return replace(column, ceiling=float(f"{(rest[-1] + island[0]) / 2:.2g}"))
    if rows >= max(4, counts.sum() / 100) and edge > 20:
        problem = f"{where}, from {island[0]:g}. That may be a code."
        _ask_about_codes(column.name, [f"{value:.15g}" for value in island], problem, notes)
    return column


def _ask_about_codes(name: str, codes: list[str], problem: str, notes: Notes) -> None:
    missing = Answer("count them as missing", {"missing": f"{name}={','.join(codes)}"})
    notes.doubt(name, problem, missing, keep(name, "take them as real"))
