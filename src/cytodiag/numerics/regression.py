"""Penalised logistic regression, for the logistic family and for calibration."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.numerics.logodds import expit, log_loss

MOST_STEPS = 100


def penalised_logistic(design: Floats, target: Floats, penalty: Floats, start: Floats) -> Floats:
    """Minimise log loss + sum(penalty * weights**2) / 2 by damped Newton steps."""
    weights, ridge = start, np.diag(penalty + 1e-10)
    score = design @ weights
    for _ in range(MOST_STEPS):
        risk = expit(score)
        gradient = (risk - target) @ design + penalty * weights
        weighted = design * np.sqrt(risk * (1 - risk))[:, None]
        step = np.linalg.solve(weighted.T @ weighted + ridge, gradient)
        promised = gradient @ step
        if promised < 1e-4:  # the error after this last step is about the square of that
            return weights - step
        change = design @ step
        if np.abs(change).max() > 1:  # only a long step can overshoot
            loss = log_loss(score, target) + penalty @ weights**2 / 2
            while log_loss(score - change, target) + penalty @ (weights - step) ** 2 / 2 > loss:
                step, change = step / 2, change / 2
        weights, score = weights - step, score - change
    return weights
