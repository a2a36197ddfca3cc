"""The checked, numeric form of a table, which all later stages take on trust."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.notes import Note
from cytodiag.data.outcome import Binary, Outcome
from cytodiag.phrases import moment

OTHER = "(other)"  # the category that rare ones are pooled in


@dataclass(frozen=True)
class Feature:
    name: str
    categories: tuple[str, ...] = ()  # empty for a numeric column
    missing_codes: tuple[str, ...] = ()  # such as "-99"; missing in new cases too
    codes: tuple[str, ...] = ()  # the value that SPSS or Stata stored for each category, if any
    midpoints: tuple[float, ...] = ()  # a band's middle or a step's place, if they have an order
    ceiling: float | None = None  # numbers above it are codes for a missing value
    percent: bool = False  # training had cells such as 35%, which are 35
    ticked: bool = False  # a tick box: 1 where it is marked, and 0 where it is blank
    unit: str = ""  # written after each number in training, as in 20 mm


class Encoded(NamedTuple):
    feature: Feature
    values: Floats  # a column of Dataset.x


@dataclass(frozen=True)
class Horizon:
    """The risk is that of the event by the time `at`."""

    columns: tuple[str, ...]  # the follow-up time is the latest of these
    at: float
    unit: str = ""  # if the columns' names give it

    @property
    def column(self) -> str:
        return ",".join(self.columns)

    def __str__(self) -> str:
        return moment(self.at, self.unit, self.column)


@dataclass(frozen=True)
class Schema:
    """What a model must remember to read new tables the way it read the first. Plain JSON data."""

    features: tuple[Feature, ...]
    target: str
    positive: str  # the label shown for each class
    negative: str
    positive_values: tuple[str, ...] = ()  # the target's values that make up each class
    negative_values: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()  # names of the identifier columns
    group: str | None = None  # name of the patient column
    group_pattern: str | None = None
    inputs: tuple[str, ...] = ()  # every column but the target; names the columns of an array
    pairs: tuple[str, ...] = ()  # columns with cells such as 120/80, which give two features
    target_place: int | None = None  # how many of the inputs stood before the target
    horizon: Horizon | None = None
    classes: tuple[str, ...] = ()  # where each is told from the rest; then no class is positive
    class_codes: tuple[str, ...] = ()  # the value that SPSS or Stata stored for each, if any
    candidates: tuple[str, ...] = ()  # the columns that training had, if the model needs fewer
    measured: tuple[str, ...] = ()  # for images: each way in which they were measured

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def columns(self) -> list[str]:
        """The features' columns as a table has them, with each pair in one."""
        return list(dict.fromkeys(self._sources))

    @property
    def owners(self) -> list[int]:
        """Each feature's place in `columns`."""
        places = {name: place for place, name in enumerate(self.columns)}
        return [places[name] for name in self._sources]

    @property
    def _sources(self) -> list[str]:
        sources = {part: name for name in self.pairs for part in part_names(name)}
        return [sources.get(name, name) for name in self.names]

    @property
    def layouts(self) -> list[list[str]]:
        """The orders that cells without headings may be in. The last is a whole training row."""
        place = len(self.inputs) if self.target_place is None else self.target_place
        whole = [*self.inputs[:place], self.target, *self.inputs[place:]]
        wider = [list(self.candidates)] * bool(self.candidates)
        return [self.names, self.columns, *wider, *[list(self.inputs), whole] * bool(self.inputs)]


def part_names(name: str) -> tuple[str, str]:
    return f"{name} (1st)", f"{name} (2nd)"


@dataclass(frozen=True)
class Partition:
    """A column that divides the rows and is no feature by that role: sites, or subgroups."""

    column: str
    labels: tuple[str, ...]
    codes: Ints  # (rows,), index into labels


@dataclass(frozen=True)
class Dataset:
    """Labelled rows. Both classes are present, and no value is infinite."""

    name: str  # the built-in name, or the file's name without its folder
    schema: Schema
    x: Floats  # (rows, features); NaN is missing; a category is its index in Feature.categories
    outcome: Outcome
    patients: Ints  # (rows,); codes from 0 without gaps; all distinct when nothing groups the rows
    rows: Ints  # (rows,); each row's 0-based place among the input's data rows
    rows_read: int  # including those left out for lack of an outcome
    ignored: dict[str, str] = field(default_factory=dict)  # column -> why it is no feature
    assumptions: tuple[Note, ...] = ()  # each default that was applied, with its reason
    warnings: tuple[Note, ...] = ()  # what needs the user's attention
    sites: Partition | None = None  # from --fold-column
    subgroups: Partition | None = None  # from --by
    reference: tuple[Encoded, ...] = ()  # the --reference columns, which need not be features
    colour: tuple[Encoded, ...] = ()  # of measured images; the models must beat these too
    # These two are filled only for a cohort read under a saved model's schema; see Cases.
    unseen: Bools | None = None
    unreadable: Bools | None = None
    labels: dict[str, str] = field(default_factory=dict)  # column -> the file's label for it
    question: int = 0  # which of the outcome's questions is being answered

    @property
    def binary(self) -> Binary:
        return self.outcome.questions[self.question]

    @property
    def y(self) -> Bools:
        """(rows,); True is the positive class."""
        return self.binary.y

    @property
    def by_question(self) -> list["Dataset"]:
        return [replace(self, question=question) for question in range(len(self.outcome.asked))]

    @property
    def labelled_positive(self) -> Bools:
        """As the table has it: with a horizon, this includes later events."""
        return self.outcome.follow_up.event if self.outcome.follow_up else self.y

    def learning_from(self, train: Ints) -> "Dataset":
        return replace(self, outcome=self.outcome.learnt_from(train))

    def only(self, names: Sequence[str]) -> "Dataset":
        """With just these columns, from among the features and the yardsticks'."""
        known = {
            f.name: Encoded(f, own) for f, own in zip(self.schema.features, self.x.T, strict=True)
        }
        known |= {column.feature.name: column for column in (*self.reference, *self.colour)}
        schema = replace(self.schema, features=tuple(known[name].feature for name in names))
        return replace(
            self, schema=schema, x=np.column_stack([known[name].values for name in names])
        )


@dataclass(frozen=True)
class Cases:
    """New rows to score, in the columns of a Schema. One for each data row of the input."""

    x: Floats  # as Dataset.x; an unreadable cell is NaN, and an unseen one OTHER or NaN
    unseen: Bools  # (rows, features); a category that training did not have
    unreadable: Bools  # (rows, features); text or infinity in a numeric column
    identifiers: pd.DataFrame  # the input's identifier columns as text, with a RangeIndex
    assumptions: tuple[str, ...] = ()
