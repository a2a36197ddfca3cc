"""A model in the words and number formats of the terminal and the report."""

from typing import Any

from cytodiag.report import findings, support, transfer
from cytodiag.report.model import decision_rule, how_measured, model_cautions
from cytodiag.report.numbers import interval, percent, score, shown
from cytodiag.stats.intervals import point_value
from cytodiag.summary.types import (
    ModelSummary,
)


def model_wording(summary: ModelSummary) -> dict[str, Any]:
    data, performance = summary["data"], summary["performance"]
    point = performance["operating_point"]
    figures = [("AUC", performance["auc"], score), ("Brier score", performance["brier"], score)]
    calls = (
        ("Sensitivity at its threshold", point["sensitivity"], percent),
        ("Specificity at its threshold", point["specificity"], percent),
        ("Referred as uncertain", point["uncertain_share"], percent),
    )
    if not support.only_ranks(performance):
        figures[1:] = calls
    limits = findings.reliance(summary), support.limits(performance)
    return {
        "verdict": findings.verdict("trained", summary["model"], performance),
        "doubtful": not performance["beats_no_skill"] or point_value(performance["auc"]) < 0.7,
        "cohort": findings.cohort(data, len(summary["features"])),
        "measured": _measured(summary),
        "decision": decision_rule(summary),
        "positive": findings.class_name(data, "positive"),
        "negative": findings.class_name(data, "negative"),
        "cautions": [*model_cautions(summary), *filter(None, limits)],
        "figures": [
            {"title": title, "value": shown(e["value"], style), "interval": interval(e, style)}
            for title, e, style in figures
        ],
    }


def _measured(summary: ModelSummary) -> str:
    how = how_measured(summary)
    return " ".join(
        [*map(transfer.refit, summary["updates"]), f"Measured {how[0].lower()}{how[1:]}."]
    )
