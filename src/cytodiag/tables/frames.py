"""DataFrames, arrays and records."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cytodiag.errors import InputError
from cytodiag.tables.cells import Cells, cell_text, tidy
from cytodiag.tables.limits import check_shape
from cytodiag.tables.table import Column, Table


def from_python(data: Any, name: str = "data") -> Table:
    """A DataFrame, a dict of columns, one record or a list of them, or a two-dimensional array."""
    if isinstance(data, pd.Series):
        data = data.to_dict()
    if isinstance(data, Mapping):
        return _from_mapping(data, name)
    if isinstance(data, list | tuple) and data and all(isinstance(r, Mapping) for r in data):
        names = dict.fromkeys(heading for record in data for heading in record)
        return _from_columns(name, {n: [record.get(n) for record in data] for n in names})
    return from_frame(data if isinstance(data, pd.DataFrame) else _array_frame(data), name)


def from_frame(frame: pd.DataFrame, name: str = "data") -> Table:
    _check_filled(name, *frame.shape)
    named = not isinstance(frame.columns, pd.RangeIndex)
    columns = [
        series_column(_heading(heading, place) if named else f"x{place}", series)
        for place, (heading, series) in enumerate(frame.items())
    ]
    columns = [c for c in columns if not (_is_unnamed(c.name) and c.cells.null_count == len(frame))]
    index = [
        replace(series_column(str(level), frame.index.get_level_values(place)), row_names=True)
        for place, level in enumerate(frame.index.names)
        if named and level is not None and level not in frame.columns
    ]
    return Table(name, (*index, *columns), np.arange(len(frame)) + 1, named)


def series_column(name: str, series: pd.Series | pd.Index) -> Column:
    if series.dtype == np.float64 and not np.isnan((values := series.to_numpy()).min(initial=0)):
        cells = pa.array(values)  # Arrow's own search for blanks takes five times as long
    elif series.dtype.kind in "iuf" and not isinstance(series.dtype, pd.SparseDtype):
        cells = pa.array(series.astype(float) if series.dtype == np.float16 else series)
    elif isinstance(series.dtype, pd.StringDtype):
        cells = pa.array(series).cast(pa.string())
    else:
        cells = _to_cells(series.tolist())
    if not isinstance(series.dtype, pd.CategoricalDtype):
        return Column(name, cells)
    order = tuple(map(cell_text, series.dtype.categories)) if series.dtype.ordered else ()
    return Column(name, cells, nominal=True, order=order)


def _from_mapping(data: Mapping[Any, Any], name: str) -> Table:
    several = [isinstance(v, list | tuple | np.ndarray | pd.Series) for v in data.values()]
    if not all(several):
        return _from_columns(name, {heading: [value] for heading, value in data.items()})
    if len({len(values) for values in data.values()}) > 1:
        raise InputError(f"The columns of {name} differ in length.")
    return _from_columns(name, data)


def _from_columns(name: str, columns: Mapping[Any, Sequence[Any]]) -> Table:
    rows = max(map(len, columns.values()), default=0)
    _check_filled(name, rows, len(columns))
    made = (Column(_heading(n, i), _to_cells(v)) for i, (n, v) in enumerate(columns.items()))
    return Table(name, tuple(made), np.arange(rows) + 1)


def _array_frame(data: Any) -> pd.DataFrame:
    array = data.toarray() if hasattr(data, "toarray") else data
    try:
        array = np.array(array, object) if isinstance(array, list | tuple) else np.asarray(array)
    except ValueError as error:
        raise InputError("The rows of the data differ in shape.") from error
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim != 2:
        raise InputError(
            "The data must be a built-in name, a path, a DataFrame, or an array with a row for "
            f"each case; this {type(data).__name__} has {array.ndim} dimensions, not 2."
        )
    return pd.DataFrame(array, copy=False)


def _to_cells(values: Iterable[Any]) -> Cells:
    values = list(values)
    if all(type(value) is float or value is None for value in values):
        return pa.array(values, pa.float64(), from_pandas=True)
    return pa.array([cell_text(v).encode(errors="replace") for v in values], pa.string())


def _heading(heading: Any, place: int) -> str:
    parts = heading if isinstance(heading, tuple) else (heading,)
    return tidy(" ".join(map(str, parts))) or f"column {place + 1}"


def _is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"Unnamed: \d+", name))


def _check_filled(name: str, rows: int, columns: int) -> None:
    if not rows or not columns:
        raise InputError(f"{name} has no {'rows' if columns else 'columns'} of data.")
    check_shape(name, rows, columns)
