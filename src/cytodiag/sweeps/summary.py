"""A sweep's measures, as plain JSON data."""

from typing import Any, Literal, TypedDict, get_args

import numpy as np

from cytodiag.data.dataset import Dataset
from cytodiag.stats.intervals import Estimate, point_value
from cytodiag.stats.metrics import Confusion, decision_rates
from cytodiag.stats.samples import FoldedSample, Sample
from cytodiag.study.lineup import BASELINE
from cytodiag.summary.cohort import describe_data
from cytodiag.summary.types import (
    CohortSummary,
    DesignSummary,
)
from cytodiag.sweeps.running import Point, Sweep
from cytodiag.sweeps.splits import REST, splits

Metric = Literal["auc", "accuracy", "sensitivity", "specificity", "precision"]
METRICS: tuple[Metric, ...] = get_args(Metric)


class PointSummary(TypedDict):
    model: str
    value: Any
    train_rows: int
    test_rows: int
    auc: Estimate
    accuracy: Estimate
    sensitivity: Estimate
    specificity: Estimate
    precision: Estimate
    confusion: Confusion


class ProtocolSummary(DesignSummary):
    holdout: int | float | str | None
    file_order: bool
    tuned: bool
    untested_rows: int


class SettingsSummary(TypedDict):
    given: list[str]
    fixed: dict[str, Any]
    tuned: list[str]


class SweepSummary(TypedDict):
    data: CohortSummary
    design: ProtocolSummary
    vary: str | None
    metric: Metric
    settings: dict[str, SettingsSummary]
    points: list[PointSummary]
    best: dict[str, Any] | None  # its model and value
    unaffected: list[str]
    failures: dict[str, str]
    notes: list[str]


def summarise_sweep(sweep: Sweep, vary: str | None, metric: Metric) -> SweepSummary:
    """`vary` is the setting, or None for training size. `metric` picks the best point."""
    points = measured(sweep)
    skilled = [p for p in points if p["model"] != BASELINE and p[metric]["value"] is not None]
    best = max(skilled, key=lambda point: point_value(point[metric]), default=None)
    return {
        "data": describe_data(sweep.dataset),
        "design": _design(sweep),
        "vary": vary,
        "metric": metric,
        "settings": {model: _settings(sweep, model, vary) for model in sweep.recipes},
        "points": points,
        "best": {"model": best["model"], "value": best["value"]} if best else None,
        "unaffected": [m for m in sweep.recipes if vary and _unaffected(sweep, m)],
        "failures": sweep.failures,
        "notes": list(sweep.notes),
    }


def measured(sweep: Sweep) -> list[PointSummary]:
    return [_measure(sweep.dataset, point) for point in sweep.points]


def _measure(dataset: Dataset, point: Point) -> PointSummary:
    if len(point.folds) > 1:
        sample: Sample = FoldedSample.of(dataset, point.folds)
        scores = point.scores
    else:
        test = point.folds[0].test
        sample, scores = (
            Sample(dataset.binary.take(test), dataset.patients[test]),
            point.scores[:, test],
        )
    rates = decision_rates(sample, scores > 0)
    return {
        "model": point.model,
        "value": _plain(point.value),
        "train_rows": round(np.mean([len(fold.train) for fold in point.folds])),
        "test_rows": len(sample.y),
        "auc": sample.auc(scores),
        "accuracy": rates["accuracy"],
        "sensitivity": rates["sensitivity"],
        "specificity": rates["specificity"],
        "precision": rates["precision"],
        "confusion": rates["confusion"],
    }


def _design(sweep: Sweep) -> ProtocolSummary:
    dataset, protocol, folds = sweep.dataset, sweep.protocol, sweep.points[-1].folds
    return {
        "folds": len(folds) // protocol.repeats,
        "inner_folds": protocol.inner_folds,
        "repeats": protocol.repeats,
        "holdout": protocol.holdout,
        "file_order": protocol.file_order,
        "tuned": bool(protocol.tune),
        "seed": protocol.seed,
        "fold_column": dataset.sites.column if dataset.sites else None,
        "pooled_auc": len(folds) > 1 and FoldedSample.of(dataset, folds).pooled,
        "untested_rows": _untested(sweep) if protocol.holdout and protocol.file_order else 0,
    }


def _untested(sweep: Sweep) -> int:
    """The most late rows that a holdout in file order left out, as their patient came earlier."""
    dataset, protocol = sweep.dataset, sweep.protocol
    cuts = (
        [p.folds[0] for p in sweep.points]
        if protocol.holdout == REST
        else splits(dataset, protocol)
    )
    return max(len(dataset.y) - len(cut.train) - len(cut.test) for cut in cuts)


def _settings(sweep: Sweep, model: str, vary: str | None) -> SettingsSummary:
    """The settings that every point of a model has in common, and the names of the tuned ones."""
    recipe = sweep.recipes[model]
    first, *others = recipe.search(sweep.protocol.tune).candidates
    tuned = [name for name in first if name != vary and any(c[name] != first[name] for c in others)]
    fixed = {name: _plain(value) for name, value in first.items() if name not in (vary, *tuned)}
    return {"given": list(recipe.fixed), "fixed": fixed, "tuned": tuned}


def _plain(value: object) -> object:
    """A user's own classifier may take any object as a setting."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    finite = isinstance(value, float) and np.isfinite(value)
    return value if finite or isinstance(value, str | int | None) else repr(value)


def _unaffected(sweep: Sweep, model: str) -> bool:
    curve = [point.scores for point in sweep.points if point.model == model]
    return len(curve) > 1 and all(np.array_equal(s, curve[0], equal_nan=True) for s in curve[1:])
