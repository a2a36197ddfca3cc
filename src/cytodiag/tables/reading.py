"""Any file to a Table. The format is told from the content, since names are often wrong."""

import re
from codecs import BOM_UTF8
from collections.abc import Collection
from pathlib import Path

from cytodiag.errors import InputError
from cytodiag.options import FileOptions
from cytodiag.tables.archives import ZIP, unpack
from cytodiag.tables.arff import is_arff, read_arff
from cytodiag.tables.columnar import read_columnar
from cytodiag.tables.decoding import to_utf8
from cytodiag.tables.delimited import read_delimited
from cytodiag.tables.foreign import refuse_foreign
from cytodiag.tables.geo import is_series_matrix, plain_matrix
from cytodiag.tables.grid import CellGrid, to_table
from cytodiag.tables.limits import MOST, check_size
from cytodiag.tables.table import Table
from cytodiag.tables.transposing import transpose_grid, transpose_table

_WORKBOOK = (ZIP, b"\xd0\xcf\x11\xe0")
_R = rb"RD[XAB][23]\r?\n[XAB]|X\n\0\0\0|B\n[\x02\x03]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n"
_LABELLED = {
    "an SPSS": rb"\$FL[23]",
    "a Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "a SAS": rb"\x00{12}\xc2\xea\x81\x60",
    "a SAS transport": rb"HEADER RECORD\*{7}LIB",
}
_COLUMNAR = {"Parquet": rb"PAR1\x15", "Feather": rb"ARROW1\x00|FEA1\x00"}


def read_table(path: Path, options: FileOptions, expected: Collection[str] = ()) -> Table:
    """`expected` holds column names that the table is known to have."""
    found = _read(path.name, *unpack(path.name, _content(path), options))
    if isinstance(found, Table):
        options.refuse(path.name, "header", "separator")
        found = found.in_notation(options.decimal)
        return transpose_table(found) if options.transpose else found
    return (
        transpose_grid(found, options) if options.transpose else to_table(found, options, expected)
    )


def _read(name: str, raw: bytes, options: FileOptions) -> Table | CellGrid:
    if raw.startswith(_WORKBOOK):
        from cytodiag.tables.workbook import read_workbook

        options.refuse(f"{name}, a workbook", "separator", "encoding")
        return read_workbook(name, raw, options.sheet)
    if re.match(_R, raw):
        from cytodiag.tables.rfiles import read_r

        return read_r(name, raw, options)
    if options.sheet:
        raise InputError(f"{name} is not a workbook, so --sheet does not apply.")
    if kind := _kind(raw, _LABELLED):
        from cytodiag.tables.labelled import read_labelled

        return read_labelled(name, raw, kind, options.encoding)
    if kind := _kind(raw, _COLUMNAR):
        options.refuse(f"{name}, a {kind} file", "encoding")
        return read_columnar(name, raw, kind)
    refuse_foreign(name, raw)
    text, notes = to_utf8(name, raw, options.encoding)
    return _read_text(name, text, options, notes)


def is_delimited(top: bytes) -> bool:
    """Whether a file that begins so is text with a row on each line. Binary files hold zeros."""
    text = top.removeprefix(BOM_UTF8)
    return not (b"\0" in top or re.match(_R, top) or is_arff(text) or is_series_matrix(text))


def _kind(raw: bytes, starts: dict[str, bytes]) -> str | None:
    return next((kind for kind, start in starts.items() if re.match(start, raw)), None)


def _read_text(
    name: str, text: bytes, options: FileOptions, notes: tuple[str, ...]
) -> Table | CellGrid:
    if is_arff(text):
        return read_arff(name, text, notes)
    if is_series_matrix(text):
        if not options.transpose:
            raise InputError(
                f"{name} is a GEO series matrix, so each patient is a column. Use --transpose."
            )
        text = plain_matrix(text)
    return read_delimited(name, text, options.separator, notes)


def _content(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        check_size(path.name, size, "bytes")
        with path.open("rb") as file:
            raw = file.read(size or MOST["bytes"] + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    check_size(path.name, len(raw), "bytes")
    return raw
