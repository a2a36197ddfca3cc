"""Intervals for the coefficients of a penalised regression whose columns may have been selected.

A penalised fit is biased towards 0, so an interval around it misses large effects. These come from
an all but unpenalised refit. Selection favours columns that look strong by chance, so a selected
one has Bonferroni's level for itself and the rivals that were left out. The milder level of
Benjamini and Yekutieli covers only 85% after a forward selection.
"""

import numpy as np
from scipy.special import expit, ndtri

from cytodiag.arrays import Floats, Ints
from cytodiag.data.outcome import Binary
from cytodiag.fitting.folds import class_patients
from cytodiag.numerics.cox import RiskSets
from cytodiag.numerics.logistic import fit_logistic

PRIOR = 10.0  # standard deviations, for one of a column's; it only keeps a refit finite


def effect_limits(
    x: Floats, contrasts: Floats, truth: Binary, patients: Ints, rivals: Ints, hazards: bool
) -> Floats | None:
    """(contrasts, 2): limits for sums of x's log odds ratios, or else its log hazard ratios.

    Each was preferred to so many `rivals`. None if the patients are too few.
    """
    if x.shape[1] > min(class_patients(truth, patients)):
        return None
    spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    x, contrasts = (x - x.mean(axis=0)) / spread, contrasts / spread
    fit, covariance = _cox(x, truth) if hazards else _logistic(x, truth)
    rows = np.bincount(patients)
    # At worst a patient's rows are copies, and count for one.
    variance = (contrasts @ covariance * contrasts).sum(axis=1) * (rows @ rows) / len(x)
    margin = ndtri(1 - 0.025 / (1 + rivals)) * np.sqrt(variance)
    return (contrasts @ fit)[:, None] + np.outer(margin, [-1, 1])


def best_stretch(score: Floats, truth: Binary) -> float:
    """Cox's coefficient for a log hazard."""
    spread = score.std() or 1
    return float(_cox(score[:, None] / spread, truth)[0][0] / spread)


def _logistic(x: Floats, truth: Binary) -> tuple[Floats, Floats]:
    design, weights = np.column_stack([np.ones(len(x)), x]), truth.weights
    penalty = np.full(design.shape[1], PRIOR**-2)
    fit = fit_logistic(design, truth.y.astype(float), penalty, 0 * penalty, weights=weights)
    risk = expit(design @ fit)
    information, noise = (
        (design.T * (own * risk * (1 - risk))) @ design + np.diag(penalty)
        for own in (weights, weights**2)
    )
    inverse = np.linalg.inv(information)
    return fit[1:], (inverse @ noise @ inverse)[1:, 1:]


def _cox(x: Floats, truth: Binary) -> tuple[Floats, Floats]:
    assert truth.follow_up
    sets = RiskSets.of(x, truth.follow_up.time, truth.follow_up.event.astype(float))
    fit = sets.fit(PRIOR**-2, np.zeros(x.shape[1]))
    return fit, np.linalg.inv(sets.derivatives(fit)[1] + np.eye(len(fit)) / PRIOR**2)
