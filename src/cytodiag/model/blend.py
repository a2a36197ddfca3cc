"""How `auto` weighs its members: stacking, pulled towards a plain average of their log odds.

A small cohort cannot tell which member is best, and gets nearly the average. A large one outweighs
the pull.
"""

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.fitting.calibration import soft_labels
from cytodiag.numerics.regression import penalised_logistic

PULL = 30.0  # the precision of the prior on each weight


def blend(log_odds: Floats, y: Bools, rows_per_patient: float) -> tuple[Floats, float]:
    """Weights, none negative, for the lines of (members, rows), and an intercept."""
    average = np.full(len(log_odds), 1 / len(log_odds))
    kept = np.ones(len(log_odds), bool)
    while kept.any():
        design = np.column_stack([np.ones(len(y)), *log_odds[kept]])
        prior = np.append(0, average[kept])
        penalty = np.where(prior > 0, PULL * rows_per_patient, 0)
        fit = penalised_logistic(design, soft_labels(y), penalty, start=prior, centre=prior)
        weights = np.zeros(len(log_odds))
        weights[kept] = fit[1:]
        if weights.min() >= 0:
            return weights, float(fit[0])
        kept[weights.argmin()] = False
    return average, 0.0
