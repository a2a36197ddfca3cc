"""How far the sites of --fold-column differ, and what to expect at a new one."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Partition
from cytodiag.stats import ranking
from cytodiag.stats.calibration import calibration
from cytodiag.stats.intervals import (
    Z,
    auc_error,
    clustered_error,
    ends,
    estimate,
    mapped,
    patient_count,
)
from cytodiag.stats.pooling import heterogeneity_p, pool
from cytodiag.stats.samples import Sample
from cytodiag.summary.performance import FEWEST, Scored
from cytodiag.summary.types import Heterogeneity, Pooled

LEVEL = 0.025  # for each of two tests, since either one raises the alarm
TRIFLE = 0.15  # on the logit scale: large sites differ significantly by less than matters
FEW_CASES = 5  # of a class; with fewer, DeLong's error is often far too small


def heterogeneity(scored: Scored, sites: Partition | None) -> Heterogeneity | None:
    """One fixed model scored each site, so within a site only the patients vary."""
    if sites is None:
        return None
    everyone, found = Sample(scored.sample.truth, scored.sample.patients), []
    for code in range(len(sites.labels)):
        rows = sites.codes == code
        sample, risk = everyone.subset(rows), scored.risk[0, rows]
        if patient_count(sample.patients) >= FEWEST and all(sample.class_counts):
            found.append((*_logit_auc(sample, risk), *_intercept(sample, risk), rows.mean()))
    if len(found) < 2:
        return None
    aucs, auc_errors, intercepts, errors, shares = np.array(found).T
    # A site's intercept is measured against the other sites, whose chance errors push it further
    # out. Against the whole cohort it is smaller by the site's share, and that is what is tested.
    p_intercept = heterogeneity_p(intercepts * (1 - shares), errors)
    return {
        "column": sites.column,
        "sites": len(found),
        "left_out": len(sites.labels) - len(found),
        "auc": _pooled(aucs, auc_errors, heterogeneity_p(aucs, auc_errors), expit),
        "intercept": _pooled(intercepts, errors, p_intercept, float),
    }


def _logit_auc(sample: Sample, risk: Floats) -> tuple[float, float]:
    positives, negatives = sample.class_counts
    edge = 0.5 / (positives * negatives + 1)  # about half a pair, so that 1 has a logit
    auc = min(max(ranking.auc(sample.truth, risk), edge), 1 - edge)
    error = clustered_error(ranking.auc_influence(sample.truth, risk)[None], sample.patients)
    if error < 1e-12 or min(positives, negatives) < FEW_CASES:
        error = max(error, auc_error(auc, positives, negatives))
    return float(logit(auc)), error / (auc * (1 - auc))


def _intercept(sample: Sample, risk: Floats) -> tuple[float, float]:
    value, _, high = ends(calibration(sample, risk[None])["intercept"])
    return value, max((high - value) / Z, 1e-6)


def _pooled(values: Floats, errors: Floats, p: float, back: Callable[[float], float]) -> Pooled:
    found = pool(values, errors)
    return {
        "mean": mapped(back, estimate(found.mean, found.interval)),
        "new_site": mapped(back, estimate(found.mean, found.new_site)),
        "range": [float(back(values.min())), float(back(values.max()))],
        "tau": found.tau,
        "p": p,
        "differs": p < LEVEL and found.tau > TRIFLE,
    }
