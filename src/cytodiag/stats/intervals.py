"""95% intervals. Every measure is reported as an Estimate."""

import math
from collections.abc import Callable
from typing import TypedDict

import numpy as np
from scipy.special import expit, logit

from cytodiag.arrays import Floats, Ints

Z = 1.959963984540054

Bounds = tuple[float, float]


class Estimate(TypedDict):
    """Each is None where it is undefined."""

    value: float | None
    low: float | None
    high: float | None


def estimate(value: float, *intervals: Bounds) -> Estimate:
    """A value with the narrowest interval that holds all of `intervals`."""
    finite = [end for interval in intervals for end in interval if math.isfinite(end)]
    low, high = (min(value, *finite), max(value, *finite)) if finite else (math.nan, math.nan)
    return {"value": number(value), "low": number(low), "high": number(high)}


def ends(found: Estimate) -> tuple[float, float, float]:
    """The value, the low and the high end, with NaN where they are undefined."""
    value, low, high = (
        math.nan if end is None else end for end in (found["value"], found["low"], found["high"])
    )
    return value, low, high


def point_value(found: Estimate) -> float:
    return ends(found)[0]


def mapped(function: Callable[[float], float], found: Estimate) -> Estimate:
    """Through a function that only rises or only falls."""
    value, *bounds = map(function, ends(found))
    return estimate(value, (min(bounds), max(bounds)))


def complement(rate: Estimate) -> Estimate:
    return mapped(lambda share: 1 - share, rate)


def number(value: float) -> float | None:
    """A float for JSON, which has no NaN."""
    return float(value) if math.isfinite(value) else None


def symmetric(value: float, margin: float) -> Bounds:
    return value - margin, value + margin


def on_logit_scale(share: float, margin: float) -> Bounds:
    """Carry a margin of error to the logit by the delta method, to stay inside 0 and 1."""
    if not 0 < share < 1:
        return share, share
    low, high = symmetric(logit(share), margin / (share * (1 - share)))
    return expit(low), expit(high)


def wilson(share: float, count: float) -> Bounds:
    """Wilson's score interval for a share of `count` independent cases."""
    centre = (share * count + Z**2 / 2) / (count + Z**2)
    margin = Z * math.sqrt(count * share * (1 - share) + Z**2 / 4) / (count + Z**2)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def auc_error(auc: float, positives: float, negatives: float) -> float:
    """Hanley and McNeil's standard error at a true AUC, in Newcombe's symmetric form."""
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    pairs = positives * negatives
    return math.sqrt(auc * (1 - auc) * (1 + ((positives + negatives) / 2 - 1) * shape) / pairs)


def newcombe(auc: float, positives: float, negatives: float) -> Bounds:
    """The true AUCs from which `auc` is within Z standard errors. It has width even at 1."""

    def plausible(truth: float) -> bool:
        return abs(auc - truth) <= Z * auc_error(truth, positives, negatives)

    return edge(plausible, auc, 0.0), edge(plausible, auc, 1.0)


def edge(holds: Callable[[float], bool], inside: float, outside: float, steps: int = 32) -> float:
    """The last value, on the way from `inside` to `outside`, for which `holds` is true.

    By bisection, since importing scipy.optimize would add a tenth to a small study's time.
    """
    for _ in range(steps):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def patient_count(patients: Ints) -> int:
    return int(np.count_nonzero(np.bincount(patients)))


def effective_count(patients: Ints, weights: Floats | None = None) -> float:
    """How many independent cases these rows are worth, if a patient's rows always agree.

    This is Kish's effective size: the number of patients when each has equally many rows.
    """
    sizes = np.bincount(patients, weights)
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if sizes.any() else 0.0


def clustered_error(influence: Floats, patients: Ints) -> float:
    """The standard error of a statistic from each row's (repeats, rows) share in its deviation."""
    count = patient_count(patients)
    totals = np.bincount(patients, influence.sum(axis=0))
    return math.sqrt(np.square(totals).sum() * count / (count - 1)) if count > 1 else math.nan


def corrected_error(scores: Floats, repeats: int = 1) -> float:
    """Nadeau and Bengio's standard error of the mean of one score for each fold."""
    count = len(scores)
    if count <= repeats:
        return math.nan
    test_to_train = 1 / (count / repeats - 1)
    variance = np.square(scores - scores.sum() / count).sum() / (count - 1)
    return math.sqrt((1 / count + test_to_train) * variance)
