"""k nearest neighbours (Anvesh, chapter 3). One search serves every k."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import count, number, one_of
from cytodiag.numerics.compiled import inlined, kernel
from cytodiag.numerics.distances import power_distances
from cytodiag.numerics.logistic import log_odds

TIE = 1e-11  # distances this close, relative to a typical one, differ only by rounding
PRIOR = 0.5  # votes added to each class, so that a unanimous vote has finite odds
TILE = 512  # training rows at a time, whose distances stay in the processor's cache
STRETCH = 64  # of them, one for each bit of a word
DISTANCE, WITHIN, POSITIVE = range(3)
ONE = np.uint64(1)  # an unsigned index needs no check for counting from the end


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    state = {}
    if batch[0]["metric"] == "mahalanobis":
        state["whitening"] = _whitening(x)
        x = x @ state["whitening"]
    typical_gap = np.abs(x - x.mean(axis=0)).max(axis=1, initial=0).mean(keepdims=True)
    return state | {"rows": x, "labels": y, "typical_gap": typical_gap}


def _whitening(x: Floats) -> Floats:
    """A square root of the covariance's pseudo-inverse, so a singular covariance works."""
    spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    z = (x - x.mean(axis=0)) / spread
    wide = z.shape[1] > len(z)
    values, axes = np.linalg.eigh(z @ z.T if wide else z.T @ z)
    real = values > 1e-10 * max(values[-1], 1)
    values, axes = values[real], axes[:, real]
    if wide:
        axes = z.T @ axes / np.sqrt(values)
    return axes * np.sqrt((len(x) - 1) / values) / spread[:, None]


def score(state: State, x: Floats, batch: Batch) -> Floats:
    rows, labels = state["rows"], state["labels"]
    if len(rows) != len(labels):
        raise ValueError("each row needs one label")
    if "whitening" in state:
        x = x @ state["whitening"]
    power = batch[0]["p"] if batch[0]["metric"] == "minkowski" else 2
    ks = np.array([min(candidate["k"], len(rows)) for candidate in batch])
    tie = TIE * state["typical_gap"][0] ** (2 if power == 2 else 1)
    most = int(ks.max())
    rings, size = np.zeros((len(x), most + 2, 3)), np.zeros(len(x), np.intp)
    step = max(TILE, 4 * most)
    for start in range(0, len(rows), step):
        distances = power_distances(x, rows[start : start + step], power)
        if power not in (1, 2):  # a high power would make near rows look tied
            distances **= 1 / power
        if not start:
            reach = np.partition(distances, most - 1)[:, most - 1].copy()
        _gather(distances, labels[start : start + step], most, tie, reach, rings, size)
    votes = np.empty((len(ks), len(x)))
    _count_votes(rings, ks, votes)
    return log_odds(votes, ks[:, None], PRIOR)


@kernel
def _gather(
    distances: Floats,
    labels: Floats,
    most: int,
    least_tie: float,
    reach: Floats,
    rings: Floats,
    size: Ints,
) -> None:
    """Add training rows to each case's rings, as far as the `reach` of the `most` nearest.

    A ring is a distance, the rows at it or nearer, and the positive ones among those at it.
    """
    for case in range(len(distances)):
        own, tie = rings[case], least_tie + TIE * abs(reach[case])
        for start in range(0, len(labels), STRETCH):
            stretch, bound, near = distances[case, start : start + STRETCH], reach[case] + tie, 0
            for at in range(len(stretch)):  # this vectorises, and most stretches have no such row
                near |= int(stretch[at] <= bound) << at
            while near:
                at = trailing_zeros(near)  # type: ignore[call-arg]
                near &= near - 1
                last = _join(own, size[case], stretch[at], labels[start + at], tie)
                size[case] = last = last - (own[last - 1, WITHIN] >= most)
                if own[last, WITHIN] >= most:
                    reach[case] = own[last, DISTANCE]


@inlined
def _join(rings: Floats, last: int, distance: float, label: float, tie: float) -> int:
    """Ring 0 stays empty. Returns the number of the last ring."""
    at = np.uint64(last)
    while at and rings[at, DISTANCE] > distance + tie:
        at -= ONE
    if at and rings[at, DISTANCE] >= distance - tie:
        rings[at, POSITIVE] += label
        for ring in range(at, np.uint64(last) + ONE):
            rings[ring, WITHIN] += 1
        return last
    further = np.uint64(last)
    while further > at:
        for part in range(3):
            rings[further + ONE, part] = rings[further, part] + (part == WITHIN)
        further -= ONE
    rings[at + ONE, DISTANCE], rings[at + ONE, POSITIVE] = distance, label
    rings[at + ONE, WITHIN] = rings[at, WITHIN] + 1
    return last + 1


@kernel
def _count_votes(rings: Floats, ks: Ints, votes: Floats) -> None:
    """Rows tied with the k-th share the votes that are left, so their order cannot matter."""
    for case in range(len(rings)):
        own, at, closer_votes = rings[case], 1, 0.0
        for candidate in range(len(ks)):
            k = ks[candidate]
            if own[at - 1, WITHIN] >= k:
                at, closer_votes = 1, 0.0
            while at < k and own[at, WITHIN] < k:
                at, closer_votes = at + 1, closer_votes + own[at, POSITIVE]
            closer, tied = own[at - 1, WITHIN], own[at, WITHIN] - own[at - 1, WITHIN]
            votes[candidate, case] = closer_votes + (k - closer) * own[at, POSITIVE] / tied


_KS = [*range(1, 31, 2), 41, 61]

FAMILY = Family(
    "knn",
    fit,
    score,
    settings={
        "k": count(5),
        "metric": one_of("euclidean", "minkowski", "mahalanobis"),
        "p": number(1, least=1),
    },
    grid=[{"metric": ["euclidean", "minkowski", "mahalanobis"], "k": _KS, "scaling": ["clipped"]}],
    shared=("k",),
    holds_rows=True,
    most_rows=100_000,
    title="k-nearest neighbours",
)
