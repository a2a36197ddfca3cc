"""The support vector machine (Anvesh, chapter 6).

One distance matrix serves every gamma, and one kernel matrix every C.
"""

from functools import partial

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.errors import InputError
from cytodiag.families.family import Batch, Candidate, Family, State, places_by
from cytodiag.families.settings import Setting, count, number, one_of, positive
from cytodiag.numerics.distances import gaussian, squared_distances
from cytodiag.numerics.landmarks import solve_on_landmarks
from cytodiag.numerics.svm_dual.path import solve_path
from cytodiag.numerics.svm_dual.table import MOST_COST, TOLERANCE

MOST_ROWS = 10_000  # an exact fit takes up to 24 bytes for each pair of rows
EXACT_ROWS = 2000
MOST_WORK = 3e10  # rows times landmarks squared
TUNING_LANDMARKS = 400
LANDMARKS = Setting(
    "auto", "a number from 10 to 5,000, 'all' or 'auto'", ("auto", "all"), (int,), 10, 5000
)
SHORTCUT = (
    EXACT_ROWS + 1,
    "may have built its function from only some of the training rows (its setting landmarks)",
)


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    given, sign = batch[0], 2 * y - 1
    vectors = _landmarks(x, given["landmarks"], seed)
    if len(vectors) > MOST_ROWS:
        raise InputError(f"An exact SVM takes at most {MOST_ROWS:,} rows, not {len(x):,}.")
    gammas = np.array([_scale(x) if c["gamma"] == "scale" else c["gamma"] for c in batch], float)
    costs = np.array([candidate["C"] for candidate in batch], float)
    duals, intercepts = np.empty((len(batch), len(vectors))), np.empty((len(batch), 1))
    pairs = _pairs(vectors, vectors, given)
    gram = np.empty_like(pairs)
    for gamma, places in places_by(gammas, float).items():
        places.sort(key=costs.__getitem__)
        _kernel(pairs, gamma, given, out=gram)
        if vectors is x:
            # A flexible machine is slow to settle, long after its scores have stopped moving.
            loose = np.clip(0.1 * gamma * costs[places], TOLERANCE, given.get("slack", TOLERANCE))
            solved = solve_path(gram, sign, costs[places], loose)
        else:
            towards = partial(_between, x, vectors, gamma, given)
            solved = solve_on_landmarks(gram, towards, sign, costs[places])
        duals[places], intercepts[places, 0] = solved
    support = duals.any(axis=0)
    return {
        "vectors": vectors[support],
        "duals": duals[:, support],
        "intercepts": intercepts,
        "gammas": gammas,
    }


def _landmarks(x: Floats, asked: int | str, seed: int) -> Floats:
    """The rows that the function may be built from: x itself for the exact machine."""
    if asked == "all" or (asked == "auto" and len(x) <= EXACT_ROWS):
        return x
    usual = max(min(len(x) // 4, int((MOST_WORK / len(x)) ** 0.5)), TUNING_LANDMARKS)
    count = usual if isinstance(asked, str) else asked
    return x[np.random.default_rng(seed).permutation(len(x))[:count]]


def draft(candidate: Candidate, rows: int, landmarks: int = TUNING_LANDMARKS) -> Candidate:
    """The two solvers score on different scales, so tuning uses that of the final fit."""
    if candidate["landmarks"] != "auto":
        return candidate
    return candidate | {"landmarks": landmarks if rows > EXACT_ROWS else "all", "slack": 0.05}


def _between(
    x: Floats, vectors: Floats, gamma: float, given: Candidate, rows: slice, used: Ints
) -> Floats:
    pairs = _pairs(x[rows], vectors[used], given)
    return _kernel(pairs, gamma, given, out=pairs)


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
        "landmarks": LANDMARKS,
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
    raced=True,
    holds_rows=True,
    most_rows=100_000,
    draft=draft,
    shortcut=SHORTCUT,
    title="support vector machine",
)
