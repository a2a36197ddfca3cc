"""What was read and what will be used, and what a reader needs to run the analysis again."""

import hashlib
import json

import numpy as np

from cytodiag.data.dataset import Dataset
from cytodiag.data.kinds import Kind, kind_of
from cytodiag.data.likeness import equal_rows
from cytodiag.data.missing import without_unknowns
from cytodiag.data.pairs import split_pairs
from cytodiag.summary.types import (
    CohortSummary,
    ColumnSummary,
    InspectionSummary,
    Provenance,
    TimeSummary,
)
from cytodiag.tables.table import Column, Table

_TYPES = {Kind.DAMAGED: "mixed", Kind.TEXT: "text", Kind.MANY: "text"}


def describe_data(dataset: Dataset, privately: bool = False) -> CohortSummary:
    """The `data` object that every command's JSON holds. `privately` lets its notes quote cells."""
    schema, positives = dataset.schema, int(dataset.labelled_positive.sum())
    classes = {schema.positive: positives, schema.negative: len(dataset.y) - positives}
    if schema.classes:
        counts = np.bincount(dataset.outcome.strata, minlength=len(schema.classes)).tolist()
        positives, classes = 0, dict(zip(schema.classes, counts, strict=True))
    return {
        "name": dataset.name,
        "rows": len(dataset.y),
        "rows_read": dataset.rows_read,
        "patients": int(dataset.patients.max()) + 1,
        "target": schema.target,
        "positive": schema.positive,
        "negative": schema.negative,
        "positives": positives,
        "classes": classes,
        "time": _time(dataset),
        "group": schema.group,
        "features": schema.names,
        "categorical": [feature.name for feature in schema.features if feature.categories],
        "labels": dict(dataset.labels),
        "measured": list(schema.measured),
        "ignored": dict(dataset.ignored),
        "assumptions": [note.told(privately) for note in dataset.assumptions],
        "warnings": [note.told(privately) for note in dataset.warnings],
    }


def _time(dataset: Dataset) -> TimeSummary | None:
    horizon, follow_up = dataset.schema.horizon, dataset.outcome.follow_up
    if not (horizon and follow_up):
        return None
    return {
        "column": horizon.column,
        "horizon": horizon.at,
        "unit": horizon.unit,
        "events": int(follow_up.positive.sum()),
        "censored": int(follow_up.censored.sum()),
        "risk": dataset.binary.prevalence,
    }


def describe_table(table: Table, dataset: Dataset) -> InspectionSummary:
    """`data`, with every column of the table and the number of rows that repeat an earlier one.

    Missing shares are among the rows that have an outcome; the target's is among all rows.
    """
    schema, labelled = dataset.schema, split_pairs(table.take(dataset.rows), dataset.schema.pairs)
    lacking = 1 - len(dataset.y) / dataset.rows_read
    known = {schema.target: ("target", Kind.CATEGORICAL, lacking)}
    for feature, share in zip(schema.features, np.isnan(dataset.x).mean(axis=0), strict=True):
        kind = Kind.CATEGORICAL if feature.categories else Kind.NUMERIC
        known[feature.name] = ("feature", kind, float(share))
    columns: list[ColumnSummary] = []
    for column in labelled.columns:
        role, kind, missing = known.get(column.name) or _unused(column, dataset)
        reason = dataset.ignored.get(column.name)
        columns.append(
            {
                "name": column.name,
                "role": role,
                "type": _TYPES.get(kind, kind.value),
                "missing": missing,
                "reason": reason,
            }
        )
    duplicates = len(dataset.y) - 1 - int(equal_rows(dataset.x).max())
    return {
        "data": describe_data(dataset, privately=True),
        "columns": columns,
        "duplicate_rows": duplicates,
    }


def _unused(column: Column, dataset: Dataset) -> tuple[str, Kind, float]:
    roles = dict.fromkeys(dataset.schema.identifiers, "identifier")
    roles |= {dataset.schema.group: "patient"} if dataset.schema.group else {}
    roles |= dict.fromkeys(dataset.schema.horizon.columns if dataset.schema.horizon else (), "time")
    roles |= {dataset.sites.column: "folds"} if dataset.sites else {}
    column = without_unknowns(column)
    missing = column.text.null_count / len(column.text)
    return roles.get(column.name, "left out"), kind_of(column), missing


def provenance(dataset: Dataset, command: str, versions: dict[str, str]) -> Provenance:
    return {"command": command, "versions": dict(versions), "data_sha256": _digest(dataset)}


def _digest(dataset: Dataset) -> str:
    """A hash of the values that were analysed, so the file's name and format do not matter."""
    columns = [[feature.name, feature.categories] for feature in dataset.schema.features]
    digest = hashlib.sha256(json.dumps(columns).encode())
    times = [dataset.outcome.follow_up.time] if dataset.outcome.follow_up else []
    for values in dataset.x, dataset.outcome.strata, dataset.patients, *times:
        # NaN has many bit patterns, and no real value is infinite.
        digest.update(np.ascontiguousarray(np.fmin(values, np.inf), "<f8").data)
    return digest.hexdigest()
