"""A saved model against an existing score, on the rows that have both."""

import math

import numpy as np

from cytodiag.data.dataset import Encoded
from cytodiag.stats.contrasts import auc_difference
from cytodiag.stats.intervals import estimate
from cytodiag.summary.performance import Scored
from cytodiag.summary.types import FixedReference


def against_score(everyone: Scored, score: Encoded) -> FixedReference:
    rows = ~np.isnan(score.values) & ~np.isnan(everyone.risk[0])
    sample, ours, theirs = everyone.sample.subset(rows), everyone.risk[:, rows], score.values[rows]
    brier = estimate(math.nan)
    if ((theirs >= 0) & (theirs <= 1)).all():  # only a risk has a Brier score
        brier = sample.mean(np.square(ours - sample.y) - np.square(theirs - sample.y))
    return {
        "columns": [score.feature.name],
        "auc_difference": auc_difference(sample, ours, theirs[None]),
        "brier_difference": brier,
        "rows": int(rows.sum()),
        "auc": sample.auc(theirs[None]),
        "model_auc": sample.auc(ours),
    }
