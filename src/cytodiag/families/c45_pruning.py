"""C4.5's error-based pruning with subtree raising, by the rules of Weka's J48."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.families.family import State
from cytodiag.numerics.trees import LEAF, sum_leaves

MARGIN = 0.1  # of an error, in favour of the smaller tree


@lru_cache(maxsize=1 << 16)
def pessimistic_errors(rows: int, positives: int, confidence: float) -> float:
    """The upper confidence limit on the errors of a leaf."""
    errors = min(positives, rows - positives)
    if not errors:
        return rows * (1 - confidence ** (1 / rows)) if rows else 0.0
    z, rate = NormalDist().inv_cdf(1 - confidence), (errors + 0.5) / rows
    spread = z * (rate * (1 - rate) / rows + z * z / (4 * rows * rows)) ** 0.5
    return rows * (rate + z * z / (2 * rows) + spread) / (1 + z * z / rows)


def pruned(grown: State, x: Floats, y: Floats, confidence: float) -> State:
    """A pruned copy, with the `rows` and `positives` that reach each node."""
    tree = {name: array.copy() for name, array in grown.items()}
    column, cut, children = tree["column"], tree["cut"], tree["children"]
    numbers = np.arange(len(column), dtype=float)

    def tally(node: int, rows: Ints) -> tuple[Ints, Ints]:
        leaves = sum_leaves(tree, numbers, np.array([node]), x[rows]).astype(np.intp)
        sizes = np.bincount(leaves, minlength=len(column))
        return sizes, np.bincount(leaves, y[rows], len(column)).astype(np.intp)

    def branch_errors(node: int, rows: Ints) -> float:
        sizes, positives = tally(node, rows)
        leaves = zip(sizes[sizes > 0].tolist(), positives[sizes > 0].tolist(), strict=True)
        return sum(pessimistic_errors(size, positive, confidence) for size, positive in leaves)

    def prune(node: int, rows: Ints) -> float:
        as_leaf = pessimistic_errors(len(rows), int(y[rows].sum()), confidence)
        if column[node] == LEAF:
            return as_leaf
        high = x[rows, column[node]] > cut[node]
        sides = rows[~high], rows[high]
        as_tree = prune(children[node, 0], sides[0]) + prune(children[node, 1], sides[1])
        larger = children[node, int(len(sides[1]) >= len(sides[0]))]
        as_branch = as_leaf if column[larger] == LEAF else branch_errors(larger, rows)
        if as_leaf <= min(as_tree, as_branch) + MARGIN:
            column[node] = LEAF
            return as_leaf
        if as_branch <= as_tree + MARGIN:
            column[node], cut[node], children[node] = column[larger], cut[larger], children[larger]
            return prune(node, rows)
        return as_tree

    everyone = np.arange(len(y))
    _collapse(tree, *tally(0, everyone))
    prune(0, everyone)
    sizes, positives = tally(0, everyone)
    return tree | {"rows": sizes, "positives": positives}


def _collapse(tree: State, sizes: Ints, positives: Ints) -> None:
    """Make a leaf of each subtree that removes no training error."""
    errors = np.minimum(positives, sizes - positives)
    for node in np.flatnonzero(tree["column"] != LEAF)[::-1]:
        low, high = tree["children"][node]
        for total in (sizes, positives, errors):
            total[node] = total[low] + total[high]
        if errors[node] >= min(positives[node], sizes[node] - positives[node]):
            tree["column"][node] = LEAF
