"""Ridge Cox regression. It learns from the whole follow-up, and gives the risk by the horizon."""

import numpy as np
from scipy.special import exprel

from cytodiag.arrays import Floats
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import positive
from cytodiag.numerics.cox import RiskSets
from cytodiag.numerics.logistic import in_row_space


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    x, axes = in_row_space(x)
    sets = RiskSets.of(x, *y.T)
    fits = np.empty((len(batch), x.shape[1]))
    start: Floats = np.zeros(x.shape[1])
    for place in np.argsort([candidate["C"] for candidate in batch]):
        start = fits[place] = sets.fit(1 / batch[place]["C"], start)
    intercepts = np.array([[sets.log_hazard(weights, until=1)] for weights in fits])
    return {"intercept": intercepts, "weights": fits if axes is None else fits @ axes}


def score(state: State, x: Floats, batch: Batch) -> Floats:
    """The log odds of 1 - exp(-hazard), in a form that neither a high nor a low one overflows."""
    log_hazard = state["intercept"] + state["weights"] @ x.T
    hazard = np.exp(np.minimum(log_hazard, 30))
    return hazard + np.minimum(log_hazard, 30) + np.log(exprel(-hazard))


FAMILY = Family(
    "cox",
    fit,
    score,
    settings={"C": positive(1.0)},
    grid=[{"C": [float(f"{c:.3g}") for c in np.logspace(-3.5, 1, 10)]}],
    shared=("C",),
    timed=True,
    linear=True,
    title="ridge Cox regression",
)
