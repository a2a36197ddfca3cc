"""How `auto` weighs its members: stacking, pulled towards weights that follow their own losses.

A small cohort can hardly tell which member is best, and keeps them all. A large one outweighs the
pull, and learns which members add to the others.
"""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.outcome import Binary
from cytodiag.fitting.calibration import calibrate, soft_labels
from cytodiag.numerics.logistic import fit_logistic, log_loss

PULL = 150.0  # the precision of the prior on each weight
CHANCE = 0.7  # times the root of the patients: a gap in total log loss that says little


def blend(log_odds: Floats, truth: Binary, rows_per_patient: float) -> tuple[Floats, float]:
    """Weights, none negative, for the lines of (members, rows), and an intercept."""
    expected, intercept = _weights_by_loss(log_odds, truth, rows_per_patient)
    kept = np.ones(len(log_odds), bool)
    while kept.any():
        design = np.column_stack([np.ones(len(truth)), *log_odds[kept]])
        prior = np.append(0, expected[kept])
        penalty = np.append(0, np.full(kept.sum(), PULL * rows_per_patient))
        fit = fit_logistic(
            design, soft_labels(truth), penalty, prior, centre=prior, weights=truth.weights
        )
        weights = np.zeros(len(log_odds))
        weights[kept] = fit[1:]
        if weights.min() >= 0:
            return weights, float(fit[0])
        kept[weights.argmin()] = False
    return expected, intercept


def _weights_by_loss(
    log_odds: Floats, truth: Binary, rows_per_patient: float
) -> tuple[Floats, float]:
    """Exponential weights, calibrated as a whole: an average is less sure than it could be."""
    losses = log_loss(log_odds, truth.y.astype(float), truth.weights) / rows_per_patient
    weights = np.exp(
        (losses.min() - losses) / (CHANCE * np.sqrt(sum(truth.totals) / rows_per_patient))
    )
    weights /= weights.sum()
    (intercept,), (slope,), _ = calibrate((weights @ log_odds)[None], truth)
    return slope * weights, float(intercept)
