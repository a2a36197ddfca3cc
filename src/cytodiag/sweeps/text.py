"""A sweep as a table and as text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cytodiag.phrases import count, counted
from cytodiag.report import terminal
from cytodiag.report.numbers import percent, score, with_interval
from cytodiag.report.table import ReportColumn, ReportTable
from cytodiag.report.text import bullets, paragraph
from cytodiag.study.lineup import BASELINE
from cytodiag.sweeps.summary import SweepSummary

MEASURES = {
    "auc": ReportColumn("auc", "AUC", score),
    "accuracy": ReportColumn("accuracy", "Accuracy", percent),
    "sensitivity": ReportColumn("sensitivity", "Sensitivity", percent),
    "specificity": ReportColumn("specificity", "Specificity", percent),
    "precision": ReportColumn("precision", "Precision", percent),
}
OPTIMISTIC = (
    "The best point is optimistic, since it was picked by its score on the test rows. For a figure "
    "to quote, run `cytodiag compare`, which chooses inside the folds."
)


def label(value: Any) -> str:
    """A setting's value, as it is typed."""
    if isinstance(value, tuple):
        return "x".join(map(str, value))
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def points_table(points: Sequence[Mapping[str, Any]], vary: str | None) -> ReportTable:
    """`vary` heads the values' column. Without it the training rows say enough."""
    numeric = all(type(point["value"]) in (int, float, type(None)) for point in points)
    values = [ReportColumn("value", vary, label if numeric else None)] if vary else []
    sizes = [
        ReportColumn("train_rows", "Training rows", count),
        ReportColumn("test_rows", "Test rows", count),
    ]
    rows = points if numeric else [{**point, "value": label(point["value"])} for point in points]
    return ReportTable([ReportColumn("model", "Model"), *values, *sizes, *MEASURES.values()], rows)


def sweep_text(summary: SweepSummary) -> str:
    attention = [
        *(f"{name} failed and has no score: {why}" for name, why in summary["failures"].items()),
        *summary["data"]["warnings"],
        *_cautions(summary),
    ]
    return terminal.blocks(
        terminal.cohort(summary["data"]),
        paragraph(f"{subject(summary)}, by {validation(summary)}."),
        bullets("Settings", _settings(summary)),
        _table(summary),
        paragraph(_best(summary)),
        bullets("Needs attention", attention),
        bullets("Notes", summary["notes"]),
    )


def subject(summary: SweepSummary) -> str:
    return f"{MEASURES[summary['metric']].heading} against {summary['vary'] or 'training size'}"


def validation(summary: SweepSummary) -> str:
    design = summary["design"]
    order = "in file order" if design["file_order"] else "shuffled"
    if design["holdout"] == "rest":
        return f"testing on the rows that each size leaves, {order}"
    if design["holdout"]:
        return f"a holdout of {counted(summary['points'][0]['test_rows'], 'row')}, {order}"
    if design["fold_column"]:
        return f"holding out each {design['fold_column']} in turn"
    repeats = f", repeated {design['repeats']} times" * (design["repeats"] > 1)
    return (
        f"{design['folds']}-fold cross-validation{' in file order' * design['file_order']}{repeats}"
    )


def _settings(summary: SweepSummary) -> Iterator[str]:
    for model, own in summary["settings"].items():
        shown = own["given"] if summary["design"]["tuned"] else own["fixed"]
        parts = [", ".join(f"{name}={label(own['fixed'][name])}" for name in shown)]
        parts += [f"tunes {', '.join(own['tuned'])}"] * bool(own["tuned"])
        if model != BASELINE and any(parts):
            yield f"{model}: {'; '.join(filter(None, parts))}"


def _table(summary: SweepSummary) -> str:
    metric, vary = summary["metric"], summary["vary"]
    points = [point | {"value": label(point["value"])} for point in summary["points"]]
    others = [key for key in ("auc", "accuracy", "sensitivity", "specificity") if key != metric]
    table = points_table(points, vary or "Training rows").only("value", metric, *others[:3])
    short = [c._replace(heading=terminal.SHORT.get(c.heading, c.heading)) for c in table.columns]
    cut = "a calibrated risk of 0.5" if summary["design"]["tuned"] else "each model's own cut"
    key = f"95% intervals in brackets; rates at {cut}; baseline: no skill."
    return f"{ReportTable(short, table.rows).text(intervals=[metric])}\n{paragraph(key)}"


def _best(summary: SweepSummary) -> str:
    if not (best := summary["best"]):
        return ""
    point = next(p for p in summary["points"] if (p["model"], p["value"]) == tuple(best.values()))
    _, heading, style = MEASURES[summary["metric"]]
    value = label(best["value"])
    place = f"{summary['vary']} = {value}" if summary["vary"] else f"{value} training rows"
    figure = with_interval(point[summary["metric"]], style or score)
    return f"Best: {best['model']} at {place}, {heading} {figure}. {OPTIMISTIC}"


def _cautions(summary: SweepSummary) -> Iterator[str]:
    design = summary["design"]
    for model in summary["unaffected"]:
        yield (
            f"Every value of {summary['vary']} gave {model} the same scores. The setting may count "
            "only beside another, which --fix can set."
        )
    if design["untested_rows"]:
        yield (
            f"{'Up to ' * (design['holdout'] == 'rest')}{count(design['untested_rows'])} of the "
            "last rows went untested, because their patient also has an earlier row."
        )
    if design["holdout"] == "rest":
        yield "Each size is tested on different rows, so a change may come from the test rows."
    if design["pooled_auc"]:
        yield terminal.POOLED
