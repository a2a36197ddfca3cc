"""Two fixed scores, compared on the same patients."""

import math

from scipy.special import ndtr

from cytodiag.arrays import Floats
from cytodiag.stats import ranking
from cytodiag.stats.contrasts import Contrast
from cytodiag.stats.intervals import Z, auc_error, clustered_error, estimate, symmetric
from cytodiag.stats.samples import Sample


def delong(sample: Sample, ours: Floats, theirs: Floats) -> Contrast:
    """The difference in AUC of two (rows,) scores, with an error clustered by patient."""
    truth = sample.truth
    if not all(sample.class_counts):
        return {**estimate(math.nan), "p": 1.0}
    gain = ranking.auc(truth, ours) - ranking.auc(truth, theirs)
    influence = ranking.auc_influence(truth, ours) - ranking.auc_influence(truth, theirs)
    error = clustered_error(influence[None], sample.patients)
    # Scores that never disagree, or a lone case, show no spread. That is no proof of none.
    if not error > 1e-12 or min(sample.class_counts) < 2:
        error = auc_error(0.5, *sample.class_counts)
    return {**estimate(gain, symmetric(gain, Z * error)), "p": float(2 * ndtr(-abs(gain) / error))}
