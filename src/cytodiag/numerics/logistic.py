"""Log odds, their loss, and the one solver for logistic regression."""

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Floats


def log_odds(positives: Floats, total: Floats | float, prior: float = 0.0) -> Floats:
    """The log odds of a count, with `prior` cases added to each class."""
    return np.log((positives + prior) / (total - positives + prior))


def log_loss(score: Floats, target: Floats, weights: Floats | float = 1.0) -> Floats:
    """The summed loss of log odds along the last axis."""
    return (weights * row_losses(score, target)).sum(axis=-1)


def row_losses(score: Floats, target: Floats) -> Floats:
    return np.log1p(np.exp(-np.abs(score))) + np.maximum(score, 0) - target * score


def in_row_space(x: Floats) -> tuple[Floats, Floats | None]:
    """A wide table on fewer axes, and those axes: ridge weights lie in the span of the rows."""
    if x.shape[1] <= len(x):
        return x, None
    values, vectors = np.linalg.eigh(x @ x.T)
    real = values > 1e-12 * max(values[-1], 1)
    axes = (vectors[:, real] / np.sqrt(values[real])).T @ x
    return x @ axes.T, axes


MOST_STEPS = 100


def fit_logistic(
    design: Floats,
    target: Floats,
    penalty: Floats,
    start: Floats,
    *,
    centre: Floats | float = 0.0,
    offset: Floats | float = 0.0,
    weights: Floats | float = 1.0,
    tolerance: float = 1e-4,
) -> Floats:
    """Minimise the weighted log loss + sum(penalty * (coefficients - centre)**2) / 2.

    By damped Newton steps, until one gains less than `tolerance`. The error that is left after
    that step is about its square.
    """

    def loss(score: Floats, coefficients: Floats) -> Floats:
        return log_loss(score, target, weights) + penalty @ (coefficients - centre) ** 2 / 2

    coefficients, ridge = start, np.diag(penalty + 1e-10)
    score = design @ coefficients + offset
    for _ in range(MOST_STEPS):
        risk = expit(score)
        gradient = (weights * (risk - target)) @ design + penalty * (coefficients - centre)
        weighted = design * np.sqrt(weights * risk * (1 - risk))[:, None]
        step = np.linalg.solve(weighted.T @ weighted + ridge, gradient)
        if gradient @ step < tolerance:
            return coefficients - step
        change = design @ step
        if np.abs(change).max() > 1:  # only a long step can overshoot
            before = loss(score, coefficients)
            while loss(score - change, coefficients - step) > before:
                step, change = step / 2, change / 2
        coefficients, score = coefficients - step, score - change
    return coefficients
