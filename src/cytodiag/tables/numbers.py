"""From text to numbers, with decimal points or commas and with thousands marks.

Most cells speak for themselves: 12,5 and 1,234.5 have one reading each. Only 1.234 and 1,234
have two, and a Notation says which holds.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cytodiag.arrays import Bools, Floats
from cytodiag.tables.cells import NO_TEXT, Cells, clean

# What the mark in 1.234 or 1,234 stands for. Under a mark that is absent, the cell is unreadable.
Notation = Mapping[str, str]
NOTATIONS: dict[str | None, Notation] = {
    ".": {".": ".", ",": ""},
    ",": {".": "", ",": "."},
    None: {".": "."},
}

TWO_READINGS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_DECIMAL = {
    ".": r"^[+-]?(\d*|[1-9]\d{0,2}([, ']\d{3})+)\.\d+([eE][+-]?\d+)?$",
    ",": r"^[+-]?(\d*|[1-9]\d{0,2}([. ']\d{3})+),\d+([eE][+-]?\d+)?$",
}
_WHOLE = r"[+-]?(\d+|[1-9]\d{0,2}([., '])\d{3}(\2\d{3})*)"
_LIMIT = re.compile(
    r"(?P<sign>[<>]=?|=[<>]|[\u2264\u2265\uff1c\uff1e]) ?(?P<limit>.*\d ?%?)|(?P<least>\d.*?) ?\+"
)
_WORDED_LIMITS = {
    r"(?:less than|lower than|under|below) (.*)": "<",
    r"(?:greater than|more than|higher than|over|above) (.*)": ">",
    r"(.*) (?:and|or) (?:under|below|less|fewer|younger)": "<=",
    r"(.*) (?:and|or) (?:over|above|more|greater|older)": ">=",
}
MAY_BE_LIMIT = r"(?i)^[^\pL\pN]|\+$|(than|under|below|over|above) |\d (and|or) "
_TYPOGRAPHY = str.maketrans("\u2212\u2013\xa0\u202f\u2009\u2019", "--   '")
_NO_NUMBER = pa.array(["-", "--", "\u2013", "\u2014", "missing"])


def infer_notation(columns: Sequence[Cells], separator: str | None) -> Notation:
    """Follow the mark that more cells prove to be the decimal one."""
    rows = max(100, 20_000 // len(columns))
    sample = clean(pa.concat_arrays([column[:rows].combine_chunks() for column in columns[:200]]))
    points, commas = _proofs(sample, "."), _proofs(sample, ",")
    if points != commas:
        return NOTATIONS["." if points > commas else ","]
    return {} if separator == ";" or commas else NOTATIONS[None]


def parse_numbers(cells: Cells, notation: Notation) -> tuple[Floats, Bools]:
    """The numbers in a column of text, NaN elsewhere; and which cells hold something else."""
    values = _parse_plain(cells, notation)
    if values is None:
        cells = clean(cells)
        values = _parse_plain(cells, notation)
    return _parse_mixed(cells, notation) if values is None else (values, np.zeros(len(cells), bool))


def read_number(text: str, notation: Notation) -> float:
    """One cell's number, or NaN."""
    text = text.translate(_TYPOGRAPHY).removesuffix("%").strip()
    if re.match(TWO_READINGS, text):
        mark = text[-4]
        return float(text.replace(mark, notation[mark])) if mark in notation else np.nan
    for mark, pattern in _DECIMAL.items():
        if re.match(pattern, text):
            return float(re.sub(rf"[^\deE{mark}+-]", "", text).replace(",", "."))
    whole = re.fullmatch(_WHOLE, text)
    # Where points are decimal, 467.408.667 is a number that a spreadsheet has damaged.
    if whole and (whole[2] != "." or notation.get(".") == ""):
        return float(re.sub(r"[., ']", "", text))
    return np.nan


def read_limit(text: str, notation: Notation) -> float:
    """A number on its side of a limit, or NaN: <5 is 4, >89 and 90+ are 90, and <0.1 is 0.05."""
    for form, sign in _WORDED_LIMITS.items():
        if worded := re.fullmatch(form, text, re.IGNORECASE):
            text = sign + worded[1]
    if not (found := _LIMIT.fullmatch(text)):
        return np.nan
    limit = read_number(found["limit"] or found["least"], notation)
    if not np.isfinite(limit) or found["sign"] not in ("<", ">", "\uff1c", "\uff1e"):
        return limit
    step = 10.0 ** -len(np.format_float_positional(limit).partition(".")[2])
    if found["sign"] in ">\uff1e":
        return round(limit + step, 15)
    return round(max(limit - step, limit / 2) if limit > 0 else limit - step, 15)


def _parse_plain(text: Cells, notation: Notation) -> Floats | None:
    """The quick way, for a column of nothing but plain numbers."""
    if notation.get(".") != ".":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".") if notation else text
    try:
        if len(text) > 10_000:
            _floats(text[:1000])  # a cast that fails is slow, so let it fail early
        return _floats(text)
    except pa.ArrowInvalid:
        return None


def _parse_mixed(text: Cells, notation: Notation) -> tuple[Floats, Bools]:
    """Plain numbers are cast together; each other spelling is then read once."""
    notation = {
        mark: meaning for mark, meaning in notation.items() if meaning or not _proofs(text, mark)
    }  # a mark that is decimal somewhere in this column is no thousands mark
    plain = pc.and_not(*(pc.match_substring_regex(text, form) for form in (_PLAIN, TWO_READINGS)))
    values = _floats(pc.if_else(plain, text, NO_TEXT))
    rest = pc.and_not(pc.match_substring_regex(text, r"^\W?[\pN.,]"), plain)
    rows = np.flatnonzero(pc.fill_null(rest, False))
    spellings = pc.unique(text.take(rows))
    readings = np.array([read_number(cell, notation) for cell in spellings.to_pylist()])
    values[rows] = readings[np.asarray(pc.index_in(text.take(rows), spellings))]
    filled = pc.and_not(pc.is_valid(text), pc.is_in(pc.ascii_lower(text), _NO_NUMBER))
    return values, np.isnan(values) & np.asarray(filled)


def _proofs(text: Cells, mark: str) -> int:
    forms = (pc.match_substring_regex(text, form) for form in (_DECIMAL[mark], TWO_READINGS))
    return pc.sum(pc.and_not(*forms)).as_py() or 0


def _floats(text: Cells) -> Floats:
    return np.asarray(pc.cast(text, pa.float64())).copy()
