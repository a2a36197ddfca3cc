"""A multilayer perceptron of sigmoid units (Anvesh, chapter 4).

`training="online"` is the thesis's Algorithm 1: one row at a time in the given order, squared
error, a fixed rate. The default is Adam on the log loss with a weight penalty, in small batches.
"""

from itertools import pairwise

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import Batch, Candidate, Family, State
from cytodiag.families.settings import count, layer_sizes, number, one_of, positive
from cytodiag.numerics.compiled import exp, inlined, kernel

BATCH_ROWS = 128
LEAST_STEPS = 150  # a small table gets more epochs, or Adam would stop short


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    online = batch[0]["training"] == "online"
    inputs, targets = _batches(x, y, online, seed)
    networks = []
    for candidate in batch:
        widths = np.array([x.shape[1], *np.atleast_1d(candidate["hidden"]), 1])
        weights = initial_weights(widths, online, seed)
        steps = candidate["epochs"] * len(inputs)
        rate, penalty = _rate(candidate, widths), candidate["penalty"] / len(x)
        steps = steps if online else max(steps, LEAST_STEPS)
        _train(inputs, targets, widths, weights, steps, rate, penalty, online)
        networks.append(layers_of(weights, widths))
    return {"networks": networks}


def _rate(candidate: Candidate, widths: Ints) -> float:
    if candidate["rate"] != "auto":
        return float(candidate["rate"])
    # Adam moves every weight at once, so a unit with many inputs needs shorter steps.
    return 0.1 if candidate["training"] == "online" else min(0.05, 3 / float(widths.max()))


def _batches(x: Floats, y: Floats, online: bool, seed: int) -> tuple[Floats, Floats]:
    """Inputs (batches, columns + 1, rows), ending in a row of ones for the bias, and targets."""
    order = np.arange(len(x))[:, None]
    if not online:
        batches = -(-len(x) // BATCH_ROWS)
        shuffled = np.random.default_rng(seed).permutation(len(x))
        order = np.resize(shuffled, (batches, -(-len(x) // batches)))
    return np.column_stack([x, np.ones(len(x))])[order].transpose(0, 2, 1).copy(), y[order]


def initial_weights(widths: Ints, online: bool, seed: int) -> Floats:
    """Small random values for the thesis's algorithm; Glorot's rule otherwise."""
    rng = np.random.default_rng(seed)
    return np.concatenate(
        [
            rng.uniform(-1, 1, out * (into + 1)) * (0.05 if online else np.sqrt(6 / (into + out)))
            for into, out in pairwise(widths)
        ]
    )


def layers_of(weights: Floats, widths: Ints) -> list[Floats]:
    """One (units, inputs + 1) matrix for each layer; its last column is the bias."""
    parts = np.split(weights, np.cumsum(widths[1:] * (widths[:-1] + 1))[:-1])
    return [part.reshape(units, -1) for part, units in zip(parts, widths[1:], strict=True)]


def score(state: State, x: Floats, batch: Batch) -> Floats:
    scores = np.empty((len(batch), len(x)))
    for place, layers in enumerate(state["networks"]):
        signal = x.T
        for layer in layers[:-1]:
            signal = expit(layer[:, :-1] @ signal + layer[:, -1:])
        scores[place] = layers[-1][0, :-1] @ signal + layers[-1][0, -1]
    return scores


@inlined
def _block(flat: Floats, start: int, rows: int, columns: int) -> Floats:
    return flat[start : start + rows * columns].reshape(rows, columns)


@kernel
def _train(
    inputs: Floats,
    targets: Floats,
    widths: Ints,
    weights: Floats,
    steps: int,
    rate: float,
    penalty: float,
    online: bool,
) -> None:
    rows, last = inputs.shape[2], len(widths) - 1
    room = 0
    for layer in range(1, last + 1):
        room += (widths[layer] + 1) * rows
    # Layer after layer, each (units + 1, rows); the extra unit stays 1 and feeds the biases.
    outputs, deltas = np.empty(room), np.empty(room)
    gradient, mean, square = np.empty(len(weights)), np.empty(len(weights)), np.empty(len(weights))
    outputs[:], mean[:], square[:] = 1, 0, 0
    for step in range(steps):
        batch = step % len(inputs)
        below, weight_at, unit_at = inputs[batch], 0, 0
        for layer in range(1, last + 1):
            units = widths[layer]
            matrix = _block(weights, weight_at, units, len(below))
            np.dot(matrix, below, _block(outputs, unit_at, units, rows))
            _squash(outputs[unit_at : unit_at + units * rows])
            below = _block(outputs, unit_at, units + 1, rows)
            weight_at, unit_at = weight_at + matrix.size, unit_at + below.size

        unit_at -= 2 * rows
        for row in range(rows):
            output = below[0, row]
            slope = output * (1 - output) if online else 1 / rows
            deltas[unit_at + row] = slope * (output - targets[batch, row])
        for layer in range(last, 0, -1):
            units, feeds = widths[layer], widths[layer - 1] + 1
            delta = _block(deltas, unit_at, units, rows)
            weight_at, unit_at = weight_at - units * feeds, unit_at - feeds * rows
            below = _block(outputs, unit_at, feeds, rows) if layer > 1 else inputs[batch]
            matrix = _block(weights, weight_at, units, feeds)
            change = _block(gradient, weight_at, units, feeds)
            np.dot(delta, below.T, change)
            if layer > 1:
                np.dot(matrix.T, delta, _block(deltas, unit_at, feeds, rows))
                _through_sigmoid(deltas[unit_at:], outputs[unit_at : unit_at + feeds * rows])
            if not online:
                _penalise(change, matrix, penalty)

        if online:
            for at in range(len(weights)):
                weights[at] -= rate * gradient[at]
        else:
            _adam(weights, gradient, mean, square, step + 1.0, rate * (1 - step / steps))


@inlined
def _squash(sums: Floats) -> None:
    for at in range(len(sums)):
        sums[at] = 1 / (1 + exp(-sums[at]))


@inlined
def _through_sigmoid(deltas: Floats, outputs: Floats) -> None:
    for at in range(len(outputs)):
        deltas[at] *= outputs[at] * (1 - outputs[at])


@inlined
def _penalise(change: Floats, matrix: Floats, penalty: float) -> None:
    for unit in range(matrix.shape[0]):
        for feed in range(matrix.shape[1] - 1):  # the bias goes free
            change[unit, feed] += penalty * matrix[unit, feed]


@inlined
def _adam(
    weights: Floats, gradient: Floats, mean: Floats, square: Floats, step: float, rate: float
) -> None:
    rate *= np.sqrt(1 - 0.99**step) / (1 - 0.9**step)
    for at in range(len(weights)):
        mean[at] += 0.1 * (gradient[at] - mean[at])
        square[at] += 0.01 * (gradient[at] * gradient[at] - square[at])
        weights[at] -= rate * mean[at] / np.sqrt(square[at] + 1e-16)


FAMILY = Family(
    "mlp",
    fit,
    score,
    settings={
        "hidden": layer_sizes(10),
        "penalty": number(0.5, least=0),
        "training": one_of("adam", "online"),
        "rate": positive("auto"),
        "epochs": count(30),
    },
    grid=[{"hidden": [5, 10, 25], "scaling": ["clipped", "rank"]}],
    shared=("hidden", "penalty", "rate", "epochs"),
    title="multilayer perceptron",
)
