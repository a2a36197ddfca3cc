"""Parquet and Feather files."""

import pyarrow as pa

from cytodiag.errors import InputError
from cytodiag.tables.frames import from_frame
from cytodiag.tables.limits import check_shape, check_size
from cytodiag.tables.table import Table


def read_columnar(name: str, raw: bytes, kind: str) -> Table:
    try:
        table = _parquet(name, raw) if kind == "Parquet" else _feather(name, raw)
        return from_frame(table.to_pandas(integer_object_nulls=True), name)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {name} as a {kind} file: {error}") from error


def _parquet(name: str, raw: bytes) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(raw))
    check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
    return file.read()


def _feather(name: str, raw: bytes) -> pa.Table:
    """Batch by batch, since the file is compressed and does not declare its size."""
    if raw.startswith(b"FEA1"):  # the first version, which is never compressed
        from pyarrow.feather import read_table

        return read_table(pa.BufferReader(raw))
    file = pa.ipc.open_file(raw)
    batches, rows, size = [], 0, 0
    for batch in map(file.get_batch, range(file.num_record_batches)):
        rows, size = rows + batch.num_rows, size + batch.nbytes
        check_shape(name, rows, batch.num_columns)
        check_size(name, size, "bytes")
        batches.append(batch)
    return pa.Table.from_batches(batches, file.schema)
