"""New tables, read as a model's Schema says. No cell's reading depends on the other rows."""

from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Cases, Dataset, Feature, Partition, Schema
from cytodiag.data.identifiers import find_identifiers, named_as
from cytodiag.data.missing import declare_missing
from cytodiag.data.notes import Notes
from cytodiag.data.options import DEFAULTS, DataOptions
from cytodiag.data.outcome import match_outcome, read_outcome, target_question
from cytodiag.data.partitions import read_subgroups
from cytodiag.data.patients import find_patients
from cytodiag.data.sources import open_labelled, open_table
from cytodiag.errors import InputError, listing
from cytodiag.tables.cells import key
from cytodiag.tables.table import Column, Table


def load_cases(data: Any, schema: Schema, options: DataOptions = DEFAULTS) -> Cases:
    """One case for each row of a file, a DataFrame, an array, a dict or a list of dicts."""
    if isinstance(data, np.ndarray | list | tuple) and _is_one_row(data):
        data = [data]
    table = _name_by_position(open_table(data, options, schema.names), schema)
    table = declare_missing(table, options.missing)
    return Cases(*_read_features(table, schema), _identifiers(table, schema), table.notes)


def load_cohort(data: Any, y: Any, schema: Schema, options: DataOptions = DEFAULTS) -> Dataset:
    """Labelled rows in a model's features, to measure the model on."""
    table, options = open_labelled(data, y, options, schema.names)
    target = options.target or schema.target
    table = _name_by_position(table, schema, target)
    if not options.target and not table.find(target):
        raise target_question(table, f"{table.name} lacks the model's outcome, {target!r}.")
    table = declare_missing(table, options.missing, table.column(target).name)
    notes, column = Notes(list(table.notes)), table.column(target)
    if options.positive:
        outcome = read_outcome(column, options.positive, notes)
    else:
        outcome = match_outcome(column, schema, notes)
    inputs = table.dropping(column.name).take(outcome.rows)
    x, unseen, unreadable = _read_features(inputs, schema)
    if not options.group and schema.group and inputs.find(schema.group):
        pattern = options.group_pattern or schema.group_pattern
        options = replace(options, group=schema.group, group_pattern=pattern)
    others = inputs.dropping(*schema.names)
    patients, group = find_patients(inputs, find_identifiers(others), options, notes)
    labels = outcome.labels if options.positive else {"target": column.name}
    return Dataset(
        table.name,
        replace(schema, **labels, group=group, group_pattern=options.group_pattern),
        x,
        outcome.y,
        patients,
        outcome.rows,
        rows_read=len(table),
        ignored=dict.fromkeys(others.names, "not a feature of the model"),
        assumptions=tuple(notes.assumptions),
        warnings=tuple(notes.warnings),
        subgroups=_subgroups(inputs, schema, options.by) if options.by else None,
        unseen=unseen,
        unreadable=unreadable,
    )


def _is_one_row(data: Any) -> bool:
    first = next(iter(np.atleast_1d(data) if isinstance(data, np.ndarray) else data), ())
    return first is None or isinstance(first, str | Number)


def _name_by_position(table: Table, schema: Schema, target: str | None = None) -> Table:
    """Name the columns of an array or a headerless file after those of the training table."""
    if table.named:
        return table
    outcome = table.find(target) if target else None
    unnamed = [column for column in table.columns if column is not outcome]
    for names in (schema.names, schema.inputs):
        if len(names) == len(unnamed):
            given = iter(names)
            renamed = table.renamed(c.name if c is outcome else next(given) for c in table.columns)
            return renamed.noting("The columns have no names, so they were matched by position.")
    if len(table.columns) == len(schema.inputs) + 1 and table.find(schema.target):
        return table  # laid out like the headerless training file, outcome and all
    raise InputError(
        f"{table.name} has {len(unnamed)} columns without names. The model needs "
        f"{len(schema.names)}, in this order: {listing(map(repr, schema.names))}."
    )


def _read_features(table: Table, schema: Schema) -> tuple[Floats, Bools, Bools]:
    if lacking := [name for name in schema.names if not table.find(name)]:
        raise InputError(
            f"{table.name} lacks {len(lacking)} of the model's {len(schema.names)} columns: "
            f"{listing(map(repr, lacking), 50)}."
        )
    shape = len(table), len(schema.features)
    x, unseen, unreadable = np.empty(shape, order="F"), np.zeros(shape, bool), np.zeros(shape, bool)
    for place, feature in enumerate(schema.features):
        column = table.column(feature.name).without(feature.missing_codes)
        x[:, place], odd = _categories(column, feature) if feature.categories else _numbers(column)
        (unseen if feature.categories else unreadable)[odd, place] = True
    return x, unseen, unreadable


def _numbers(column: Column) -> tuple[Floats, Bools]:
    values, stray = column.numbers
    if stray.any():  # True and False may stand for a feature's 1 and 0
        labels, index, _ = replace(column, cells=column.cells.filter(stray)).levels
        truths = [{"true": 1.0, "false": 0.0}.get(label.lower(), np.nan) for label in labels]
        values[stray] = np.array([*truths, np.nan])[index]
    return values, stray & np.isnan(values)


def _categories(column: Column, feature: Feature) -> tuple[Floats, Bools]:
    """Match by label. Where only one side has value labels, match by the stored codes too."""
    labels, index, codes = column.levels
    known = {} if codes else {code: place for place, code in enumerate(feature.codes)}
    known |= {key(label): place for place, label in enumerate(feature.categories)}
    if not feature.codes:
        known = {key(labels[i]): known[c] for i, c in enumerate(codes) if c in known} | known
    places = [known.get(key(label), np.nan) for label in labels]
    values = np.array([*places, np.nan])[index]
    return values, np.isnan(values) & (index >= 0)


def _identifiers(table: Table, schema: Schema) -> pd.DataFrame:
    known = {table.find(name) for name in schema.identifiers}
    features = {table.find(name) for name in schema.names}
    carried = {
        column.name: column.written.to_pandas()
        for column in table.columns
        if column in known
        or (column not in features and (column.row_names or named_as(column.name)))
    }
    return pd.DataFrame(carried, index=pd.RangeIndex(len(table)))


def _subgroups(table: Table, schema: Schema, name: str) -> Partition:
    column = table.column(name)
    codes = [c for f in schema.features if table.find(f.name) is column for c in f.missing_codes]
    return read_subgroups(column.without(codes))
