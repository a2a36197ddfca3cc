"""One column as a feature, or the reason why it can be none."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.data.bands import broken_bands
from cytodiag.data.dataset import OTHER, Encoded, Feature
from cytodiag.data.endpoints import TIME, is_follow_up
from cytodiag.data.kinds import Kind, kind_of
from cytodiag.data.missing import without_codes, without_unknowns
from cytodiag.data.notes import Notes
from cytodiag.data.order import in_order
from cytodiag.data.outcome import FEWEST_NAMED, is_plain_pair
from cytodiag.data.sites import marks_splits
from cytodiag.errors import InputError
from cytodiag.phrases import counted, listing
from cytodiag.tables.cells import key, split_names
from cytodiag.tables.numbers import TWO_READINGS
from cytodiag.tables.question import Answer, leave_out
from cytodiag.tables.table import Column, Table

_MOST_CATEGORIES = 1000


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
        column = self._known(column)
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

    Steps of a scale and a plain yes or no are no more than numbers, and stay.
    """
    feature, values = encoded
    if not feature.categories or feature.midpoints or is_plain_pair(feature.categories):
        return encoded
    filled = ~np.isnan(values)
    codes, span = values[filled].astype(int), patients.max() + 1
    held = np.bincount(np.unique(codes * span + patients[filled]) // span)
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


def stack(columns: Sequence[Floats]) -> Floats:
    """Columns as a row-major matrix. Blocks of rows keep the copying within the cache."""
    x = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(x), 4096):
        x[start : start + 4096] = np.array([c[start : start + 4096] for c in columns]).T
    return x
