"""The sheet of diagnoses, joined to the images by its column `image`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from cytodiag.data.measured import COLOUR, COUNTS, FLAGS, IMAGE, NUCLEAR, RECORD
from cytodiag.data.sources import open_table
from cytodiag.errors import InputError
from cytodiag.options import DEFAULTS
from cytodiag.phrases import counted, listing
from cytodiag.tables.cells import fold, key
from cytodiag.tables.table import Column


def read_labels(source: Any, names: Sequence[str], notes: list[str]) -> pd.DataFrame:
    """The sheet's other columns, with a row for each of these file names."""
    sheet = open_table(source, DEFAULTS, [IMAGE])
    sheet.check_names()
    if not sheet.find(IMAGE):
        raise InputError(
            f"{sheet.name} needs a column {IMAGE!r} with the file names. "
            f"It has: {listing(map(repr, sheet.names))}."
        )
    ours = (*NUCLEAR, *COLOUR, *COUNTS, FLAGS, RECORD, "embedding_1")
    if taken := [repr(column.name) for name in ours if (column := sheet.find(name))]:
        raise InputError(f"measure writes {listing(taken)} itself. Rename that in {sheet.name}.")
    notes += sheet.notes
    spellings = defaultdict(set)
    for at, name in enumerate(names):
        # A spreadsheet turns the 007 of 007.jpg into 7.
        stem = name.rpartition(".")[0]
        for spelling in fold(name), fold(stem), key(stem), fold(stem).removesuffix(".ome"):
            spellings[spelling].add(at)
    exact = {name: {at} for at, name in enumerate(names)}
    rows, strays = np.full(len(names), -1), []
    for row, text in enumerate(sheet.column(IMAGE).text.to_pylist()):
        name = PureWindowsPath(text or "").name
        places = exact.get(name) or spellings[fold(name)] or spellings[key(name)]
        if len(places) > 1:
            meant = listing(names[at] for at in sorted(places))
            raise InputError(f"{text!r} in {sheet.name} could be {meant}. Give the whole name.")
        if not places and text:
            strays.append(text)
        for at in places:
            if rows[at] >= 0:
                raise InputError(
                    f"{sheet.name} has {names[at]} twice, in rows {sheet.row_numbers[rows[at]]} "
                    f"and {sheet.row_numbers[row]}. Give each image one row."
                )
            rows[at] = row
    unlabelled = [name for name, row in zip(names, rows, strict=True) if row < 0]
    if len(unlabelled) == len(names):
        given = listing(map(repr, strays), 3) or "only blanks"
        raise InputError(
            f"{sheet.name} names none of the images. It has {given}, and "
            f"the files are {listing(map(repr, names), 3)}."
        )
    if unlabelled:
        lacks = counted(len(unlabelled), "image")
        notes.append(f"{sheet.name} has no row for {lacks}: {listing(unlabelled, 5)}.")
    if strays:
        lacks = counted(len(strays), "row")
        notes.append(f"There is no image for {lacks} of {sheet.name}: {listing(strays, 5)}.")
    columns = {column.name: _carried(column) for column in sheet.dropping(IMAGE).columns}
    return pd.DataFrame(columns).reindex(rows).reset_index(drop=True)


def _carried(column: Column) -> pd.Series:
    """As text, so that an ID keeps its zeros. Only a decimal comma must not reach a CSV."""
    texts = column.text.to_pandas()
    if column.labels or column.missing:
        labels, places, _ = column.levels
        return pd.Series([*labels, None], dtype="str").iloc[places].reset_index(drop=True)
    values, stray = column.numbers
    with_comma = texts.str.contains(",") & ~stray & ~column.percent & ~np.isnan(values)
    return texts.mask(with_comma, pd.Series(values).astype("str"))
