"""A smooth calibration curve: the outcome on a restricted cubic spline of the log odds."""

from typing import TypedDict

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Floats
from cytodiag.numerics.logistic import fit_logistic
from cytodiag.stats.calibration import logits
from cytodiag.stats.intervals import Z, patient_count
from cytodiag.stats.samples import Sample

FEWEST, MANY = 10, 100  # patients in the rarer class: for a curve, and for a fourth knot
POINTS = 80
SEPARATED = 30.0  # fitted log odds that only classes without overlap bring about


class SmoothCurve(TypedDict):
    risk: list[float]
    observed: list[float]
    low: list[float]
    high: list[float]


def smooth_calibration(sample: Sample, risk: Floats) -> SmoothCurve | None:
    """Of (rows,) risks, with a pointwise sandwich band. None where the data cannot carry one."""
    rarer, score = min(sample.class_counts), logits(risk)
    places = (0.05, 0.35, 0.65, 0.95) if rarer >= MANY else (0.1, 0.5, 0.9)  # Harrell's
    knots = np.unique(np.quantile(score, places))
    if rarer < FEWEST or len(knots) < 3 or len(np.unique(score)) <= len(knots):
        return None
    x, y, zeros = _basis(score, knots), sample.y.astype(float), np.zeros(len(knots))
    fit = fit_logistic(x, y, zeros, zeros, weights=sample.weights, tolerance=1e-10)
    if np.median(np.abs(x @ fit)) > SEPARATED:
        return None
    # The outermost risks are single patients', and the curve means little there.
    least, most = expit(np.quantile(score, (0.01, 0.99)))
    grid = np.linspace(least, most, POINTS)
    at = _basis(logits(grid), knots)
    variance = np.einsum("ij,jk,ik->i", at, _covariance(sample, x, expit(x @ fit)), at)
    margin = Z * np.sqrt(np.maximum(variance, 0))
    observed, low, high = (expit(at @ fit + side * margin).tolist() for side in (0, -1, 1))
    return {"risk": grid.tolist(), "observed": observed, "low": low, "high": high}


def _basis(score: Floats, knots: Floats) -> Floats:
    """(rows, knots): cubic between the knots, and straight beyond them."""
    cubes = np.maximum(score[:, None] - knots, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(score)), score, bends[:, :-1] - bends[:, -1:]])


def _covariance(sample: Sample, x: Floats, fitted: Floats) -> Floats:
    bread = np.linalg.pinv((x.T * (sample.weights * fitted * (1 - fitted))) @ x, hermitian=True)
    residuals = sample.weights * (sample.y - fitted)
    totals = np.array([np.bincount(sample.patients, term * residuals) for term in x.T])
    count = patient_count(sample.patients)
    return bread @ (totals @ totals.T) @ bread * (count / (count - 1))
