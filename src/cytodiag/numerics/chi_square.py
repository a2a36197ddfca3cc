"""Ranking columns by the chi-square statistic of their contingency table with the class."""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.numerics.bins import bin_codes, bin_edges, class_counts

BINS = 5


def chi_square(x: Floats, y: Floats, bins: int = BINS) -> tuple[Floats, Ints]:
    """Each column's statistic (Gad's equation 3, over bins) and its degrees of freedom."""
    observed = class_counts(bin_codes(x, bin_edges(x, bins)), y, bins)
    in_bin = observed.sum(axis=0)
    expected = in_bin * np.array([1 - y.mean(), y.mean()])[:, None, None]
    terms = (observed - expected) ** 2 / np.where(expected > 0, expected, 1)
    return terms.sum(axis=(0, 2)), (in_bin > 0).sum(axis=1) - 1


def rank_columns(x: Floats, y: Floats, bins: int = BINS) -> Ints:
    """Column numbers, the most dependent on the class first."""
    statistic, freedom = chi_square(x, y, bins)
    # Wilson and Hilferty's normal score, so that a yes/no column competes fairly with a binned one.
    variance = 2 / (9 * np.maximum(freedom, 1))
    score = (np.cbrt(statistic / np.maximum(freedom, 1)) - 1 + variance) / np.sqrt(variance)
    return np.argsort(-np.where(freedom > 0, score, -np.inf), kind="stable")


def rank_in_turns(x: Floats, labels: Floats) -> list[int]:
    """For (classes, rows) labels: each class's best column, then each one's second, and so on."""
    ranked = np.array([rank_columns(x, y) for y in labels])
    return list(dict.fromkeys(ranked.T.ravel().tolist()))


def best_columns(ranking: Ints, features: int | float | str) -> Ints:
    """The first of a ranking, in column order: a count of them, a share, or "all"."""
    if isinstance(features, str):
        return np.sort(ranking)
    count = max(1, round(features * len(ranking))) if isinstance(features, float) else features
    return np.sort(ranking[:count])
