"""Between probabilities and log odds."""

import numpy as np

from cytodiag.arrays import Floats


def expit(score: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-score, 700)))


def log_odds(positives: Floats, total: Floats | float, prior: float = 0.0) -> Floats:
    """The log odds of a count, with `prior` cases added to each class."""
    return np.log((positives + prior) / (total - positives + prior))


def log_loss(score: Floats, target: Floats) -> Floats:
    """The summed loss of log odds along the last axis."""
    return (np.log1p(np.exp(-np.abs(score))) + np.maximum(score, 0) - target * score).sum(axis=-1)
