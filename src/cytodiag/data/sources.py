"""From whatever a user passes as data to a Table."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cytodiag.data.builtin import NAMES, builtin_frame, name_uci_columns
from cytodiag.errors import InputError, unknown
from cytodiag.options import DataOptions
from cytodiag.phrases import listing
from cytodiag.tables.frames import from_frame, from_python, series_column
from cytodiag.tables.pieces import Piece, comes_in_pieces, read_pieces
from cytodiag.tables.reading import read_table
from cytodiag.tables.table import Table
from cytodiag.tables.transposing import check_upright, transpose_hint, transpose_table

_OF_FILES = ("sheet", "encoding", "separator", "header")


def open_table(data: Any, options: DataOptions, expected: Collection[str] = ()) -> Table:
    if isinstance(data, Table):
        return data
    if not isinstance(data, str | os.PathLike):
        options.refuse("data that are no file", *_OF_FILES)
        table = _transposed(data) if options.transpose else from_python(data)
        return table.in_notation(options.decimal)
    if data in NAMES:
        options.refuse(f"the built-in {data}", *_OF_FILES, "decimal", "transpose")
        return from_frame(builtin_frame(str(data)), str(data))
    path = Path(os.path.expanduser(data))  # noqa: PTH111  Path.expanduser raises on "~$book.xlsx"
    if not os.path.lexists(path):
        raise InputError(f"There is no file {str(data)!r}. The built-in names: {listing(NAMES)}.")
    table = name_uci_columns(read_table(path, options, expected))
    if not options.transpose:
        check_upright(table, expected)
    return table


def open_pieces(data: Any, options: DataOptions, expected: Collection[str]) -> Iterator[Piece]:
    """As `open_table`, for a long text file. For anything else there are none."""
    if isinstance(data, str | os.PathLike) and data not in NAMES:
        path = Path(os.path.expanduser(data))  # noqa: PTH111
        for piece in read_pieces(path, options, expected) if comes_in_pieces(path, options) else ():
            check_upright(piece.table, expected)
            yield piece._replace(table=name_uci_columns(piece.table))


def _transposed(data: Any) -> Table:
    if isinstance(data, pd.DataFrame) and not pd.api.types.is_integer_dtype(data.index):
        # An index holds the variables' names, and is read only where it has a name itself.
        data = data.rename(columns=str).rename_axis([n or "case" for n in data.index.names])
    return transpose_table(from_python(data))


def open_labelled(
    data: Any, y: Any, options: DataOptions, expected: Collection[str] = ()
) -> tuple[Table, DataOptions]:
    """The table with `y` as its last column, and options that name that column as the target."""
    if y is None and isinstance(data, tuple) and len(data) == 2 and hasattr(data[0], "shape"):
        data, y = data  # as scikit-learn's loaders return them
    table = open_table(data, options, expected)
    if y is None:
        if options.target and not table.find(options.target) and (hint := transpose_hint(table)):
            raise InputError(f"{unknown('column', options.target, table.names)}{hint}")
        return table, options
    if options.target:
        raise InputError("Give the outcome either as y or as target, not both.")
    if isinstance(y, str):
        return table, replace(options, target=y)
    outcome = _outcome_series(data, y, len(table), options.transpose)
    name = outcome.name if isinstance(outcome.name, str) else "target"
    while table.find(name):
        name += " (y)"
    columns = (*table.columns, series_column(name, outcome))
    return replace(table, columns=columns), replace(options, target=name)


def _outcome_series(data: Any, y: Any, rows: int, transposed: bool) -> pd.Series:
    if isinstance(y, pd.DataFrame):
        y = y.squeeze(axis="columns")
    shape = np.shape(np.array(y, object) if isinstance(y, list | tuple) else y)
    if shape not in ((rows,), (rows, 1)):
        raise InputError(f"y needs one value for each of the {rows} rows; its shape is {shape}.")
    if not isinstance(y, pd.Series):
        return pd.Series(np.ravel(np.array(y, object) if isinstance(y, list | tuple) else y))
    index = data.axes[transposed] if isinstance(data, pd.DataFrame) else y.index
    if not y.index.equals(index) and y.index.isin(index).all():
        raise InputError(
            "X and y have the same index in different orders. Pass y.loc[X.index] to pair them "
            "by index, or y.to_numpy() to pair them by position."
        )
    return y
