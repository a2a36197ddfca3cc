"""What acting on a model would bring: net benefit, and predictive values elsewhere."""

from cytodiag.arrays import Bools, Floats
from cytodiag.stats import ranking
from cytodiag.stats.intervals import Estimate
from cytodiag.stats.samples import Sample


def net_benefit(sample: Sample, risk: Floats, threshold: float) -> Estimate:
    called = risk >= threshold
    gain = sample.mean(benefit(called & sample.y, called & ~sample.y, threshold))
    return {end: value and min(value, 1.0) for end, value in gain.items()}


def decision_curve(y: Bools, risk: Floats, thresholds: Floats) -> Floats:
    return benefit(*ranking.positives_at(y, risk, thresholds), thresholds) / len(y)


def benefit(true: Floats, false: Floats, threshold: Floats | float) -> Floats:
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
    chances = {}
    for end in own_rate:
        right, wrong = prior * own_rate[end], (1 - prior) * (1 - other_rate[end])
        chances[end] = right / (right + wrong) if right + wrong else None
    return chances if None not in chances.values() else dict.fromkeys(chances)
