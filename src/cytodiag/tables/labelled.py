"""SPSS, Stata and SAS files, with their value labels and declared missing codes."""

import io
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyreadstat

from cytodiag.errors import InputError
from cytodiag.phrases import listing
from cytodiag.tables.cells import cell_text, key, tidy
from cytodiag.tables.frames import from_frame
from cytodiag.tables.limits import check_shape
from cytodiag.tables.table import Column, Table

_READERS: dict[str, Any] = {
    # SPSS's codes are kept as codes, so that a model knows them in new cases too.
    "an SPSS": partial(pyreadstat.read_sav, user_missing=True),
    "a Stata": pyreadstat.read_dta,
    "a SAS": pyreadstat.read_sas7bdat,
    "a SAS transport": pyreadstat.read_xport,
}


def read_labelled(name: str, raw: bytes, kind: str, encoding: str | None) -> Table:
    if kind == "a SAS transport":
        _check_transport(name, raw)
    read = partial(_READERS[kind], encoding=encoding)
    try:
        _, about = read(io.BytesIO(raw), metadataonly=True)
        check_shape(name, about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(raw))
    except UnicodeError as error:
        raise InputError(f"The text in {name} needs --encoding, such as cp1252.") from error
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
        raise InputError(f"Cannot read {name} as {kind} file: {error}.") from error
    table = from_frame(frame, name)
    labels, missing = about.variable_value_labels, about.missing_ranges
    columns = (_declared(c, labels.get(c.name, {}), missing.get(c.name, [])) for c in table.columns)
    titles = about.column_names_to_labels
    columns = (replace(column, title=titles.get(column.name) or "") for column in columns)
    notes = [f"The file's own missing codes apply to {listing(map(repr, missing))}."]
    return replace(table, columns=tuple(columns)).noting(*notes if missing else ())


def _check_transport(name: str, raw: bytes) -> None:
    """The format has no count of rows, so the library takes whatever bytes follow for rows."""
    if len(raw) % 80:
        raise InputError(f"{name} is cut short: a SAS transport file has records of 80 bytes.")
    if raw.count(b"HEADER RECORD*******MEMB") > 1:
        raise InputError(f"{name} holds several SAS data sets. Export the one that you need alone.")


def _declared(column: Column, labels: Mapping[Any, str], ranges: list[dict[str, Any]]) -> Column:
    codes = [span["lo"] for span in ranges if span["lo"] == span["hi"]]
    for span in ranges:
        if span["lo"] != span["hi"]:
            values = np.unique(column.numbers.values)
            codes += list(values[(span["lo"] <= values) & (values <= span["hi"])])
    column = column.without(map(cell_text, codes))
    if not labels:
        return column
    named = {key(cell_text(code)): tidy(label) for code, label in labels.items()}
    column = replace(column, labels=named)
    # A scale with labels only at its ends, or only for "refused", is still a number.
    few = column.distinct <= len(named) + len(codes)
    return replace(column, nominal=few and set(column.levels.codes) <= named.keys())
