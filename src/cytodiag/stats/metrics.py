"""The measures of a classifier, each as {"value", "low", "high"} with a 95% interval."""

from typing import Any

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.stats.intervals import Estimate
from cytodiag.stats.samples import Sample


def holdout(y: Bools, risk: Floats, patients: Ints | None = None) -> dict[str, Any]:
    """Measure a fixed model's risks, of the shape (rows,), on cases that it never saw."""
    return measure(Sample(y, np.arange(len(y)) if patients is None else patients), risk[None])


def measure(sample: Sample, risk: Floats) -> dict[str, Any]:
    """auc, brier, and the `decision_rates` of calling a risk of 0.5 or more positive."""
    rates = decision_rates(sample, risk >= 0.5)
    return {"auc": sample.auc(risk), "brier": sample.brier(risk), **rates}


def decision_rates(sample: Sample, called: Bools) -> dict[str, Any]:
    y = sample.y
    specificity = sample.rate(~called, ~y)
    return {
        "accuracy": sample.rate(called == y, np.ones_like(y)),
        "sensitivity": sample.rate(called, y),
        "specificity": specificity,
        "false_positive_rate": _complement(specificity),
        "precision": sample.rate(y, called),
        "npv": sample.rate(~y, ~called),
        "f1": _f1(sample.rate(called & y, called | y)),
        "confusion": {
            "tp": _count(called & y),
            "fp": _count(called & ~y),
            "fn": _count(~called & y),
            "tn": _count(~called & ~y),
        },
    }


def operating_point(sample: Sample, decision: Bools, uncertain: Bools) -> dict[str, Any]:
    """The rates at a model's own threshold, and what referring the uncertain cases leaves."""
    wrong = decision != sample.y
    return {
        **decision_rates(sample, decision),
        "uncertain_share": sample.rate(uncertain, np.ones_like(sample.y)),
        "error_rate_among_rest": sample.rate(wrong, ~uncertain),
        "uncertain": _count(uncertain),
        "errors_among_rest": _count(wrong & ~uncertain),
    }


def _count(rows: Bools) -> float:
    """Rows in one pass through the data: the mean over repeats."""
    total = int(np.count_nonzero(rows))
    return total // len(rows) if total % len(rows) == 0 else total / len(rows)


def _complement(rate: Estimate) -> Estimate:
    if rate["value"] is None:
        return dict(rate)
    return {"value": 1 - rate["value"], "low": 1 - rate["high"], "high": 1 - rate["low"]}


def _f1(overlap: Estimate) -> Estimate:
    """F1 rises with TP / (TP + FP + FN), which is a plain share and so has an interval."""
    return {key: share and 2 * share / (1 + share) for key, share in overlap.items()}
