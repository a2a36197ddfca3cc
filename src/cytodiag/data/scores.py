"""An existing score in a validation cohort, read as it stands."""

from collections.abc import Sequence

import numpy as np

from cytodiag.data.dataset import Encoded, Feature, Schema
from cytodiag.data.features import named_columns
from cytodiag.data.missing import without_unknowns
from cytodiag.data.order import in_order
from cytodiag.data.target import answers
from cytodiag.errors import InputError
from cytodiag.tables.table import Table


def read_score(table: Table, entries: Sequence[str], schema: Schema, target: str) -> Encoded:
    """Numbers, ordered words, or yes and no. A blank is NaN."""
    name, *others = named_columns(table, entries)
    if others:
        raise InputError("validate fits nothing, so --reference takes one column: a ready score.")
    if name == target:
        raise InputError(f"--reference {name!r} is the outcome. Name an existing score.")
    column = table.column(name)
    codes = [c for f in schema.features if table.find(f.name) is column for c in f.missing_codes]
    column = without_unknowns(column.without(codes))
    values, stray = column.measured
    if stray.any():
        (labels, index, _), ordered = in_order(column)
        said = answers(labels)
        if None in said and not ordered:
            raise InputError(
                f"--reference {name!r} holds text without a known order, as in row "
                f"{table.row_numbers[stray.argmax()]}. Give the score as numbers, or name a code "
                "for no score with --missing."
            )
        # Steps count from 1, so that they are never taken for risks.
        steps = range(1, len(labels) + 1) if None in said else said
        values = np.array([*steps, np.nan], float)[index]
    if np.isnan(values).all():
        raise InputError(f"--reference {name!r} is blank in every row.")
    return Encoded(Feature(name), values)
