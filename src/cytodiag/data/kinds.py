"""What a column holds: numbers, categories, or something that cannot be a feature."""

import re
from collections import Counter
from dataclasses import replace
from enum import StrEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cytodiag.tables.cells import Cells, words
from cytodiag.tables.numbers import TWO_READINGS
from cytodiag.tables.table import Column

_MONTH = r"(jan|feb|m[a\xe4]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = (
    r"(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|(19|20)\d\d-[01]\d"
    rf"|\d\d?\.?[- ]?{_MONTH}[- ]?\d{{2,4}}|{_MONTH} (\d\d?,? )?\d{{4}}|\d\d?:\d\d:\d\d)([ T].*)?$"
)
_DATE_NAME = re.compile(r"\b(date|dob|datum|fecha|timestamp|birthdate|datetime)\b")
_NOTE_NAME = re.compile(r"(.* )?(notes?|comments?|remarks?)")
_TNM = r"(?i)^[ycpr]*T(\d|is|x|a)\w{0,3}[ ,/-]*[ycp]*N[\dx]"
_ICD = r"^([A-Z]\d\d(\.\w{1,4}|\d)?|[89]\d{3}/\d)$"
_ICD_NAME = re.compile(r"\b(icd|dx|diag)")
_NEAR_NUMBER = r"^[<>\x{2264}\x{2265}~=$\x{20ac}\x{a3} ]*[-+]?[\d.,]*\d ?[^\d\s-]{0,8}$"
_WITH_UNIT = (
    r"^(?P<number>[<>\x{2264}\x{2265}= ]*-?[\d.,]*\d\+?) ?"
    r"(?P<unit>[\pL\x{b0}][\pL\x{b2}]{0,7}(?:/[\pL\pN]{1,5}){0,2})$"
)
_NO_UNIT = re.compile(r"[a-fx]|st|nd|rd|th")  # as in 4a and 2nd


class Kind(StrEnum):
    """From DATE on, the value is the reason why such a column is left out."""

    NUMERIC = "numeric"
    CATEGORICAL = "categorical"
    DAMAGED = "numbers with stray text"
    DATE = "date"
    TEXT = "free text"
    MANY = "too many categories"
    CONSTANT = "constant"
    EMPTY = "empty"


def kind_of(column: Column) -> Kind:
    values, stray = column.numbers
    if column.nominal or (stray.any() and not _has_limits(column)):
        return _text_kind(column)
    values = column.measured.values
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not low < high:
        return Kind.EMPTY if np.isnan(low) else Kind.CONSTANT
    # A spreadsheet's day count, or 20240131.
    return Kind.DATE if low > 1000 and _DATE_NAME.search(words(column.name)) else Kind.NUMERIC


def share_matching(text: Cells, pattern: str) -> float:
    """The share of filled cells that match, judged from the first thousand."""
    return pc.mean(pc.match_substring_regex(pc.drop_null(text)[:1000], pattern)).as_py() or 0.0


def unit_of(column: Column) -> str:
    """The one unit that follows nearly all of a column's numbers, as in 20 mm, if there is one."""
    if column.nominal or column.cells.type != pa.string() or not column.numbers.stray.any():
        return ""
    if column.distinct < 3 or share_matching(column.text, _WITH_UNIT) < 0.9:
        return ""
    found = pc.drop_null(pc.extract_regex(pc.drop_null(column.text)[:1000], _WITH_UNIT))
    units = Counter(map(_singular, pc.struct_field(found, "unit").to_pylist()))
    unit, count = units.most_common(1)[0]
    return unit if count > 0.9 * len(found) and not _NO_UNIT.fullmatch(unit) else ""


def without_unit(column: Column, unit: str) -> Column:
    """A number in any other unit stays unreadable."""
    if not unit or column.cells.type != pa.string():
        return column
    pattern = rf"(?i)([\d+]) ?{unit}{'s?' * (len(unit) > 1)}$"
    return replace(column, cells=pc.replace_substring_regex(column.text, pattern, r"\1"))


def _singular(unit: str) -> str:
    return re.sub(r"(?<=..)s$", "", unit.lower())


def holds_clinical_codes(column: Column) -> bool:
    """TNM or ICD codes. P01 to P99 have ICD's form, but only one letter and no decimals."""
    if share_matching(column.text, _TNM) > 0.9:
        return True
    if share_matching(column.text, _ICD) < 0.9:
        return False
    letters = pc.count_distinct(pc.utf8_slice_codeunits(column.text, 0, 1)).as_py()
    repeats = column.distinct < 0.8 * len(column.text)
    varied = letters > 4 or share_matching(column.text, r"[./]") > 0.2
    return bool(_ICD_NAME.search(words(column.name))) or (repeats and varied)


def _has_limits(column: Column) -> bool:
    """A measurement with cells such as <5, as against bands such as <50 and 50+."""
    if column.measured.stray.any():
        return False
    numbers = column.numbers.values
    return len(np.unique(numbers[~np.isnan(numbers)])) > 2


def _text_kind(column: Column) -> Kind:
    if share_matching(column.text, _DATE) > 0.8:
        return Kind.DATE
    if 1 < column.distinct <= 1000 and holds_clinical_codes(column):
        return Kind.CATEGORICAL
    if not column.nominal and _is_damaged(column):
        return Kind.DAMAGED if column.measured.stray.any() else Kind.NUMERIC
    filled = len(column.text) - column.text.null_count
    count = len(column.levels.labels) if column.distinct <= 1000 else column.distinct
    if count < 2:
        return Kind.CONSTANT if count else Kind.EMPTY
    varied = count > max(8, 0.8 * filled) or _NOTE_NAME.fullmatch(words(column.name))
    if varied or (count > 20 and count > filled / 2):
        return Kind.TEXT
    return Kind.MANY if count > 100 or count > max(20, filled / 5) else Kind.CATEGORICAL


def _is_damaged(column: Column) -> bool:
    """Numbers with stray cells, as against grades such as 1, 2, 3 and "anaplastic"."""
    values, stray = column.numbers
    numbers = values[~np.isnan(values)]
    distinct = np.unique(numbers)
    texts = column.text.filter(stray)
    spellings = pc.unique(texts)
    near = share_matching(spellings, _NEAR_NUMBER) * len(spellings)
    if len(distinct) + near > max(20, len(spellings) - near):
        return True
    if share_matching(texts, rf"(?i)^[+-]?inf(inity)?$|{TWO_READINGS}") == 1:
        return True
    if not np.any(distinct % 1) and share_matching(texts, r"^\d\d?[a-cA-C]$") == 1:
        return False  # codes, of which some have parts: 3, 4a, 4b
    measured = len(distinct) > 5 or bool(np.any(distinct % 1))
    return measured and (len(numbers) >= len(texts) or near == len(spellings))
