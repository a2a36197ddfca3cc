"""Gradient-boosted trees with Newton steps. One run serves every length."""

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.families.family import Batch, Family, State
from cytodiag.families.settings import count, number, positive, scaling
from cytodiag.numerics.bins import MOST_BINS
from cytodiag.numerics.growing import Rules, grow_trees
from cytodiag.numerics.logodds import log_odds
from cytodiag.numerics.trees import sum_leaves


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    given = batch[0]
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
    return trees | {"prior": np.array([rules.start])}


def score(state: State, x: Floats, batch: Batch) -> Floats:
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
        "bins": count(32, least=2, most=MOST_BINS),
        "scaling": scaling("none"),
    },
    grid=[
        {"depth": [1], "rate": [0.1], "trees": [25, 50, 100, 200]},
        {"depth": [3], "trees": [25, 50, 100, 200]},
    ],
    shared=("trees",),
)
