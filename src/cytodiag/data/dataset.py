"""The checked, numeric form of a table, which all later stages take on trust."""

from dataclasses import dataclass, field

import pandas as pd

from cytodiag.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Feature:
    name: str
    categories: tuple[str, ...] = ()  # empty for a numeric column
    missing_codes: tuple[str, ...] = ()  # such as "-99"; missing in new cases too
    codes: tuple[str, ...] = ()  # the value that SPSS or Stata stored for each category, if any
    midpoints: tuple[float, ...] = ()  # of each category, where they are bands such as "30-39"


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

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]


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
    y: Bools  # (rows,); True is the positive class
    patients: Ints  # (rows,); codes from 0 without gaps; all distinct when nothing groups the rows
    rows: Ints  # (rows,); each row's 0-based place among the input's data rows
    rows_read: int  # including those left out for lack of an outcome
    ignored: dict[str, str] = field(default_factory=dict)  # column -> why it is no feature
    assumptions: tuple[str, ...] = ()  # each default that was applied, with its reason
    warnings: tuple[str, ...] = ()  # what needs the user's attention
    sites: Partition | None = None  # from --fold-column
    subgroups: Partition | None = None  # from --by
    reference: "Dataset | None" = None  # the same rows with only the --reference columns
    # These two are filled only for a cohort read under a saved model's schema; see Cases.
    unseen: Bools | None = None
    unreadable: Bools | None = None


@dataclass(frozen=True)
class Cases:
    """New rows to score, in the columns of a Schema. One for each data row of the input."""

    x: Floats  # as Dataset.x; NaN also where a cell is unseen or unreadable
    unseen: Bools  # (rows, features); a category that training did not have
    unreadable: Bools  # (rows, features); text or infinity in a numeric column
    identifiers: pd.DataFrame  # the input's identifier columns as text, with a RangeIndex
    assumptions: tuple[str, ...] = ()
