"""Naive Bayes from smoothed counts, with bins for continuous columns (Anvesh, section 2.1)."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import categories, count, positive, scaling
from cytodiag.numerics.bins import MOST_BINS, bin_codes, bin_edges, class_counts
from cytodiag.numerics.logodds import log_odds


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    edges = bin_edges(x, batch[0]["bins"])
    counts = class_counts(bin_codes(x, edges), y, batch[0]["bins"])  # (2, columns, bins)
    used = np.isfinite(edges).sum(axis=1, keepdims=True) + 1
    added = np.array([candidate["smoothing"] for candidate in batch])[:, None, None, None]
    shares = (counts + added) / (counts.sum(axis=2, keepdims=True) + added * used)
    return {
        "prior": np.array([log_odds(y.sum(), len(y))]),
        "edges": edges,
        "evidence": np.log(shares[:, 1] / shares[:, 0]),  # (candidates, columns, bins)
    }


def score(state: State, x: Floats, batch: Batch) -> Floats:
    codes = bin_codes(x, state["edges"])
    return state["prior"] + state["evidence"][:, np.arange(len(codes))[:, None], codes].sum(axis=1)


FAMILY = Family(
    "nb-discrete",
    fit,
    score,
    settings={
        "bins": count(10, least=2, most=MOST_BINS),
        "smoothing": positive(1.0),
        "scaling": scaling("none"),
        "categories": categories("rate"),  # one column for each feature, as the method assumes
    },
    grid=[{"bins": [3, 5, 10], "smoothing": [0.3, 1.0, 5.0]}],
    shared=("smoothing",),
)
