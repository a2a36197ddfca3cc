"""What calamine does not tell of an xlsx sheet: how far it reaches, and its percentages."""

import io
import re
from collections.abc import Iterator
from posixpath import join, normpath
from xml.etree import ElementTree
from zipfile import ZipFile

from cytodiag.tables.limits import MOST
from cytodiag.tables.sheets import Place, check_reach, column_number, is_percent_format

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_ROW_OR_WIDE = re.compile(rb"""r=["'](\d+|[A-Z]{2,})""")


def is_xlsx(archive: ZipFile) -> bool:
    return bool(_part(archive, "xl/workbook.xml"))


def check_sheet(name: str, archive: ZipFile, title: str) -> None:
    """The declared dimension is no guide: it may be wrong, and counts empty, styled cells."""
    xml = _sheet(archive, title)
    marks = {mark.decode() for mark in set(_ROW_OR_WIDE.findall(xml))}
    height = max((int(mark) for mark in marks if mark.isdigit()), default=0)
    width = max((column_number(mark) for mark in marks if mark.isalpha()), default=26)
    if not 0 < height * width <= MOST["cells in a sheet"]:  # only then is each cell looked at
        height = width = 0
        for (row, column), _ in _filled_cells(xml):
            height, width = max(height, row + 1), max(width, column + 1)
        check_reach(name, height, width)


def percent_cells(archive: ZipFile, title: str) -> list[Place]:
    styles = _percent_styles(archive)
    cells = _filled_cells(_sheet(archive, title)) if styles else ()
    return [place for place, style in cells if style in styles]


def _percent_styles(archive: ZipFile) -> set[str]:
    root = ElementTree.fromstring(_part(archive, "xl/styles.xml") or "<none/>")
    own = root.iterfind("{*}numFmts/*")
    codes = _BUILT_IN | {form.get("numFmtId", ""): form.get("formatCode", "") for form in own}
    formats = (codes.get(xf.get("numFmtId", "0"), "") for xf in root.iterfind("{*}cellXfs/*"))
    return {str(style) for style, code in enumerate(formats) if is_percent_format(code)}


def _filled_cells(xml: bytes) -> Iterator[tuple[Place, str]]:
    """Each one's place and style. A row or cell without an address follows the one before it."""
    row = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)) if xml else ():
        if element.tag.rpartition("}")[2] != "row":
            continue
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            address = cell.get("r", "")
            letters = address.rstrip("0123456789")
            column = column_number(letters) or column + 1
            if len(cell):
                yield (int(address[len(letters) :] or row) - 1, column - 1), cell.get("s", "0")
        element.clear()


def _sheet(archive: ZipFile, title: str) -> bytes:
    book = ElementTree.fromstring(_part(archive, "xl/workbook.xml"))
    links = ElementTree.fromstring(_part(archive, "xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    sheet = next(s for s in book.iterfind("{*}sheets/*") if s.get("name") == title)
    target = next(targets[value] for key, value in sheet.items() if key.endswith("}id"))
    return _part(archive, normpath(join("/xl", re.sub("^xl/", "", target)))[1:])


def _part(archive: ZipFile, path: str) -> bytes:
    """Some writers change the case of a part's name, or its slashes."""
    found = (n for n in archive.namelist() if n.replace("\\", "/").lower() == path.lower())
    return next(map(archive.read, found), b"")
