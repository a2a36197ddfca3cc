"""Gad's SVM-Kmeans: k-means, then chi-square selection, then an RBF SVM.

The paper can be read in two ways. With `reading="membership"` a row's cluster joins its features;
with `"centres"` the SVM trains on each class's cluster centres.
"""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.families import svm
from cytodiag.families.family import Batch, Candidate, Family, State, places_by
from cytodiag.families.settings import FEATURES, count, one_of, positive, scaling
from cytodiag.numerics.chi_square import best_columns, rank_columns
from cytodiag.numerics.kmeans import kmeans, nearest_centre
from cytodiag.numerics.svm_dual.table import MOST_COST

TUNING_LANDMARKS = 200  # its kernels are smoother than those of the plain machine


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    ranking, clusters = rank_columns(x, y), batch[0]["k"]
    state: State = {}
    if batch[0]["reading"] == "membership":
        state["centres"] = kmeans(x, clusters, seed)
    else:
        centres = [kmeans(x[y == label], clusters, seed) for label in (0, 1)]
        x, y = np.vstack(centres), np.repeat([0.0, 1.0], [len(part) for part in centres])
    membership = _membership(state, x)
    state["machines"], state["columns"] = [], []
    for places, machines in _machine_batches(batch):
        columns = best_columns(ranking, batch[places[0]]["features"])
        state["columns"].append(columns)
        state["machines"].append(svm.fit(_inputs(x, columns, membership), y, machines, seed))
    return state


def score(state: State, x: Floats, batch: Batch) -> Floats:
    membership, scores = _membership(state, x), np.empty((len(batch), len(x)))
    for (places, machines), columns, machine in zip(
        _machine_batches(batch), state["columns"], state["machines"], strict=True
    ):
        scores[places] = svm.score(machine, _inputs(x, columns, membership), machines)
    return scores


def draft(candidate: Candidate, rows: int) -> Candidate:
    on_rows = candidate["reading"] == "membership"
    return svm.draft(candidate, rows, TUNING_LANDMARKS) if on_rows else candidate


def selected(state: State) -> Ints:
    return state["columns"][0]


def needed(state: State) -> Ints | None:
    """A row's cluster depends on every column."""
    return None if "centres" in state else selected(state)


def _machine_batches(batch: Batch) -> list[tuple[list[int], Batch]]:
    """The candidates that keep the same features, as batches for the SVM."""
    groups = places_by(batch, lambda candidate: repr(candidate["features"])).values()
    return [(places, [batch[at] | {"kernel": "rbf"} for at in places]) for places in groups]


def _membership(state: State, x: Floats) -> Floats:
    """One indicator for each cluster; no column under the other reading."""
    if "centres" not in state:
        return np.empty((len(x), 0))
    return np.eye(len(state["centres"]))[nearest_centre(x, state["centres"])]


def _inputs(x: Floats, columns: Ints, membership: Floats) -> Floats:
    return np.hstack([x[:, columns], membership])


FAMILY = Family(
    "svm-kmeans",
    fit,
    score,
    settings={
        "reading": one_of("membership", "centres"),
        "k": count(2, most=1000),
        "features": FEATURES,
        "C": positive(10.0, most=MOST_COST),
        "gamma": positive("scale"),
        "landmarks": svm.LANDMARKS,
        "scaling": scaling("minmax"),
    },
    grid=[
        {
            "reading": ["membership", "centres"],
            "k": [2, 4, 5, 6, 8],
            "features": [0.33, 0.67, "all"],
            "C": [1, 10, 100],
            "gamma": [0.03, 0.3],
        }
    ],
    shared=("features", "C", "gamma"),
    raced=True,
    holds_rows=True,
    most_rows=100_000,
    draft=draft,
    shortcut=svm.SHORTCUT,
    selected=selected,
    needed=needed,
    title="support vector machine with k-means",
)
