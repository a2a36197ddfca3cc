"""Scoring candidates fold by fold, without those that have fallen too far behind to win."""

from collections.abc import Callable, Sequence

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.data.outcome import Binary
from cytodiag.families.family import Candidate
from cytodiag.fitting.calibration import calibrate, soft_clip
from cytodiag.fitting.folds import Fold
from cytodiag.numerics.logistic import row_losses

BEHIND = 1.5  # standard errors, times the share of the rows that could still turn the result
FEWEST = 10  # rows of each class, before anything is dropped


def race(
    score: Callable[[list[Candidate], Fold], Floats],
    candidates: Sequence[Candidate],
    folds: Sequence[Fold],
    truth: Binary,
    rows_per_patient: float,
    drops: bool = True,
) -> tuple[Ints, Floats]:
    """The places of the candidates that ran to the end, and their (candidates, rows) scores.

    `truth` is that of the folds' test rows, in order.
    """
    running, scores = np.arange(len(candidates)), np.empty((len(candidates), 0))
    for fold in folds:
        if drops and scores.size and len(running) > 1:
            seen = scores.shape[1]
            allowed = BEHIND * (1 - seen / len(truth)) * np.sqrt(rows_per_patient)
            close = _close(scores, truth.take(np.arange(seen)), allowed)
            running, scores = running[close], scores[close]
        new = score([candidates[place] for place in running.tolist()], fold)
        if not np.isfinite(new).all():
            raise FloatingPointError("some of its scores were not finite")
        scores = np.hstack([scores, soft_clip(new)])
    return running, scores


def _close(scores: Floats, truth: Binary, allowed: float) -> Ints:
    """Those whose calibrated loss is within `allowed` standard errors of the leader's."""
    if min(truth.totals) < FEWEST:
        return np.arange(len(scores))
    intercepts, slopes, totals = calibrate(scores, truth)
    calibrated = intercepts[:, None] + slopes[:, None] * scores
    losses = row_losses(calibrated, truth.y.astype(float)) * truth.weights
    leader = totals.argmin()
    errors = (losses - losses[leader]).std(axis=1) * np.sqrt(len(truth))
    return np.flatnonzero(totals - totals[leader] <= allowed * errors + 1e-6)
