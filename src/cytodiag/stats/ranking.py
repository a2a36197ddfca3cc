"""How well risks order the cases: the AUC and the curves behind it."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.outcome import Binary


def auc(truth: Binary, risk: Floats) -> float:
    """The chance that a positive case outranks a negative one, with a tie counting half."""
    y, weights = truth.y, truth.weights
    return float(_share_below(risk[y], risk[~y], weights[~y]) @ weights[y] / weights[y].sum())


def auc_influence(truth: Binary, risk: Floats) -> Floats:
    """Each row's share in the AUC's sampling error, from DeLong's placement values."""
    y, weights, influence = truth.y, truth.weights, np.empty(len(truth))
    for own, sign in (y, 1), (~y, -1):
        placed = sign * _share_below(risk[own], risk[~own], weights[~own])
        shares = weights[own] / weights[own].sum()
        influence[own] = (placed - placed @ shares) * shares
    return influence


def positives_at(truth: Binary, risk: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
    """The true and the false positives when risks at or above each threshold are called so."""
    sides = (_cumulative(risk[own], truth.weights[own]) for own in (truth.y, ~truth.y))
    true, false = (below[-1] - below[rising.searchsorted(thresholds)] for rising, below in sides)
    return true, false


def _share_below(values: Floats, others: Floats, weights: Floats) -> Floats:
    rising, below = _cumulative(others, weights)
    both = below[rising.searchsorted(values, "left")] + below[rising.searchsorted(values, "right")]
    return both / (2 * below[-1])


def _cumulative(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The values in rising order, and the weight before each place."""
    order = values.argsort()
    return values[order], np.concatenate([[0], weights[order].cumsum()])
