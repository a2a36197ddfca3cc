"""What acting on a model would bring: net benefit, and predictive values elsewhere."""

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.outcome import Binary
from cytodiag.stats import ranking
from cytodiag.stats.intervals import Estimate, ends, estimate, mapped, point_value
from cytodiag.stats.samples import Sample


def net_benefit(sample: Sample, risk: Floats, threshold: float) -> Estimate:
    called = risk >= threshold
    gain = sample.mean(benefit(called & sample.y, called & ~sample.y, threshold))
    shift = 0.0
    if sample.truth.follow_up and risk.size:
        exact = decision_curve(sample.truth.tiled(len(risk)), risk.ravel(), np.array([threshold]))
        shift = exact[0] - point_value(gain)
    return mapped(lambda value: min(value + shift, 1.0), gain)


def decision_curve(truth: Binary, risk: Floats, thresholds: Floats) -> Floats:
    """With censoring, Vickers and colleagues' form: Kaplan-Meier's risk among those called."""
    if follow_up := truth.follow_up:
        called = risk >= thresholds[:, None]
        right = np.array([follow_up.risk(follow_up.horizon, rows) for rows in called])
        return called.mean(axis=1) * benefit(right, 1 - right, thresholds)
    return benefit(*ranking.positives_at(truth, risk, thresholds), thresholds) / sum(truth.totals)


def benefit(true: Floats | Bools, false: Floats | Bools, threshold: Floats | float) -> Floats:
    """True positives less false ones, weighed by the odds at which one would just act."""
    return true - false * threshold / (1 - threshold)


def predictive_values(
    sensitivity: Estimate, specificity: Estimate, prevalence: float
) -> dict[str, Estimate]:
    """Bayes's rule. Each interval takes both rates at their worst and at their best."""
    return {
        "precision": _chance_right(sensitivity, specificity, prevalence),
        "npv": _chance_right(specificity, sensitivity, 1 - prevalence),
    }


def _chance_right(own_rate: Estimate, other_rate: Estimate, prior: float) -> Estimate:
    right, wrong = prior * np.array(ends(own_rate)), (1 - prior) * (1 - np.array(ends(other_rate)))
    if not np.all(right + wrong > 0):
        return estimate(np.nan)
    value, low, high = right / (right + wrong)
    return estimate(value, (low, high))
