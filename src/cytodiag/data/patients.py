"""Which rows belong to one patient, and so must stay on one side of every split."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.identifiers import Names, comes_in_blocks, could_identify, is_serial, was_rounded
from cytodiag.data.kinds import Kind, kind_of
from cytodiag.data.likeness import MOST_ROWS, Likeness, RankedRows, join_copies
from cytodiag.data.notes import Notes
from cytodiag.errors import InputError
from cytodiag.options import DataOptions
from cytodiag.phrases import counted
from cytodiag.tables.cells import Cells
from cytodiag.tables.question import Answer, Question, keep
from cytodiag.tables.table import Column, Table

_STEMS = (r"^(.+)[-_./][^-_./]+$", r"^(.*\d)[A-Za-z]$")  # S01_2 and S01b
_GAP, _FIELD = r"[-_./\\ ]", r"[^-_./\\ ]+"
_MOST_PARTS = 8
_FEW_VISITS = 12  # a value with more rows is as likely a hospital or a kind of tumour
_UNGROUPED = Answer("take every row for a different patient", {"group": "none"})


class Patients(NamedTuple):
    codes: Ints
    column: str | None = None
    pattern: str | None = None


class _Stems(NamedTuple):
    """The beginnings of a column's IDs, as one pattern cuts them."""

    pattern: str
    number: int
    recurring: bool  # what follows recurs from stem to stem, as visits and sides do


@dataclass(frozen=True)
class PatientFinder:
    table: Table
    identifiers: Mapping[str, Names]
    features: Mapping[str, Floats]  # what rows are compared by
    x: Floats  # the same as a matrix
    y: Bools
    notes: Notes
    passed_over: Collection[str] = ()  # columns that have another role

    def find(self, options: DataOptions) -> Patients:
        if options.group in ("none", "False") and not self.table.find(options.group):
            if options.group_pattern:
                raise InputError("--group-pattern needs a column, so it cannot go with none.")
            return self._apart
        if options.group or options.group_pattern:
            column = self.table.column(options.group or self._only_identifier())
            found = self._given(column, options.group_pattern)
        else:
            found = self._by_name() or self._by_likeness() or self._by_blocks() or self._apart
        codes = join_copies(self.x, found.codes) if found.column else self._copies
        if found.codes.max() > codes.max():
            self.notes.assume(
                "Some rows are copies of others, too alike for chance, so each set is taken for "
                f"one patient and kept within one fold: {codes.max() + 1:,} in all (--group none)."
            )
        return found._replace(codes=codes)

    @property
    def _apart(self) -> Patients:
        return Patients(np.arange(len(self.table)))

    @cached_property
    def _rows(self) -> RankedRows:
        return RankedRows(self.features, self.y, self._copies)

    @cached_property
    def _copies(self) -> Ints:
        return join_copies(self.x, self._apart.codes)

    @property
    def _named(self) -> list[str]:
        """A column that says it names patients has the last word."""
        ranked = sorted(self.identifiers, key=self.identifiers.__getitem__)
        patients = [name for name in ranked if self.identifiers[name] == Names.PATIENT]
        return patients or [name for name in ranked if self.identifiers[name] <= Names.PERSON]

    @cached_property
    def _candidates(self) -> list[Column]:
        columns = (column for column in self.table.columns if column.name not in self.passed_over)
        return list(filter(could_identify, columns))

    @property
    def _dates(self) -> Iterator[Column]:
        for column in self.table.columns:
            if column.name in self.features or column.name in self.passed_over:
                continue
            repeats = column.distinct < len(self.table) <= _FEW_VISITS * column.distinct
            if repeats and kind_of(column) == Kind.DATE:
                yield column

    def _only_identifier(self) -> str:
        if len(self._named) != 1:
            message = "Name the column for --group-pattern with --group."
            raise Question(message, "group", self._named)
        return self._named[0]

    def _given(self, column: Column, pattern: str | None) -> Patients:
        codes = _codes(_extract(self.table, column, pattern) if pattern else _ids(column))
        if codes.max() == 0:
            raise InputError(
                f"By {column.name!r}, all rows are one patient. Check the --group options."
            )
        if not pattern and (filled := self._by_first_rows(column)):
            return filled
        if not pattern and codes.max() == len(codes) - 1 and (stems := self._by_stems(column)):
            return stems
        if pattern:
            self.notes.assume(f"The pattern finds {counted(codes.max() + 1, 'patient')}.")
        if codes.max() == len(codes) - 1:
            self.notes.assume(
                f"No two rows share a patient in {column.name!r}, so it groups nothing. If only a "
                "part of each ID is the patient, give that part in --group-pattern."
            )
        if blank := column.text.null_count:
            self.notes.warn(
                f"{column.name!r} is blank in {counted(blank, 'row')}; each counts as its own "
                "patient."
            )
        return Patients(codes, column.name, pattern)

    def _by_name(self) -> Patients | None:
        for name in self._named:
            column = self.table.column(name)
            if found := self._by_first_rows(column) or self._by_stems(column):
                return found
            codes = _codes(_ids(column))
            if not 0 < codes.max() < len(codes) - 1:
                continue
            if was_rounded(column):
                self._ask_about_rounding(column)
                return self._apart
            shared = self.identifiers[name] == Names.PERSON and len(codes) > 2 * codes.max()
            if not shared or self._likeness(column).doubtful:  # many people share a surname
                return self._taken(Patients(codes, name), f"{name!r} repeats, so it is")
        return None

    def _by_likeness(self) -> Patients | None:
        """Whatever a column is called, equal values in it may mark one patient's rows."""
        likenesses = {column: self._likeness(column) for column in self._candidates}
        found = {column: own for column, own in likenesses.items() if own.plain or own.doubtful}
        # A date of birth marks a patient. A day's batch is somewhat alike too, and is no doubt.
        found |= {column: own for column in self._dates if (own := self._likeness(column)).plain}
        if not found:
            return None
        # A patient's age or weight repeats too, but it also joins different patients.
        most = max(likeness.z for likeness in found.values())
        column = max((c for c in found if found[c].z > 0.7 * most), key=lambda c: c.distinct)
        codes, name = _codes(_ids(column)), column.name
        few_visits = len(codes) <= _FEW_VISITS * (codes.max() + 1)
        costless = name not in self.features
        if (few_visits and (found[column].plain or costless)) or comes_in_blocks(column):
            why = f"Rows that share a value of {name!r} are far more alike than chance, so it is"
            return self._taken(Patients(codes, name), why)
        names = [column.name for column in found]  # or the next run would ask about the next
        self.notes.doubt(
            name,
            f"{name!r} may name patients: rows that share one of its {codes.max() + 1:,} values "
            "are much more alike than chance.",
            Answer("keep each patient's rows in one fold", {"group": name}),
            keep(",".join(names), "use it as a feature")
            if {*names} <= {*self.features}
            else _UNGROUPED,
        )
        return Patients(codes, name)

    def _by_blocks(self) -> Patients | None:
        """In a sorted table, neighbouring patients may be as alike as one patient's visits."""
        for column in self._candidates:
            if comes_in_blocks(column) and is_serial(self.table, column):
                why = f"{column.name!r} numbers short blocks of rows, so it is"
                return self._taken(Patients(_codes(_ids(column)), column.name), why)
        return None

    def _by_first_rows(self, column: Column) -> Patients | None:
        """Merged cells, and tidy typists, leave an ID on each patient's first row only."""
        if not column.text.null_count or not column.text[0].is_valid:
            return None
        codes = np.cumsum(np.asarray(pc.is_valid(column.text))) - 1
        if pc.count_distinct(column.text).as_py() < 0.9 * codes[-1]:
            return None
        likeness = self._rows.likeness(column.name, codes.astype(float))
        if not (likeness.plain or likeness.doubtful):
            return None
        why = f"Rows with a blank {column.name!r} are much like the row above, so the ID above is"
        return self._taken(Patients(_codes(_ids(column).ffill()), column.name), why)

    def _by_stems(self, column: Column) -> Patients | None:
        """The part before a visit's number is a patient. The part before a patient's is a site."""
        plain, doubtful = [], []
        for stems in _shared_stems(column):
            heads = pc.utf8_lower(_cut(column.text[:MOST_ROWS], stems.pattern))
            likeness = self._rows.likeness(column.name, _keys(heads.to_pandas()))
            visits = len(self.table) / stems.number
            if likeness.plain and visits <= _FEW_VISITS:
                plain.append(stems)
            elif likeness.plain or likeness.doubtful or (visits <= 6 and stems.recurring):
                doubtful.append(stems)
        if not plain and not doubtful:
            return None
        # One eye's visits are alike too, but it is the patient who must stay in one fold.
        pattern, count, _ = min(plain, key=lambda stems: stems.number) if plain else doubtful[0]
        found = Patients(_codes(_extract(self.table, column, pattern)), column.name, pattern)
        if plain:
            why = f"Rows whose {column.name!r} begins alike are far more alike than chance, so"
            return self._taken(found, f"{why} that stem is")
        self.notes.doubt(
            column.name,
            f"The IDs in {column.name!r}, such as {pc.drop_null(column.text)[0].as_py()!r},"
            f" share {count} stems, which may be patients.",
            Answer(
                "keep each stem's rows in one fold",
                {"group": column.name, "group_pattern": pattern},
            ),
            _UNGROUPED,
        )
        return found

    def _ask_about_rounding(self, column: Column) -> None:
        self.notes.doubt(
            column.name,
            f"A spreadsheet has rounded the IDs in {column.name!r} (scientific notation, such as "
            "4.11E+12), so they no longer tell patients apart. Export them again as text.",
            _UNGROUPED,
        )

    def _likeness(self, column: Column) -> Likeness:
        values, stray = column.numbers
        return self._rows.likeness(column.name, _keys(_ids(column)) if stray.any() else values)

    def _taken(self, patients: Patients, why: str) -> Patients:
        self.notes.assume(
            f"{why} taken for the patient: the {len(self.table):,} rows are "
            f"{counted(patients.codes.max() + 1, 'patient')}, each kept within one fold (--group)."
        )
        return patients


def _ids(column: Column) -> pd.Series:
    """IDs are text: 007 and 7 are two patients, but "p1" and "P1 " are one."""
    return pc.utf8_lower(column.text).to_pandas()


def _keys(ids: pd.Series) -> Floats:
    codes = pd.factorize(ids[:MOST_ROWS], sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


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


def _shared_stems(column: Column) -> Iterator[_Stems]:
    """Each pattern that finds a stem in every ID, where several IDs share one."""
    ids = pc.unique(pc.drop_null(column.text))
    for pattern in _stem_patterns(ids[:1000]):
        stems = _cut(ids, pattern)
        count = pc.count_distinct(stems).as_py()
        if not stems.null_count and count >= 4 and 1.1 <= len(ids) / count <= 50:
            pairs = zip(ids.to_pylist(), stems.to_pylist(), strict=True)
            endings = {text.removeprefix(stem) for text, stem in pairs}
            yield _Stems(pattern, count, len(endings) <= max(count, len(ids) / 3))


def _stem_patterns(ids: Cells) -> Iterator[str]:
    """Patterns that cut such IDs before their last part, or after any field or number."""
    yield from _STEMS
    if not len(ids):
        return
    first = ids[0].as_py()
    for more in range(len(re.findall(_FIELD, first)[:_MOST_PARTS]) - 1)[::-1]:
        yield f"^({_GAP}*{_FIELD}{_repeated(f'{_GAP}+{_FIELD}', more)})"
    for more in range(len(re.findall(r"\d\D", first)[:_MOST_PARTS]))[::-1]:
        pattern = r"^(\D*\d+" + _repeated(r"\D+\d+", more) + ")"
        # In a code that mixes letters and digits at random, a number's end means nothing.
        shapes = pc.replace_substring_regex(_cut(ids, pattern), r"\pL+|\d+", "x")
        if pc.count_distinct(shapes).as_py() == 1:
            yield pattern


def _repeated(pattern: str, times: int) -> str:
    return f"(?:{pattern}){{{times}}}" if times else ""


def _cut(ids: Cells, pattern: str) -> Cells:
    """The pattern's group in each ID, or null."""
    named = pattern.replace("^(", "^(?P<stem>", 1)
    return pc.struct_field(pc.extract_regex(ids, named), "stem")
