"""Ridge logistic regression by Newton's method. Each penalty starts from the last one's fit."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import positive
from cytodiag.numerics.logistic import fit_logistic, in_row_space


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    x, axes = in_row_space(x)
    design = np.column_stack([np.ones(len(x)), x])
    penalised = np.arange(design.shape[1]) > 0
    fits = np.empty((len(batch), design.shape[1]))
    start = np.zeros(design.shape[1])
    for place in np.argsort([candidate["C"] for candidate in batch]):
        start = fits[place] = fit_logistic(design, y, penalised / batch[place]["C"], start)
    weights = fits[:, 1:] if axes is None else fits[:, 1:] @ axes
    return {"intercept": fits[:, :1], "weights": weights}


def score(state: State, x: Floats, batch: Batch) -> Floats:
    return state["intercept"] + state["weights"] @ x.T


FAMILY = Family(
    "logistic",
    fit,
    score,
    settings={"C": positive(1.0)},
    grid=[{"C": [float(f"{c:.3g}") for c in np.logspace(-3, 2, 10)]}],
    shared=("C",),
    linear=True,
    fractions=True,
    title="ridge logistic regression",
)
