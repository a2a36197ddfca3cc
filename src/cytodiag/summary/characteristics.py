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
RARE = "(other categories)"


def characteristics(dataset: Dataset) -> list[Characteristic]:
    """One entry for each feature, with `rows` of quartiles or of counts for each class."""
    columns = np.ascontiguousarray(dataset.x.T)
    return [
        _describe(feature, column, dataset)
        for feature, column in zip(dataset.schema.features, columns, strict=True)
    ]


def missing_counts(dataset: Dataset) -> dict[str, int]:
    """For the features that have any, the most first."""
    counts = zip(dataset.schema.names, np.isnan(dataset.x).sum(axis=0).tolist(), strict=True)
    return {name: rows for name, rows in sorted(counts, key=lambda pair: -pair[1]) if rows}


def _describe(feature: Feature, column: Floats, dataset: Dataset) -> Characteristic:
    present = ~np.isnan(column)
    values, patients = column[present], dataset.patients[present]
    y = dataset.labelled_positive[present]
    entry = Characteristic(
        feature=feature.name, missing=len(column) - len(values), difference=None, rows=[]
    )
    if min(patient_count(patients[y]), patient_count(patients[~y])) < FEWEST:
        return entry
    if feature.categories:
        rows = _categories(feature.categories, values.astype(int), y, patients)
    elif np.all((values == 0) | (values == 1)):
        rows = _rows({"0": values == 0, "1": values == 1}, y, patients)[-1:]
    else:
        rows = [_quartiles(values, y)]
    differences = [row["difference"] for row in rows if row["difference"] is not None]
    return entry | {"difference": max(differences, key=abs, default=None), "rows": rows}


def _quartiles(values: Floats, y: Bools) -> Described:
    # Sorting is several times quicker than np.quantile, which counts with thousands of columns.
    total, positive, negative = (
        np.interp(
            np.array([0.25, 0.5, 0.75]) * (len(part) - 1), np.arange(len(part)), part
        ).tolist()
        for part in (np.sort(values), np.sort(values[y]), np.sort(values[~y]))
    )
    difference = _difference(values, y)
    return {
        "category": None,
        "total": total,
        "positive": positive,
        "negative": negative,
        "difference": difference,
    }


def _categories(labels: tuple[str, ...], codes: Ints, y: Bools, patients: Ints) -> list[Described]:
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:MOST_CATEGORIES]
    shown = [code for code in sorted(commonest) if patient_count(patients[codes == code]) >= FEWEST]
    marks = {labels[code]: codes == code for code in shown}
    return _rows(marks | {RARE: np.isin(codes, shown, invert=True)}, y, patients)


def _rows(marks: dict[str, Bools], y: Bools, patients: Ints) -> list[Described]:
    """Counts of the categories, without those from which a small one could be worked out."""
    marks = {label: own for label, own in marks.items() if patient_count(patients[own]) >= FEWEST}
    for side in y, ~y, y:  # a row that goes for one class can leave a small rest in the other
        counts = {label: int(own[side].sum()) for label, own in marks.items()}
        shown = {label: count for label, count in counts.items() if count >= SMALLEST_CELL}
        if shown and 0 < side.sum() - sum(shown.values()) < SMALLEST_CELL:
            del marks[min(shown, key=shown.__getitem__)]
    return [_counts(label, own, y) for label, own in marks.items()]


def _counts(category: str, marked: Bools, y: Bools) -> Described:
    positive, negative = _cell(marked[y]), _cell(marked[~y])
    difference = _difference(marked, y) if positive and negative else None
    return {
        "category": category,
        "total": _cell(marked) if positive and negative else None,  # or the rest would follow
        "positive": positive,
        "negative": negative,
        "difference": difference,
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
