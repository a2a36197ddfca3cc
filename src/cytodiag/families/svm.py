"""The support vector machine (Anvesh, chapter 6).

One distance matrix serves every gamma, and one kernel matrix every C.
"""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.errors import InputError
from cytodiag.families.family import Batch, Candidate, Family, State, places_by
from cytodiag.families.settings import count, number, one_of, positive
from cytodiag.numerics.distances import gaussian, squared_distances
from cytodiag.numerics.svm_dual.path import solve_path
from cytodiag.numerics.svm_dual.table import MOST_COST

MOST_ROWS = 10_000  # a fit takes up to 24 bytes for each pair of rows


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    if len(x) > MOST_ROWS:
        raise InputError(f"An SVM takes at most {MOST_ROWS:,} rows, not {len(x):,}. Use a sample.")
    gammas = np.array([_scale(x) if c["gamma"] == "scale" else c["gamma"] for c in batch], float)
    costs = np.array([candidate["C"] for candidate in batch], float)
    duals, intercepts = np.empty((len(batch), len(x))), np.empty((len(batch), 1))
    pairs = _pairs(x, x, batch[0])
    gram = np.empty_like(pairs)
    for gamma, places in places_by(gammas, float).items():
        places.sort(key=costs.__getitem__)
        _kernel(pairs, gamma, batch[0], out=gram)
        duals[places], intercepts[places, 0] = solve_path(gram, 2 * y - 1, costs[places])
    support = duals.any(axis=0)
    return {
        "vectors": x[support],
        "duals": duals[:, support],
        "intercepts": intercepts,
        "gammas": gammas,
    }


def score(state: State, x: Floats, batch: Batch) -> Floats:
    pairs = _pairs(x, state["vectors"], batch[0])
    gram, scores = np.empty_like(pairs), np.empty((len(batch), len(x)))
    for gamma, places in places_by(state["gammas"], float).items():
        scores[places] = state["duals"][places] @ _kernel(pairs, gamma, batch[0], out=gram).T
    return scores + state["intercepts"]


def _scale(x: Floats) -> float:
    return 1 / (x.shape[1] * (x.var() or 1.0))


def _pairs(a: Floats, b: Floats, given: Candidate) -> Floats:
    """The part of the kernel that does not depend on gamma."""
    return squared_distances(a, b) if given["kernel"] == "rbf" else a @ b.T


def _kernel(pairs: Floats, gamma: float, given: Candidate, out: Floats) -> Floats:
    match given["kernel"]:
        case "rbf":
            gaussian(pairs, gamma, out)
            return out
        case "polynomial":
            return np.power(gamma * pairs + given["coef0"], given["degree"], out=out)
        case "sigmoid":
            return np.tanh(gamma * pairs + given["coef0"], out=out)
    return np.positive(pairs, out=out)


FAMILY = Family(
    "svm",
    fit,
    score,
    settings={
        "kernel": one_of("rbf", "linear", "polynomial", "sigmoid"),
        "C": positive(1.0, most=MOST_COST),
        "gamma": positive("scale"),
        "degree": count(3, most=10),
        "coef0": number(0.0),
    },
    grid=[
        {
            "C": [0.1, 1, 10, 100, 1000],
            "gamma": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3],
            "scaling": ["clipped"],
        },
        # On a wide table every fixed gamma is too large.
        {"C": [1, 10], "gamma": ["scale"], "scaling": ["clipped"]},
    ],
    shared=("C", "gamma"),
    holds_rows=True,
    most_rows=1500,
    title="support vector machine",
)
