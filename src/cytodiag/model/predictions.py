"""A model's verdicts on new cases, as the table that every interface shows."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from scipy.special import expit

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Cases, Feature, Schema
from cytodiag.errors import InputError
from cytodiag.model.explaining import contributions
from cytodiag.model.model import Model, Verdicts
from cytodiag.options import Scoring

MAIN_FEATURES = 3  # named in a case's explanation


def prediction_table(model: Model, cases: Cases, scoring: Scoring) -> pd.DataFrame:
    schema, shift = model.schema, prevalence_shift(model, scoring.prevalence)
    each = model.judge_each(cases)
    verdicts, labels = each[0], [predictor.label for predictor in model.predictors]
    results = {
        **{f"p_{k}": expit(own.log_odds + shift) for k, own in zip(labels, each, strict=True)},
        "decision": called(schema, [own.decision for own in each], verdicts.screening.refused),
        "uncertain": verdicts.uncertain,
        "flags": verdicts.screening.flags(schema.names),
    }
    if scoring.explain:
        parts = case_contributions(model, cases, *each)
        results["explanation"] = [
            _explanation(schema.features, *case) for case in zip(cases.x, parts, strict=True)
        ]
    identifiers = {
        f"{name} (input)" if name == "row" or name in results else name: column
        for name, column in cases.identifiers.items()
    }
    return pd.DataFrame({"row": np.arange(len(cases.x)), **identifiers, **results}, copy=False)


def called(schema: Schema, decisions: Sequence[Bools], refused: Bools) -> ExtensionArray:
    """Each row's label, from each predictor's decisions."""
    labels = schema.classes or (schema.negative, schema.positive)
    codes = np.argmax(decisions, axis=0) if schema.classes else decisions[0]
    return pd.array(labels, "str").take(np.where(refused, -1, codes), allow_fill=True)


def prevalence_shift(model: Model, prevalence: float | None) -> float:
    """What another prevalence adds to every log odds."""
    if prevalence is None:
        return 0.0
    if model.schema.classes:
        raise InputError("--prevalence does not apply to a model of several classes.")
    return float(
        np.log(
            prevalence
            / (1 - prevalence)
            * (1 - model.predictor.prevalence)
            / model.predictor.prevalence
        )
    )


def case_contributions(model: Model, cases: Cases, *each: Verdicts) -> Floats:
    """(rows, features), NaN for a refused row. Of several classes, to the one that is called."""
    parts = np.full(cases.x.shape, np.nan)
    for place, own in enumerate(each):
        rows = own.decision if len(each) > 1 else ~own.screening.refused
        parts[rows] = contributions(partial(_log_odds_of, model, place), cases.x[rows])
    return parts


def _log_odds_of(model: Model, place: int, x: Floats) -> Floats:
    return model.log_odds(x)[place]


def _explanation(features: tuple[Feature, ...], values: Floats, parts: Floats) -> str:
    main = np.argsort(-np.abs(parts).round(9), kind="stable")[:MAIN_FEATURES]
    return "; ".join(
        f"{features[at].name} = {_shown(features[at], values[at])} ({parts[at]:+.2f})"
        for at in main
        if abs(parts[at]) >= 0.005
    )


def _shown(feature: Feature, value: float) -> str:
    return feature.categories[int(value)] if feature.categories else f"{value:.10g}"
