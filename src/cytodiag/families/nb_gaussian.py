"""Naive Bayes with a normal density for each class and column (Anvesh, section 2.2.1)."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import positive
from cytodiag.numerics.logistic import log_odds


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    classes = x[y == 0], x[y == 1]
    variance = np.array([rows.var(axis=0) for rows in classes])
    widest = x.var(axis=0).max() or 1.0
    return {
        "prior": np.array([log_odds(y.sum(), len(y))]),
        "mean": np.array([rows.mean(axis=0) for rows in classes]),  # (2, columns)
        "variance": np.stack([variance + c["smoothing"] * widest for c in batch], axis=1),
    }


def score(state: State, x: Floats, batch: Batch) -> Floats:
    negative, positive = (
        (1 / variance) @ ((x - mean) ** 2).T + np.log(variance).sum(axis=1, keepdims=True)
        for mean, variance in zip(state["mean"], state["variance"], strict=True)
    )
    return state["prior"] + (negative - positive) / 2


FAMILY = Family(
    "nb-gaussian",
    fit,
    score,
    settings={"smoothing": positive(1e-9)},
    grid=[{"smoothing": [1e-9, 0.01, 0.1, 1.0], "scaling": ["clipped"]}],
    shared=("smoothing",),
    title="Gaussian naive Bayes",
)
