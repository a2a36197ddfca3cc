"""Columns that name a row or a patient, and so measure nothing."""

import re
from enum import IntEnum

import numpy as np
import pyarrow.compute as pc

from cytodiag.arrays import Floats, Ints
from cytodiag.data.kinds import Kind, holds_clinical_codes, kind_of, share_matching
from cytodiag.data.missing import without_unknowns
from cytodiag.tables.cells import words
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
_PART_OF_NAME = (
    r"(first|last|full|family|given|maiden|middle|sur|fore|nach|vor|familien|[fl]) ?names?"
    r"|apellidos?|pr[e\xe9]nom|cognome|achternaam"
)
_AMOUNT = re.compile(r"\b(copies|count|load|reads|[dr]na|iu|cfu|[mu]l|per|cost|income)\b")
_BY_NAME = {
    # Alone, "PT" is a clotting time and "donor" a kind of graft.
    rf"(.* )?({_PATIENT}|pat|pt|donor) ?({_NUMBER}|name)": Names.PATIENT,
    rf"{_PATIENT}|mrn|pid|usubjid|eid|seqn|ssn": Names.PATIENT,
    rf"(.* )?({_SHARED}) ?{_ID}": Names.OTHER,
    rf"(.* )?{_ID}|{_ID} (?!\d).*|{_RECORD} ?{_NUMBER}": Names.RECORD,
    r"case|sample|specimen|record|accession|barcode": Names.RECORD,
    rf"name|initials|nom|nombre|(.* )?({_PART_OF_NAME})( .*)?": Names.PERSON,
    rf"unnamed 0|index|row ?(names?|{_NUMBER})?|obs|no|nr|s ?no|s[lr] no": Names.ROW,
}
_STAFF = r"consultant|surgeon|doctor|physician|clinician|attending|gp|operator|provider|nurse"
_MAYBE_PEOPLE = {
    rf"(({_PATIENT}|pat|pt) )?(last|first|family|given)( nm)?": Names.PERSON,
    rf"(\w+ing )?({_STAFF}|\w+ologist)( name)?": Names.OTHER,
}
_PROPER_NAME = r"^\p{Lu}[\pL'., -]+$"
_KIND_OF_PERSON = re.compile(
    r"\b(yes|no|y|n|true|false|none|other|both|positive|negative|present|absent|(fe)?male|mother"
    r"|father|parents?|sibling|sister|brother|degree|single|married|alone|nuclear|joint|extended"
    rf"|low|high|good|poor|junior|senior|trainee|resident|registrar|fellow|\w+ist|{_STAFF})\b"
)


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
    if names and _fits_name(column, names, words(column.name)):
        return names
    titled = named_as(column.title) if column.title else None
    if titled and _fits_name(column, titled, words(column.title)):
        return titled
    values, stray = column.numbers
    if stray.any():
        return Names.RECORD if _are_codes(column) else _people(column)
    if not _are_whole(values[:20]) or not _are_whole(values):
        return None
    if _count_rows(values, first=column is table.columns[0]):
        return Names.ROW
    if column.distinct <= 20 or column.nominal:
        return None
    padded = share_matching(column.cells[:200].cast("string"), r"^0\d\d+$") > 0.2
    return Names.RECORD if padded or _are_long_numbers(table, column) else None


def _people(column: Column) -> Names | None:
    """A "family" or a "surgeon" may be a name or a kind of one, so the cells decide."""
    spelt = words(column.name)
    names = next(
        (names for rule, names in _MAYBE_PEOPLE.items() if re.fullmatch(rule, spelt)), None
    )
    if not names or share_matching(column.text, _PROPER_NAME) < 0.8:
        return None
    labels = [words(label) for label in without_unknowns(column).levels.labels]
    kinds = sum(bool(_KIND_OF_PERSON.search(label)) for label in labels)
    return names if len(labels) > 1 and 3 * kinds < len(labels) else None


def _are_long_numbers(table: Table, column: Column) -> bool:
    """Whole numbers with more digits than anyone measures, where an ID would stand."""
    values = column.numbers.values[~np.isnan(column.numbers.values)]
    if values.min() < 0 or np.median(values) < 10_000 or np.mean(values % 10 == 0) > 0.5:
        return False
    if _is_numbered(column) or (column is table.columns[0] and column.name == "column 1"):
        return True
    if np.median(values) < 100_000 or column.distinct < len(values) / 2:
        return False
    if _AMOUNT.search(words(f"{column.name} {column.title}")):
        return False
    first, *others = table.columns[:3]
    if column is first:  # unless the table is one of counts
        return not any(np.fmax.reduce(other.numbers.values) > 100_000 for other in others[1:])
    # IDs are issued in order, or with a fixed number of digits.
    if np.ptp(np.floor(np.log10(values + 0.5))) and np.any(np.diff(values) < 0):
        return False
    # A count is bell-shaped or skewed, and IDs are spread evenly.
    spread = (np.sort(values) - values.min()) / np.ptp(values)
    uneven = np.abs(spread - np.linspace(0, 1, len(values))).max() * np.sqrt(len(values))
    return bool(uneven < 1.4 and len(values) >= 100 and values.max() > 3 * values.min() > 0)


def _is_numbered(column: Column) -> bool:
    return bool(re.search(r". (no|nr|nbr)$", words(column.name)))


def could_identify(column: Column) -> bool:
    """Whether a column has the many values, some repeated, that would name patients.

    Under 20 values are kinds of something, unless each one's rows stand together.
    """
    values, stray = column.numbers
    if not stray.any() and not (_are_whole(values[:20]) and _are_whole(values)):
        return False
    if not 8 <= column.distinct < len(values):
        return False
    if column.distinct < 20 and len(_runs(column)) > 2 * column.distinct:
        return False
    return not stray.any() or not (kind_of(column) == Kind.DATE or holds_clinical_codes(column))


def is_serial(table: Table, column: Column) -> bool:
    """Whether a column that tells patients apart is their number, and not their age or weight."""
    values, stray = column.numbers
    rising = column.distinct > 100 and not np.any(np.diff(values) < 0)
    if stray.any() or _is_numbered(column) or rising:
        return True
    distinct = np.unique(values[~np.isnan(values)])
    least = 100 if column is table.columns[0] else 1000
    return bool(not 1 < distinct[0] < least or np.ptp(np.diff(distinct)) == 0)


def comes_in_blocks(column: Column) -> bool:
    """Whether many values each stand in a short run of rows, about as long as the others' runs.

    Visits are listed so. In a table sorted by a measurement, the runs' lengths vary far more.
    """
    runs = _runs(column)
    many = 20 <= len(runs) <= 2 * column.distinct
    spread = runs.var() / runs.mean()  # about 1 by chance
    return bool(many and 1.5 <= runs.mean() <= 50 and spread < (0.4 if len(runs) > 500 else 0.25))


def _runs(column: Column) -> Ints:
    """The lengths of the runs of equal cells."""
    changes = pc.fill_null(pc.not_equal(column.cells[1:], column.cells[:-1]), True)
    return np.diff(np.flatnonzero(np.concatenate([[True], changes, [True]])))


def was_rounded(column: Column) -> bool:
    """Whether a spreadsheet has cut long IDs to a few digits, as in 4.11E+12."""
    values = column.numbers.values
    long = values[values >= 1e10]
    return len(long) > len(values) / 10 and bool(np.all(long % 1e5 == 0))


def _are_whole(values: Floats) -> bool:
    return not np.any(np.floor(values) < values)


def _fits_name(column: Column, names: Names, spelt: str) -> bool:
    """A 0/1 "case", a "sample" of serum or plasma and a fractional "index" identify nothing."""
    distinct = pc.count_distinct(column.text).as_py()
    filled = len(column.text) - column.text.null_count
    says_id = re.search(rf"{_ID}$", spelt)
    if not distinct or not (says_id or _are_whole(column.numbers.values)):
        return False
    if distinct == filled or was_rounded(column):
        return True
    if names == Names.PERSON and spelt != "name":
        return bool(column.numbers.stray.any())
    if names == Names.ROW:  # tables that were stacked repeat their row numbers
        return spelt == "unnamed 0" or distinct > max(10, filled / 2)
    if names == Names.PATIENT or spelt == "id":  # a few subjects may have many rows each
        return distinct > (2 if says_id or share_matching(column.text, r"\d") > 0.9 else 10)
    return distinct > (20 if names == Names.OTHER else 10)


def _are_codes(column: Column) -> bool:
    """Text such as P001 or a7f3-09: nearly all different, or many with one prefix."""
    column = without_unknowns(column)
    if column.distinct < 8 or (kind := kind_of(column)) in (Kind.DATE, Kind.NUMERIC):
        return False
    if kind == Kind.DAMAGED:
        return _are_lettered_numbers(column)
    coded = share_matching(column.text, r"^\S*\d\S*( \S*\d\S*)?$")
    if coded < 0.9 or holds_clinical_codes(column):
        return False
    if (
        share_matching(column.text, r"^[\d.]+/[\d.]+(mm[Hh]g)?$") > 0.5
    ):  # a blood pressure or a titre
        return False
    if column.distinct > 0.8 * (len(column.text) - column.text.null_count):
        return True
    shapes = pc.replace_substring_regex(pc.unique(column.text), r"\d+", "0")
    one_prefix = pc.count_distinct(shapes).as_py() == 1 and share_matching(shapes, r"^\pL") == 1
    return column.distinct > max(20, len(column.text) / 5) and one_prefix


def _are_lettered_numbers(column: Column) -> bool:
    """As 010L and 010R. Amounts with a unit repeat, or have the same letters throughout."""
    text = pc.drop_null(column.text)
    if pc.count_distinct(text).as_py() < len(text) or share_matching(text, r"^\d+\pL+$") < 1:
        return False
    numbers = pc.count_distinct(pc.replace_substring_regex(text, r"\D", "")).as_py()
    return bool(len(text) >= 1.2 * numbers)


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
