"""New tables, read as a model's Schema says."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.censoring import match_follow_up
from cytodiag.data.dataset import OTHER, Cases, Dataset, Feature, Partition, Schema
from cytodiag.data.features import named_columns, read_ticks
from cytodiag.data.identifiers import find_identifiers, named_as
from cytodiag.data.image_tables import check_measuring, set_aside, without_nuclei
from cytodiag.data.kinds import without_unit
from cytodiag.data.measured import FLAGS
from cytodiag.data.missing import declare_missing, means_unknown, without_unknowns
from cytodiag.data.notes import Notes
from cytodiag.data.order import stage_parts
from cytodiag.data.pairs import split_pairs
from cytodiag.data.partitions import read_subgroups
from cytodiag.data.patients import PatientFinder
from cytodiag.data.scales import Ranges, check_scales, percent_factor
from cytodiag.data.scores import read_score
from cytodiag.data.sites import marks_sites
from cytodiag.data.sources import open_labelled, open_pieces, open_table
from cytodiag.data.target import (
    answers,
    match_classes,
    match_outcome,
    read_outcome,
    target_question,
)
from cytodiag.errors import InputError
from cytodiag.options import DEFAULTS, DataOptions
from cytodiag.phrases import listing
from cytodiag.tables.cells import NO_TEXT, Cells, key
from cytodiag.tables.numbers import TWO_READINGS
from cytodiag.tables.table import Column, Table


def load_cases(
    data: Any, schema: Schema, options: DataOptions = DEFAULTS, ranges: Ranges | None = None
) -> Cases:
    """One case for each row of a file, a DataFrame, an array, a dict or a list of dicts."""
    if isinstance(data, np.ndarray | list | tuple) and _is_one_row(data):
        data = [data]
    return _cases(open_table(data, options, schema.columns), schema, options, ranges, slice(None))


def stream_cases(
    data: Any, schema: Schema, options: DataOptions = DEFAULTS, ranges: Ranges | None = None
) -> Iterator[Cases]:
    """As `load_cases`, but a long text file comes a piece at a time."""
    whole = True
    for table, own, sample in open_pieces(data, options, schema.columns):
        cases, whole = _cases(table, schema, options, ranges, sample if whole else None), False
        identifiers = cases.identifiers.iloc[own].reset_index(drop=True)
        yield Cases(
            cases.x[own], cases.unseen[own], cases.unreadable[own], identifiers, cases.assumptions
        )
    if whole:
        yield load_cases(data, schema, options, ranges)


def _cases(
    table: Table,
    schema: Schema,
    options: DataOptions,
    ranges: Ranges | None,
    checked: Ints | slice | None,
) -> Cases:
    """`checked` are the rows that must show each column to be on the model's scale."""
    table = _name_by_position(table, schema)
    table = split_pairs(declare_missing(table, options.missing), schema.pairs)
    x, unseen, unreadable = _read_features(table, schema, ranges)
    if ranges and checked is not None:
        named = named_columns(table, options.keep)
        kept = [name for name in schema.names if named and table.column(name).name in named]
        unread = unseen[checked] | unreadable[checked] if unseen.any() else unreadable[checked]
        check_scales(table.name, x[checked], unread, schema, ranges, kept)
    return Cases(x, unseen, unreadable, _identifiers(table, schema), table.notes)


def load_cohort(
    data: Any, y: Any, schema: Schema, options: DataOptions = DEFAULTS, ranges: Ranges | None = None
) -> Dataset:
    """Labelled rows in a model's features, to measure the model on."""
    table, options = open_labelled(data, y, options, schema.columns)
    target = options.target or schema.target
    table = _name_by_position(table, schema, target)
    if not options.target and not table.find(target):
        raise target_question(table, f"{table.name} lacks the model's outcome, {target!r}.")
    table = declare_missing(table, options.missing, table.column(target).name)
    notes, column = Notes.of(table.notes), table.column(target)
    if schema.classes:
        options.refuse("a model of several classes", "positive", "reference", "time", "horizon")
        outcome = match_classes(column, schema, notes)
    elif options.all_classes:
        raise InputError("--all-classes does not apply to a model of a yes or no.")
    elif options.positive:
        outcome = read_outcome(column, options.positive, notes)
    else:
        outcome = match_outcome(column, schema, notes)
    outcome = match_follow_up(table, outcome, schema, options, notes)
    inputs = split_pairs(table.dropping(column.name).take(outcome.rows), schema.pairs)
    x, unseen, unreadable = _read_features(inputs, schema, ranges)
    _check_agreement(table, schema, options)
    if not options.group and schema.group and inputs.find(schema.group):
        pattern = options.group_pattern or schema.group_pattern
        options = replace(options, group=schema.group, group_pattern=pattern)
    scores = []
    if options.reference:
        scores = [read_score(table.take(outcome.rows), options.reference, schema, column.name)]
    others = inputs.dropping(*schema.names, *(score.feature.name for score in scores))
    sites = [column.name for column in others.columns if marks_sites(column)]
    finder = PatientFinder(
        inputs,
        find_identifiers(others.dropping(*sites, *set_aside(others))),
        dict(zip(schema.names, x.T, strict=True)),
        x,
        outcome.y,
        notes,
        passed_over={*inputs.names} - {*others.names} | {*sites, *set_aside(others)},
    )
    patients = finder.find(options)
    notes.ask(table.name)
    labels = outcome.labels if options.positive else {"target": column.name}
    labels |= {"horizon": outcome.labels.get("horizon")}
    return Dataset(
        table.name,
        replace(schema, **labels, group=patients.column, group_pattern=patients.pattern),
        x,
        outcome.outcome,
        patients.codes,
        outcome.rows,
        rows_read=len(table),
        ignored=dict.fromkeys(others.names, "not a feature of the model")
        | dict.fromkeys(outcome.times, "the follow-up time"),
        assumptions=notes.assumptions,
        warnings=tuple(notes.warnings),
        subgroups=_subgroups(inputs, schema, options.by) if options.by else None,
        reference=tuple(scores),
        unseen=unseen,
        unreadable=unreadable,
        labels=table.titles,
    )


def _check_agreement(table: Table, schema: Schema, options: DataOptions) -> None:
    """The model has settled each column's role, so an option can only agree with it."""
    used = {column.name for name in (*schema.names, *schema.pairs) if (column := table.find(name))}
    spare = {c.name for name in schema.candidates if (c := table.find(name))} - used
    nominal = {c.name for f in schema.features if f.categories and (c := table.find(f.name))}
    agreeing = {
        "ignore": {*table.names} - used,
        "keep": used | spare,
        "categorical": nominal | spare,
        "numeric": used - nominal | spare,
    }
    for option, names in agreeing.items():
        if odd := [n for n in named_columns(table, getattr(options, option)) if n not in names]:
            raise InputError(
                f"--{option} cannot change how a saved model takes {listing(map(repr, odd))}. "
                "Train it again with that option."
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
    _check_no_gap(table, schema)
    for names in (schema.names, schema.columns, schema.candidates, schema.inputs):
        if len(names) == len(unnamed):
            given = iter(names)
            renamed = table.renamed(c.name if c is outcome else next(given) for c in table.columns)
            return renamed.noting("The columns have no names, so they were matched by position.")
    if len(table.columns) == len(schema.inputs) + 1 and table.find(schema.target):
        return table  # laid out like the headerless training file, outcome and all
    if not target and schema.target_place is not None and len(unnamed) == len(schema.inputs) + 1:
        note = "The columns have no names, so they were matched by position, as in training."
        return table.renamed(schema.layouts[-1]).noting(note)
    raise InputError(
        f"{table.name} has {len(unnamed)} columns without names. The model needs "
        f"{len(schema.names)}, in this order: {listing(map(repr, schema.names))}."
    )


def _check_no_gap(table: Table, schema: Schema) -> None:
    """A file's empty column is dropped, which would move each later one to another feature."""
    last = re.fullmatch(r"column (\d+)", table.names[-1])
    if last and len(table.columns) < int(last[1]) in map(len, schema.layouts):
        raise InputError(
            f"{table.name} has an empty column and no column names, so its columns cannot be "
            "matched by position. Add a row of names."
        )


def _read_features(
    table: Table, schema: Schema, ranges: Ranges | None
) -> tuple[Floats, Bools, Bools]:
    check_measuring(table, schema)
    columns = _columns(table, schema)
    shape = len(table), len(schema.features)
    x, unseen, unreadable = np.empty(shape, order="F"), *np.zeros((2, *shape), bool)
    for at, (feature, column) in enumerate(zip(schema.features, columns, strict=True)):
        if feature.missing_codes or feature.ceiling is not None:
            column = replace(column.without(feature.missing_codes), ceiling=feature.ceiling)
        if feature.categories:
            x[:, at], unseen[:, at] = _categories(column, feature)
            continue
        if feature.ticked:
            x[:, at], unreadable[:, at] = read_ticks(column)
            continue
        if (plain := column.plain) is not None:
            x[:, at] = plain
            continue
        binary = ranges is not None and (ranges.low[at], ranges.high[at]) == (0, 1)
        column = without_unit(column, feature.unit)
        x[:, at], unreadable[:, at] = _numbers(without_unknowns(column), binary)
        if ranges and (rows := np.flatnonzero(unreadable[:, at])).size:
            x[rows, at] = _by_range(column.text.take(rows), ranges.low[at], ranges.high[at])
            unreadable[rows, at] = np.isnan(x[rows, at])
        if ranges and (marked := column.percent & ~np.isnan(x[:, at])).any():
            x[marked, at] *= percent_factor(feature, x[marked, at], ranges.low[at], ranges.high[at])
    if schema.measured:  # an empty field gets no diagnosis, whatever else is known
        x[without_nuclei(table)] = np.nan
    return x, unseen, unreadable


def _columns(table: Table, schema: Schema) -> list[Column]:
    """Each feature's column. Of features whose names differ by case, each needs its own."""
    found = [table.find(name) for name in schema.names]
    uses = Counter(found)
    lacking = [
        name
        for name, column in zip(schema.names, found, strict=True)
        if not column or (uses[column] > 1 and column.name != name)
    ]
    if lacking:
        raise InputError(
            f"{table.name} lacks {len(lacking)} of the model's {len(schema.names)} columns: "
            f"{listing(map(repr, lacking), 50)}."
        )
    return [column for column in found if column]


def _numbers(column: Column, binary: bool) -> tuple[Floats, Bools]:
    values, stray = column.measured
    if stray.any():  # True and False may stand for a feature's 1 and 0
        labels, index, _ = replace(column, cells=column.cells.filter(stray)).levels
        truths = [{"true": 1.0, "false": 0.0}.get(label.lower(), np.nan) for label in labels]
        if binary:  # and so may Yes and No, where it has no other values
            truths = [np.nan if said is None else float(said) for said in answers(labels)]
        values = values.copy()
        values[stray] = np.array([*truths, np.nan])[index]
    return values, stray & np.isnan(values)


def _by_range(cells: Cells, low: float, high: float) -> Floats:
    """1,214 is 1214 or 1.214, where only one of them is near the training range. Or else NaN."""
    twofold = pc.if_else(pc.match_substring_regex(cells, TWO_READINGS), cells, NO_TEXT)
    whole = np.asarray(pc.cast(pc.replace_substring_regex(twofold, "[.,]", ""), "double"))
    readings = np.array([whole, whole / 1000])
    near = (readings >= min(low / 2, low * 2)) & (readings <= max(high / 2, high * 2))
    return np.where(near.sum(axis=0) == 1, (readings * near).sum(axis=0), np.nan)


def _categories(column: Column, feature: Feature) -> tuple[Floats, Bools]:
    """Match by label. Where only one side has value labels, match by the stored codes too."""
    labels, index, codes = column.levels
    known = {} if codes else {code: place for place, code in enumerate(feature.codes)}
    known |= {key(label): place for place, label in enumerate(feature.categories)}
    if not feature.codes:
        known = {key(labels[i]): known[c] for i, c in enumerate(codes) if c in known} | known
    respelt = _respelt(labels, feature.categories)
    if all(known.get(label, place) == place for label, place in respelt.items()):
        known |= respelt  # but not where the model's own code for No is 1
    beside = (*labels, *feature.categories)
    unseen = np.array(
        [key(label) not in known and not means_unknown(label, beside) for label in labels] + [False]
    )
    places = np.array([*(known.get(key(label), np.nan) for label in labels), np.nan], float)
    if OTHER in feature.categories:
        places[unseen] = known[OTHER]
    return places[index], unseen[index]


def _respelt(labels: Sequence[str], categories: Sequence[str]) -> dict[str, int]:
    """The places of labels that plainly spell a category: Y or 1 for Yes, Stage II for II."""
    places = {}
    said = answers(categories)
    if said.count(True) == said.count(False) == 1:
        given = zip(labels, answers(labels), strict=True)
        places = {key(label): said.index(yes) for label, yes in given if yes is not None}
    stages = [stage_parts(category) for category in categories]
    for label in labels if any(stages) else ():
        noun, step = stage_parts(label) or ("", "")
        same = [
            at
            for at, own in enumerate(stages)
            if own and own[1] == step and (own[0] == noun or not (own[0] and noun))
        ]
        if len(same) == 1:
            places[key(label)] = same[0]
    return places


def _identifiers(table: Table, schema: Schema) -> pd.DataFrame:
    known = {table.find(name) for name in (*schema.identifiers, FLAGS)}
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
