"""A random forest, with best or random cuts. One forest serves every degree of shrinkage."""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import Batch, Candidate, Family, State
from cytodiag.families.settings import count, number, one_of, positive, scaling
from cytodiag.numerics.bins import MOST_BINS
from cytodiag.numerics.compiled import kernel
from cytodiag.numerics.growing import Rules, grow_trees
from cytodiag.numerics.logistic import log_odds
from cytodiag.numerics.trees import LEAF, sum_leaves

MOST_LEAVES = 1000  # in a tree; on a large table the leaves grow to keep to this
TUNING_TREES = 50


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    given, columns = batch[0], x.shape[1]
    tries = np.sqrt(columns) if given["columns"] == "sqrt" else given["columns"] * columns
    random_cuts = given["cuts"] == "random"
    rules = Rules(
        trees=given["trees"],
        depth=64,
        tries=max(1, round(tries)),
        leaf_weight=float(max(given["leaf"], len(x) // MOST_LEAVES)),
        penalty=0.0,
        random_cuts=random_cuts,
        row_share=1.0 if random_cuts else 0.0,  # random cuts vary enough without a bootstrap
        rate=0.0,
        start=0.0,
    )
    trees = grow_trees(x, y, given["bins"], rules, seed)
    values = np.tile(trees["value"], (len(batch), 1))
    for own, candidate in zip(values, batch, strict=True):
        _shrink(trees["children"], trees["value"], trees["weight"], float(candidate["shrink"]), own)
    return trees | {"value": values}


@kernel
def _shrink(children: Ints, plain: Floats, rows: Floats, strength: float, shrunk: Floats) -> None:
    """Hierarchical shrinkage: a node of few rows passes on little of the step to each child."""
    for node in range(len(plain)):
        share = rows[node] / (rows[node] + strength)
        for side in range(2):
            child = children[node, side]
            shrunk[child] = shrunk[node] + share * (plain[child] - plain[node])


def score(state: State, x: Floats, batch: Batch) -> Floats:
    column = np.where(state["weight"] < batch[0]["split"], LEAF, state["column"])
    values = state["value"].reshape(len(batch), -1)
    votes = sum_leaves({**state, "column": column}, values, state["roots"], x)
    return log_odds(votes, len(state["roots"]), prior=0.5 * batch[0].get("share", 1))


def draft(candidate: Candidate, rows: int) -> Candidate:
    """A quarter of the trees, whose unanimous vote counts as that of all."""
    trees = min(candidate["trees"], max(candidate["trees"] // 4, TUNING_TREES))
    return candidate | {"trees": trees, "share": trees / candidate["trees"]}


FAMILY = Family(
    "forest",
    fit,
    score,
    settings={
        "trees": count(200, most=5000),
        "leaf": count(3),
        "split": count(2),
        "shrink": number(0, least=0),
        "cuts": one_of("best", "random"),
        "columns": positive("sqrt", most=1),
        "bins": count(32, least=2, most=MOST_BINS),
        "scaling": scaling("none"),
    },
    grid=[
        {"cuts": ["best"], "shrink": [0, 30, 100, 300]},
        {"cuts": ["random"], "leaf": [2], "shrink": [0, 10, 30, 100]},
    ],
    shared=("shrink",),
    raced=True,
    draft=draft,
    shortcut=(4 * MOST_LEAVES, f"kept at least 1 training row in {MOST_LEAVES:,} in each leaf"),
    fractions=True,
    title="random forest",
)
