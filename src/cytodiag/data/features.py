"""Which columns become features, as what, and why the others do not."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.bands import midpoints, rising, warn_of_broken_bands
from cytodiag.data.dataset import Feature
from cytodiag.data.kinds import Kind, describe_strays, kind_of
from cytodiag.data.leaks import LeakTest, is_follow_up, marks_splits, nearly_copies
from cytodiag.data.missing import check_zeros, without_spikes
from cytodiag.data.notes import Notes
from cytodiag.data.options import split_names
from cytodiag.errors import InputError, listing
from cytodiag.tables.table import Column, Table

_MOST_CATEGORIES = 1000


class Encoded(NamedTuple):
    feature: Feature
    values: Floats


def named_columns(table: Table, entries: Iterable[str]) -> list[str]:
    """The table's own names for the columns that an option lists."""
    return list(dict.fromkeys(table.column(n).name for n in split_names(entries, table.find)))


@dataclass(frozen=True)
class FeatureReader:
    table: Table
    keep: Collection[str]
    categorical: Collection[str]
    notes: Notes

    def choose(
        self, excluded: Mapping[str, str], y: Bools, patients: Ints
    ) -> tuple[list[Encoded], dict[str, str]]:
        """The features, and the reason for each other column, both in the table's order."""
        leaks = LeakTest(y, patients, len(self.table.columns))
        features, ignored = [], {}
        for column in self.table.columns:
            verdict = excluded.get(column.name) or self._judge(column, leaks, y)
            if isinstance(verdict, str):
                ignored[column.name] = verdict
            else:
                features.append(verdict)
        return features, ignored

    def encode(self, column: Column, kind: Kind | None = None) -> Encoded:
        """Make a feature of a column, whatever the defaults say of it."""
        kind = kind or kind_of(column)
        if kind == Kind.EMPTY:
            raise InputError(f"Column {column.name!r} is empty, so it cannot be a feature.")
        if column.name in self.categorical:
            return _categories(column)
        if column.nominal:
            return self._categories_or_bands(column)
        values, stray = column.numbers
        if not stray.any():
            return self._numbers(column)
        if kind == Kind.DAMAGED:
            raise InputError(
                f"{describe_strays(self.table, column)} To read the column as categories use "
                "--categorical, and to leave it out, --ignore."
            )
        encoded = self._categories_or_bands(column)
        if np.count_nonzero(~np.isnan(values)) > stray.sum() and not encoded.feature.midpoints:
            self.notes.warnings.append(
                f"{describe_strays(self.table, column)} As it is, it was read as categories."
            )
        return encoded

    def _judge(self, column: Column, leaks: LeakTest, y: Bools) -> Encoded | str:
        """The column as a feature, or the reason to leave it out."""
        kind = kind_of(column)
        if column.name in self.keep:
            return self.encode(column, kind)
        if kind in (Kind.NUMERIC, Kind.DAMAGED) and is_follow_up(column.name):
            return "survival or follow-up time, which gives the outcome away"
        asked_for = column.name in self.categorical and kind not in (Kind.EMPTY, Kind.CONSTANT)
        if kind not in (Kind.NUMERIC, Kind.CATEGORICAL, Kind.DAMAGED) and not asked_for:
            if kind == Kind.MANY:
                self.notes.warnings.append(
                    f"{column.name!r} has too many categories to use. If it names patients, "
                    "give it as --group; to use it anyway, --keep it."
                )
            return kind.value
        feature, values = encoded = self.encode(column, kind)
        if marks_splits(column.name, feature.categories):
            return "marks folds or splits (see --fold-column)"
        if leak := leaks.reason(values, ordered=not feature.categories):
            return f"gives the outcome away: {leak}"
        if nearly_copies(values, y):
            self.notes.warnings.append(
                f"{column.name!r} agrees with the outcome in nearly every row. If it is known only "
                "after the diagnosis, --ignore it."
            )
        return encoded

    def _categories_or_bands(self, column: Column) -> Encoded:
        feature, values = _categories(column)
        if middles := midpoints(feature.categories):
            self.notes.assumptions.append(
                f"{column.name!r} holds bands, so models use the middle of each. For categories "
                "without an order, use --categorical."
            )
        else:
            warn_of_broken_bands(self.table, column, self.notes)
        return Encoded(replace(feature, midpoints=middles), values)

    def _numbers(self, column: Column) -> Encoded:
        if column.name not in self.keep:
            column = without_spikes(column, self.notes)
        check_zeros(column, self.notes)
        return Encoded(Feature(column.name, (), column.missing), column.numbers.values)


def _categories(column: Column) -> Encoded:
    if column.distinct > _MOST_CATEGORIES:
        raise InputError(
            f"Column {column.name!r} has {column.distinct:,} different values; the limit for "
            f"categories is {_MOST_CATEGORIES:,}."
        )
    labels, index, codes = rising(column.levels)
    feature = Feature(column.name, labels, column.missing, codes)
    return Encoded(feature, np.where(index < 0, np.nan, index))


def stack(columns: Sequence[Floats]) -> Floats:
    """Columns as a row-major matrix. Blocks of rows keep the copying within the cache."""
    x = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(x), 4096):
        x[start : start + 4096] = np.array([c[start : start + 4096] for c in columns]).T
    return x


def no_features(name: str, ignored: Mapping[str, str]) -> InputError:
    reasons = listing(f"{column!r} ({reason})" for column, reason in ignored.items())
    advice = f" Left out: {reasons}. Bring a column back with --keep." if ignored else ""
    return InputError(f"{name} has no column that can be a feature.{advice}")
