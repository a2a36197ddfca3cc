"""What a column holds: numbers, categories, or something that cannot be a feature."""

import re
from enum import StrEnum

import numpy as np
import pyarrow.compute as pc

from cytodiag.data.words import words
from cytodiag.errors import listing
from cytodiag.tables.cells import Cells
from cytodiag.tables.numbers import TWO_READINGS
from cytodiag.tables.table import Column, Table

_MONTH = r"(jan|feb|m[a\xe4]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = (
    r"(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|(19|20)\d\d-[01]\d"
    rf"|\d\d?\.?[- ]?{_MONTH}[- ]?\d{{2,4}}|{_MONTH} (\d\d?,? )?\d{{4}}|\d\d?:\d\d:\d\d)([ T].*)?$"
)
_DATE_NAME = re.compile(r"\b(date|dob|datum|fecha|timestamp|birthdate|datetime)\b")
_NOTE_NAME = re.compile(r"(.* )?(notes?|comments?|remarks?)")
_NEAR_NUMBER = r"^[<>\x{2264}\x{2265}~=$\x{20ac}\x{a3} ]*[-+]?[\d.,]*\d ?[^\d\s-]{0,8}$"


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
    if stray.any() or column.nominal:
        return _text_kind(column)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not low < high:
        return Kind.EMPTY if np.isnan(low) else Kind.CONSTANT
    # A spreadsheet's day count, or 20240131.
    return Kind.DATE if low > 1000 and _DATE_NAME.search(words(column.name)) else Kind.NUMERIC


def share_matching(text: Cells, pattern: str) -> float:
    """The share of filled cells that match, judged from the first thousand."""
    return pc.mean(pc.match_substring_regex(pc.drop_null(text)[:1000], pattern)).as_py() or 0.0


def _text_kind(column: Column) -> Kind:
    if share_matching(column.text, _DATE) > 0.8:
        return Kind.DATE
    if not column.nominal and _is_damaged(column):
        return Kind.DAMAGED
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
    measured = len(distinct) > 5 or bool(np.any(distinct % 1))
    return measured and (len(numbers) >= len(texts) or near == len(spellings))


def describe_strays(table: Table, column: Column) -> str:
    """Name the cells that are not numbers, and the ways out."""
    rows = np.flatnonzero(column.numbers.stray)
    cells = [text[:60] for text in column.text.take(rows[:3]).to_pylist()]
    shown = listing(
        f"{c!r} in row {table.row_numbers[r]}" for c, r in zip(cells, rows, strict=False)
    )
    more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
    infinite = re.fullmatch(r"(?i)[+-]?inf(inity)?", cells[0])
    problem = "infinite values" if infinite else "cells that are not numbers"
    advice = (
        f"Correct them, or count them as missing with --missing {f'{column.name}={cells[0]}'!r}."
    )
    if re.match(TWO_READINGS, cells[0]):
        problem = "numbers that can be read in two ways"
        advice = "Say which mark is the decimal one with --decimal . or --decimal ,"
    return f"Column {column.name!r} has {problem}: {shown}{more}. {advice}"
