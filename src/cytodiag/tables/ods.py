"""What calamine does not tell of an ods sheet: how far it reaches, and its percentages."""

import re
from collections.abc import Iterator
from itertools import product

from cytodiag.tables.sheets import Place, check_reach

_VALUE = b"office:value-type"
_PERCENT = re.compile(rb"office:value-type=.percentage")
_SHEET = re.compile(rb"<table:table[\s>]")
_ROW = re.compile(rb"<table:table-row[\s/>]")
_CELL = re.compile(rb"<table:(?:covered-)?table-cell")
_ROWS = re.compile(rb"number-rows-repeated=.(\d+)")
_COLUMNS = re.compile(rb"number-columns-repeated=.(\d+)")


def check_sheets(name: str, content: bytes) -> None:
    """All of them, since calamine lays out every sheet when it opens the file."""
    for sheet in _SHEET.split(content)[1:]:
        height = width = 0
        for rows, xml in _runs(sheet, _ROW, _ROWS):
            if (end := xml.rfind(_VALUE)) >= 0:
                filled = xml[: xml.find(b">", end)]
                repeats = sum(int(count) - 1 for count in _COLUMNS.findall(filled))
                height, width = rows.stop, max(width, len(_CELL.findall(filled)) + repeats)
        check_reach(name, height, width)


def percent_cells(content: bytes, sheet: int) -> Iterator[Place]:
    if _PERCENT.search(content):
        for rows, row in _runs(_SHEET.split(content)[sheet + 1], _ROW, _ROWS):
            for columns, cell in _runs(row, _CELL, _COLUMNS):
                if _PERCENT.search(cell):
                    yield from product(rows, columns)


def _runs(
    xml: bytes, tag: re.Pattern[bytes], repeat: re.Pattern[bytes]
) -> Iterator[tuple[range, bytes]]:
    """Each row or cell, with the places that it stands for."""
    start = 0
    for element in tag.split(xml)[1:]:
        count = repeat.search(element)
        places = range(start, start + (int(count[1]) if count else 1))
        yield places, element
        start = places.stop
