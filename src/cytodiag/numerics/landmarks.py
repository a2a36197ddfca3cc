"""An SVM on many rows: its function is built from a few of them, and fitted to all.

The landmarks' kernel gives each row coordinates (Nystrom's method), in which the machine is linear.
The hinge's corner is rounded, so that Newton's method can solve it (Chapelle, "Training a Support
Vector Machine in the Primal").
"""

from collections.abc import Callable

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.numerics.compiled import kernel

CORNER = 0.5  # the hinge is rounded this far on either side of the margin
NEGLIGIBLE = 0.1  # an axis's variance times C and the rows, below which it gets next to no weight
TOLERANCE = 2e-4  # of the gain that a step promises, for each row within the margin
MOST_STEPS, RENEWAL = 200, 8
CURVATURE_ROWS = 6  # for each axis; more hardly improve a step
BLOCK, STRIP = 512, 96  # rows and axes at a time


def solve_on_landmarks(
    among: Floats, towards: Callable[[slice, Ints], Floats], sign: Floats, costs: Floats
) -> tuple[Floats, Floats]:
    """The landmarks' coefficients (costs, landmarks) and the intercepts, for rising `costs`.

    `among` is the landmarks' own kernel. `towards` gives that between some rows and some of them.
    """
    from scipy.linalg import lapack  # slow to load, and a small study does without

    least = np.maximum(NEGLIGIBLE / (costs * len(sign)), 1e-9 * among.diagonal().max())
    factor, order, rank, _ = lapack.dpstrf(among, tol=least[-1])
    used, variances = order[:rank] - 1, factor.diagonal()[:rank] ** 2
    axes = np.triu(lapack.dtrtri(factor[:rank, :rank])[0]) if rank else np.empty((0, 0))
    blunt = rank and variances[-1] > 1e-5 * variances[0]  # then single precision will do
    turn = axes.astype(np.float32 if blunt else np.float64)
    design = np.empty((len(sign), rank + 1), np.float32)
    for start in range(0, len(sign), BLOCK):
        rows = slice(start, start + BLOCK)
        near = towards(rows, used).astype(turn.dtype, copy=False)
        for first in range(0, rank, STRIP):  # half of `turn` is zero
            end = first + STRIP
            design[rows, 1 + first : 1 + end] = near[:, :end] @ turn[:end, first:end]
    # The first axis is nearly constant, and single precision could not tell it from the intercept.
    design[:, 0] = 1
    centre = design[: 4 * BLOCK].mean(axis=0) * (np.arange(rank + 1) > 0)
    design -= centre
    fits, weights = np.zeros((len(costs), rank + 1)), np.zeros(rank + 1)
    for fit, cost, smallest in zip(fits, costs, least, strict=True):
        width = 1 + max(np.count_nonzero(variances > smallest), min(rank, 50))
        _descend(design[:, :width], sign, cost, weights[:width])
        fit[:] = weights
    coefficients = np.zeros((len(costs), len(among)))
    coefficients[:, used] = fits[:, 1:] @ axes.T
    return coefficients, fits[:, 0] - fits @ centre


def _descend(design: Floats, sign: Floats, cost: float, weights: Floats) -> None:
    """Conjugate gradients, scaled by a curvature that is renewed only now and then."""
    from scipy.linalg import lapack

    penalty = np.append(1e-6, np.full(len(weights) - 1, 1 / cost))
    margins = sign * (design @ weights.astype(np.float32))
    step = earlier = np.zeros_like(weights)
    promise = np.inf
    for done in range(MOST_STEPS):
        pull = np.clip((1 + CORNER - margins) / (2 * CORNER), 0, 1)
        gradient = penalty * weights - (sign * pull).astype(np.float32) @ design
        if done % RENEWAL == 0:
            factor, promise = _curvature(design, (pull > 0) & (pull < 1), penalty), np.inf
        newton = lapack.dpotrs(factor, gradient)[0]
        step = max(newton @ (gradient - earlier) / promise, 0) * step - newton
        earlier, promise = gradient, newton @ gradient
        change = sign * (design @ step.astype(np.float32))
        length = _step_length(margins, change, penalty * weights @ step, penalty @ step**2)
        weights += length * step
        margins += length * change
        if promise <= TOLERANCE * pull.sum():
            return


def _curvature(design: Floats, bent: Bools, penalty: Floats) -> Floats:
    """Its Cholesky factor, from the rows in the hinge's corner, or at the start from all."""
    rows = np.flatnonzero(bent) if bent.any() else np.arange(len(bent))
    stride = 1 + len(rows) // max(CURVATURE_ROWS * len(penalty), 1000)
    some = design[rows[::stride]]
    curvature = (some.T @ some).astype(float) * (stride / (2 * CORNER))
    curvature.flat[:: len(penalty) + 1] += penalty + 1e-5 * curvature.diagonal()
    return np.linalg.cholesky(curvature).T  # SciPy's would hold the GIL


@kernel
def _step_length(margins: Floats, change: Floats, slope: float, bend: float) -> float:
    """Where the loss is least along a step. `slope` and `bend` are those of the penalty."""
    low, high, length = 0.0, 1e9, 1.0
    for _ in range(40):
        rise = slope + bend * length
        for row in range(len(margins)):
            pull = (1 + CORNER - margins[row] - length * change[row]) / (2 * CORNER)
            rise -= change[row] * min(max(pull, 0.0), 1.0)
        low, high = (low, length) if rise > 0 else (length, high)
        if high - low < 0.02 * high:
            break
        length = min((low + high) / 2, 2 * length)
    return length
