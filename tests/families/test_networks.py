import math
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit
from sklearn.linear_model import Ridge

from cytodiag.families import mlp


def first_layers(widths, online):
    return mlp.layers_of(mlp.initial_weights(np.array(widths), online, 0), np.array(widths))


def algorithm_1(layers, examples, rate, epochs):
    """The thesis's backpropagation, line by line. A unit is a list of weights, its bias last."""
    for _ in range(epochs):
        for row, target in examples:
            signals = [[*row, 1]]
            for layer in layers:
                sums = [sum(w * s for w, s in zip(u, signals[-1], strict=True)) for u in layer]
                signals.append([*(1 / (1 + math.exp(-total)) for total in sums), 1])
            o = signals[-1][0]
            deltas = [[o * (1 - o) * (target - o)]]
            for above, outputs in zip(layers[:0:-1], signals[-2:0:-1], strict=True):
                fed = list(zip(above, deltas[0], strict=True))
                hidden = enumerate(outputs[:-1])
                deltas.insert(0, [o * (1 - o) * sum(u[h] * d for u, d in fed) for h, o in hidden])
            for layer, own, inputs in zip(layers, deltas, signals, strict=False):
                for unit, delta in zip(layer, own, strict=True):
                    unit[:] = [w + rate * delta * s for w, s in zip(unit, inputs, strict=True)]
    return layers


def forward(layers, x):
    for layer in layers[:-1]:
        x = expit(x @ layer[:, :-1].T + layer[:, -1])
    return x @ layers[-1][0, :-1] + layers[-1][0, -1]


@pytest.mark.parametrize("hidden", [(4,), (3, 2, 3)])
def test_mlp_agrees_with_the_thesis(cohort, fitted, hidden):
    x, y, new = cohort
    start = [layer.tolist() for layer in first_layers([5, *hidden, 1], online=True)]
    expected = algorithm_1(start, list(zip(x.tolist(), y.tolist(), strict=True)), 0.5, 8)
    pipeline = fitted("mlp", x, y, hidden=hidden, training="online", rate=0.5, epochs=8)
    for ours, theirs in zip(pipeline.state["networks"][0], expected, strict=True):
        assert_allclose(ours, theirs, atol=1e-7)
    assert_allclose(pipeline.score(new)[0], forward(list(map(np.array, expected)), new), atol=1e-6)


@pytest.mark.parametrize("hidden", [(3,), (3, 2, 2)])
def test_mlp_agrees_with_adam_on_a_numerical_gradient(cohort, fitted, hidden):
    x, y, new = cohort[0][:40, :3], cohort[1][:40], cohort[2][:, :3]  # one batch
    widths, steps = [3, *hidden, 1], 200
    ends = np.cumsum([0, *((into + 1) * out for into, out in pairwise(widths))])

    def layers(flat):
        return [
            flat[a:b].reshape(n, -1) for a, b, n in zip(ends, ends[1:], widths[1:], strict=False)
        ]

    def loss(flat):
        score = forward(layers(flat), x)
        penalty = 0.2 * sum((layer[:, :-1] ** 2).sum() for layer in layers(flat)) / 2
        return ((np.logaddexp(0, score) - y * score).sum() + penalty) / len(x)

    weights = np.concatenate([layer.ravel() for layer in first_layers(widths, online=False)])
    mean = square = 0
    for step in range(1, steps + 1):
        nudges = 1e-5 * np.eye(len(weights))
        gradient = np.array([loss(weights + h) - loss(weights - h) for h in nudges]) / 2e-5
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        rate = 0.03 * (1 - (step - 1) / steps)
        weights -= rate * mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.99**step))
    pipeline = fitted("mlp", x, y, hidden=hidden, penalty=0.2, rate=0.03, epochs=steps)
    assert_allclose(pipeline.score(new)[0], forward(layers(weights), new), atol=1e-4)


def test_mlp_learns_what_no_line_separates(fitted):
    x = np.random.default_rng(0).uniform(-2, 2, (1500, 2))
    y = x[:, 0] * x[:, 1] > 0
    score = fitted("mlp", x[:1000], y[:1000], epochs=100).score(x[1000:])[0]
    assert np.mean((score > 0) == y[1000:]) > 0.93


def gaussians(x, centres, width=1.0):
    radius = width * pdist(centres).max() / math.sqrt(len(centres))
    return np.exp(-((cdist(x, centres) / radius) ** 2))


@pytest.mark.parametrize(
    ("width", "penalty", "bias"), [(1, 0, True), (2, 0.3, True), (1, 1, False)]
)
def test_rbfn_agrees_with_ridge_regression(cohort, fitted, width, penalty, bias):
    x, y, new = cohort
    pipeline = fitted("rbfn", x, y, width=width, penalty=penalty, bias=bias)
    hidden, new_hidden = (gaussians(a, pipeline.state["centres"], width) for a in (x, new))
    expected = Ridge(penalty, fit_intercept=bias).fit(hidden, 2.0 * y - 1).predict(new_hidden)
    assert_allclose(pipeline.score(new)[0], 2 * expected, atol=1e-7)


def test_rbfn_agrees_with_the_thesis(cohort, fitted):
    x, y, new = cohort
    pipeline = fitted("rbfn", x, y, units=6, training="delta", rate=0.1, epochs=5, bias=False)
    centres = pipeline.state["centres"]
    weights = np.random.default_rng(0).uniform(-0.05, 0.05, 6).tolist()
    for _ in range(5):  # Algorithm 2
        for inputs, target in zip(gaussians(x, centres).tolist(), 2 * y - 1, strict=True):
            output = sum(w * h for w, h in zip(weights, inputs, strict=True))
            weights = [
                w + 0.1 * (target - output) * h for w, h in zip(weights, inputs, strict=True)
            ]
    assert_allclose(pipeline.score(new)[0], 2 * gaussians(new, centres) @ weights)


def test_mlp_on_a_wide_table_keeps_to_the_span_of_the_rows_and_learns(fitted):
    rng = np.random.default_rng(0)
    y = np.arange(260) % 2 == 0
    x = rng.normal(size=(260, 300)) + np.outer(y - 0.5, np.arange(300) < 40)
    pipeline = fitted("mlp", x[:60], y[:60])
    weights = pipeline.state["networks"][0][0][:, :-1]
    assert_allclose(weights @ np.linalg.pinv(x[:60]) @ x[:60], weights, atol=1e-10)
    assert np.mean((pipeline.score(x[60:])[0] > 0) == y[60:]) > 0.95
