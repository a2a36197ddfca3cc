"""Naive Bayes from smoothed counts, with bins for continuous columns (Anvesh, section 2.1)."""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import categories, count, number, positive, scaling
from cytodiag.numerics.bins import MOST_BINS, bin_codes, bin_edges, class_counts
from cytodiag.numerics.compiled import checked_kernel, exp, kernel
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
    rows, blurred = counts.sum(axis=0), np.empty(counts.shape)
    ranks = (rows.cumsum(axis=1) - rows / 2) / rows.sum(axis=1, keepdims=True)
    _blur(counts, ranks / width, blurred)
    return blurred


@kernel
def _blur(counts: Floats, ranks: Floats, out: Floats) -> None:
    for column in range(len(ranks)):
        for at in range(ranks.shape[1]):
            negative = positive = 0.0
            for other in range(ranks.shape[1]):
                gap = ranks[column, at] - ranks[column, other]
                nearness = exp(-gap * gap / 2)
                negative += nearness * counts[0, column, other]
                positive += nearness * counts[1, column, other]
            out[0, column, at], out[1, column, at] = negative, positive


def score(state: State, x: Floats, batch: Batch) -> Floats:
    scores = np.zeros((len(state["evidence"]), len(x)))
    _add_evidence(state["evidence"], bin_codes(x, state["edges"]), scores)
    return state["prior"] + scores


@checked_kernel
def _add_evidence(evidence: Floats, codes: Ints, scores: Floats) -> None:
    for candidate in range(len(scores)):
        for column in range(len(codes)):
            for row in range(codes.shape[1]):
                scores[candidate, row] += evidence[candidate, column, codes[column, row]]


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
