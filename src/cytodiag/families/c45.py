"""Quinlan's C4.5 for numeric columns, by the rules of Weka's J48. One tree serves every pruning."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Floats, Ints
from cytodiag.families.c45_pruning import pruned
from cytodiag.families.family import Batch, Calibration, Family, State, Term
from cytodiag.families.settings import count, positive, scaling
from cytodiag.numerics.compiled import inlined, kernel
from cytodiag.numerics.logistic import log_odds
from cytodiag.numerics.trees import LEAF, sum_leaves

MOST_DEPTH = 200  # keeps pruning within Python's recursion limit


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    tree = _grow(x, y.astype(np.intp), batch[0]["leaf"])
    return {"trees": [pruned(tree, x, y, candidate["confidence"]) for candidate in batch]}


def _grow(x: Floats, y: Ints, leaf: int) -> State:
    columns = x.T.copy()
    counts = np.arange(len(y) + 1.0)
    bits = counts * np.log2(np.maximum(counts, 1))  # n log n, of which every entropy is made
    everyone = np.argsort(columns)
    known = np.take_along_axis(columns, everyone, axis=1)
    column, cut, children = [], [], []
    queue = [(everyone, 0)]  # a node's rows, sorted by each column, and its depth
    for node, (order, depth) in enumerate(queue):
        queue[node] = (everyone, depth)  # lets go of the rows
        split = _best_split(columns, y, order, leaf, bits) if depth < MOST_DEPTH else None
        best, middle = split or (LEAF, 0.0)
        column.append(best)
        # C4.5 cuts at the largest training value that does not pass the midpoint.
        cut.append(known[best, known[best].searchsorted(middle, "right") - 1] if split else 0.0)
        children.append((len(queue), len(queue) + 1) if split else (node, node))
        if split:
            low = (columns[best] <= cut[-1])[order]
            queue += [(order[side].reshape(len(order), -1), depth + 1) for side in (low, ~low)]
    return {
        "column": np.array(column, np.int32),
        "cut": np.array(cut),
        "children": np.array(children, np.int32),
    }


def _best_split(
    columns: Floats, y: Ints, order: Ints, leaf: int, bits: Floats
) -> tuple[int, float] | None:
    """The highest gain ratio among the columns with at least average gain, and its midpoint."""
    size = order.shape[1]
    least = math.ceil(leaf if size / 20 <= leaf else min(size / 20, 25))
    best, left = _choose(columns, y, order, least, bits, np.zeros((3, len(columns))))
    if best == LEAF:
        return None
    below, above = columns[best, order[best, left - 1]], columns[best, order[best, left]]
    return best, min((below + above) / 2 + 1e-9 * (above - below), math.nextafter(above, below))


@kernel
def _choose(
    columns: Floats, y: Ints, order: Ints, least: int, bits: Floats, found: Floats
) -> tuple[int, int]:
    """The column, and how many rows lie below its cut. `found` is room for each column's best."""
    size, positives, useful, total = order.shape[1], 0, 0, 0.0
    for at in range(size):
        positives += y[order[0, at]]
    for column in range(len(columns)):
        gain, left = _best_cut(columns[column], y, order[column], positives, least, bits)
        if gain > 1e-6:
            ratio = gain * size / _information(size, left, bits)
            found[0, column], found[1, column], found[2, column] = gain, ratio, left
            useful, total = useful + 1, total + gain
    best, highest = LEAF, 0.0
    for column in range(len(columns)):
        if found[1, column] > highest + 1e-9 and found[0, column] >= total / useful - 1e-3:
            best, highest = column, found[1, column]
    return best, int(found[2, best])


@inlined
def _best_cut(
    values: Floats, y: Ints, order: Ints, positives: int, least: int, bits: Floats
) -> tuple[float, int]:
    """One column's information gain for each row, and how many rows lie below its cut."""
    size, below, cuts, best, best_left = len(order), 0, 0, 0.0, 0
    before = _information(size, positives, bits)
    for left in range(1, size - least + 1):
        below += y[order[left - 1]]
        if left >= least and values[order[left]] > values[order[left - 1]]:
            after = _information(left, below, bits)
            after += _information(size - left, positives - below, bits)
            cuts += 1
            if before - after > best + 1e-6 * size:  # J48 keeps the first of near equals
                best, best_left = before - after, left
    # The MDL correction charges a column for the number of cuts that it could choose from.
    return (best - math.log2(max(cuts, 1))) / size, best_left


@inlined
def _information(rows: int, some: int, bits: Floats) -> float:
    return bits[rows] - bits[some] - bits[rows - some]


def score(state: State, x: Floats, batch: Batch) -> Floats:
    root = np.zeros(1, np.int64)
    return np.array(
        [
            sum_leaves(tree, log_odds(tree["positives"], tree["rows"], prior=1), root, x)
            for tree in state["trees"]
        ]
    )


def describe(
    state: State, columns: Sequence[Term], labels: Sequence[str], calibration: Calibration
) -> str:
    """Weka's layout. A leaf shows its larger class and (rows/errors)."""
    tree = state["trees"][0]

    def verdict(leaf: int) -> str:
        rows, positives = tree["rows"][leaf], tree["positives"][leaf]
        errors = min(positives, rows - positives)
        tally = f"{rows:.1f}/{errors:.1f}" if errors else f"{rows:.1f}"
        return f": {labels[int(2 * positives > rows)]} ({tally})"

    return "\n".join(_lines(tree, columns, verdict))


def describe_risks(
    state: State, columns: Sequence[Term], labels: Sequence[str], calibration: Calibration
) -> str:
    """For a report, which shows no small count. A leaf shows its risk."""
    tree, (shift, slope) = state["trees"][0], calibration
    risks = expit(shift + slope * log_odds(tree["positives"], tree["rows"], prior=1))
    return "\n".join(_lines(tree, columns, lambda leaf: f": risk {risks[leaf]:.1%}"))


def _lines(
    tree: State,
    columns: Sequence[Term],
    verdict: Callable[[int], str],
    node: int = 0,
    depth: int = 0,
) -> Iterator[str]:
    if tree["column"][node] == LEAF:
        yield verdict(node)
        return
    column = columns[tree["column"][node]]
    cut = tree["cut"][node] * column.spread + column.centre
    for sign, child in zip(("<=", ">"), tree["children"][node], strict=True):
        test = f"{'|   ' * depth}{column.name} {sign} {cut:.10g}"
        if tree["column"][child] == LEAF:
            yield test + verdict(child)
        else:
            yield test
            yield from _lines(tree, columns, verdict, child, depth + 1)


FAMILY = Family(
    "c45",
    fit,
    score,
    settings={"confidence": positive(0.25, most=0.5), "leaf": count(2), "scaling": scaling("none")},
    grid=[{"leaf": [2, 10], "confidence": [0.1, 0.25, 0.5]}],
    shared=("confidence",),
    describe=describe,
    title="C4.5 decision tree",
)
