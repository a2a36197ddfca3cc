"""Ridge logistic regression by Newton's method. Each penalty starts from the last one's fit."""

from collections.abc import Sequence

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.families.family import Batch, Calibration, Family, State, Term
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


def describe(
    state: State, columns: Sequence[Term], labels: Sequence[str], calibration: Calibration
) -> str:
    """The calibrated equation in the user's units, with odds ratios.

    A unit can dwarf a column's whole range, so the ratio for one step of its scale is given too.
    """
    shift, slope = calibration
    weights = slope * state["weights"][0] / [column.spread for column in columns]
    intercept = shift + slope * state["intercept"][0, 0] - weights @ [c.centre for c in columns]
    width = max(len(column.name) for column in columns)
    with np.errstate(over="ignore"):
        terms = [
            f"  {weight:+12.6g} * {column.name:<{width}}  odds ratio {np.exp(weight):<9.4g}"
            f" ({np.exp(weight * column.spread):.3g} per {column.spread:.3g})"
            for weight, column in zip(weights, columns, strict=True)
        ]
    return "\n".join([f"log odds of {labels[1]} = {intercept:.6g}", *terms])


FAMILY = Family(
    "logistic",
    fit,
    score,
    settings={"C": positive(1.0)},
    grid=[{"C": [float(f"{c:.3g}") for c in np.logspace(-3, 2, 10)]}],
    shared=("C",),
    describe=describe,
    fractions=True,
    title="ridge logistic regression",
)
