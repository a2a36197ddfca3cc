"""One column as a feature, or the reason why it can be none."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.bands import broken_bands
from cytodiag.data.dataset import OTHER, Encoded, Feature
from cytodiag.data.endpoints import TIME, is_follow_up
from cytodiag.data.kinds import Kind, kind_of, unit_of, without_unit
from cytodiag.data.missing import without_codes, without_unknowns
from cytodiag.data.notes import Notes
from cytodiag.data.order import in_order, stray_steps
from cytodiag.data.sites import marks_splits
from cytodiag.data.target import FEWEST_NAMED, answers, is_plain_pair
from cytodiag.errors import InputError
from cytodiag.phrases import counted, listing
from cytodiag.tables.cells import PADDING, key, split_names
from cytodiag.tables.numbers import TWO_READINGS
from cytodiag.tables.question import Answer, leave_out
from cytodiag.tables.table import Column, Table

_MOST_CATEGORIES = 1000
_TICKS = {"x", "checked", "ticked", "\u2713", "\u2714", "\u221a"}


def named_columns(table: Table, entries: Iterable[str]) -> list[str]:
    """The table's own names for the columns that an option lists."""
    return list(dict.fromkeys(table.column(n).name for n in split_names(entries, table.find)))


@dataclass(frozen=True)
class FeatureReader:
    table: Table
    keep: Collection[str]
    categorical: Collection[str]
    numeric: Collection[str]
    notes: Notes

    def read(self, column: Column, wanted: bool = False) -> Encoded | str:
        """`wanted` makes a feature of the column, whatever the defaults say of it."""
        name, declared = column.name, column.name in self.categorical
        wanted |= name in self.keep
        if not declared and _is_tick_box(column):
            self.notes.assume_of(name, "A mark means yes and a blank means no in {}.")
            return Encoded(Feature(name, (), column.missing, ticked=True), read_ticks(column)[0])
        unit = "" if declared else _unit(column)
        column = self._known(without_unit(column, unit))
        kind = kind_of(column)
        if wanted and kind == Kind.EMPTY:
            raise InputError(f"Column {name!r} is empty, so it cannot be a feature.")
        if not wanted:
            if kind == Kind.DAMAGED and is_follow_up(name):
                return TIME.reason
            usable = kind in (Kind.NUMERIC, Kind.CATEGORICAL, Kind.DAMAGED)
            if not usable and (not declared or kind in (Kind.EMPTY, Kind.CONSTANT)):
                return kind.value
        encoded = _categories(column) if declared else self._encode(column, kind)
        if unit and not encoded.feature.categories:
            self.notes.assume_of(name, "Cells such as 20 mm are numbers, in one unit, in {}.")
            encoded = encoded._replace(feature=replace(encoded.feature, unit=unit))
        if not wanted and marks_splits(name, encoded.feature.categories):
            return "marks folds or splits (see --fold-column)"
        return encoded

    def _known(self, column: Column) -> Column:
        if column.name in self.categorical:
            return column
        known = without_unknowns(column)
        if known is not column and kind_of(known) != Kind.EMPTY:
            self.notes.assume_of(column.name, "Words that mean unknown are missing in {}.")
        if column.name not in self.numeric and not _barely_damaged(known):
            return known
        known = replace(known, nominal=False)
        if strays := int(known.measured.stray.sum()):
            self.notes.assume(
                f"{column.name!r} has {counted(strays, 'unreadable cell')}: missing.",
                f"They are: {self._cells(known, np.flatnonzero(known.measured.stray))}.",
            )
        return known.blanking(known.measured.stray)

    def _encode(self, column: Column, kind: Kind) -> Encoded:
        if kind == Kind.DAMAGED:
            self._ask_about_strays(column)
        elif column.nominal or (
            column.numbers.stray.any() and kind != Kind.NUMERIC and column.name not in self.numeric
        ):
            return self._ordered_or_not(column)
        if (column.numbers.stray & ~column.measured.stray).any():
            self.notes.assume_of(column.name, "Cells such as <5 lie just past their limit in {}.")
        if column.name not in self.keep:
            column = without_codes(column, self.notes)
        feature = Feature(
            column.name,
            missing_codes=column.missing,
            ceiling=column.ceiling,
            percent=bool(column.percent.any()),
        )
        return Encoded(feature, column.measured.values)

    def _ordered_or_not(self, column: Column) -> Encoded:
        encoded = _categories(column, ordered=True)
        if not encoded.feature.midpoints and (strays := stray_steps(column)).any():
            self.notes.assume(
                f"{column.name!r} has {counted(strays.sum(), 'cell')} outside its scale: missing.",
                f"They are: {self._cells(column, np.flatnonzero(strays))}.",
            )
            encoded = _categories(column.blanking(strays), ordered=True)
        values, stray = column.numbers
        if encoded.feature.midpoints:
            self.notes.assume_of(
                column.name, "Bands, stages and grades keep their order in {} (--categorical)."
            )
        elif (odd := broken_bands(column)) is not None:
            self.notes.warn(
                f"{column.name!r} was read without its order, as not all its categories are bands "
                "such as 10-14.",
                f"Correct these: {self._cells(column, odd)}.",
            )
        elif not column.nominal and np.count_nonzero(~np.isnan(values)) > stray.sum():
            self.notes.assume(
                f"{column.name!r} has a few numbers and some text, so it holds categories "
                "(--numeric).",
                f"The text: {self._cells(column, np.flatnonzero(stray))}.",
            )
        return encoded

    def _ask_about_strays(self, column: Column) -> None:
        name, rows = column.name, np.flatnonzero(column.measured.stray)
        first = column.text[int(rows[0])].as_py()
        answers = [Answer("count them as missing", {"numeric": name}), leave_out(name)]
        if column.distinct <= _MOST_CATEGORIES:
            answers.append(Answer("read it as categories", {"categorical": name}))
        infinite = re.fullmatch(r"(?i)[+-]?inf(inity)?", first)
        problem = "infinite values" if infinite else "cells that are not numbers"
        if re.match(TWO_READINGS, first):
            problem, marks = "numbers that can be read in two ways", {".": "points", ",": "commas"}
            answers = [Answer(f"read decimal {marks[m]}", {"decimal": m}) for m in marks]
        elif len(rows) > np.count_nonzero(~np.isnan(column.measured.values)):
            answers.insert(0, answers.pop(1))
        if name in self.keep:
            answers = [answer for answer in answers if answer != leave_out(name)]
        self.notes.doubt(name, f"{name!r} has {problem}: {self._cells(column, rows)}.", *answers)

    def _cells(self, column: Column, rows: Ints) -> str:
        shown = zip(column.text.take(rows[:3]).to_pylist(), rows, strict=False)
        more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
        return listing(f"{c[:60]!r} in row {self.table.row_numbers[r]}" for c, r in shown) + more


def _unit(column: Column) -> str:
    """The unit that hides a measurement. Labels that stay labels without it have none."""
    known = without_unknowns(column)
    unit = unit_of(known)
    measured = unit and kind_of(without_unit(known, unit)) in (Kind.NUMERIC, Kind.DAMAGED)
    return unit if measured else ""


def read_ticks(column: Column) -> tuple[Floats, Bools]:
    """1 for a mark, and 0 for a blank or a no; and which cells hold something else."""
    labels, places, _ = without_unknowns(column).levels
    said = [key(s) in _TICKS or yes for s, yes in zip(labels, answers(labels), strict=True)]
    values = np.array([*said, None], float)[places]
    unreadable = np.isnan(values) & (places >= 0)
    # NA and ? are no blank, but a DataFrame has only NaN for one.
    blank = pc.is_in(pc.utf8_trim(column.written, PADDING), pa.array(["", "nan"]))
    return np.where(np.asarray(blank), 0, values), unreadable


def _is_tick_box(column: Column) -> bool:
    """Marks and blanks. With only a few blanks it is a constant that some rows lack."""
    numbers = column.numbers.values
    if np.fmin.reduce(numbers) < 1 or np.fmax.reduce(numbers) > 1 or column.distinct > 6:
        return False
    values, unreadable = read_ticks(column)
    marked = without_unknowns(column).levels.places >= 0
    if unreadable.any() or not marked.any() or not values[marked].all():
        return False
    return bool(np.mean(values == 0) >= 0.1)


def _barely_damaged(column: Column) -> bool:
    """A few more blanks in a column that is mostly blank change no result."""
    values, stray = column.measured
    slight = 0 < stray.mean() < 0.01 and np.isnan(values).mean() > 0.8
    return bool(slight) and kind_of(column) == Kind.DAMAGED


def _categories(column: Column, ordered: bool = False) -> Encoded:
    if column.distinct > _MOST_CATEGORIES:
        raise InputError(
            f"Column {column.name!r} has {column.distinct:,} different values; the limit for "
            f"categories is {_MOST_CATEGORIES:,}."
        )
    (labels, index, codes), numbers = in_order(column)
    feature = Feature(column.name, labels, column.missing, codes, numbers if ordered else ())
    return Encoded(feature, np.where(index < 0, np.nan, index))


def pool_rare(encoded: Encoded, patients: Ints, notes: Notes) -> Encoded:
    """Join the categories that few patients have, whose names and rates would point to them.

    Steps of a scale and a plain yes or no are no more than numbers, and stay if two share them.
    """
    feature, values = encoded
    if not feature.categories or is_plain_pair(feature.categories):
        return encoded
    filled = ~np.isnan(values)
    codes, span = values[filled].astype(int), patients.max() + 1
    held = np.bincount(np.unique(codes * span + patients[filled]) // span)
    if feature.midpoints:
        return _without_lone_steps(encoded, np.flatnonzero(held > 1), notes)
    if held.min() >= FEWEST_NAMED:
        return encoded
    held[[key(label) == OTHER for label in feature.categories]] = 0  # R makes such a pool too
    common = np.flatnonzero(held >= FEWEST_NAMED)
    others = len(np.unique(patients[filled][held[codes] < FEWEST_NAMED]))
    pooled = others >= FEWEST_NAMED or (others > 1 and len(common) < 2)
    places = np.full(len(held) + 1, len(common) if pooled else np.nan, float)
    places[common], places[-1] = np.arange(len(common)), np.nan
    fate = f"are pooled as {OTHER}" if pooled else "are too few to pool, and so are missing"
    notes.assume_of(feature.name, f"Categories of under {FEWEST_NAMED} patients {fate} in {{}}.")
    feature = replace(
        feature,
        categories=(*(feature.categories[at] for at in common), *[OTHER] * pooled) or (OTHER,),
        codes=tuple(feature.codes[at] for at in common if feature.codes),
    )
    return Encoded(feature, places[np.where(filled, values, -1).astype(int)])


def _without_lone_steps(encoded: Encoded, shared: Ints, notes: Notes) -> Encoded:
    feature, values = encoded
    if len(shared) == len(feature.categories):
        return encoded
    notes.assume_of(feature.name, "A band or step that one patient has is missing in {}.")
    places = np.full(len(feature.categories) + 1, np.nan)
    places[shared] = np.arange(len(shared))
    # Steps are numbered anew, since a gap would show where the patient was.
    steps = feature.midpoints == tuple(range(1, len(feature.midpoints) + 1))
    feature = replace(
        feature,
        categories=tuple(feature.categories[at] for at in shared) or (OTHER,),
        codes=tuple(feature.codes[at] for at in shared if feature.codes),
        midpoints=tuple(feature.midpoints[at] for at in (range(len(shared)) if steps else shared)),
    )
    return Encoded(feature, places[np.nan_to_num(values, nan=-1).astype(int)])


def singles_out(encoded: Encoded, patients: Ints) -> bool:
    """Whether a model's mean or weight for the column would give a patient's value away."""
    filled = ~np.isnan(encoded.values)
    values, holders = encoded.values[filled], patients[filled]
    if not encoded.feature.categories and not _at_least(FEWEST_NAMED, holders):
        return True
    # If all but one patient share a value, the first patient has it, or else the next does.
    usual = (*values[:1], *values[holders != holders[:1]][:1])
    return any(not _at_least(2, holders[values != value]) for value in usual)


def _at_least(count: int, patients: Ints) -> bool:
    return len(set(patients[:50].tolist())) >= count or len(np.unique(patients)) >= count


def stack(columns: Sequence[Floats]) -> Floats:
    """Columns as a row-major matrix. Blocks of rows keep the copying within the cache."""
    x = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(x), 4096):
        x[start : start + 4096] = np.array([c[start : start + 4096] for c in columns]).T
    return x
