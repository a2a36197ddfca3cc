"""SPSS and Stata files, with their value labels and declared missing codes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from cytodiag.errors import InputError, listing
from cytodiag.tables.cells import cell_text, key, tidy
from cytodiag.tables.frames import from_frame
from cytodiag.tables.limits import check_shape
from cytodiag.tables.table import Column, Table


def read_labelled(path: Path, spss: bool, encoding: str | None) -> Table:
    read: Any = pyreadstat.read_sav if spss else pyreadstat.read_dta
    try:
        _, about = read(path, metadataonly=True, encoding=encoding)
        check_shape(path.name, about.number_rows or 0, about.number_columns)
        # SPSS's codes are kept as codes, so that a model knows them in new cases too.
        frame, about = read(path, user_missing=spss, encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        kind = "an SPSS" if spss else "a Stata"
        raise InputError(f"Cannot read {path.name} as {kind} file: {error}.") from error
    table = from_frame(frame, path.name)
    labels, missing = about.variable_value_labels, about.missing_ranges
    columns = (_declared(c, labels.get(c.name, {}), missing.get(c.name, [])) for c in table.columns)
    notes = [f"The file's own missing codes apply to {listing(map(repr, missing))}."]
    return replace(table, columns=tuple(columns)).noting(*notes if missing else ())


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
