"""Which rows belong to one patient, and so must stay on one side of every split."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from cytodiag.arrays import Floats, Ints
from cytodiag.counts import counted
from cytodiag.data.identifiers import Names
from cytodiag.data.notes import Notes
from cytodiag.data.options import DataOptions
from cytodiag.errors import InputError
from cytodiag.tables.question import Question
from cytodiag.tables.table import Column, Table

_STEMS = (r"^(.+)[-_./][^-_./]+$", r"^(.*\d)[A-Za-z]$")  # S01_2 and S01b


class Patients(NamedTuple):
    codes: Ints
    column: str | None = None


def find_patients(
    table: Table, identifiers: Mapping[str, Names], options: DataOptions, notes: Notes
) -> Patients:
    if is_ungrouped(table, options):
        return Patients(np.arange(len(table)))
    if options.group or options.group_pattern:
        column = table.column(options.group or _only_identifier(identifiers))
        return _named_patients(table, column, options.group_pattern, notes)
    for name in _candidates(identifiers):
        column = table.column(name)
        _ask_about_stems(column)
        codes = _codes(_ids(column))
        if 0 < codes.max() < len(table) - 1:
            notes.assumptions.append(
                f"{name!r} repeats, so it is taken for the patient: the {len(table):,} rows are "
                f"{counted(codes.max() + 1, 'patient')}, each kept within one fold (--group)."
            )
            return Patients(codes, name)
    return Patients(np.arange(len(table)))


def is_ungrouped(table: Table, options: DataOptions) -> bool:
    return options.group in ("none", "False") and not table.find(options.group)


def _candidates(identifiers: Mapping[str, Names]) -> list[str]:
    """A column that says it names patients has the last word."""
    ranked = sorted(identifiers, key=identifiers.__getitem__)
    patients = [name for name in ranked if identifiers[name] == Names.PATIENT]
    return patients or [name for name in ranked if identifiers[name] <= Names.PERSON]


def _only_identifier(identifiers: Mapping[str, Names]) -> str:
    names = _candidates(identifiers)
    if len(names) != 1:
        raise Question("Name the column for --group-pattern with --group.", "group", names)
    return names[0]


def _named_patients(table: Table, column: Column, pattern: str | None, notes: Notes) -> Patients:
    codes = _codes(_extract(table, column, pattern) if pattern else _ids(column))
    if codes.max() == 0:
        raise InputError(
            f"By {column.name!r}, all rows are one patient. Check the --group options."
        )
    if not pattern and codes.max() == len(table) - 1:
        _ask_about_stems(column)
    if pattern:
        notes.assumptions.append(f"The pattern finds {counted(codes.max() + 1, 'patient')}.")
    if blank := column.text.null_count:
        notes.warnings.append(
            f"{column.name!r} is blank in {counted(blank, 'row')}; each counts as its own patient."
        )
    return Patients(codes, column.name)


def _ids(column: Column) -> pd.Series:
    """IDs are text: 007 and 7 are two patients, but "p1" and "P1 " are one."""
    return pc.utf8_lower(column.text).to_pandas()


def _codes(ids: pd.Series) -> Ints:
    codes = pd.factorize(ids)[0]
    blank = codes < 0
    codes[blank] = codes.max() + 1 + np.arange(blank.sum())
    return codes


def _extract(table: Table, column: Column, pattern: str) -> pd.Series:
    """The pattern's first group, or else all that it matches."""
    try:
        rule = re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise InputError(f"--group-pattern is no regular expression: {error}.") from error
    stems = []
    for number, text in zip(table.row_numbers, column.text.to_pylist(), strict=True):
        match = text and rule.search(text)
        stem = match and match[min(rule.groups, 1)]
        if text and not stem:
            raise InputError(f"--group-pattern finds no patient in {text!r}, in row {number}.")
        stems.append(stem and stem.lower())
    return pd.Series(stems)


def _ask_about_stems(column: Column) -> None:
    ids = pc.unique(pc.drop_null(column.text))
    for pattern in _STEMS:
        stems = pc.drop_null(pc.extract_regex(ids, pattern.replace("(", "(?P<stem>", 1)))
        count = pc.count_distinct(stems.field(0)).as_py()
        if len(stems) == len(ids) and count >= 4 and 1.1 <= len(ids) / count <= 50:
            raise Question(
                f"The IDs in {column.name!r}, such as {ids[0].as_py()!r}, share {count} stems, "
                f"such as {stems[0][0].as_py()!r}. If a stem is a patient, keep its rows together "
                f"with --group {column.name!r} --group-pattern '{pattern}'. "
                "If every row is a different patient, use --group none.",
                "group_pattern",
                [pattern],
            )


def join_copies(x: Floats, notes: Notes) -> Ints:
    """Patient codes for a table without IDs, in which rows may have been copied.

    A copy in a training fold gives its twin away. Rows that could agree by chance stay apart.
    """
    twins = equal_rows(x)
    repeated = np.flatnonzero(np.bincount(twins)[twins] > 1)
    enough = len(x) / 25
    copies = repeated[_expected_twins(x, repeated) < 1e-6] if len(repeated) > enough else repeated
    if len(copies) <= enough:
        return np.arange(len(x))
    notes.assumptions.append(
        f"{counted(len(copies), 'row')} are copies of one another, too alike for chance, so each "
        "set is taken for one patient and kept within one fold (--group none)."
    )
    codes = np.arange(len(x))
    codes[copies] = len(x) + twins[copies]
    return pd.factorize(codes)[0]


def _expected_twins(x: Floats, rows: Ints) -> Floats:
    """How many others would equal each of these rows if the columns were independent."""
    expected = np.full(len(rows), float(len(x)))
    for values in x.T:
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        expected *= np.bincount(codes)[codes[rows]] / len(x)
    return expected


def equal_rows(x: Floats) -> Ints:
    """One code for each set of equal rows."""
    weights = pd.util.hash_array(np.arange(x.shape[1])) | 1
    blocks = np.array_split(x, 1 + x.size // 100_000)  # small enough to stay in the cache
    hashes = [pd.util.hash_array(block.ravel()).reshape(block.shape) @ weights for block in blocks]
    return pd.factorize(np.concatenate(hashes))[0]
