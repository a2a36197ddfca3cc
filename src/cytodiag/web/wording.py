"""A model in the words and number formats of the terminal and the report."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from cytodiag.api.predicting import TrainedModel
from cytodiag.model.model import Model
from cytodiag.model.predictions import prevalence_shift
from cytodiag.report import classes, findings, panel, support, transfer
from cytodiag.report.model import decision_rule, how_measured, model_cautions
from cytodiag.report.numbers import interval, percent, score, shown
from cytodiag.stats.intervals import point_value
from cytodiag.study.lineup import full_name
from cytodiag.summary.types import (
    ClassesModelSummary,
    ModelSummary,
)

Described = ModelSummary | ClassesModelSummary


def at_prevalence(model: TrainedModel, prevalence: float | None) -> Described:
    """The risks move and the decisions stay, so every cut must move with the risks."""
    summary, shift = model.summary, prevalence_shift(model.model, prevalence)
    if prevalence is None or "classes" in summary:
        return summary
    cuts = [summary["threshold"], *summary["uncertain_bounds"]]
    threshold, *band = expit(logit(cuts) + shift).tolist()
    return {**summary, "prevalence": prevalence, "threshold": threshold, "uncertain_bounds": band}


def number_codes(model: Model) -> dict[str, list[float]]:
    """The values of each coded number. Only two adjacent ones give the greatest spread."""
    own = model.profile
    pairs = np.isclose(own.spread**2, (own.mean - own.low) * (own.high - own.mean))
    return {
        feature.name: [float(own.low[at]), float(own.high[at])]
        for at, feature in enumerate(model.schema.features)
        if pairs[at] and own.high[at] - own.low[at] == 1 and not feature.categories
    } | own.codes


def model_wording(summary: Described) -> dict[str, Any]:
    performance = summary["performance"]
    own = _of_classes(summary) if "classes" in summary else _of_yes_or_no(summary)
    return own | {
        "verdict": findings.verdict("trained", full_name(summary["model"]), performance),
        "doubtful": not performance["beats_no_skill"] or point_value(performance["auc"]) < 0.7,
        "cohort": findings.cohort(summary["data"], len(summary["features"])),
        "panel": panel.of_model(summary),
        "cautions": [*own["cautions"], *filter(None, [findings.reliance(summary)])],
        "figures": [
            {"title": title, "value": shown(e["value"], style), "interval": interval(e, style)}
            for title, e, style in own["figures"]
        ],
    }


def _of_yes_or_no(summary: ModelSummary) -> dict[str, Any]:
    data, performance, how = summary["data"], summary["performance"], how_measured(summary)
    point = performance["operating_point"]
    figures = [("AUC", performance["auc"], score), ("Brier score", performance["brier"], score)]
    if not support.only_ranks(performance):
        figures[1:] = (
            ("Sensitivity at its threshold", point["sensitivity"], percent),
            ("Specificity at its threshold", point["specificity"], percent),
            ("Referred as uncertain", point["uncertain_share"], percent),
        )
    updates = map(transfer.refit, summary["updates"])
    return {
        "measured": " ".join([*updates, f"Measured {how[0].lower()}{how[1:]}."]),
        "decision": decision_rule(summary),
        "positive": findings.side_name(data, "positive"),
        "negative": findings.side_name(data, "negative"),
        "cautions": [*model_cautions(summary), *filter(None, [support.limits(performance)])],
        "figures": figures,
    }


def _of_classes(summary: ClassesModelSummary) -> dict[str, Any]:
    performance, folds = summary["performance"], findings.resampling(summary["design"])
    return {
        "measured": f"Measured by nested cross-validation, with {folds}.",
        "decision": f"{classes.decision_rule(summary)} {classes.mistakes(performance)}",
        "cautions": classes.of_model(summary),
        "figures": [
            ("Mean AUC", performance["auc"], score),
            ("Accuracy", performance["accuracy"], percent),
        ],
    }
