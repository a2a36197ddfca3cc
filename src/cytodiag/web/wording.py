"""A model in the words and number formats of the terminal and the report."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from cytodiag.api.predicting import TrainedModel
from cytodiag.errors import InputError
from cytodiag.model.model import Model
from cytodiag.model.predictions import prevalence_shift
from cytodiag.report import findings, support, transfer
from cytodiag.report.model import decision_rule, how_measured, model_cautions
from cytodiag.report.numbers import interval, percent, score, shown
from cytodiag.stats.intervals import point_value
from cytodiag.study.lineup import full_name
from cytodiag.summary.types import (
    ModelSummary,
)


def at_prevalence(model: TrainedModel, prevalence: float | None) -> ModelSummary:
    """The risks move and the decisions stay, so every cut must move with the risks."""
    if "classes" in model.summary:
        raise InputError("The page does not score with a model of several classes.")
    if prevalence is None:
        return model.summary
    cuts = [model.summary["threshold"], *model.summary["uncertain_bounds"]]
    threshold, *band = expit(logit(cuts) + prevalence_shift(model.model, prevalence)).tolist()
    return {
        **model.summary,
        "prevalence": prevalence,
        "threshold": threshold,
        "uncertain_bounds": band,
    }


def number_codes(model: Model) -> dict[str, list[float]]:
    """The values of each coded number. Only two adjacent ones give the greatest spread."""
    own = model.profile
    pairs = np.isclose(own.spread**2, (own.mean - own.low) * (own.high - own.mean))
    return {
        feature.name: [float(own.low[at]), float(own.high[at])]
        for at, feature in enumerate(model.schema.features)
        if pairs[at] and own.high[at] - own.low[at] == 1 and not feature.categories
    } | own.codes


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
        "verdict": findings.verdict("trained", full_name(summary["model"]), performance),
        "doubtful": not performance["beats_no_skill"] or point_value(performance["auc"]) < 0.7,
        "cohort": findings.cohort(data, len(summary["features"])),
        "measured": _measured(summary),
        "decision": decision_rule(summary),
        "positive": findings.side_name(data, "positive"),
        "negative": findings.side_name(data, "negative"),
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
