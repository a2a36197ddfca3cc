"""A summary as text within 80 columns."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from cytodiag.phrases import count, counted
from cytodiag.report import (
    cautions,
    cohort_tables,
    findings,
    panel,
    result_tables,
    sites,
    support,
    transfer,
)
from cytodiag.report.numbers import percent, with_interval
from cytodiag.report.table import ReportTable
from cytodiag.report.text import bullets, paragraph, table
from cytodiag.stats.metrics import CELLS, Rates
from cytodiag.summary.types import (
    CohortSummary,
    ComparisonSummary,
    OperatingPoint,
    Parts,
    StudySummary,
    ValidationSummary,
)

SHORT = {"Sensitivity": "Sens.", "Specificity": "Spec.", "Accuracy": "Acc.", "Positive": "Pos."}
MOST_SHIFTS = 10
POOLED = "Some folds hold one class only, so AUC is pooled over folds, which tends to lower it."


def comparison(summary: ComparisonSummary) -> str:
    name, design = summary["recommended"], summary["design"]
    model = summary["models"][name]
    return blocks(
        cohort(summary["data"]),
        paragraph(findings.reliance(summary)),
        paragraph(f"{findings.verdict('recommended', name, model)} {findings.skill(summary)}"),
        paragraph(findings.colour(summary)),
        paragraph(support.risks(summary, model)),
        paragraph(sites.differences(summary)),
        paragraph(support.limits(model, summary["other_thresholds"])),
        paragraph(f"Nested cross-validation: {findings.resampling(design)}."),
        _leaderboard(summary),
        panel_text(summary),
        _standings(summary),
        paragraph(findings.reference(summary)),
        paragraph(findings.permutation(summary)),
        _at_one_half(name, model),
        _operating_point(name, model["operating_point"]),
        _parts(summary["subgroups"]),
        _parts(summary["sites"]),
        paragraph(sites.pooled(summary)),
        bullets("Needs attention", cautions.of_comparison(summary)),
        bullets(
            "Notes", summary["notes"] + [POOLED] * design["pooled_auc"] + _weighted(summary["data"])
        ),
    )


def validation(summary: ValidationSummary) -> str:
    name, model, refused = summary["model"], summary["performance"], summary["refused"]["rows"]
    verdict = findings.verdict("saved", name, model)
    scored = counted(summary["data"]["rows"] - refused, "row")
    return blocks(
        cohort(summary["data"]),
        paragraph(f"{verdict} It scored {scored} and refused {refused:,}."),
        paragraph(transfer.reversal(summary)),
        paragraph(transfer.refused_positives(summary)),
        paragraph(support.limits(model)),
        _against_training(summary),
        paragraph(transfer.reference(summary)),
        _operating_point(name, model["operating_point"]),
        paragraph(
            f"Calibration. {findings.calibration(summary['calibration'])} "
            f"{transfer.observed_expected(summary)}"
        ),
        "Net benefit\n" + result_tables.net_benefit(summary).text(intervals=["model"]),
        _parts(summary["subgroups"]),
        _shift(summary),
        _update(summary),
        bullets("Needs attention", cautions.of_validation(summary)),
        bullets("Notes", _weighted(summary["data"])),
    )


def _weighted(data: CohortSummary) -> list[str]:
    return [findings.WEIGHTED] if data["time"] else []


def blocks(*blocks: str, gap: str = "\n\n") -> str:
    return gap.join(block for block in blocks if block)


def cohort(data: CohortSummary, features: int | None = None) -> str:
    left_out = cohort_tables.left_out_by_reason(data)
    if skipped := data["rows_read"] - data["rows"]:
        left_out.append(
            f"{counted(skipped, 'row')} of {count(data['rows_read'])}: no outcome"
            + " or time" * bool(data["time"])
        )
    return blocks(
        paragraph(f"{data['name']}: {findings.cohort(data, features)}"),
        bullets("Left out", left_out),
        bullets("Assumed", data["assumptions"]),
        gap="\n",
    )


def _leaderboard(summary: ComparisonSummary) -> str:
    board = result_tables.leaderboard(summary)
    board = board.only("auc", "brier", "accuracy", "sensitivity", "specificity")
    key = "95% intervals in brackets; rates at a risk of 50%; baseline: no skill."
    return f"{narrow(board).text(intervals=['auc'])}\n{paragraph(key)}"


def panel_text(summary: StudySummary) -> str:
    if not (found := summary["panel"]):
        return ""
    sizes = panel.sizes(found)
    return blocks(
        paragraph(panel.named(found)), sizes.text(intervals=["auc"]) if sizes.rows else ""
    )


def _standings(summary: ComparisonSummary) -> str:
    if not (text := findings.standings(summary)):
        return ""
    return blocks(paragraph(text), result_tables.standings(summary).text(intervals=["brier_gap"]))


def facts(title: str, lines: dict[str, str]) -> str:
    width = 2 + max(map(len, lines))
    body = (paragraph(text, f"  {name:<{width}}") for name, text in lines.items())
    return blocks(paragraph(title), *body, gap="\n")


def outcomes(point: OperatingPoint) -> dict[str, str]:
    """What a threshold and the referral of uncertain cases lead to."""
    referred, errors = counted(point["uncertain"], "row"), point["errors_among_rest"]
    return {
        "sensitivity": with_interval(point["sensitivity"], percent),
        "specificity": with_interval(point["specificity"], percent),
        "counts": _counts(point),
        "uncertain": f"{referred}, {with_interval(point['uncertain_share'], percent)}",
        "in the rest": f"{counted(errors, 'error')}, "
        + with_interval(point["error_rate_among_rest"], percent),
    }


def _operating_point(name: str, point: OperatingPoint) -> str:
    lines = {"threshold": findings.threshold(point), **outcomes(point)}
    return facts(f"Operating point of {name}, set {findings.aim(point)}", lines)


def _at_one_half(name: str, model: Rates) -> str:
    """Two rates to a line."""
    row: Mapping[str, Any] = model
    cells = [
        [heading if heading.isupper() else heading.lower(), with_interval(row[key], style)]
        for key, heading, style in result_tables.RATES
        if style
    ]
    pairs = zip_longest(cells[:4], cells[4:], fillvalue=["", ""])
    lines = {a[0]: f"{a[1]:<24}{b[0]:<11}{b[1]}".rstrip() for a, b in pairs}
    return facts(f"{name} at a risk of 50%: {_counts(model)}", lines)


def _counts(rates: Rates) -> str:
    return ", ".join(f"{key.upper()} {count(rates['confusion'][key])}" for key in CELLS)


def _against_training(summary: ValidationSummary) -> str:
    both = result_tables.against_training(summary)
    both = both.only("auc", "brier", "accuracy", "sensitivity", "specificity", "precision", "npv")
    return f"{side_by_side(both)}\n95% intervals in brackets; rates at the model's threshold."


def _update(summary: ValidationSummary) -> str:
    if not summary["update"]:
        return ""
    both = result_tables.update(summary).only("brier", "sensitivity", "specificity")
    return blocks(paragraph(f"Update. {transfer.update(summary)}"), side_by_side(both), gap="\n")


def side_by_side(both: ReportTable) -> str:
    rows = [
        [heading, *(with_interval(row[key], style) for row in both.rows)]
        for key, heading, style in both.columns
        if style
    ]
    return table(["", *(row[both.columns[0].key] for row in both.rows)], rows, "<" * len(rows[0]))


def _parts(divided: Parts | None) -> str:
    if not divided:
        return ""
    parts = result_tables.parts(divided)
    refused = ["refused"] * any(row["refused"] for row in parts.rows)
    parts = parts.only("rows", "positives", *refused, "auc", "sensitivity", "specificity")
    return blocks(
        paragraph(f"By {divided['column']}, at the operating point"),
        narrow(parts).text(intervals=["auc"]) if parts.rows else "",
        paragraph(findings.hidden_parts(divided)),
        gap="\n",
    )


def _shift(summary: ValidationSummary) -> str:
    shift = cohort_tables.shift(summary).only("what", "mean_shift", "outside_range")
    shifted = sum(row["shifted"] for row in shift.rows)
    if not shifted:
        return "No feature has shifted since training."
    return "Features that shifted most\n" + shift.head(min(shifted, MOST_SHIFTS)).text()


def narrow(wide: ReportTable) -> ReportTable:
    first, *rest = wide.columns
    rest = [column._replace(heading=SHORT.get(column.heading, column.heading)) for column in rest]
    return replace(wide, columns=[first, *rest])
