"""The text of cells and names: what is blank, and which spellings mean the same."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Cells = Any  # a pyarrow Array or ChunkedArray

PADDING = " \t\r\n\0\x1a\xa0\u200b\u202f\u3000\ufeff\"'"
# "None" and "-" are absent on purpose: both are real categories.
MISSING = frozenset(
    ("", "?", ".", "na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "\\n", "#n/a", "#na",
     "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!")
)  # fmt: skip
NO_TEXT = pa.scalar(None, pa.string())
_MISSING = pa.array(sorted(MISSING))
_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+|\d+,(?!\d{3}$)\d+)(e[+-]\d\d?)?", re.ASCII)
_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_GENOTYPE = re.compile(r"([a-z])\1", re.IGNORECASE)


def clean(cells: Cells) -> Cells:
    """Text without padding, and null where it stands for a missing value."""
    text = pc.utf8_trim(cells, PADDING)
    return pc.if_else(pc.is_in(pc.ascii_lower(text), _MISSING), NO_TEXT, text)


def may_hold(cells: Cells, mark: bytes) -> bool:
    """False if no cell of this text has the mark. Much quicker than asking each cell."""
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    return any(mark in bytes(chunk.buffers()[2] or b"") for chunk in chunks)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).strip(PADDING).split())


def fold(text: str) -> str:
    """One form for names that differ only in case or spaces."""
    if text.isascii():
        return " ".join(text.strip(PADDING).split()).lower()
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def numeral(text: str) -> str | None:
    """The shortest spelling of a number, with every digit kept; None for other text."""
    if not _NUMERAL.fullmatch(text):
        return None
    digits = f"{Decimal(text.replace(',', '.')):f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def key(label: str) -> str:
    """One form for labels that mean the same, such as "Yes" and "yes ", or 1, "1.0" and True."""
    if _GENOTYPE.fullmatch(label):
        return label  # AA, Aa and aa are three groups
    folded = fold(label)
    return {"true": "1", "false": "0"}.get(folded) or numeral(folded) or folded.removesuffix(".")


def natural_order(label: str) -> tuple[Any, ...]:
    """Sort numbers by value, and "5-9" before "10-14"."""
    label = key(label)
    if numeral(label):
        return (0, float(label), label)
    return (1, re.sub(r"\d+", lambda digits: digits[0].zfill(20), label), label)


def cell_text(value: Any) -> str:
    """A spreadsheet's or a user's Python value as the text that a clean CSV would hold."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        text = repr(float(value)).removesuffix(".0")
        # A fourth decimal keeps 1.234 from being taken for 1234 beside decimal commas.
        return text + "0" if _THREE_DECIMALS.fullmatch(text) else text
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None or value is pd.NA else str(value)


@lru_cache(1 << 14)  # every check asks again for each column's name
def words(name: str) -> str:
    """PatientID, patient_id and "Patient Id." all give "patient id"; "Case #" gives "case no"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def split_names(entries: Iterable[str], exists: Callable[[str], object]) -> list[str]:
    """Split each entry at its commas, except inside a name that exists."""
    names = []
    for entry in entries:
        pieces = entry.split(",")
        while pieces:
            runs = range(min(len(pieces), 20), 1, -1)
            length = next((n for n in runs if exists(",".join(pieces[:n]))), 1)
            names.append(",".join(pieces[:length]).strip())
            pieces = pieces[length:]
    return [name for name in names if name]
