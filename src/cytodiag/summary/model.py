"""From a study's summary to a model's record, and from a model to its description."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Final

import numpy as np

from cytodiag.families import c45
from cytodiag.model.model import Model
from cytodiag.model.record import (
    Calls,
    ClassesEstimate,
    Cohort,
    Interval,
    NestedEstimate,
    TrainingRecord,
    Update,
)
from cytodiag.stats.intervals import Estimate, complement
from cytodiag.stats.metrics import Rates
from cytodiag.study.lineup import Role
from cytodiag.summary.card import card_of, card_text
from cytodiag.summary.equation import equation_of, equation_text, fill_lines
from cytodiag.summary.performance import aims
from cytodiag.summary.types import (
    CohortSummary,
    ComparisonSummary,
    FeatureSummary,
    MemberSummary,
    ModelSummary,
    RestsOn,
    Standing,
    StudySummary,
    TimeSummary,
    TrainingSummary,
    UpdateSummary,
)

_STORED: Final = ("accuracy", "sensitivity", "specificity", "precision", "npv", "f1")


def training_record(summary: StudySummary) -> TrainingRecord:
    data = summary["data"]
    counts = data["rows"], data["rows_read"], data["patients"]
    told = tuple(data["assumptions"]), (*_stain_warning(summary), *data["warnings"])
    timed = (data["time"]["events"], data["time"]["censored"]) if data["time"] else ()
    return TrainingRecord(
        Cohort(data["name"], *counts, data["ignored"], *told, data["classes"], *timed),
        notes=(*summary["notes"], *summary["approximations"]),
        **summary["design"],
        **summary["provenance"],
        panel=summary["panel"]["chosen"] if summary["panel"] else None,
    )


def _stain_warning(summary: StudySummary) -> list[str]:
    if not summary["colour"] or summary["colour"]["beaten"]:
        return []
    auc = summary["colour"]["auc"]["value"]
    return [f"It is not shown to beat colour alone (AUC {auc:.3f}), so stain is not ruled out."]


def nested_estimate(summary: ComparisonSummary) -> NestedEstimate:
    model, rests = summary["models"][summary["recommended"]], summary["rests_on"]
    point = model["operating_point"]
    least, most = point["threshold_range"]
    return NestedEstimate(
        Interval(**model["auc"]),
        Interval(**model["brier"]),
        stored_calls(model),
        stored_calls(point),
        (least, point["threshold"], most),
        point["supported_sensitivity"] or point["supported_specificity"] or point["threshold"],
        point["uncertain"],
        Interval(**point["uncertain_share"]),
        point["errors_among_rest"],
        Interval(**point["error_rate_among_rest"]),
        model["beats_no_skill"],
        model["p_no_skill"],
        model["candidates"],
        rests["column"] if rests else None,
        Interval(**rests["auc_without"]) if rests else None,
    )


def stored_calls(rates: Rates) -> Calls:
    return Calls(**rates["confusion"], **{name: Interval(**rates[name]) for name in _STORED})


def describe_model(model: Model) -> ModelSummary:
    schema, classifier = model.schema, model.classifier
    estimate, total = model.predictor.estimate, sum(classifier.weights)
    assert estimate  # only an estimator's model was never measured
    members: list[MemberSummary] = [
        {
            "family": member.pipeline.family.name,
            "weight": weight / total,
            "settings": dict(member.pipeline.batch[0]),
        }
        for member, weight in zip(classifier.members, classifier.weights, strict=True)
    ]
    return {
        **describe_training(model, estimate),
        "positive": schema.positive,
        "negative": schema.negative,
        "prevalence": model.predictor.prevalence,
        "threshold": classifier.cut.risk,
        **aims(classifier.cut),
        "members": members,
        "rule": rule_text(model),
        "equation": equation_of(model),
        "card": card_of(model),
        "performance": expected(model, model.predictor.latest_estimate or estimate),
        "updates": [describe_update(update) for update in model.predictor.updates],
    }


def describe_training(model: Model, estimate: NestedEstimate | ClassesEstimate) -> TrainingSummary:
    record = model.record
    assert record
    return {
        "model": model.name,
        "uncertain_bounds": list(model.predictors[0].classifier.uncertain),
        "holds_patient_rows": model.holds_rows,
        "features": [_feature(model, at) for at in range(len(model.schema.features))],
        "panel": record.panel,
        "rests_on": _rests_on(estimate),
        "data": _cohort(model, record.cohort),
        "design": {
            "folds": record.folds,
            "inner_folds": record.inner_folds,
            "repeats": record.repeats,
            "fold_column": record.fold_column,
            "seed": record.seed,
            "pooled_auc": record.pooled_auc,
        },
        "notes": list(record.notes),
        "provenance": {
            "command": record.command,
            "versions": record.versions,
            "data_sha256": record.data_sha256,
        },
    }


def describe_update(update: Update) -> UpdateSummary:
    return {
        "cohort": update.cohort,
        "rows": update.rows,
        "positives": update.positives,
        "patients": update.patients,
        "intercept": update.intercept,
        "slope": update.slope,
        "earlier_threshold": update.earlier_threshold,
        "folds": update.folds,
        "provenance": {
            "command": update.command,
            "versions": update.versions,
            "data_sha256": update.data_sha256,
        },
    }


def expected(model: Model, estimate: NestedEstimate) -> Standing:
    """The line that the model had on the leaderboard of its training, which it led."""
    least, median, most = estimate.thresholds
    leads = Role.of(model.name) is Role.MODEL
    return {
        "auc": as_estimate(estimate.auc),
        "brier": as_estimate(estimate.brier),
        **_rates(estimate.at_half),
        "operating_point": {
            "threshold": median,
            "threshold_range": [least, most],
            **aims(replace(model.classifier.cut, supported=estimate.supported)),
            "uncertain_bounds": list(model.classifier.uncertain),
            **_rates(estimate.at_threshold),
            "uncertain_share": as_estimate(estimate.uncertain_share),
            "error_rate_among_rest": as_estimate(estimate.other_error_rate),
            "uncertain": estimate.uncertain,
            "errors_among_rest": estimate.other_errors,
        },
        "beats_no_skill": estimate.beats_no_skill,
        "p_no_skill": estimate.p_no_skill,
        "tied_with_best": True,
        "p_best": 1.0 if leads else estimate.p_no_skill,
        "candidates": estimate.candidates,
    }


def _rates(calls: Calls) -> Rates:
    return {
        "accuracy": as_estimate(calls.accuracy),
        "sensitivity": as_estimate(calls.sensitivity),
        "specificity": as_estimate(calls.specificity),
        "false_positive_rate": complement(as_estimate(calls.specificity)),
        "precision": as_estimate(calls.precision),
        "npv": as_estimate(calls.npv),
        "f1": as_estimate(calls.f1),
        "confusion": {"tp": calls.tp, "fp": calls.fp, "fn": calls.fn, "tn": calls.tn},
    }


def as_estimate(interval: Interval) -> Estimate:
    return {"value": interval.value, "low": interval.low, "high": interval.high}


def _rests_on(estimate: NestedEstimate | ClassesEstimate) -> RestsOn | None:
    if not (estimate.main_column and estimate.auc_without):
        return None
    return {"column": estimate.main_column, "auc_without": as_estimate(estimate.auc_without)}


def _cohort(model: Model, cohort: Cohort) -> CohortSummary:
    schema, prevalence = model.schema, model.predictors[0].training_prevalence
    positives = round(prevalence * cohort.rows)
    classes = cohort.classes or {
        schema.positive: positives,
        schema.negative: cohort.rows - positives,
    }
    time: TimeSummary | None = None
    if horizon := schema.horizon:
        time = {
            "column": horizon.column,
            "horizon": horizon.at,
            "unit": horizon.unit,
            "events": cohort.events,
            "censored": cohort.censored,
            "risk": prevalence,
        }
    return {
        "name": cohort.name,
        "rows": cohort.rows,
        "rows_read": cohort.rows_read,
        "patients": cohort.patients,
        "target": model.schema.target,
        "positive": model.schema.positive,
        "negative": model.schema.negative,
        "positives": classes.get(schema.positive, 0),
        "classes": classes,
        "time": time,
        "group": model.schema.group,
        "ignored": cohort.ignored,
        "assumptions": list(cohort.assumptions),
        "warnings": list(cohort.warnings),
    }


def rule_text(model: Model, titles: Mapping[str, str] | None = None) -> str | None:
    """The card, the equation or the tree, if it has one.

    With `titles` it is for a report: a tree calls columns by those, and shows risks, not counts.
    """
    schema, (member, *others) = model.schema, model.classifier.members
    labels, pipeline = (schema.negative, schema.positive), member.pipeline
    outcome = schema.positive if len(schema.positive) > 3 else f"{schema.target} {schema.positive}"
    outcome += f" by {schema.horizon}" if schema.horizon else ""
    if card := card_of(model):
        return card_text(card, labels, outcome)
    if equation := equation_of(model):
        return equation_text(equation, outcome)
    if others or not pipeline.family.describe:
        return None
    describe, features = pipeline.family.describe, list(schema.features)
    if titles is not None:
        describe = c45.describe_risks if pipeline.family.name == c45.FAMILY.name else describe
        features = [replace(own, name=titles.get(own.name, own.name)) for own in features]
    columns = pipeline.describe_columns(features)
    (weight,), shift = model.classifier.weights, model.classifier.intercept  # from any update
    calibration = shift + weight * member.intercept, weight * member.slope
    text = describe(pipeline.state, columns, labels, calibration)
    blank = pipeline.encoded(np.full((1, len(features)), np.nan))[0]
    fills = {c.name: at * c.spread + c.centre for c, at in zip(columns, blank, strict=True)}
    used = {name: fill for name, fill in fills.items() if f"{name} " in text}
    return "\n".join([text, *fill_lines(used)])


def _feature(model: Model, at: int) -> FeatureSummary:
    feature, profile = model.schema.features[at], model.profile
    if feature.categories:
        commonest = feature.categories[int(profile.typical[at])]
        return {"name": feature.name, "categories": list(feature.categories), "typical": commonest}
    low, high, typical = (float(a[at]) for a in (profile.low, profile.high, profile.typical))
    return {"name": feature.name, "low": low, "high": high, "typical": typical}
