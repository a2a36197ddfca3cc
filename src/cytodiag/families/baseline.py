"""No skill: every row gets the prevalence of the training rows."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import scaling
from cytodiag.numerics.logistic import log_odds


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    return {"prior": np.array([log_odds(y.sum(), len(y))])}


def score(state: State, x: Floats, batch: Batch) -> Floats:
    return np.full((len(batch), len(x)), state["prior"][0])


FAMILY = Family(
    "baseline",
    fit,
    score,
    {"scaling": scaling("none")},
    grid=[{}],
    uses_features=False,
    fractions=True,
    title="prevalence alone",
)
