"""What the kinds of workbook share: the addresses of cells, and percentages."""

import re
from decimal import Decimal
from functools import cache

from cytodiag.errors import InputError
from cytodiag.tables.limits import MOST
from cytodiag.tables.numbers import TWO_READINGS

Place = tuple[int, int]  # a row and a column, from 0

_LITERAL = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')


@cache
def column_number(letters: str) -> int:
    return sum(
        (ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper()))
    )


def check_reach(name: str, rows: int, columns: int) -> None:
    """One stray cell in a far corner makes a small file a huge rectangle."""
    if rows * columns > (most := MOST["cells in a sheet"]):
        raise InputError(
            f"{name} is too large: the limit is {most:,} cells in a sheet, and its values reach "
            f"row {rows:,} and column {columns:,}. If a stray cell lies that far out, delete it."
        )


def is_percent_format(code: str) -> bool:
    """A % in quotes is a mere label: under 0"%" the cell holds 35, not 0.35."""
    return "%" in _LITERAL.sub("", code)


def percent_text(share: float) -> str:
    """The point is moved, since 0.07 * 100 is 7.000000000000001."""
    digits = f"{Decimal(repr(share)).scaleb(2).normalize():f}"
    # A fourth decimal keeps 1.234 from being taken for 1234 beside decimal commas.
    return f"{digits}0%" if re.match(TWO_READINGS, digits) else f"{digits}%"
