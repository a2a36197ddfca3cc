"""Whether risks can be taken at face value."""

import math

import numpy as np
from scipy.special import expit, log_expit, logit

from cytodiag.arrays import Bools, Floats
from cytodiag.stats.intervals import Estimate, estimate, symmetric
from cytodiag.stats.samples import Sample

SUREST = 1e-9  # risks of exactly 0 and 1 have no logit


def calibration(sample: Sample, risk: Floats) -> dict[str, Estimate]:
    """The slope (ideally 1) and the intercept (ideally 0), each from a fit of its own."""
    found = {"slope": estimate(math.nan), "intercept": estimate(math.nan)}
    if not all(sample.class_counts):
        return found
    score, y = _logits(risk), sample.y
    ones = np.ones_like(score)
    found["intercept"] = _last_coefficient(sample, np.stack([ones]), offset=score)
    # The slope is infinite unless the classes overlap.
    if score[:, y].min() < score[:, ~y].max() and score[:, ~y].min() < score[:, y].max():
        found["slope"] = _last_coefficient(sample, np.stack([ones, score - score.mean()]), 0 * ones)
    return found


def log_loss(y: Bools, risk: Floats) -> float:
    return _loss(y, _logits(risk))


def _logits(risk: Floats) -> Floats:
    return logit(np.clip(risk, SUREST, 1 - SUREST, dtype=float))


def _loss(y: Bools, score: Floats) -> float:
    return -float(log_expit(np.where(y, score, -score)).mean())


def _last_coefficient(sample: Sample, terms: Floats, offset: Floats) -> Estimate:
    """Logistic regression on (terms, repeats, rows), with a sandwich interval over patients."""
    x, y = terms.reshape(len(terms), -1), np.tile(sample.y, len(offset))
    coefficients = _newton(x, y, offset.ravel())
    influence = _influence(x, y, coefficients @ x + offset.ravel())[-1].reshape(offset.shape)
    return estimate(coefficients[-1], symmetric(coefficients[-1], sample.margin(influence)))


def _newton(x: Floats, y: Bools, offset: Floats) -> Floats:
    coefficients, score = np.zeros(len(x)), offset
    for _ in range(100):
        step = _influence(x, y, score).sum(axis=1)
        loss = _loss(y, score)
        while _loss(y, score + step @ x) > loss + 1e-12:
            step /= 2
        coefficients, score = coefficients + step, score + step @ x
        if np.abs(step).max() < 1e-6:
            break
    return coefficients


def _influence(x: Floats, y: Bools, score: Floats) -> Floats:
    """Each row's share in a Newton step, of the shape (terms, rows)."""
    fitted = expit(score)
    information = (x * (fitted * (1 - fitted))) @ x.T
    return np.linalg.pinv(information, hermitian=True) @ (x * (y - fitted))
