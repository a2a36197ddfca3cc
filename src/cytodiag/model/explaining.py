"""Each feature's contribution to a case's log odds: Shapley values, by sampling orders.

A case's features are revealed one by one, starting from a row with every cell imputed, and each
gets the change that it brings. That needs only predictions, so it serves every family, and no
patient's row. The orders are fixed, so a case is explained the same alone and in a batch.
"""

from collections.abc import Callable

import numpy as np

from cytodiag.arrays import Floats

STEPS = 500  # predictions for each case, about; at least one order and its reverse
MOST_CELLS = 2_000_000  # held at a time


def contributions(log_odds: Callable[[Floats], Floats], x: Floats) -> Floats:
    """(rows, features). A row sums to its log odds less those of the all-imputed row."""
    features = x.shape[1]
    rng = np.random.default_rng(0)
    orders = [rng.permutation(features) for _ in range(max(1, STEPS // (2 * features)))]
    # With its reverse, an order shares any interaction of two features exactly.
    turns = np.array(orders + [features - 1 - order for order in orders])  # each feature's step
    start = log_odds(np.full((1, features), np.nan))[0]
    out = np.empty(x.shape)
    size = max(1, MOST_CELLS // (turns.size * features))
    for first in range(0, len(x), size):
        gains = np.diff(_paths(log_odds, x[first : first + size], turns), prepend=start)
        out[first : first + size] = np.take_along_axis(gains, turns[None], axis=2).mean(axis=1)
    return out


def _paths(log_odds: Callable[[Floats], Floats], x: Floats, turns: Floats) -> Floats:
    """(rows, orders, steps): the log odds after each step."""
    features = x.shape[1]
    size = max(1, MOST_CELLS // (len(x) * turns.size))
    parts = []
    for steps in np.split(np.arange(features), range(size, features, size)):
        known = turns[:, None, :] <= steps[:, None]  # (orders, steps, features)
        rows = np.where(known, x[:, None, None, :], np.nan)
        parts.append(log_odds(rows.reshape(-1, features)).reshape(rows.shape[:3]))
    return np.concatenate(parts, axis=2)
