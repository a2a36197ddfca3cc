"""Any file to a Table. The format is told from the content, since names are often wrong."""

import re
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa

from cytodiag.errors import InputError
from cytodiag.tables.arff import is_arff, read_arff
from cytodiag.tables.decoding import to_utf8
from cytodiag.tables.delimited import read_delimited
from cytodiag.tables.frames import from_frame
from cytodiag.tables.grid import Grid, to_table
from cytodiag.tables.limits import MOST, check_shape, check_size
from cytodiag.tables.options import FileOptions
from cytodiag.tables.table import Table

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPSS = (b"$FL2", b"$FL3")
_STATA = rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01"
_NOT_TABLES = {
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!": "compressed. Unpack it first",
    rb"%PDF|\x89PNG|\xff\xd8\xff": "a document or a picture. Export the table as CSV",
    rb"(?i)\s*<(\?xml|!doctype|html|table)": "HTML or XML. Save it as CSV or xlsx",
    rb'\s*(\[\s*)?\{\s*"': "JSON. Save it as CSV",
}


def read_table(path: Path, options: FileOptions, expected: Collection[str] = ()) -> Table:
    """`expected` holds column names that the table is known to have."""
    found = _read(path, options)
    return to_table(found, options, expected) if isinstance(found, Grid) else found


def _read(path: Path, options: FileOptions) -> Table | Grid:
    name, raw = path.name, _content(path)
    if raw.startswith(_WORKBOOK):
        from cytodiag.tables.workbook import read_workbook

        return read_workbook(name, raw, options.sheet)
    if options.sheet:
        raise InputError(f"{name} is not a workbook, so --sheet does not apply.")
    if raw.startswith(_SPSS) or re.match(_STATA, raw):
        from cytodiag.tables.labelled import read_labelled

        return read_labelled(path, raw.startswith(_SPSS), options.encoding)
    if raw.startswith(b"PAR1\x15"):
        return _read_parquet(name, raw)
    for start, advice in _NOT_TABLES.items():
        if re.match(start, raw):
            raise InputError(f"{name} is {advice}.")
    raw, notes = to_utf8(name, raw, options.encoding)
    if is_arff(raw):
        return read_arff(name, raw, notes)
    return read_delimited(name, raw, options.separator, notes)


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


def _read_parquet(name: str, raw: bytes) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(raw))
        check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
        return from_frame(file.read().to_pandas(integer_object_nulls=True), name)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {name} as a Parquet file: {error}") from error
