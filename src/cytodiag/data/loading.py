"""From a built-in name, a file, a DataFrame or X and y to a Dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cytodiag.data.builtin import uci_positive
from cytodiag.data.dataset import Dataset, Schema
from cytodiag.data.features import Encoded, FeatureReader, named_columns, no_features, stack
from cytodiag.data.identifiers import Names, find_identifiers
from cytodiag.data.missing import declare_missing
from cytodiag.data.notes import Notes
from cytodiag.data.options import DEFAULTS, DataOptions
from cytodiag.data.outcome import Outcome, find_target, read_outcome
from cytodiag.data.partitions import read_sites, read_subgroups
from cytodiag.data.patients import find_patients, join_copies
from cytodiag.data.sources import open_labelled
from cytodiag.errors import InputError
from cytodiag.tables.table import Table


def load_dataset(data: Any, y: Any = None, options: DataOptions = DEFAULTS) -> Dataset:
    """`data` is a built-in name, a path, a DataFrame, or an array or DataFrame beside `y`."""
    table, options = open_labelled(data, y, options)
    table.check_names()
    notes = Notes(list(table.notes))
    target = (table.column(options.target) if options.target else find_target(table, notes)).name
    _check_roles(table, target, options)
    table = declare_missing(table, options.missing, target)
    positive = options.positive or uci_positive(table, target)
    outcome = read_outcome(table.column(target), positive, notes)
    inputs = table.dropping(target).take(outcome.rows)
    keep, categorical = (set(named_columns(table, e)) for e in (options.keep, options.categorical))
    reader = FeatureReader(inputs, keep, categorical, notes)
    dataset = _build(reader, outcome, options, len(table))
    reference = [reader.encode(inputs.column(n)) for n in named_columns(inputs, options.reference)]
    dataset = replace(
        dataset,
        sites=read_sites(inputs, options.fold_column) if options.fold_column else None,
        subgroups=read_subgroups(inputs.column(options.by)) if options.by else None,
        assumptions=tuple(dict.fromkeys(notes.assumptions)),
        warnings=tuple(dict.fromkeys(notes.warnings)),
    )
    return replace(dataset, reference=_narrowed(dataset, reference) if reference else None)


def _check_roles(table: Table, target: str, options: DataOptions) -> None:
    """Refuse options that give one column two roles that exclude each other."""
    given = {
        "--ignore": options.ignore,
        "--keep": options.keep,
        "--reference": options.reference,
        "--fold-column": [options.fold_column or ""],
        "--by": [options.by or ""],
        "--group": [options.group] if options.group and table.find(options.group) else [],
    }
    names = {option: named_columns(table, entries) for option, entries in given.items()}
    for option in names:
        if target in names[option]:
            raise InputError(f"{target!r} is the outcome, so it cannot be given to {option}.")
    for one, other in (
        ("--ignore", "--keep"),
        ("--fold-column", "--keep"),
        ("--fold-column", "--reference"),
    ):
        for name in set(names[one]) & set(names[other]):
            raise InputError(f"{name!r} cannot be given to both {one} and {other}.")


def _build(reader: FeatureReader, outcome: Outcome, options: DataOptions, read: int) -> Dataset:
    table = reader.table
    identifiers = find_identifiers(table)
    patients, group = find_patients(table, identifiers, options, reader.notes)
    excluded = _excluded(reader, identifiers, group, options)
    encoded, ignored = reader.choose(excluded, outcome.y, patients)
    if not encoded:
        raise no_features(table.name, ignored)
    x = stack([values for _, values in encoded])
    if not (options.group or options.fold_column or set(identifiers.values()) - {Names.ROW}):
        patients = join_copies(x, reader.notes)
    schema = Schema(
        tuple(feature for feature, _ in encoded),
        **outcome.labels,
        identifiers=tuple(name for name in table.names if name in identifiers or name == group),
        group=group,
        group_pattern=options.group_pattern if group else None,
        inputs=tuple(table.names),
    )
    return Dataset(table.name, schema, x, outcome.y, patients, outcome.rows, read, ignored)


def _excluded(
    reader: FeatureReader, identifiers: Mapping[str, Names], group: str | None, options: DataOptions
) -> dict[str, str]:
    """The columns whose role keeps them from being features."""
    roles = {n: "row number" if identifiers[n] == Names.ROW else "identifier" for n in identifiers}
    roles |= {group: "identifier"} if group else {}
    roles = {name: role for name, role in roles.items() if name not in reader.keep}
    roles |= dict.fromkeys(named_columns(reader.table, options.ignore), "left out by --ignore")
    if options.fold_column:
        roles[reader.table.column(options.fold_column).name] = "the fold column"
    return roles


def _narrowed(dataset: Dataset, encoded: Sequence[Encoded]) -> Dataset:
    schema = replace(dataset.schema, features=tuple(feature for feature, _ in encoded))
    return replace(dataset, schema=schema, x=stack([values for _, values in encoded]))
