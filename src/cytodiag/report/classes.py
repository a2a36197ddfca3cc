"""Results for several classes, as sentences, tables and text for a terminal."""

from collections.abc import Mapping
from typing import Any

from cytodiag.phrases import count, counted, listing
from cytodiag.report import cautions, findings, panel, result_tables, support, terminal
from cytodiag.report.model import ROWS_WARNING
from cytodiag.report.numbers import percent, risk, rough, score, with_interval
from cytodiag.report.table import ReportColumn, ReportTable
from cytodiag.report.text import bullets, paragraph, table
from cytodiag.summary.types import (
    ClassesComparisonSummary,
    ClassesExpected,
    ClassesModelSummary,
    ClassesParts,
    ClassesValidationSummary,
)

SCORES = [
    ReportColumn("auc", "Mean AUC", score),
    ReportColumn("brier", "Brier", score),
    ReportColumn("accuracy", "Accuracy", percent),
]
ROWS = ReportColumn("rows", "Rows", count)
KEY = (
    "The AUC is the mean of each class against the rest, and the Brier score their sum. Each row "
    "is called its likeliest class."
)
SMALL_CLASS = 20  # rows


def leaderboard(summary: ClassesComparisonSummary) -> ReportTable:
    rows = [
        {"model": name, "standing": result_tables.standing(name, summary), **model}
        for name, model in summary["models"].items()
    ]
    return ReportTable([result_tables.MODEL, *SCORES, result_tables.STANDING], rows)


def against_training(summary: ClassesValidationSummary) -> ReportTable:
    both = {"This cohort": summary["performance"], "Expected from training": summary["expected"]}
    rows = [{"cohort": name, **scores} for name, scores in both.items()]
    return ReportTable([ReportColumn("cohort", "Cohort"), *SCORES], rows)


def by_class(model: ClassesExpected) -> ReportTable:
    rows = [
        {"class": k, **own, **own.get("calibration", {})} for k, own in model["classes"].items()
    ]
    columns = [
        ReportColumn("class", "Class"),
        ROWS,
        ReportColumn("auc", "AUC", score),
        ReportColumn("sensitivity", "Sensitivity", percent),
        ReportColumn("precision", "Precision", percent),
    ]
    return ReportTable(columns + result_tables.CALIBRATION * ("slope" in rows[0]), rows)


def confusion(model: ClassesExpected) -> ReportTable:
    rows = [
        {"truth": label, **{f"called {other}": cases for other, cases in calls.items()}}
        for label, calls in model["confusion"].items()
    ]
    called = (ReportColumn(f"called {label}", label, count) for label in model["confusion"])
    return ReportTable([ReportColumn("truth", "Truth"), *called], rows)


def parts(divided: ClassesParts) -> ReportTable:
    rows = [{"value": label, **part} for label, part in divided["parts"].items()]
    return ReportTable([ReportColumn("value", divided["column"]), ROWS, *SCORES], rows)


def confusions(model: ClassesExpected) -> list[tuple[float, str, str]]:
    """How many rows of a class were called another, the commonest first."""
    cells = ((n, k, other) for k, own in model["confusion"].items() for other, n in own.items())
    return sorted((cell for cell in cells if cell[0] and cell[1] != cell[2]), key=lambda c: -c[0])


def mistakes(model: ClassesExpected) -> str:
    worst = [
        f"{label} called {other} ({count(cases)} of {count(model['classes'][label]['rows'])})"
        for cases, label, other in confusions(model)
    ]
    right = f"It calls {with_interval(model['accuracy'], percent)} of the rows rightly."
    return f"{right} Its commonest mistakes: {'; '.join(worst[:3])}." if worst else right


def decision_rule(summary: ClassesModelSummary) -> str:
    low, high = map(risk, summary["uncertain_bounds"])
    return (
        "It gives each class a risk, and calls the likeliest. A case is uncertain when any risk "
        f"lies between {low} and {high}, or none reaches 50%."
    )


def of_comparison(summary: ClassesComparisonSummary) -> list[str]:
    return [
        *cautions.failures(summary),
        *summary["data"]["warnings"],
        *_of_classes(summary["models"][summary["recommended"]]),
        *cautions.gaps(summary),
        *cautions.few_sites(summary["design"]),
        *cautions.selection(summary),
        *summary["approximations"],
    ]


def of_validation(summary: ClassesValidationSummary) -> list[str]:
    refused = counted(summary["refused"]["rows"], "row")
    left_out = (
        f"The model refused {refused} as mostly blank or far out of range; they are left out."
    )
    return [
        *[left_out] * bool(summary["refused"]["rows"]),
        *summary["data"]["warnings"],
        *_of_classes(summary["performance"]),
        *cautions.gaps(summary),
        *cautions.shift(summary["shift"]),
    ]


def _of_classes(model: ClassesExpected) -> list[str]:
    each = model["classes"].items()
    faults = {k: support.calibration_faults(own.get("calibration")) for k, own in each}
    said = [f"The risks of {label} are {fault}." for label, fault in faults.items() if fault]
    if small := [label for label, own in each if own["rows"] < SMALL_CLASS]:
        said.append(
            f"With under {SMALL_CLASS} rows, a class's figures are rough: {listing(small)}."
        )
    return said


def comparison_text(summary: ClassesComparisonSummary) -> str:
    name, design = summary["recommended"], summary["design"]
    model = summary["models"][name]
    slope = with_interval(model["calibration"]["slope"], rough)
    return terminal.blocks(
        terminal.cohort(summary["data"]),
        paragraph(findings.reliance(summary)),
        paragraph(f"{findings.verdict('recommended', name, model)} {mistakes(model)}"),
        paragraph(findings.colour(summary)),
        paragraph(f"Nested cross-validation: {findings.resampling(design)}."),
        f"{leaderboard(summary).text(intervals=['auc'])}\n{paragraph(KEY)}",
        terminal.panel_text(summary),
        paragraph(findings.reference(summary)),
        paragraph(findings.permutation(summary)),
        _classes_text(name, model),
        paragraph(f"Over all classes, the calibration slope is {slope}, ideally 1."),
        _parts_text(summary["subgroups"]),
        _parts_text(summary["sites"]),
        bullets("Needs attention", of_comparison(summary)),
        bullets("Notes", summary["notes"] + [terminal.POOLED] * design["pooled_auc"]),
    )


def validation_text(summary: ClassesValidationSummary) -> str:
    name, model = summary["model"], summary["performance"]
    return terminal.blocks(
        terminal.cohort(summary["data"]),
        paragraph(f"{findings.verdict('saved', name, model)} {mistakes(model)}"),
        f"{terminal.side_by_side(against_training(summary))}\n{paragraph(KEY)}",
        _classes_text(name, model),
        _parts_text(summary["subgroups"]),
        bullets("Needs attention", of_validation(summary)),
    )


def model_text(summary: ClassesModelSummary) -> str:
    name, model = summary["model"], summary["performance"]
    return terminal.blocks(
        terminal.cohort(summary["data"], len(summary["features"])),
        paragraph(findings.reliance(summary)),
        paragraph(f"Model: {name}. {decision_rule(summary)}"),
        paragraph(panel.of_model(summary)),
        paragraph(
            f"{findings.verdict('trained', name, model)} By nested cross-validation, with "
            f"{findings.resampling(summary['design'])}, its mean AUC is "
            f"{with_interval(model['auc'], score)}. {mistakes(model)}"
        ),
        _classes_text(name, model),
        bullets("Needs attention", of_model(summary)),
        bullets("Notes", summary["notes"]),
        "For research use. Not a medical device.",
    )


def of_model(summary: ClassesModelSummary) -> list[str]:
    rows = [ROWS_WARNING] * summary["holds_patient_rows"]
    return [*rows, *summary["data"]["warnings"], *_of_classes(summary["performance"])]


def _classes_text(name: str, model: ClassesExpected) -> str:
    """The confusion table numbers its classes, as their labels would not fit across it."""
    calls: Mapping[str, Any] = model["confusion"]
    rows = [[f"{at} {k}", *map(count, calls[k].values())] for at, k in enumerate(calls, 1)]
    header = ["Truth, and what it was called", *map(str, range(1, len(calls) + 1))]
    each = terminal.narrow(by_class(model)).text(intervals=["auc"])
    return f"{paragraph(f'{name}, class by class')}\n{each}\n\n{table(header, rows)}"


def _parts_text(divided: ClassesParts | None) -> str:
    if not divided:
        return ""
    shown = parts(divided).text(intervals=["auc"]) if divided["parts"] else ""
    return terminal.blocks(shown, paragraph(findings.hidden_parts(divided)), gap="\n")
