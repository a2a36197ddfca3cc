"""A table of named columns. A column can be read as numbers, as text or as categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.errors import InputError, unknown
from cytodiag.phrases import listing
from cytodiag.tables.cells import (
    NO_TEXT,
    Cells,
    clean,
    fold,
    key,
    may_hold,
    natural_order,
    numeral,
    tidy,
)
from cytodiag.tables.numbers import MAY_BE_LIMIT, NOTATIONS, Notation, parse_numbers, read_limit

MOST_CLASSES = 50  # of a column that could be an outcome


class Numbers(NamedTuple):
    values: Floats  # NaN where a cell is missing or stray
    stray: Bools  # text or infinity


class Levels(NamedTuple):
    labels: tuple[str, ...]  # in an order that does not depend on the rows'
    places: Ints  # each row's place in labels; -1 where it is missing
    codes: tuple[str, ...]  # the stored value behind each label, in a column with value labels


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells  # text or numbers, as stored
    notation: Notation = field(default_factory=lambda: NOTATIONS[None])
    labels: Mapping[str, str] = field(default_factory=dict)  # key of a stored value -> its label
    missing: tuple[str, ...] = ()  # values that stand for a missing one
    ceiling: float | None = None  # and so does any number above this
    nominal: bool = False  # the source declares it categorical
    order: tuple[str, ...] = ()  # its categories from the lowest, if the source declares that
    row_names: bool = False  # the source declares it the rows' index
    title: str = ""  # the source's label for the variable, which may say more than its name

    def without(self, codes: Iterable[str]) -> "Column":
        """The column with more values counted as missing."""
        return replace(self, missing=tuple(dict.fromkeys((*self.missing, *codes))))

    def blanking(self, rows: Bools) -> "Column":
        if not rows.any():
            return self
        return replace(self, cells=pc.if_else(rows, NO_TEXT.cast(self.cells.type), self.cells))

    @property
    def written(self) -> Cells:
        """Each cell as text, just as it is."""
        cells = self.cells
        if pa.types.is_floating(cells.type) and _fit_integers(np.asarray(cells)):
            cells = pc.cast(cells, pa.int64())  # or a long ID would get an exponent
        return pc.fill_null(pc.cast(cells, pa.string()), "")

    @cached_property
    def text(self) -> Cells:
        """Each cell's text, leading zeros and `missing` codes included; null where it is blank."""
        return clean(self.written)

    @cached_property
    def distinct(self) -> int:
        """How many spellings there are. Cheap even where `levels` is not."""
        return pc.count_distinct(self.cells).as_py()

    @cached_property
    def numbers(self) -> Numbers:
        if self.cells.type == pa.string():
            values, stray = parse_numbers(self.cells, self.notation)
        else:
            values, stray = np.asarray(self.cells).astype(float), np.zeros(len(self.cells), bool)
        stray |= np.isinf(values)
        if self.missing:
            codes = self._missing_keys
            values[np.isin(values, [float(code) for code in codes if numeral(code)])] = np.nan
            if stray.any():
                stray[stray] = replace(self, cells=self.cells.filter(stray)).levels.places >= 0
        values[np.isinf(values)] = np.nan
        return Numbers(values, stray)

    @property
    def plain(self) -> Floats | None:
        """The values as they are stored, if they are numbers that `measured` would not change."""
        if (
            self.cells.type == pa.string()
            or self.missing
            or self.labels
            or self.ceiling is not None
        ):
            return None
        values = np.asarray(self.cells)
        return None if np.isinf(values).any() else values

    @cached_property
    def measured(self) -> Numbers:
        """As `numbers`, for a column that is known to be a measurement: <5 is a number too."""
        values, stray = self.numbers
        if stray.any() and self.cells.type == pa.string():
            texts = self.text.filter(stray)
            spellings = pc.unique(texts.filter(pc.match_substring_regex(texts, MAY_BE_LIMIT)))
            limits = [read_limit(text, self.notation) for text in spellings.to_pylist()]
            values = values.copy()
            values[stray] = np.array([*limits, np.nan])[
                pc.fill_null(pc.index_in(texts, spellings), -1)
            ]
            values[np.isinf(values)] = np.nan
            stray = stray & np.isnan(values)
        if self.ceiling is not None:
            values = np.where(values > self.ceiling, np.nan, values)
        return Numbers(values, stray)

    @cached_property
    def percent(self) -> Bools:
        """Which cells are written as percentages."""
        if self.cells.type != pa.string() or not may_hold(self.cells, b"%"):
            return np.zeros(len(self.cells), bool)
        ends = pc.ends_with(pc.ascii_rtrim_whitespace(self.cells), "%")
        return np.asarray(pc.fill_null(ends, False))

    @cached_property
    def levels(self) -> Levels:
        counted = pc.value_counts(pc.drop_null(self.text))
        spellings, counts = counted.field(0).to_pylist(), counted.field(1).to_pylist()
        stored = [key(spelling) for spelling in spellings]
        shown = [self.labels.get(k) or _spelt(s) for k, s in zip(stored, spellings, strict=True)]
        chosen: dict[str, int] = {}  # a label's key -> its commonest spelling
        for i in sorted(range(len(shown)), key=lambda i: (-counts[i], shown[i])):
            if stored[i] not in self._missing_keys:
                chosen.setdefault(key(shown[i]), i)
        order = sorted(chosen.values(), key=lambda i: natural_order(shown[i]))
        place = {key(shown[i]): n for n, i in enumerate(order)}
        places = np.array([*(place.get(key(label), -1) for label in shown), -1])
        index = places[np.asarray(pc.fill_null(pc.index_in(self.text, counted.field(0)), -1))]
        codes = tuple(stored[i] for i in order) if self.labels else ()
        return Levels(tuple(shown[i] for i in order), index, codes)

    @cached_property
    def _missing_keys(self) -> set[str]:
        keys = {key(code) for code in self.missing}
        return keys | {code for code, label in self.labels.items() if key(label) in keys}


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    row_numbers: Ints  # what to call each row in a message: its line in a file or sheet
    named: bool = True  # False where the column names were made up from their places
    notes: tuple[str, ...] = ()  # what was assumed in reading it

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def find(self, name: str) -> Column | None:
        """The column of this very name, or else the one that differs in case, or has `_` or `.`
        for a space as R and SPSS rewrite it.
        """
        alike = self._by_name.get(_loose(name), [])
        if not alike and not self.named:
            alike = self._by_name.get(f"column {name}", [])
        found = alike
        if len(alike) > 1:
            found = [c for c in alike if c.name == name]
            found = found or [c for c in alike if fold(c.name) == fold(name)]
        if len(alike) > 1 and len(found) != 1:
            places = listing(self.columns.index(column) + 1 for column in found or alike)
            raise InputError(
                f"{self.name} has duplicate column names: columns {places} are each called "
                f"{name!r}. Give each a name of its own."
            )
        return found[0] if found else None

    def column(self, name: str) -> Column:
        found = self.find(name)
        if found is None:
            raise unknown("column", name, self.names)
        return found

    @property
    def titles(self) -> dict[str, str]:
        """The source's labels for its variables. One that several share gets their names too."""
        found = {c.name: tidy(c.title) for c in self.columns if c.title.strip()}
        uses = Counter(found.get(name, name) for name in self.names)
        return {n: title if uses[title] == 1 else f"{title} ({n})" for n, title in found.items()}

    def check_names(self) -> None:
        """Refuse two columns of one name."""
        for alike in self._by_name.values():
            for column in alike[1:]:
                self.find(column.name)

    def renamed(self, names: Iterable[str]) -> "Table":
        columns = (replace(c, name=name) for c, name in zip(self.columns, names, strict=True))
        return replace(self, columns=tuple(columns), named=True)

    def dropping(self, *names: str) -> "Table":
        dropped = set(map(self.find, names))
        return self.only(column for column in self.columns if column not in dropped)

    def only(self, columns: Iterable[Column]) -> "Table":
        return replace(self, columns=tuple(columns))

    def in_notation(self, decimal: str | None) -> "Table":
        """With this decimal mark for the numbers in its text."""
        if not decimal:
            return self
        return self.only(replace(column, notation=NOTATIONS[decimal]) for column in self.columns)

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=(*self.notes, *notes))

    def take(self, rows: Ints) -> "Table":
        if len(rows) == len(self):
            return self
        places = pa.array(rows)
        columns = tuple(replace(c, cells=c.cells.take(places)) for c in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows])

    @cached_property
    def _by_name(self) -> dict[str, list[Column]]:
        by_name = defaultdict(list)
        for column in self.columns:
            by_name[_loose(column.name)].append(column)
        return by_name


def _loose(name: str) -> str:
    return re.sub(r"[ _.]+", " ", fold(name))


def _spelt(text: str) -> str:
    """1.0 is shown as 1, but 007 as it is."""
    return text if re.fullmatch(r"0\d+", text) else numeral(text) or tidy(text)


def _fit_integers(values: Floats) -> bool:
    return not np.any((np.abs(values) > 2**53) | (np.floor(values) < values))
