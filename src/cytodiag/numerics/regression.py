"""Penalised logistic regression, for the logistic family and for blending."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.numerics.logodds import expit, log_loss

MOST_STEPS = 100


def penalised_logistic(
    design: Floats, target: Floats, penalty: Floats, start: Floats, centre: Floats | float = 0.0
) -> Floats:
    """Minimise log loss + sum(penalty * (weights - centre)**2) / 2 by damped Newton steps."""

    def loss(score: Floats, weights: Floats) -> Floats:
        return log_loss(score, target) + penalty @ (weights - centre) ** 2 / 2

    weights, ridge = start, np.diag(penalty + 1e-10)
    score = design @ weights
    for _ in range(MOST_STEPS):
        risk = expit(score)
        gradient = (risk - target) @ design + penalty * (weights - centre)
        weighted = design * np.sqrt(risk * (1 - risk))[:, None]
        step = np.linalg.solve(weighted.T @ weighted + ridge, gradient)
        if gradient @ step < 1e-4:  # the error after this last step is about the square of that
            return weights - step
        change = design @ step
        if np.abs(change).max() > 1:  # only a long step can overshoot
            before = loss(score, weights)
            while loss(score - change, weights - step) > before:
                step, change = step / 2, change / 2
        weights, score = weights - step, score - change
    return weights
