"""What acting on a model would bring: net benefit, and predictive values elsewhere."""

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.outcome import Binary
from cytodiag.stats import ranking
from cytodiag.stats.intervals import Estimate, ends, estimate, mapped
from cytodiag.stats.samples import Sample


def net_benefit(sample: Sample, risk: Floats, threshold: float) -> Estimate:
    called = risk >= threshold
    gain = sample.mean(benefit(called & sample.y, called & ~sample.y, threshold))
    return mapped(lambda value: min(value, 1.0), gain)


def decision_curve(truth: Binary, risk: Floats, thresholds: Floats) -> Floats:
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
