"""The tables that describe the data."""

from collections import defaultdict
from collections.abc import Iterator

from cytodiag.phrases import count, listing
from cytodiag.report.findings import class_name
from cytodiag.report.numbers import measurement, percent, rough, span
from cytodiag.report.readers import label, retold, unused
from cytodiag.report.table import Cell, ReportColumn, ReportTable, Row
from cytodiag.summary.characteristics import SMALLEST_CELL
from cytodiag.summary.types import (
    Characteristic,
    ClassesValidationSummary,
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
    return ReportTable(columns, [row for own in features for row in _described(data, own)])


def _described(data: CohortSummary, feature: Characteristic) -> list[Row]:
    name, withheld = feature["feature"], "too few values"
    rows: list[Row] = [
        {
            "feature": name if row["category"] is None else f"{name}: {row['category']}",
            "positive": _described_class(row["classes"][0]),
            "negative": _described_class(row["classes"][1]),
            "standardised_difference": row["difference"],
        }
        for row in feature["rows"]
    ]
    empty: Row = {"feature": name, "positive": withheld, "negative": withheld}
    rows = rows or [empty | {"standardised_difference": None}]
    return [
        row
        | {"missing": feature["missing"], "label": label(data, name) + row["feature"][len(name) :]}
        for row in rows
    ]


def _described_class(figures: list[float] | None) -> Cell:
    match figures:
        case [low, middle, high]:
            return Cell(measurement(middle), span(low, high, measurement))
        case [rows, share]:
            return Cell(count(rows), percent(share))
    return Cell(f"fewer than {SMALLEST_CELL}")


def first_table(data: CohortSummary, features: list[Characteristic]) -> ReportTable:
    """A paper's Table 1, in the order of the user's table."""
    names = list(data["classes"])
    if data["positive"]:
        names = [class_name(data, "positive"), class_name(data, "negative")]
    elif not any(row["classes"] for feature in features for row in feature["rows"]):
        names = []
    headings = zip(names, data["classes"].values(), strict=False)
    columns = [
        ReportColumn("name", "Characteristic"),
        ReportColumn("total", f"Total\n(n = {count(data['rows'])})"),
        *(ReportColumn(str(at), f"{k}\n(n = {count(n)})") for at, (k, n) in enumerate(headings)),
        *[ReportColumn("difference", "SMD")] * bool(data["positive"]),
    ]
    blank = dict.fromkeys((column.key for column in columns), "")
    return ReportTable(columns, [blank | row for own in features for row in _lines(data, own)])


def _lines(data: CohortSummary, feature: Characteristic) -> Iterator[Row]:
    name, indent = label(data, feature["feature"]), "\N{EM SPACE}"
    nested = feature["feature"] in data["categorical"]
    if nested or not feature["rows"]:
        yield {"name": name, "total": "" if feature["rows"] else "too few values"}
    for row in feature["rows"]:
        category, gap = row["category"], row["difference"]
        own = name if category is None else indent + category if nested else f"{name} = {category}"
        yield {
            "name": own,
            "total": _described_class(row["total"]) if row["total"] else "not shown",
            **{str(at): _described_class(figures) for at, figures in enumerate(row["classes"])},
            "difference": "" if gap is None else rough(gap),
        }
    if feature["missing"]:
        yield {"name": f"{indent}Missing", "total": count(feature["missing"])}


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


def left_out_together(data: CohortSummary, most: int = 30) -> ReportTable:
    """One row for each reason, which is short even when thousands of columns were left out."""
    columns = defaultdict(list)
    for name, reason in unused(data).items():
        columns[retold(data, reason)].append(label(data, name))
    rows = [{"names": listing(names, most), "reason": why} for why, names in columns.items()]
    return ReportTable([ReportColumn("names", "Variables"), ReportColumn("reason", "Reason")], rows)


def left_out_by_reason(data: CohortSummary) -> list[str]:
    """Short even when thousands of columns were left out."""
    columns = defaultdict(list)
    for name, reason in data["ignored"].items():
        columns[reason].append(name)
    return [f"{listing(names, 8)}: {reason}" for reason, names in columns.items()]


def shift(summary: ValidationSummary | ClassesValidationSummary) -> ReportTable:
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
