"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cytodiag.errors import InputError, listing, unknown
from cytodiag.tables.cells import cell_text, fold
from cytodiag.tables.grid import Grid
from cytodiag.tables.limits import check_size
from cytodiag.tables.question import Question

Rows = list[list[Any]]


def read_workbook(name: str, raw: bytes, wanted: str | None) -> Grid:
    try:
        if raw.startswith(b"PK"):
            _check_unpacked_size(name, raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        titles = [_named_sheet(book.sheet_names, wanted)] if wanted else _visible_sheets(book)
        merges = b"opendocument" not in raw[:200]  # calamine cannot list those of an ods file
        sheets = {title: _rows(book, title, merges) for title in titles}
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"Cannot read {name} as a workbook: it is damaged, has a password, or is an archive "
            "that must be unpacked first."
        ) from error
    title = _data_sheet(name, sheets)
    rows = sheets[title]
    columns = [pa.chunked_array([list(map(cell_text, c))]) for c in zip(*rows, strict=True)]
    notes = (f"The table is on sheet {title!r}, the fullest (--sheet).",) if len(sheets) > 1 else ()
    return Grid(name, columns, np.arange(len(rows)) + 1, notes)


def _rows(book: CalamineWorkbook, title: str, merges: bool) -> Rows:
    """A cell merged down several rows, such as a patient's ID, is the value of each."""
    sheet = book.get_sheet_by_name(title, load_merged_cells=merges)
    rows: Rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _check_unpacked_size(name: str, raw: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_size(name, sum(part.file_size for part in archive.infolist()), "bytes when unpacked")
        for part in archive.namelist():
            if part.startswith("xl/worksheets/"):
                with archive.open(part) as sheet:
                    check_size(name, _declared_cells(sheet.read(4096)), "cells in a sheet")


def _declared_cells(xml: bytes) -> int:
    """One stray cell in a far corner makes a small file a huge rectangle."""
    corner = re.search(rb'dimension ref="(?:\w+:)?([A-Z]{1,3})(\d+)"', xml)
    if not corner:
        return 0
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
    return width * int(corner[2])


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _named_sheet(titles: list[str], wanted: str) -> str:
    choices = {str(n): title for n, title in enumerate(titles, 1)} | {fold(t): t for t in titles}
    if fold(wanted) not in choices:
        raise unknown("sheet", wanted, titles)
    return choices[fold(wanted)]


def _data_sheet(name: str, sheets: dict[str, Rows]) -> str:
    """The fullest sheet, unless another is of like size or has the same first row."""
    sizes = {t: sum(len(row) - row.count("") for row in rows) for t, rows in sheets.items()}
    if not any(sizes.values()):
        raise InputError(f"{name} is empty.")
    fullest = max(sizes, key=sizes.__getitem__)
    rivals = [
        t for t in sheets if 4 * sizes[t] > sizes[fullest] or sheets[t][:1] == sheets[fullest][:1]
    ]
    if len(rivals) > 1:
        message = (
            f"{name} has several tables. Choose one with --sheet: {listing(map(repr, rivals))}."
        )
        raise Question(message, "sheet", rivals)
    return fullest
