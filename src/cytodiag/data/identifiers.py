"""Columns that name a row or a patient, and so measure nothing."""

import re
from enum import IntEnum

import numpy as np
import pyarrow.compute as pc

from cytodiag.arrays import Floats
from cytodiag.data.kinds import Kind, kind_of, share_matching
from cytodiag.data.words import words
from cytodiag.tables.table import Column, Table


class Names(IntEnum):
    """What an identifier names. The first ones are the likeliest to tell patients apart."""

    PATIENT = 1
    RECORD = 2  # a sample, a case or a row, which may or may not be a patient
    PERSON = 3  # in words, which two people can share
    OTHER = 4  # a hospital, a doctor, a batch
    ROW = 5


_ID = r"(id|ids|identifier|uid|uuid|guid)"
_NUMBER = rf"({_ID}|no|nr|nbr|num|number|code|code number|key|barcode)"
_PATIENT = r"(patient(en)?|paciente|subject|subj|participant|person|proband)"
_RECORD = r"(case|sample|specimen|record|study|accession|serial|chart|hospital|nhs|medical record)"
_SHARED = (
    r"site|hospital|cent(er|re)|clinic|ward|icu|doctor|physician|provider|surgeon|reader|rater"
    r"|batch|plate|scanner|device|type|source|disposition|race|group|region|visit"
)
_BY_NAME = {
    # Alone, "PT" is a clotting time and "donor" a kind of graft.
    rf"(.* )?({_PATIENT}|pat|pt|donor) ?({_NUMBER}|name)": Names.PATIENT,
    rf"{_PATIENT}|mrn|pid|usubjid|eid|seqn|ssn": Names.PATIENT,
    rf"(.* )?({_SHARED}) ?{_ID}": Names.OTHER,
    rf"(.* )?{_ID}|{_ID} (?!\d).*|{_RECORD} ?{_NUMBER}": Names.RECORD,
    r"case|sample|specimen|record|accession|barcode": Names.RECORD,
    r"((first|last|full|family|given) ?|sur)?name|initials": Names.PERSON,
    rf"unnamed 0|index|row ?(names?|{_NUMBER})?|obs|no|nr|s ?no|s[lr] no": Names.ROW,
}


def named_as(name: str) -> Names | None:
    """What a column of this name identifies, whatever it holds."""
    spelt = words(name)
    return next((names for rule, names in _BY_NAME.items() if re.fullmatch(rule, spelt)), None)


def find_identifiers(table: Table) -> dict[str, Names]:
    found = ((column.name, _identifies(table, column)) for column in table.columns)
    return {name: names for name, names in found if names}


def _identifies(table: Table, column: Column) -> Names | None:
    names = named_as(column.name)
    if column.row_names:
        return names or Names.RECORD
    if names and _fits_name(column, names):
        return names
    values, stray = column.numbers
    if stray.any():
        return Names.RECORD if _are_codes(column) else None
    if not _are_whole(values[:20]) or not _are_whole(values):
        return None
    if _count_rows(values, first=column is table.columns[0]):
        return Names.ROW
    if column.distinct <= 20 or column.nominal:
        return None
    unnamed = column is table.columns[0] and column.name == "column 1"
    padded = share_matching(column.cells[:200].cast("string"), r"^0\d\d+$") > 0.2
    return Names.RECORD if padded or (unnamed and np.nanmin(values) >= 10_000) else None


def _are_whole(values: Floats) -> bool:
    return not np.any(np.floor(values) < values)


def _fits_name(column: Column, names: Names) -> bool:
    """A 0/1 "case", a "sample" of serum or plasma and a fractional "index" identify nothing."""
    distinct, spelt = pc.count_distinct(column.text).as_py(), words(column.name)
    filled = len(column.text) - column.text.null_count
    says_id = re.search(rf"{_ID}$", spelt)
    if not distinct or not (says_id or _are_whole(column.numbers.values)):
        return False
    if distinct == filled:
        return True
    if names == Names.ROW:  # tables that were stacked repeat their row numbers
        return spelt == "unnamed 0" or distinct > max(10, filled / 2)
    if names == Names.PATIENT or spelt == "id":  # a few subjects may have many rows each
        return distinct > (2 if says_id or share_matching(column.text, r"\d") > 0.9 else 10)
    return distinct > (20 if names == Names.OTHER else 10)


def _are_codes(column: Column) -> bool:
    """Text such as P001 or a7f3-09: nearly all different, or many with one prefix."""
    if column.distinct < 8 or kind_of(column) in (Kind.DATE, Kind.DAMAGED):
        return False
    if share_matching(column.text, r"^\S*\d\S*$") < 0.9:
        return False
    if share_matching(column.text, r"^[\d.]+/[\d.]+$") > 0.5:  # a blood pressure or a titre
        return False
    if column.distinct > 0.8 * (len(column.text) - column.text.null_count):
        return True
    shapes = pc.replace_substring_regex(pc.unique(column.text), r"\d+", "0")
    one_prefix = pc.count_distinct(shapes).as_py() == 1 and share_matching(shapes, r"^\pL") == 1
    return column.distinct > 20 and one_prefix


def _count_rows(values: Floats, first: bool) -> bool:
    """Whole numbers that never repeat, where a measurement's would have."""
    head = values[:100]
    if len(values) < (5 if first else 12) or len(np.unique(head)) < len(head):
        return False
    steps = np.diff(np.sort(values[~np.isnan(values)]))
    if not steps.all():
        return False
    repeats_by_chance = len(steps) / 2 / steps.mean()
    rising = np.all(np.diff(values) > 0) and (np.all(steps == 1) or (first and len(values) >= 20))
    return bool(rising or repeats_by_chance > 15)
