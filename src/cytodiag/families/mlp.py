"""A multilayer perceptron of sigmoid units (Anvesh, chapter 4).

`training="online"` is the thesis's Algorithm 1: one row at a time in the given order, squared
error, a fixed rate. The default is Adam on the log loss with a weight penalty, in small batches.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import Batch, Candidate, Family, State
from cytodiag.families.settings import count, layer_sizes, number, one_of, positive
from cytodiag.numerics.compiled import exp, exp32, inlined, kernel
from cytodiag.numerics.logistic import in_row_space
from cytodiag.numerics.products import multiply, multiply_rows, padded

BATCH_ROWS = 128
LEAST_STEPS = 150  # a small table gets more epochs, or Adam would stop short
MOST_AXES = 400  # a wide table is trained in the span of its rows, unless finding that costs more
ONE = np.float32(1)  # a plain 1 would turn single precision into double


class Batches(NamedTuple):
    by_column: Floats  # (batches, columns + 1, rows), ending in ones for the bias
    by_row: Floats  # the same as (batches, rows, columns + 1)
    targets: Floats


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    online = batch[0]["training"] == "online"
    columns, rows, axes = x.shape[1], batch[0].get("rows", len(x)), None
    if not online and rows <= min(columns / 3, MOST_AXES):
        x, axes = in_row_space(x)
    # Adam's own noise dwarfs the rounding of single precision, which is twice as fast.
    precision: type[np.floating] = np.float64 if online else np.float32
    data = _batches(x.astype(precision), y.astype(precision), online, seed)
    networks = []
    for candidate in batch:
        widths = np.array([x.shape[1], *np.atleast_1d(candidate["hidden"]), 1])
        weights = initial_weights(widths, online, seed, columns).astype(precision)
        steps = candidate["epochs"] * len(data.targets)
        rate, penalty = _rate(candidate, widths, columns), candidate["penalty"] / len(x)
        steps = steps if online else max(steps, LEAST_STEPS)
        signals = np.zeros((2, (widths[1:] + 1).sum() * data.by_column.shape[2]), precision)
        signals[0] = 1
        moments = np.zeros((3, len(weights)), precision)
        _train(data, widths, weights, steps, rate, penalty, online, signals, moments)
        first, *later = layers_of(weights.astype(float), widths)
        if axes is not None:
            first = np.column_stack([first[:, :-1] @ axes, first[:, -1]])
        networks.append([first, *later])
    return {"networks": networks}


def draft(candidate: Candidate, rows: int) -> Candidate:
    """Inner fits have fewer rows, but must be trained in the way that the final one is."""
    return candidate | {"rows": rows}


def _rate(candidate: Candidate, widths: Ints, columns: int) -> float:
    if candidate["rate"] != "auto":
        return float(candidate["rate"])
    # Adam moves every weight at once, so a unit with many inputs needs shorter steps.
    inputs = max(np.sqrt(widths[0] * columns), widths.max())
    return 0.1 if candidate["training"] == "online" else min(0.05, 3 / float(inputs))


def _batches(x: Floats, y: Floats, online: bool, seed: int) -> Batches:
    inputs = np.column_stack([x, np.ones_like(y)])
    if online:
        return Batches(inputs[:, :, None].copy(), inputs[:, None].copy(), y[:, None].copy())
    batches = -(-len(x) // BATCH_ROWS)
    shuffled = np.random.default_rng(seed).permutation(len(x))
    order = np.resize(shuffled, (batches, -(-len(x) // batches)))
    return Batches(padded(inputs[order].transpose(0, 2, 1)), padded(inputs[order]), y[order])


def initial_weights(widths: Ints, online: bool, seed: int, columns: int = 0) -> Floats:
    """Small random values for the thesis's algorithm; Glorot's rule otherwise.

    `columns` are those of the table, where the inputs are fewer axes that stand for them.
    """
    rng, fans = np.random.default_rng(seed), widths[:-1] + widths[1:]
    fans[0] += max(columns - widths[0], 0)
    sizes = widths[1:] * (widths[:-1] + 1)
    return rng.uniform(-1, 1, sizes.sum()) * (0.05 if online else np.sqrt(6 / fans).repeat(sizes))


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
    data: Batches,
    widths: Ints,
    weights: Floats,
    steps: int,
    rate: float,
    penalty: float,
    online: bool,
    signals: Floats,
    moments: Floats,
) -> None:
    cases, last = data.targets.shape[1], len(widths) - 1
    rows = data.by_column.shape[2]  # with the padding, whose deltas stay 0
    # Layer after layer, each (units + 1, rows); the extra unit stays 1 and feeds the biases.
    outputs, deltas = signals[0], signals[1]
    gradient, mean, square = moments[0], moments[1], moments[2]
    for step in range(steps):
        batch = step % len(data.targets)
        below, weight_at, unit_at = data.by_column[batch], 0, 0
        for layer in range(1, last + 1):
            units = widths[layer]
            matrix = _block(weights, weight_at, units, len(below))
            multiply(matrix, below, _block(outputs, unit_at, units, rows))
            _squash(outputs[unit_at : unit_at + units * rows], online)
            below = _block(outputs, unit_at, units + 1, rows)
            weight_at, unit_at = weight_at + matrix.size, unit_at + below.size

        unit_at -= 2 * rows
        for row in range(cases):
            output = below[0, row]
            slope = output * (1 - output) if online else 1 / cases
            deltas[unit_at + row] = slope * (output - data.targets[batch, row])
        for layer in range(last, 0, -1):
            units, feeds = widths[layer], widths[layer - 1] + 1
            delta = _block(deltas, unit_at, units, rows)
            weight_at, unit_at = weight_at - units * feeds, unit_at - feeds * rows
            matrix = _block(weights, weight_at, units, feeds)
            change = _block(gradient, weight_at, units, feeds)
            if layer == 1:
                multiply(delta, data.by_row[batch], change)
            else:
                multiply_rows(delta, _block(outputs, unit_at, feeds, rows), change)
                multiply(matrix.T, delta, _block(deltas, unit_at, feeds, rows))
                _through_sigmoid(deltas[unit_at:], outputs[unit_at : unit_at + feeds * rows])
            if not online:
                _penalise(change, matrix, penalty)

        if online:
            for at in range(len(weights)):
                weights[at] -= rate * gradient[at]
        else:
            _adam(weights, gradient, mean, square, step + 1.0, rate * (1 - step / steps))


@inlined
def _squash(sums: Floats, precisely: bool) -> None:
    if precisely:
        for at in range(len(sums)):
            sums[at] = 1 / (1 + exp(-sums[at]))
    else:
        for at in range(len(sums)):
            sums[at] = ONE / (ONE + exp32(np.float32(-sums[at])))


@inlined
def _through_sigmoid(deltas: Floats, outputs: Floats) -> None:
    for at in range(len(outputs)):
        deltas[at] *= outputs[at] * (ONE - outputs[at])


@inlined
def _penalise(change: Floats, matrix: Floats, penalty: float) -> None:
    for unit in range(matrix.shape[0]):
        for feed in range(matrix.shape[1] - 1):  # the bias goes free
            change[unit, feed] += np.float32(penalty) * matrix[unit, feed]


@inlined
def _adam(
    weights: Floats, gradient: Floats, mean: Floats, square: Floats, step: float, rate: float
) -> None:
    length = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    for at in range(len(weights)):
        power = gradient[at] * gradient[at] + np.float32(1e-16)
        mean[at] += np.float32(0.1) * (gradient[at] - mean[at])
        square[at] += np.float32(0.01) * (power - square[at])
        weights[at] -= length * mean[at] / np.sqrt(square[at])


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
    raced=True,
    draft=draft,
    fractions=True,
    title="multilayer perceptron",
)
