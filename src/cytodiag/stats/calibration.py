"""Whether risks can be taken at face value."""

import math

import numpy as np
from scipy.special import expit, logit

from cytodiag.arrays import Floats
from cytodiag.numerics.logistic import fit_logistic
from cytodiag.stats.intervals import Estimate, ends, estimate, mapped, symmetric
from cytodiag.stats.samples import Sample

SUREST = 1e-9  # risks of exactly 0 and 1 have no logit


def calibration(sample: Sample, risk: Floats) -> dict[str, Estimate]:
    """The slope and observed over expected (ideally 1), and the intercept (0), each on its own."""
    found = {name: estimate(math.nan) for name in ("slope", "intercept", "observed_expected")}
    if not all(sample.class_counts):
        return found
    score, y = logits(risk), sample.y
    found["observed_expected"] = _observed_expected(sample, expit(score))
    ones = np.ones_like(score)
    found["intercept"] = _last_coefficient(sample, np.stack([ones]), offset=score)
    # The slope is infinite unless the classes overlap.
    ill, well = score[:, y], score[:, ~y & sample.truth.known]
    if ill.min() < well.max() and well.min() < ill.max():
        found["slope"] = _last_coefficient(sample, np.stack([ones, score - score.mean()]), 0 * ones)
    return found


def logits(risk: Floats) -> Floats:
    return logit(np.clip(risk, SUREST, 1 - SUREST, dtype=float))


def _observed_expected(sample: Sample, risk: Floats) -> Estimate:
    """The interval is on the log scale, where both totals vary with the patients sampled."""
    observed, expected = sample.truth.prevalence, sample.truth.mean(risk)
    deviation, _, high = ends(sample.mean(sample.y / observed - risk / expected))
    ratio = math.log(observed / expected)
    return mapped(math.exp, estimate(ratio, symmetric(ratio, high - deviation)))


def _last_coefficient(sample: Sample, terms: Floats, offset: Floats) -> Estimate:
    """Logistic regression on (terms, repeats, rows), with a sandwich interval over patients."""
    x, truth = terms.reshape(len(terms), -1), sample.truth.tiled(len(offset))
    y, weights, zeros = truth.y.astype(float), truth.weights, np.zeros(len(x))
    fit = fit_logistic(
        x.T, y, zeros, zeros, offset=offset.ravel(), weights=weights, tolerance=1e-12
    )
    fitted = expit(fit @ x + offset.ravel())
    information = (x * (weights * fitted * (1 - fitted))) @ x.T
    influence = np.linalg.pinv(information, hermitian=True)[-1] @ (x * (weights * (y - fitted)))
    return estimate(fit[-1], symmetric(fit[-1], sample.margin(influence.reshape(offset.shape))))
