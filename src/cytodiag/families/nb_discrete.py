"""Naive Bayes from smoothed counts, with bins for continuous columns (Anvesh, section 2.1)."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import categories, count, number, positive, scaling
from cytodiag.numerics.bins import MOST_BINS, bin_codes, bin_edges, class_counts
from cytodiag.numerics.logistic import log_odds


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    edges = bin_edges(x, batch[0]["bins"])
    counts = class_counts(bin_codes(x, edges), y, batch[0]["bins"])  # (2, columns, bins)
    used = np.arange(counts.shape[2]) <= np.isfinite(edges).sum(axis=1, keepdims=True)
    shares = np.array([_blurred(counts, c["blur"]) + c["smoothing"] for c in batch])
    shares /= (shares * used).sum(axis=3, keepdims=True)
    return {
        "prior": np.array([log_odds(y.sum(), len(y))]),
        "edges": edges,
        "evidence": np.log(shares[:, 1] / shares[:, 0]),  # (candidates, columns, bins)
    }


def _blurred(counts: Floats, width: float) -> Floats:
    """Each bin also counts the rows of the others, by a Gaussian of their distance in rank."""
    if not width:
        return counts.astype(float)
    rows = counts.sum(axis=0)
    ranks = (rows.cumsum(axis=1) - rows / 2) / rows.sum(axis=1, keepdims=True)
    nearness = np.exp(-(((ranks[:, :, None] - ranks[:, None, :]) / width) ** 2) / 2)
    return (nearness @ counts[..., None])[..., 0]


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
        "blur": number(0, least=0),
        "scaling": scaling("none"),
        "categories": categories("rate"),  # one column for each feature, as the method assumes
    },
    grid=[{"bins": [32], "blur": [0.04, 0.1, 0.2], "smoothing": [5.0]}],
    shared=("smoothing", "blur"),
    fractions=True,
    title="discretised naive Bayes",
)
