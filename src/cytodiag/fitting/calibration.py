"""Platt's sigmoid calibration, for many candidates at once."""

import numpy as np
from scipy.special import logit

from cytodiag.arrays import Floats
from cytodiag.data.outcome import Binary
from cytodiag.numerics.compiled import exp, kernel
from cytodiag.numerics.logistic import log_loss

# A pull of the slope towards 1. It keeps scores that barely vary from being blown up.
SLOPE_PRIOR = 2.0
LEAST_SLOPE = 0.01  # calibration may flatten a model's scores but never reverse them
MOST_STEPS = 50
SURE = 20.0  # log odds


def soft_clip(scores: Floats) -> Floats:
    """Shrink what lies beyond SURE, keeping the order: naive Bayes can reach a billion."""
    if np.abs(scores).max(initial=0) <= SURE:
        return scores
    kept = np.clip(scores, -SURE, SURE)
    return kept + np.sign(scores) * np.log1p(np.abs(scores - kept))


def soft_labels(truth: Binary) -> Floats:
    """Platt's targets: n cases of a class cannot justify more certainty than (n + 1) / (n + 2)."""
    positives, negatives = truth.totals
    return np.where(truth.y, (positives + 1) / (positives + 2), 1 / (negatives + 2))


def calibrate(scores: Floats, truth: Binary) -> tuple[Floats, Floats, Floats]:
    """For each line of (candidates, rows) scores: its intercept, its slope and the loss left."""
    target, mean = soft_labels(truth), scores.mean(axis=1)
    centred = np.ascontiguousarray(scores - mean[:, None])
    # Newton's method does not overshoot from a flat start, where the curvature is at its largest.
    intercept, slope = np.full(len(scores), logit(truth.prevalence)), np.zeros(len(scores))
    _descend(centred, target, truth.weights, intercept, slope)
    loss = log_loss(intercept[:, None] + slope[:, None] * centred, target, truth.weights)
    return intercept - slope * mean, slope, loss + SLOPE_PRIOR * (slope - 1) ** 2 / 2


@kernel
def _descend(
    scores: Floats, target: Floats, weights: Floats, intercepts: Floats, slopes: Floats
) -> None:
    for line in range(len(scores)):
        for _ in range(MOST_STEPS):
            intercept, slope = intercepts[line], slopes[line]
            by_intercept, by_slope = 0.0, SLOPE_PRIOR * (slope - 1)  # the gradient
            h00, h01, h11 = 0.0, 0.0, SLOPE_PRIOR  # the Hessian
            for row in range(len(target)):
                score = scores[line, row]
                risk = 1 / (1 + exp(-intercept - slope * score))
                error = weights[row] * (risk - target[row])
                variance = weights[row] * risk * (1 - risk)
                by_intercept, by_slope = by_intercept + error, by_slope + error * score
                h00, h01 = h00 + variance, h01 + variance * score
                h11 += variance * score * score
            # With the intercept solved for, the slope's step stands alone and can be bounded.
            by_slope, h11 = by_slope - h01 * by_intercept / h00, h11 - h01 * h01 / h00
            slope_step = max(slope - by_slope / h11, LEAST_SLOPE) - slope
            step = -(by_intercept + h01 * slope_step) / h00
            # One far outlier can still throw a step, so none moves a typical row very far.
            damping = max(1.0, (abs(step) + abs(slope_step) * np.sqrt(h11 / h00)) / 2)
            intercepts[line] = intercept + step / damping
            slopes[line] = slope + slope_step / damping
            if step * step * h00 + slope_step * slope_step * h11 < 1e-6:
                break
