"""Plain text for a terminal. Print it as it is: it holds no markup and no escape code."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells

WIDTH = 80
GAP = "  "

# Control characters, line separators, overrides of the writing direction, and non-characters.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)


def plain(text: object) -> str:
    """A user's text on one line, with whatever could steer a terminal written out as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def paragraph(text: str, first: str = "", width: int = WIDTH) -> str:
    """Wrap text. `first`, such as a bullet, opens the first line, and the others hang below it."""
    lines = _wrap(plain(text), width - len(first))
    return first + ("\n" + " " * len(first)).join(lines)


def bullets(title: str, items: Iterable[str]) -> str:
    """A titled list, or nothing when there are no items."""
    lines = [paragraph(item, "  - ") for item in items]
    return "\n".join([paragraph(title), *lines]) if lines else ""


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], align: str = "", width: int = WIDTH
) -> str:
    """Lay cells out in columns, wrapping the widest ones until the table fits.

    `align` has "<" or ">" for each column. By default the first is left and the rest are right.
    """
    cells = [[plain(cell) for cell in row] for row in [header, *rows]]
    align = align or "<" + ">" * (len(header) - 1)
    widths = [max(2, *map(cell_len, column)) for column in zip(*cells, strict=True)]
    room = width - len(GAP) * (len(widths) - 1)
    widths = [min(size, width) for size in widths]
    while sum(widths) > room and max(widths) > 2:
        widths[widths.index(max(widths))] -= 1
    cells.insert(1, ["-" * size for size in widths])
    return "\n".join(line for row in cells for line in _lines(row, widths, align))


def _lines(row: list[str], widths: list[int], align: str) -> Iterable[str]:
    wrapped = [_wrap(cell, size) for cell, size in zip(row, widths, strict=True)]
    for index in range(max(map(len, wrapped))):
        parts = [lines[index] if index < len(lines) else "" for lines in wrapped]
        yield GAP.join(map(_pad, parts, widths, align)).rstrip()


def _pad(text: str, width: int, side: str) -> str:
    space = " " * (width - cell_len(text))
    return text + space if side == "<" else space + text


def _wrap(text: str, width: int) -> list[str]:
    """Like textwrap, which counts characters where a terminal gives some of them two cells."""
    if cell_len(text) <= width:
        return [text]
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines += chop_cells(word, width)
    return lines or [""]
