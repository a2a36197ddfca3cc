"""A panel in words and in tables."""

from collections.abc import Mapping

from cytodiag.phrases import count, counted, listing
from cytodiag.report.numbers import score
from cytodiag.report.table import ReportColumn, ReportTable
from cytodiag.summary.types import PanelSummary, TrainingSummary

MOST_NAMED = 20


def named(panel: PanelSummary, labels: Mapping[str, str] | None = None) -> str:
    def label(column: str) -> str:
        return (labels or {}).get(column, column)

    own = (f"{label(name)} ({panel['chosen'][name]})" for name in panel["columns"])
    others = [f"{label(n)} ({k})" for n, k in panel["chosen"].items() if n not in panel["columns"]]
    on_top = f", on top of {listing(map(label, panel['always']))}" if panel["always"] else ""
    sized = ", the size that most folds preferred" * (len(panel["sizes"]) > 1)
    text = (
        f"Chosen on all rows, the panel has {counted(len(panel['columns']), 'column')}{sized}"
        f"{on_top}: {listing(own, MOST_NAMED)}. In brackets is how many of the {panel['folds']} "
        "folds chose each; the figures allow for that choice."
    )
    return f"{text} Some folds chose {listing(others, 6)}." if others else text


def of_model(summary: TrainingSummary) -> str:
    if (chosen := summary["panel"]) is None:
        return ""
    folds = summary["design"]["folds"] * summary["design"]["repeats"]
    names = (feature["name"] for feature in summary["features"])
    own = (f"{name} ({chosen[name]})" if name in chosen else name for name in names)
    return (
        f"It needs only {listing(own, MOST_NAMED)}. In brackets is how many of the {folds} folds "
        "chose each."
    )


def columns(panel: PanelSummary | None) -> ReportTable:
    rows = (
        [
            {
                "column": name,
                "folds": folds,
                "in_panel": "yes" if name in panel["columns"] else "no",
            }
            for name, folds in panel["chosen"].items()
        ]
        if panel
        else []
    )
    headings = [
        ReportColumn("column", "Column"),
        ReportColumn("folds", "Folds that chose it", count),
        ReportColumn("in_panel", "In the panel"),
    ]
    return ReportTable(headings, rows)


def sizes(panel: PanelSummary | None) -> ReportTable:
    """Empty for a single size. Each size has the columns of the one before."""
    rows, before = [], set[str]()
    for size in panel["sizes"] if panel and len(panel["sizes"]) > 1 else ():
        rows.append({**size, "adds": listing([c for c in size["columns"] if c not in before], 5)})
        before = set(size["columns"])
    headings = [
        ReportColumn("size", "Columns", count),
        ReportColumn("auc", "AUC", score),
        ReportColumn("brier", "Brier", score),
        ReportColumn("folds", "Folds", count),
        ReportColumn("adds", "Adds"),
    ]
    return ReportTable(headings, rows)
