"""Quinlan's C4.5 for numeric columns, by the rules of Weka's J48. One tree serves every pruning."""

from collections.abc import Iterator, Sequence

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.families.c45_pruning import pruned
from cytodiag.families.family import Batch, Calibration, Column, Family, State
from cytodiag.families.settings import count, positive, scaling
from cytodiag.numerics.logodds import log_odds
from cytodiag.numerics.trees import LEAF, sum_leaves

MOST_DEPTH = 200  # keeps pruning within Python's recursion limit


def fit(x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    tree = _grow(x, y.astype(np.intp), batch[0]["leaf"])
    return {"trees": [pruned(tree, x, y, candidate["confidence"]) for candidate in batch]}


def _grow(x: Floats, y: Ints, leaf: int) -> State:
    columns = x.T.copy()
    counts = np.arange(len(y) + 1)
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
    size, positives = order.shape[1], y[order[0]].sum()
    least = int(np.ceil(leaf if size / 20 <= leaf else min(size / 20, 25)))
    if size < 2 * least or positives in (0, size):
        return None
    values = np.take_along_axis(columns, order[:, least - 1 : size - least + 1], axis=1)
    possible = values[:, 1:] > values[:, :-1]
    left = np.arange(least, size - least + 1)
    left_positives = y[order].cumsum(axis=1)[:, least - 1 : size - least]

    def information(rows: Ints | int, positive: Ints) -> Floats:
        return bits[rows] - bits[positive] - bits[rows - positive]

    after = information(left, left_positives) + information(size - left, positives - left_positives)
    gains = np.where(possible, information(size, positives) - after, 0).round(9)
    places = (gains >= gains.max(axis=1, keepdims=True) - 1e-6 * size).argmax(axis=1)  # as J48
    # The MDL correction charges a column for the number of cuts that it could choose from.
    gain = (gains.max(axis=1) - np.log2(np.maximum(possible.sum(axis=1), 1))) / size
    useful = gain > 1e-6
    if not useful.any():
        return None
    ratio = gain * size / information(size, left[places])
    best = int(np.where(useful & (gain >= gain[useful].mean() - 1e-3), ratio, 0).round(9).argmax())
    below, above = values[best, places[best] : places[best] + 2]
    return best, min((below + above) / 2 + 1e-9 * (above - below), np.nextafter(above, below))


def score(state: State, x: Floats, batch: Batch) -> Floats:
    root = np.zeros(1, np.int64)
    return np.array(
        [
            sum_leaves(tree, log_odds(tree["positives"], tree["rows"], prior=1), root, x)
            for tree in state["trees"]
        ]
    )


def describe(
    state: State, columns: Sequence[Column], labels: Sequence[str], calibration: Calibration
) -> str:
    return "\n".join(_lines(state["trees"][0], columns, labels))


def _lines(
    tree: State, columns: Sequence[Column], labels: Sequence[str], node: int = 0, depth: int = 0
) -> Iterator[str]:
    """Weka's layout. A leaf shows its larger class and (rows/errors)."""

    def verdict(leaf: int) -> str:
        rows, positives = tree["rows"][leaf], tree["positives"][leaf]
        errors = min(positives, rows - positives)
        tally = f"{rows:.1f}/{errors:.1f}" if errors else f"{rows:.1f}"
        return f": {labels[int(2 * positives > rows)]} ({tally})"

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
            yield from _lines(tree, columns, labels, child, depth + 1)


FAMILY = Family(
    "c45",
    fit,
    score,
    settings={"confidence": positive(0.25, most=0.5), "leaf": count(2), "scaling": scaling("none")},
    grid=[{"leaf": [2, 10], "confidence": [0.1, 0.25, 0.5]}],
    shared=("confidence",),
    most_rows=20_000,
    describe=describe,
)
