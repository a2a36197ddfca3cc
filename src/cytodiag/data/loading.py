"""From a built-in name, a file, a DataFrame or X and y to a Dataset."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cytodiag.arrays import Bools, Ints
from cytodiag.data import image_tables
from cytodiag.data.builtin import uci_positive
from cytodiag.data.censoring import with_follow_up
from cytodiag.data.choosing import FeatureChooser
from cytodiag.data.dataset import Dataset, Encoded, Schema, part_names
from cytodiag.data.endpoints import TIME, number_forms
from cytodiag.data.features import FeatureReader, named_columns, pool_rare
from cytodiag.data.identifiers import Names, find_identifiers, is_serial
from cytodiag.data.kinds import Kind, kind_of
from cytodiag.data.measured import IMAGE
from cytodiag.data.missing import declare_missing
from cytodiag.data.notes import Notes
from cytodiag.data.pairs import holds_pairs, split_pairs
from cytodiag.data.partitions import read_sites, read_subgroups
from cytodiag.data.patients import PatientFinder
from cytodiag.data.sites import find_sites
from cytodiag.data.sources import open_labelled
from cytodiag.data.target import Target, find_target, read_classes, read_outcome
from cytodiag.errors import InputError
from cytodiag.options import DEFAULTS, DataOptions
from cytodiag.tables.cells import split_names
from cytodiag.tables.question import leave_out
from cytodiag.tables.table import Table

_LISTS = ("ignore", "keep", "categorical", "numeric", "reference")


def load_dataset(data: Any, y: Any = None, options: DataOptions = DEFAULTS) -> Dataset:
    """`data` is a built-in name, a path, a DataFrame, or an array or DataFrame beside `y`."""
    table, options = open_labelled(data, y, options)
    table = number_forms(table)
    table.check_names()
    notes = Notes.of(table.notes)
    target = (table.column(options.target) if options.target else find_target(table, notes)).name
    table = declare_missing(table, options.missing, target)
    table = image_tables.leaving_out_empty(table, target, notes)
    written, place = tuple(table.dropping(target).names), table.names.index(target)
    pairs = _pairs(table, target, options)
    table, options = split_pairs(table, pairs), _naming_parts(table, pairs, options)
    _check_roles(table, target, options)
    if options.all_classes:
        outcome = read_classes(table.column(target), notes)
    else:
        positive = options.positive or uci_positive(table, target)
        outcome = read_outcome(table.column(target), positive, notes)
        outcome = with_follow_up(table, outcome, options, notes)
    for name in pairs:
        notes.assume_of(name, "Cells such as 120/80 give two numbers in {}.")
    dataset = _build(table, outcome, options, notes)
    notes.ask(table.name)
    return replace(
        dataset,
        schema=replace(dataset.schema, inputs=written, pairs=pairs, target_place=place),
        labels=table.titles,
        assumptions=notes.assumptions,
        warnings=tuple(notes.warnings),
    )


def _pairs(table: Table, target: str, options: DataOptions) -> tuple[str, ...]:
    """The columns to split in two: those of pairs that have no other role."""
    named = [options.group, options.by, options.fold_column]
    named += split_names([*options.categorical, *options.ignore], table.find)
    whole = {table.find(name) for name in [target, *named] if name}
    pairs = table.only(c for c in table.columns if c not in whole and holds_pairs(c))
    return tuple(pairs.dropping(*find_identifiers(pairs)).names)


def _naming_parts(table: Table, pairs: Sequence[str], options: DataOptions) -> DataOptions:
    """An option that names a column of pairs means both its parts."""

    halves = {half for name in pairs for half in part_names(name)}

    def parts(entries: Iterable[str]) -> Iterable[str]:
        for name in split_names(entries, lambda name: name in halves or table.find(name)):
            column = table.find(name)
            yield from part_names(column.name) if column and column.name in pairs else [name]

    lists: dict[str, Any] = {n: tuple(parts(getattr(options, n))) for n in _LISTS if pairs}
    return replace(options, **lists)


def _check_roles(table: Table, target: str, options: DataOptions) -> None:
    """Refuse options that give one column two roles that exclude each other."""
    given = {f"--{option}": getattr(options, option) for option in _LISTS} | {
        "--fold-column": [options.fold_column or ""],
        "--by": [options.by or ""],
        "--time": [options.time or ""],
        "--group": [options.group] if options.group and table.find(options.group) else [],
    }
    names = {option: named_columns(table, entries) for option, entries in given.items()}
    for option in names.keys() - {"--categorical"}:  # which the outcome is anyway
        if target in names[option]:
            raise InputError(f"{target!r} is the outcome, so it cannot be given to {option}.")
    for one, other in (
        ("--ignore", "--keep"),
        ("--categorical", "--numeric"),
        ("--time", "--keep"),
        ("--time", "--reference"),
        ("--fold-column", "--keep"),
        ("--fold-column", "--reference"),
    ):
        for name in set(names[one]) & set(names[other]):
            raise InputError(f"{name!r} cannot be given to both {one} and {other}.")


def _build(table: Table, outcome: Target, options: DataOptions, notes: Notes) -> Dataset:
    target, y = outcome.labels["target"], outcome.y
    inputs = table.dropping(target).take(outcome.rows)
    ignore, keep, categorical, numeric, reference = (
        named_columns(table, getattr(options, option)) for option in _LISTS
    )
    keep, aside = [*keep, *image_tables.image_features(inputs)], image_tables.set_aside(inputs)
    reader = FeatureReader(inputs, set(keep), set(categorical), set(numeric), notes)
    times = outcome.times
    sites = _sites(inputs, y, options, notes)
    identifiers = find_identifiers(inputs.dropping(*sites, *times, *aside))
    if aside and (image := inputs.find(IMAGE)):
        identifiers[image.name] = Names.RECORD
    roles = aside | _roles(inputs, identifiers, sites, options)
    chooser = FeatureChooser(reader)
    declined = dict.fromkeys(ignore, "left out by --ignore") | dict.fromkeys(times, TIME.reason)
    chooser.read({name: role for name, role in roles.items() if name not in keep}, declined)
    _ask_about_stranded(table, chooser, identifiers, outcome)

    settled = {*keep, *categorical, *sites, *times, *aside}
    x, read = chooser.matrix(), dict(chooser.features)
    patients = PatientFinder(inputs, identifiers, chooser.values, x, y, notes, settled).find(
        options
    )
    group = patients.column
    doubted = any(doubt.column == group for doubt in notes.doubts)
    if (
        group
        and not doubted
        and (group not in chooser.features or is_serial(inputs, inputs.column(group)))
    ):
        identifiers.setdefault(group, Names.PATIENT)
        chooser.drop(group, "identifier")

    chooser.drop_leaks(outcome, table, patients.codes)
    if outcome.follow_up:
        chooser.drop_entry_years(outcome.follow_up)
    chooser.pool(patients.codes)
    if not options.all_classes:
        chooser.say_where_filling_predicts(y)
    if any(chooser.features.get(name) is not encoded for name, encoded in read.items()):
        x = chooser.matrix()
    schema = Schema(
        tuple(encoded.feature for encoded in chooser.features.values()),
        **outcome.labels,
        identifiers=tuple(name for name in inputs.names if name in identifiers),
        group=group,
        group_pattern=patients.pattern,
        measured=image_tables.measurings(inputs, notes),
    )
    return Dataset(
        table.name,
        schema,
        x,
        outcome.outcome,
        patients.codes,
        outcome.rows,
        len(table),
        chooser.ignored,
        sites=read_sites(inputs, options.fold_column) if options.fold_column else None,
        subgroups=read_subgroups(inputs.column(options.by)) if options.by else None,
        reference=_reference(reader, reference, patients.codes),
        colour=image_tables.colour_columns(inputs),
    )


def _sites(table: Table, y: Bools, options: DataOptions, notes: Notes) -> list[str]:
    given = [table.column(options.fold_column).name] if options.fold_column else []
    settled = named_columns(table, [*options.keep, *options.ignore])
    return given + find_sites(table.dropping(*given), y, [*settled, options.group or ""], notes)


def _roles(
    table: Table, identifiers: Mapping[str, Names], sites: Iterable[str], options: DataOptions
) -> dict[str, str]:
    """The columns whose role keeps them from being features."""
    roles = {n: "row number" if identifiers[n] == Names.ROW else "identifier" for n in identifiers}
    for name in sites:
        roles[name] = (
            f"a hospital or site; test on each in turn with --fold-column {shlex.quote(name)}"
        )
    if options.group and (group := table.find(options.group)):
        roles[group.name] = "identifier"
    if options.fold_column:
        roles[table.column(options.fold_column).name] = "the fold column"
    return roles


def _ask_about_stranded(
    table: Table, chooser: FeatureChooser, identifiers: Mapping[str, Names], outcome: Target
) -> None:
    """Values that lie only on rows without an outcome, as REDCap's repeating forms do."""
    empty = [name for name, reason in chooser.reasons.items() if reason == Kind.EMPTY]
    if not empty or len(outcome.rows) == len(table):
        return
    unused = np.setdiff1d(np.arange(len(table)), outcome.rows)
    ids = (table.column(name).levels.places for name in identifiers)
    same_patients = any(np.isin(own[unused], own[outcome.rows]).any() for own in ids)
    for name in empty:
        kind = kind_of(table.column(name))
        if kind != Kind.EMPTY:
            chooser.reasons[name] = "filled only on rows without an outcome"
        if same_patients and kind in (Kind.NUMERIC, Kind.CATEGORICAL):
            chooser.reader.notes.doubt(
                name,
                f"{name!r} is filled only on rows without an outcome. To use it, put each "
                "patient's values and outcome on one row, or the outcome on all of their rows.",
                leave_out(name),
            )


def _reference(reader: FeatureReader, names: Sequence[str], patients: Ints) -> tuple[Encoded, ...]:
    read = (reader.read(reader.table.column(name), wanted=True) for name in names)
    return tuple(pool_rare(e, patients, reader.notes) for e in read if isinstance(e, Encoded))
