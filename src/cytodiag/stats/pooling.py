"""Random-effects meta-analysis of one estimate from each site."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, stdtrit

from cytodiag.arrays import Floats
from cytodiag.stats.intervals import Bounds, edge, symmetric


@dataclass(frozen=True)
class RandomEffects:
    mean: float
    interval: Bounds  # for the mean
    new_site: Bounds  # for the true value at one more site; NaN with fewer than three
    tau: float  # the standard deviation of the sites' true values


def pool(values: Floats, errors: Floats) -> RandomEffects:
    """Paule and Mandel's variance, a t interval, and Higgins's prediction interval."""
    between, sites = _between(values, errors**2), len(values)
    weights = 1 / (errors**2 + between)
    mean, variance = float(np.average(values, weights=weights)), 1 / weights.sum()
    reach = stdtrit(sites - 2, 0.975) * math.sqrt(variance + between) if sites > 2 else math.nan
    margin = stdtrit(sites - 1, 0.975) * math.sqrt(variance)
    return RandomEffects(mean, symmetric(mean, margin), symmetric(mean, reach), math.sqrt(between))


def heterogeneity_p(values: Floats, errors: Floats) -> float:
    """Cochran's test that all sites have one true value."""
    return float(chdtrc(len(values) - 1, _q(values, errors**2)))


def _q(values: Floats, variances: Floats) -> float:
    return float((np.square(values - np.average(values, weights=1 / variances)) / variances).sum())


def _between(values: Floats, variances: Floats) -> float:
    """The added variance at which Q falls to its expectation."""

    def too_little(added: float) -> bool:
        return _q(values, variances + added) > len(values) - 1

    return edge(too_little, 0.0, float(values.var(ddof=1)), steps=50)
