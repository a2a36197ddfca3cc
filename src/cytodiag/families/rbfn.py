"""A radial basis function network on k-means centres (Anvesh, chapter 5)."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.families.family import Batch, Candidate, Family, State
from cytodiag.families.settings import count, number, one_of, positive
from cytodiag.numerics.compiled import kernel
from cytodiag.numerics.distances import squared_distances
from cytodiag.numerics.kmeans import kmeans


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    centres = kmeans(x, batch[0]["units"], seed)
    distances = squared_distances(x, centres)
    # The thesis's rule: the largest distance between centres over the root of their number.
    widest = squared_distances(centres, centres).max() or distances.mean() or 1.0
    radii = np.sqrt(widest / len(centres)) * np.array([c["width"] for c in batch])
    weights = [
        _weights(_activations(distances, radius, candidate), 2 * y - 1, candidate, seed)
        for radius, candidate in zip(radii, batch, strict=True)
    ]
    return {"centres": centres, "radii": radii, "weights": np.array(weights)}


def _activations(distances: Floats, radius: float, candidate: Candidate) -> Floats:
    bias = np.full(len(distances), float(candidate["bias"]))
    return np.column_stack([np.exp(-np.maximum(distances, 0) / radius**2), bias])


def _weights(hidden: Floats, y: Floats, candidate: Candidate, seed: int) -> Floats:
    if candidate["training"] == "delta":
        weights = np.random.default_rng(seed).uniform(-0.05, 0.05, hidden.shape[1:])
        # Past this rate a step overshoots its own row and the weights run away.
        rate = min(float(candidate["rate"]), 1 / max((hidden**2).sum(axis=1).max(), 1e-12))
        _delta_rule(hidden, y, weights, rate, candidate["epochs"])
        return weights
    ridge = np.append(np.full(hidden.shape[1] - 1, candidate["penalty"]), 0) + 1e-10
    return np.linalg.solve(hidden.T @ hidden + np.diag(ridge), y @ hidden)


@kernel
def _delta_rule(hidden: Floats, y: Floats, weights: Floats, rate: float, epochs: int) -> None:
    """Algorithm 2, with the update that its printed form leaves out."""
    for _ in range(epochs):
        for row in range(len(y)):
            error = y[row]
            for unit in range(len(weights)):
                error -= weights[unit] * hidden[row, unit]
            for unit in range(len(weights)):
                weights[unit] += rate * error * hidden[row, unit]


def score(state: State, x: Floats, batch: Batch) -> Floats:
    distances = squared_distances(x, state["centres"])
    outputs = [
        _activations(distances, radius, candidate) @ weights
        for radius, weights, candidate in zip(state["radii"], state["weights"], batch, strict=True)
    ]
    return 2 * np.array(outputs)  # aimed at -1 and 1, this is the tangent to the log odds at 0


FAMILY = Family(
    "rbfn",
    fit,
    score,
    settings={
        "units": count(10, most=2000),
        "width": positive(1.0),
        "training": one_of("least-squares", "delta"),
        "penalty": number(0.0, least=0),
        "rate": positive(0.1),
        "epochs": count(100),
        "bias": one_of(True, False),
    },
    grid=[
        {
            "units": [5, 10, 20, 40],
            "width": [1.0, 2.0, 4.0],
            "penalty": [0.001, 0.3],
            "scaling": ["clipped"],
        }
    ],
    shared=("width", "training", "penalty", "rate", "epochs", "bias"),
    raced=True,
    holds_rows=True,  # a cluster of one is that patient's row
    most_rows=20_000,
    title="radial basis function network",
)
