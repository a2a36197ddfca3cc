"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cytodiag.errors import InputError
from cytodiag.tables import ods, xlsx
from cytodiag.tables.archives import ZIP
from cytodiag.tables.cells import cell_text
from cytodiag.tables.foreign import no_workbook
from cytodiag.tables.grid import CellGrid
from cytodiag.tables.limits import check_size
from cytodiag.tables.question import choose_part
from cytodiag.tables.sheets import Place, percent_text

SheetRows = list[list[Any]]


def read_workbook(name: str, raw: bytes, wanted: str | None) -> CellGrid:
    try:
        book = _Book(name, raw)
        titles = [choose_part(name, "sheet", book.titles, wanted)] if wanted else book.visible()
        sheets = {title: book.sheet(title) for title in titles}
        title = _data_sheet(name, {title: rows for title, (rows, _) in sheets.items()})
        rows, merges = sheets[title]
        _write_percentages(rows, book.percent_cells(title))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # four libraries read it, each with errors of many kinds
        raise no_workbook(name, raw) from error
    _fill_merges(rows, merges)
    text = lru_cache(maxsize=1 << 16, typed=True)(cell_text)  # most values come again
    columns = [pa.chunked_array([list(map(text, c))]) for c in zip(*rows, strict=True)]
    notes = (f"The table is on sheet {title!r}, the fullest (--sheet).",) if len(sheets) > 1 else ()
    return CellGrid(name, columns, np.arange(len(rows)) + 1, notes)


class _Book:
    """calamine aborts the process when it runs out of memory, so sheets are measured first."""

    def __init__(self, name: str, raw: bytes) -> None:
        self.name, self.raw = name, raw
        self.xlsx: ZipFile | None = None
        self.ods = b""
        if raw.startswith(ZIP):
            archive = ZipFile(io.BytesIO(raw))
            check_size(name, sum(p.file_size for p in archive.infolist()), "bytes when unpacked")
            if "content.xml" in archive.namelist():
                self.ods = archive.read("content.xml")
                ods.check_sheets(name, self.ods)
            elif xlsx.is_xlsx(archive):
                self.xlsx = archive
        self.calamine = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        self.titles = self.calamine.sheet_names

    def visible(self) -> list[str]:
        return [
            sheet.name
            for sheet in self.calamine.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]

    def sheet(self, title: str) -> tuple[SheetRows, list[tuple[Place, Place]]]:
        """Its rows and its merged ranges, which calamine cannot list for an ods file."""
        if self.xlsx:
            xlsx.check_sheet(self.name, self.xlsx, title)
        sheet = self.calamine.get_sheet_by_name(title, load_merged_cells=not self.ods)
        return sheet.to_python(skip_empty_area=False), [] if self.ods else sheet.merged_cell_ranges

    def percent_cells(self, title: str) -> Iterable[Place]:
        if self.xlsx:
            return xlsx.percent_cells(self.xlsx, title)
        if self.ods:
            return ods.percent_cells(self.ods, self.titles.index(title))
        if self.raw.startswith(ZIP):  # xlsb, whose styles no library here reads
            return ()
        from cytodiag.tables import xls

        return xls.percent_cells(self.raw, title)


def _write_percentages(rows: SheetRows, places: Iterable[Place]) -> None:
    for row, column in places:
        cells = rows[row] if row < len(rows) else []  # a formula may have no value saved
        if column < len(cells) and type(cells[column]) in (int, float):
            cells[column] = percent_text(cells[column])


def _fill_merges(rows: SheetRows, merges: list[tuple[Place, Place]]) -> None:
    """A cell merged down several rows, such as a patient's ID, is the value of each."""
    for (top, left), (bottom, _) in merges:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]


def _data_sheet(name: str, sheets: dict[str, SheetRows]) -> str:
    """The fullest sheet, unless another is of like size or has the same first row."""
    sizes = {t: sum(len(row) - row.count("") for row in rows) for t, rows in sheets.items()}
    if not any(sizes.values()):
        raise InputError(f"{name} is empty.")
    fullest = max(sizes, key=sizes.__getitem__)
    rivals = [
        t for t in sheets if 4 * sizes[t] > sizes[fullest] or sheets[t][:1] == sheets[fullest][:1]
    ]
    return choose_part(name, "table", rivals, None)
