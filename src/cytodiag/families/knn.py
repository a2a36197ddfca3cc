"""k nearest neighbours (Anvesh, chapter 3). One search serves every k."""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import count, number, one_of
from cytodiag.numerics.compiled import kernel
from cytodiag.numerics.distances import power_distances
from cytodiag.numerics.logistic import log_odds

TIE = 1e-11  # distances this close, relative to a typical one, differ only by rounding
PRIOR = 0.5  # votes added to each class, so that a unanimous vote has finite odds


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
    distances = power_distances(x, rows, power)
    if power not in (1, 2):  # a high power would make near rows look tied
        distances, power = distances ** (1 / power), 1
    tie = TIE * state["typical_gap"][0] ** power
    votes = np.empty((len(ks), len(x)))
    furthest = np.partition(distances, ks.max() - 1)[:, ks.max() - 1].copy()
    _count_votes(distances, furthest, labels, ks, tie, votes, np.empty((2, len(rows) + 1)))
    return log_odds(votes, ks[:, None], PRIOR)


@kernel
def _count_votes(
    distances: Floats,
    furthest: Floats,
    labels: Floats,
    ks: Ints,
    least_tie: float,
    votes: Floats,
    scratch: Floats,
) -> None:
    """Rows tied with the k-th share the votes that are left, so their order cannot matter."""
    near, positive = scratch[0], scratch[1]
    for row in range(len(distances)):
        tie = least_tie + TIE * abs(furthest[row])
        size = 0
        for other in range(len(labels)):
            distance = distances[row, other]
            if distance <= furthest[row] + tie:
                at = size
                while at and near[at - 1] > distance + tie:
                    near[at], positive[at] = near[at - 1], positive[at - 1]
                    at -= 1
                near[at], positive[at] = distance, labels[other]
                size += 1
        for candidate in range(len(ks)):
            edge = near[ks[candidate] - 1]
            closer = closer_votes = tied = tied_votes = 0.0
            for at in range(size):
                if near[at] < edge - tie:
                    closer, closer_votes = closer + 1, closer_votes + positive[at]
                elif near[at] <= edge + tie:
                    tied, tied_votes = tied + 1, tied_votes + positive[at]
            votes[candidate, row] = closer_votes + (ks[candidate] - closer) * tied_votes / tied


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
    most_rows=8000,
    title="k-nearest neighbours",
)
