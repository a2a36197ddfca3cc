"""Gradient-boosted trees with Newton steps. One run serves every length.

With `pairs`, a tree may also cut the sum or the difference of two columns. One such cut follows a
slanted boundary, which cuts of single columns need many steps, and so many patients, to trace.
"""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import count, number, positive, scaling
from cytodiag.numerics.bins import MOST_BINS
from cytodiag.numerics.growing import Rules, grow_trees
from cytodiag.numerics.logistic import log_odds
from cytodiag.numerics.trees import sum_leaves


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    given = batch[0]
    pairs = draw_pairs(x.shape[1], given["pairs"], seed)
    x = _with_pairs(x, pairs)
    rules = Rules(
        trees=max(candidate["trees"] for candidate in batch),
        depth=given["depth"],
        tries=max(1, round(given["columns"] * x.shape[1])),
        leaf_weight=float(given["leaf_weight"]),
        penalty=float(given["penalty"]),
        random_cuts=False,
        row_share=float(given["rows"]),
        rate=float(given["rate"]),
        start=float(log_odds(y.sum(), len(y))),
    )
    trees = grow_trees(x, y, given["bins"], rules, seed)
    del trees["weight"]
    return trees | {"prior": np.array([rules.start])} | ({"pairs": pairs} if pairs.size else {})


def draw_pairs(columns: int, most: int, seed: int) -> Ints:
    """(2, pairs) of different columns. Each comes up in both orders, if there is room for all."""
    possible = columns * (columns - 1)
    drawn = np.random.default_rng(seed).choice(possible, min(most, possible), replace=False)
    first, second = np.divmod(drawn, max(columns - 1, 1))
    return np.array([first, second + (second >= first)])


def _with_pairs(x: Floats, pairs: Ints) -> Floats:
    """A pair in rising order stands for its sum, and one in falling order for its difference."""
    first, second = pairs
    return np.hstack([x, x.take(first, axis=1) + np.sign(second - first) * x.take(second, axis=1)])


def score(state: State, x: Floats, batch: Batch) -> Floats:
    x = _with_pairs(x, state["pairs"]) if "pairs" in state else x
    lengths, places = np.unique([candidate["trees"] for candidate in batch], return_inverse=True)
    stretches = np.split(state["roots"], lengths[:-1])
    sums = np.cumsum([sum_leaves(state, state["value"], roots, x) for roots in stretches], axis=0)
    return state["prior"] + batch[0]["rate"] * sums[places]


FAMILY = Family(
    "boosting",
    fit,
    score,
    settings={
        "trees": count(200, most=10_000),
        "depth": count(3, most=12),
        "rate": positive(0.05, most=1),
        "leaf_weight": positive(1.0),
        "penalty": number(1.0, least=0),
        "rows": positive(0.6, most=1),
        "columns": positive(0.3, most=1),
        "pairs": count(0, least=0, most=1000),
        "bins": count(32, least=2, most=MOST_BINS),
        "scaling": scaling("clipped"),  # the columns of a pair must be on one scale
    },
    grid=[
        {
            "depth": [1],
            "rate": [0.07],
            "columns": [0.15],
            "pairs": [60],
            "trees": [25, 50, 100, 200],
        },
        {"depth": [3], "columns": [0.1], "pairs": [60], "trees": [25, 50, 100, 200]},
    ],
    shared=("trees",),
    raced=True,
    fractions=True,
    title="gradient boosting",
)
