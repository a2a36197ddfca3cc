"""A model's verdicts on new cases, as the table that every interface shows."""

import numpy as np
import pandas as pd
from scipy.special import expit

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Cases, Feature
from cytodiag.model.explaining import contributions
from cytodiag.model.model import Model, Verdicts
from cytodiag.options import Scoring

MAIN_FEATURES = 3  # named in a case's explanation


def prediction_table(model: Model, cases: Cases, scoring: Scoring) -> pd.DataFrame:
    schema, shift = model.schema, prevalence_shift(model, scoring.prevalence)
    verdicts = model.judge(cases)
    codes = np.where(verdicts.screening.refused, -1, verdicts.decision)
    results = {
        f"p_{schema.positive}": expit(verdicts.log_odds + shift),
        "decision": pd.array([schema.negative, schema.positive], "str").take(
            codes, allow_fill=True
        ),
        "uncertain": verdicts.uncertain,
        "flags": verdicts.screening.flags(schema.names),
    }
    if scoring.explain:
        parts = case_contributions(model, cases, verdicts)
        results["explanation"] = [
            _explanation(schema.features, *case) for case in zip(cases.x, parts, strict=True)
        ]
    identifiers = {
        f"{name} (input)" if name == "row" or name in results else name: column
        for name, column in cases.identifiers.items()
    }
    return pd.DataFrame({"row": np.arange(len(cases.x)), **identifiers, **results}, copy=False)


def prevalence_shift(model: Model, prevalence: float | None) -> float:
    """What another prevalence adds to every log odds."""
    if prevalence is None:
        return 0.0
    return float(
        np.log(
            prevalence
            / (1 - prevalence)
            * (1 - model.predictor.prevalence)
            / model.predictor.prevalence
        )
    )


def case_contributions(model: Model, cases: Cases, verdicts: Verdicts) -> Floats:
    """(rows, features), NaN for a refused row."""
    parts, scored = np.full(cases.x.shape, np.nan), ~verdicts.screening.refused
    parts[scored] = contributions(model.classifier.log_odds, cases.x[scored])
    return parts


def _explanation(features: tuple[Feature, ...], values: Floats, parts: Floats) -> str:
    main = np.argsort(-np.abs(parts).round(9), kind="stable")[:MAIN_FEATURES]
    return "; ".join(
        f"{features[at].name} = {_shown(features[at], values[at])} ({parts[at]:+.2f})"
        for at in main
        if abs(parts[at]) >= 0.005
    )


def _shown(feature: Feature, value: float) -> str:
    return feature.categories[int(value)] if feature.categories else f"{value:.10g}"
