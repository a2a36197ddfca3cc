"""A score card: a few items, each cut at round values into bands with small whole points.

Picking cuts straight from the labels follows their noise. So a smooth additive model is fitted to
the items first, and the card is the whole points that come nearest to it.
"""

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.points_search import nearest_steps, round_cuts
from cytodiag.families.settings import FEATURES, CountOrShare, count, one_of
from cytodiag.numerics.chi_square import best_columns
from cytodiag.numerics.logistic import fit_logistic

CUTS = 12  # to choose from, for each column
MOST_ITEMS = 20
# Prior standard deviations of an item's log odds: its rise from end to end, and its bends.
TREND, BEND = 2.0, 1.0
SUREST = 15.0  # log odds


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    cuts, bands, ranks, typical = round_cuts(np.ascontiguousarray(x.T), np.sort(x.T), CUTS)
    wanted = len(best_columns(np.arange(x.shape[1]), batch[0]["features"]))
    items, start = _choose(np.take_along_axis(ranks, bands, axis=1), y, min(wanted, MOST_ITEMS))
    passed = (bands[items].T[:, :, None] > np.arange(CUTS)).reshape(len(x), -1).astype(float)
    smooth, curvature, mean = _smooth_steps(passed, np.diff(ranks[items]), y, start)
    cards = []
    for candidate in batch:
        steps, unit = nearest_steps(smooth, curvature, candidate["cuts"], candidate["points"])
        card = _card(items, cuts[items], steps, typical[items])
        raw = passed @ steps.ravel()
        first = np.array([mean - unit * raw.mean(), unit])
        design = np.column_stack([np.ones(len(x)), raw])
        line = fit_logistic(design, y, np.array([0.01, 1.0]), first, centre=first, tolerance=0.1)
        totals = np.arange(card["points"].max(axis=1).sum() + 1) - card["points"][:, 0].sum()
        cards.append(card | {"log_odds": np.clip(line[0] + line[1] * totals, -SUREST, SUREST)})
    return {"cards": cards}


def _choose(ranks: Floats, y: Floats, most: int) -> tuple[Ints, Floats]:
    """Add the column whose trend and bend explain most beside those chosen. Also the log odds."""
    terms = np.stack([TREND * ranks, 2 * BEND * ranks**2])  # (2, columns, rows)
    squares, design = terms**2, np.ones((len(y), 1))
    items: list[int] = []
    weights: Floats = np.zeros(1)
    while True:
        penalty = np.append(0.01, np.ones(2 * len(items)))
        weights = fit_logistic(design, y, penalty, weights, tolerance=5)
        if len(items) == most:
            return np.array(items), design @ weights
        risk = expit(design @ weights)
        weighted = design * (risk * (1 - risk))[:, None]
        shared = terms @ weighted
        inverse = np.linalg.inv(design.T @ weighted + np.diag(penalty))
        precision = 1 + squares @ weighted[:, 0] - (shared @ inverse * shared).sum(axis=2)
        pull = terms @ (y - risk) - shared @ (inverse @ ((y - risk) @ design - penalty * weights))
        evidence = (pull**2 / precision - np.log(precision)).sum(axis=0)
        evidence[~ranks.any(axis=1)] = -1e9
        evidence[items] = -np.inf
        items.append(int(evidence.round(9).argmax()))
        design, weights = (
            np.column_stack([design, *terms[:, items[-1]]]),
            np.append(weights, [0, 0]),
        )


def _smooth_steps(
    passed: Floats, widths: Floats, y: Floats, start: Floats
) -> tuple[Floats, Floats, float]:
    """The rise in log odds at each of (items, cuts), the loss's Hessian, and the mean log odds."""
    real = np.flatnonzero(widths)
    width, item = widths.ravel()[real], real // CUTS
    trend = TREND**2 * np.outer(width, width) * (item[:, None] == item)
    own, score, bends = passed[:, real], start, BEND**2 * width
    for _ in range(3):  # Newton's steps, from a fit that is near already
        risk = expit(score)
        weights = risk * (1 - risk) + 1e-9
        centred = own - weights @ own / weights.sum()
        hessian = centred.T @ (centred * weights[:, None])
        working = weights * score + y - risk
        prior = trend + np.diag(bends)
        dual = np.linalg.solve(hessian @ prior + np.eye(len(real)), working @ centred)
        rises = prior @ dual
        bends = BEND**2 * width + (bends * dual) ** 2  # heavy tails keep a real step sharp
        score = centred @ rises + working.sum() / weights.sum()
    smooth, curvature = np.zeros(widths.size), np.zeros((widths.size, widths.size))
    smooth[real], curvature[np.ix_(real, real)] = rises, hessian
    return smooth.reshape(widths.shape), curvature, score.mean()


def _card(items: Ints, cuts: Floats, steps: Ints, typical: Ints) -> State:
    """Each item's points count from 0. A cut that changes nothing is infinite."""
    used = np.count_nonzero(steps, axis=1) > 0
    used[0] |= not used.any()  # a model needs a column, even one that scores nothing
    points = np.column_stack([np.zeros(len(items), np.int64), steps.cumsum(axis=1)])
    points -= points.min(axis=1, keepdims=True)
    missing = points[np.arange(len(items)), typical]
    card = {"columns": items, "cuts": np.where(steps, cuts, np.inf), "points": points}
    return {name: part[used] for name, part in (card | {"missing": missing}).items()}


def points_of(card: State, values: Floats) -> Ints:
    """What each of (rows, items) scores."""
    passed = values[:, :, None] >= card["cuts"]
    points = card["points"][:, 0] + (passed * np.diff(card["points"])).sum(axis=2)
    return np.where(np.isnan(values), card["missing"], points)


def score(state: State, x: Floats, batch: Batch) -> Floats:
    return np.array(
        [c["log_odds"][points_of(c, x[:, c["columns"]]).sum(axis=1)] for c in state["cards"]]
    )


def selected(state: State) -> Ints:
    return np.sort(state["cards"][0]["columns"])


FAMILY = Family(
    "points",
    fit,
    score,
    settings={
        "features": CountOrShare(5, FEATURES.expects, ("all",), (int,), 1),
        "cuts": count(3, most=CUTS),
        "points": count(5, most=20),
        "scaling": one_of("raw"),  # so that cuts are round in the user's units
        "categories": one_of("rate"),  # so that a column is one item
    },
    grid=[{"features": [5], "cuts": [1, 3]}],
    shared=("cuts", "points"),
    most_rows=20_000,
    selected=selected,
    needed=selected,
    fractions=True,
    title="points score",
)
