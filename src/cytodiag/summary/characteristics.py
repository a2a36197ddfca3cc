"""The cohort by outcome: a paper's first table.

It shows no extreme value, no figure from a handful of patients, and no rare category's name.
"""

import math

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Dataset, Feature
from cytodiag.stats.intervals import number, patient_count
from cytodiag.summary.performance import FEWEST
from cytodiag.summary.types import (
    Characteristic,
    Described,
)

SMALLEST_CELL = 5
MOST_CATEGORIES = 12
MOST_CLASSES = 6  # side by side on a page
RARE = "(other categories)"


def characteristics(dataset: Dataset) -> list[Characteristic]:
    """One entry for each feature, with `rows` of quartiles or of counts for each class."""
    columns = np.ascontiguousarray(dataset.x.T)
    sides = _sides(dataset)
    return [
        _describe(feature, column, sides, dataset.patients)
        for feature, column in zip(dataset.schema.features, columns, strict=True)
    ]


def missing_counts(dataset: Dataset) -> dict[str, int]:
    """For the features that have any, the most first."""
    counts = zip(dataset.schema.names, np.isnan(dataset.x).sum(axis=0).tolist(), strict=True)
    return {name: rows for name, rows in sorted(counts, key=lambda pair: -pair[1]) if rows}


def _sides(dataset: Dataset) -> Bools:
    """(classes, rows). Where classes are many or small, everyone is described together."""
    if not (count := len(dataset.schema.classes)):
        return np.array([dataset.labelled_positive, ~dataset.labelled_positive])
    sides = dataset.outcome.strata == np.arange(count)[:, None]
    if count > MOST_CLASSES or min(patient_count(dataset.patients[s]) for s in sides) < FEWEST:
        return np.ones((1, len(dataset.x)), bool)
    return sides


def _describe(feature: Feature, column: Floats, sides: Bools, patients: Ints) -> Characteristic:
    present = ~np.isnan(column)
    values, sides, patients = column[present], sides.compress(present, axis=1), patients[present]
    entry = Characteristic(
        feature=feature.name, missing=len(column) - len(values), difference=None, rows=[]
    )
    if min(patient_count(patients[side]) for side in sides) < FEWEST:
        return entry
    if feature.categories:
        rows = _categories(feature.categories, values.astype(int), sides, patients)
    elif np.all((values == 0) | (values == 1)):
        rows = _rows({"0": values == 0, "1": values == 1}, sides, patients)[-1:]
    else:
        each = [_quartiles(values[side]) for side in sides]
        rows = [_row(None, values, sides, _quartiles(values), [*each])]
    differences = [row["difference"] for row in rows if row["difference"] is not None]
    return entry | {"difference": max(differences, key=abs, default=None), "rows": rows}


def _quartiles(values: Floats) -> list[float]:
    # Sorting is several times quicker than np.quantile, which counts with thousands of columns.
    places = np.array([0.25, 0.5, 0.75]) * (len(values) - 1)
    return np.interp(places, np.arange(len(values)), np.sort(values)).tolist()


def _categories(
    labels: tuple[str, ...], codes: Ints, sides: Bools, patients: Ints
) -> list[Described]:
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:MOST_CATEGORIES]
    shown = [code for code in sorted(commonest) if patient_count(patients[codes == code]) >= FEWEST]
    marks = {labels[code]: codes == code for code in shown}
    return _rows(marks | {RARE: np.isin(codes, shown, invert=True)}, sides, patients)


def _rows(marks: dict[str, Bools], sides: Bools, patients: Ints) -> list[Described]:
    """Counts of the categories, without those from which a small one could be worked out."""
    marks = {label: own for label, own in marks.items() if patient_count(patients[own]) >= FEWEST}
    for side in [*sides] * len(sides):  # a row that goes for one class can leave a rest in another
        counts = {label: int(own[side].sum()) for label, own in marks.items()}
        shown = {label: count for label, count in counts.items() if count >= SMALLEST_CELL}
        if shown and 0 < side.sum() - sum(shown.values()) < SMALLEST_CELL:
            del marks[min(shown, key=shown.__getitem__)]
    return [
        _row(label, own, sides, _cell(own), [_cell(own[side]) for side in sides])
        for label, own in marks.items()
    ]


def _row(
    category: str | None,
    values: Floats | Bools,
    sides: Bools,
    total: list[float] | None,
    each: list[list[float] | None],
) -> Described:
    """A count that is withheld would follow from the total, or from the difference."""
    return {
        "category": category,
        "total": total if all(each) else None,
        "classes": each if len(each) > 1 else [],
        "difference": _difference(values, sides[0]) if all(each) and len(each) == 2 else None,
    }


def _cell(marked: Bools) -> list[float] | None:
    """The count and its share, or None for a count that is small enough to point to someone."""
    count = int(marked.sum())
    return None if 0 < count < SMALLEST_CELL else [count, count / len(marked)]


def _difference(values: Floats | Bools, y: Bools) -> float | None:
    """The standardised difference: positive less negative, over their average spread."""
    positive, negative = values[y], values[~y]
    spread = math.sqrt((positive.var(ddof=1) + negative.var(ddof=1)) / 2)
    return number((positive.mean() - negative.mean()) / spread) if spread > 0 else None
