"""The grids that a study searched, in words that need no manual."""

from cytodiag.phrases import count
from cytodiag.report.table import ReportColumn, ReportTable
from cytodiag.summary.types import StudySummary

# A setting's meaning, under "family setting" where families differ. Others go by their names.
_SETTINGS = {
    "C": "inverse penalty C",
    "bandwidth": "kernel bandwidth",
    "blur": "blurring between bins",
    "columns": "share of predictors tried",
    "confidence": "pruning confidence",
    "depth": "tree depth",
    "features": "predictors kept",
    "hidden": "hidden units",
    "leaf": "smallest leaf",
    "metric": "distance",
    "pairs": "random pairs of predictors",
    "rate": "learning rate",
    "reading": "use of the clusters",
    "shrink": "hierarchical shrinkage",
    "width": "width multiplier",
    "forest cuts": "splits",
    "knn k": "neighbours",
    "points cuts": "most cuts for an item",
    "points features": "most items",
    "points points": "most points for an item",
    "svm-kmeans k": "clusters",
}
_VALUES = {
    "scaling standard": "standardised",
    "scaling clipped": "winsorised and standardised",
    "scaling rank": "normal scores",
    "scaling minmax": "minimum to maximum",
    "scaling raw": "none",
    "metric euclidean": "Euclidean",
    "metric minkowski": "Minkowski",
    "metric mahalanobis": "Mahalanobis",
    "gamma scale": "1 / total variance",
    "columns sqrt": "square root of their number",
}


def grids(summary: StudySummary) -> ReportTable:
    rows = [
        {"model": name, "tried": grid["candidates"], "values": _values(name, grid["values"])}
        for name, grid in summary["grids"].items()
    ]
    columns = [
        ReportColumn("model", "Method"),
        ReportColumn("values", "Hyperparameters"),
        ReportColumn("tried", "Combinations", count),
    ]
    return ReportTable(columns, rows)


def _values(family: str, settings: dict[str, list[str]]) -> str:
    return "; ".join(
        f"{_SETTINGS.get(f'{family} {name}') or _SETTINGS.get(name, name)}: "
        + ", ".join(_VALUES.get(f"{name} {value}", value) for value in values)
        for name, values in settings.items()
    )
