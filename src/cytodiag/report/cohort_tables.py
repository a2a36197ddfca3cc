"""The tables that describe the data."""

from collections import defaultdict

from cytodiag.phrases import count, listing
from cytodiag.report.findings import class_name
from cytodiag.report.numbers import measurement, percent, rough, span
from cytodiag.report.table import Cell, ReportColumn, ReportTable, Row
from cytodiag.summary.characteristics import SMALLEST_CELL
from cytodiag.summary.types import (
    Characteristic,
    CohortSummary,
    ValidationSummary,
)

FEATURE = ReportColumn("feature", "Feature")
SHIFTS = {
    "mean_shift": "mean",
    "outside_range": "range",
    "category_shift": "category mix",
    "unseen": "new categories",
    "missing_change": "missing values",
}


def characteristics(data: CohortSummary, features: list[Characteristic]) -> ReportTable:
    """The features that differ most between the classes come first."""
    features = sorted(features, key=lambda feature: -abs(feature["difference"] or 0))
    columns = [
        FEATURE,
        ReportColumn("positive", f"{class_name(data, 'positive')} ({count(data['positives'])})"),
        ReportColumn(
            "negative",
            f"{class_name(data, 'negative')} ({count(data['rows'] - data['positives'])})",
        ),
        ReportColumn("standardised_difference", "Difference", rough),
        ReportColumn("missing", "Missing", count),
    ]
    return ReportTable(columns, [row for feature in features for row in _described(feature)])


def _described(feature: Characteristic) -> list[Row]:
    name, withheld = feature["feature"], "too few values"
    rows: list[Row] = [
        {
            "feature": name if row["category"] is None else f"{name}: {row['category']}",
            "positive": _described_class(row["positive"]),
            "negative": _described_class(row["negative"]),
            "standardised_difference": row["difference"],
        }
        for row in feature["rows"]
    ]
    empty: Row = {"feature": name, "positive": withheld, "negative": withheld}
    rows = rows or [empty | {"standardised_difference": None}]
    return [row | {"missing": feature["missing"]} for row in rows]


def _described_class(figures: list[float] | None) -> Cell:
    match figures:
        case [low, middle, high]:
            return Cell(measurement(middle), span(low, high, measurement))
        case [rows, share]:
            return Cell(count(rows), percent(share))
    return Cell(f"fewer than {SMALLEST_CELL}")


def missing(data: CohortSummary, counts: dict[str, int]) -> ReportTable:
    rows = [
        {"feature": name, "missing": n, "share": n / data["rows"]} for name, n in counts.items()
    ]
    columns = [
        FEATURE,
        ReportColumn("missing", "Missing", count),
        ReportColumn("share", "Share", percent),
    ]
    return ReportTable(columns, rows)


def left_out(data: CohortSummary) -> ReportTable:
    rows = [{"column": name, "reason": reason} for name, reason in data["ignored"].items()]
    return ReportTable(
        [ReportColumn("column", "Column"), ReportColumn("reason", "Why it was left out")], rows
    )


def left_out_by_reason(data: CohortSummary) -> list[str]:
    """Short even when thousands of columns were left out."""
    columns = defaultdict(list)
    for name, reason in data["ignored"].items():
        columns[reason].append(name)
    return [f"{listing(names, 8)}: {reason}" for reason, names in columns.items()]


def shift(summary: ValidationSummary) -> ReportTable:
    rows = [
        {"feature": name, **moved, "what": ", ".join(SHIFTS[key] for key in moved["reasons"])}
        for name, moved in summary["shift"].items()
    ]
    columns = [
        FEATURE,
        ReportColumn("what", "Shifted in"),
        ReportColumn("mean_shift", "Mean, in SDs", "{:+z.2f}".format),
        ReportColumn("outside_range", "Out of range", percent),
        ReportColumn("category_shift", "Category mix", percent),
        ReportColumn("unseen", "New categories", percent),
        ReportColumn("missing_change", "Change in missing", "{:+z.1%}".format),
    ]
    return ReportTable(columns, rows)
