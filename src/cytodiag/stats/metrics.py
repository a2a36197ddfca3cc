"""The measures of a classifier, each as {"value", "low", "high"} with a 95% interval."""

from typing import Final, TypedDict

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.outcome import Binary
from cytodiag.stats import ranking
from cytodiag.stats.intervals import Estimate, complement, ends, estimate, mapped
from cytodiag.stats.samples import Sample

CELLS: Final = ("tp", "fp", "fn", "tn")


class Confusion(TypedDict):
    tp: float
    fp: float
    fn: float
    tn: float


class Rates(TypedDict):
    accuracy: Estimate
    sensitivity: Estimate
    specificity: Estimate
    false_positive_rate: Estimate
    precision: Estimate
    npv: Estimate
    f1: Estimate
    confusion: Confusion


class Measures(Rates):
    auc: Estimate
    brier: Estimate


class Referral(Rates):
    uncertain_share: Estimate
    error_rate_among_rest: Estimate
    uncertain: float
    errors_among_rest: float


def holdout(y: Bools, risk: Floats, patients: Ints | None = None) -> Measures:
    """Measure a fixed model's risks, of the shape (rows,), on cases that it never saw."""
    return measure(
        Sample(Binary.of(y), np.arange(len(y)) if patients is None else patients), risk[None]
    )


def measure(sample: Sample, risk: Floats) -> Measures:
    """auc, brier, and the `decision_rates` of calling a risk of 0.5 or more positive."""
    sample = sample.scored_by(risk)
    rates = decision_rates(sample, risk >= 0.5)
    return {"auc": sample.auc(risk), "brier": sample.brier(risk), **rates}


def decision_rates(sample: Sample, called: Bools) -> Rates:
    y = sample.y
    specificity = sample.rate(~called, ~y)
    return {
        "accuracy": sample.rate(called == y, np.ones_like(y)),
        "sensitivity": sample.rate(called, y),
        "specificity": specificity,
        "false_positive_rate": complement(specificity),
        "precision": sample.rate(y, called),
        "npv": sample.rate(~y, ~called),
        "f1": _f1(sample.rate(called & y, called | y)),
        "confusion": {
            "tp": sample.count(called & y),
            "fp": sample.count(called & ~y),
            "fn": sample.count(~called & y),
            "tn": sample.count(~called & ~y),
        },
    }


def operating_point(sample: Sample, decision: Bools, uncertain: Bools) -> Referral:
    """The rates at a model's own threshold, and what referring the uncertain cases leaves."""
    wrong = decision != sample.y
    return {
        **decision_rates(sample, decision),
        "uncertain_share": sample.rate(uncertain, np.ones_like(sample.y)),
        "error_rate_among_rest": sample.rate(wrong, ~uncertain),
        "uncertain": sample.count(uncertain),
        "errors_among_rest": sample.count(wrong & ~uncertain),
    }


def across_thresholds(rates: Rates, sample: Sample, risk: Floats, thresholds: Floats) -> Rates:
    """Widened to what any fold's threshold would give, since the final one could lie there too."""
    found, raised = ranking.positives_at(sample.truth.tiled(len(risk)), risk.ravel(), thresholds)
    positives, negatives = (total * len(risk) for total in sample.truth.totals)

    def widened(rate: Estimate, shares: Floats) -> Estimate:
        value, low, high = ends(rate)
        return estimate(value, (low, high), (shares.min(), min(shares.max(), 1.0)))

    alarms = widened(rates["false_positive_rate"], raised / negatives)
    return rates | {
        "sensitivity": widened(rates["sensitivity"], found / positives),
        "specificity": complement(alarms) | {"value": rates["specificity"]["value"]},
        "false_positive_rate": alarms,
    }


def _f1(overlap: Estimate) -> Estimate:
    """F1 rises with TP / (TP + FP + FN), which is a plain share and so has an interval."""
    return mapped(lambda share: 2 * share / (1 + share), overlap)
