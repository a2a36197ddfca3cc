"""Growing many small trees on binned columns, for the forest and for boosting.

A split maximises the sum over its two sides of (sum of pull)**2 / (sum of weight + penalty).
With pull = label that is the Gini criterion; with a gradient and a Hessian, a Newton step.
"""

from typing import Any, NamedTuple

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.numerics.bins import bin_codes, bin_edges
from cytodiag.numerics.compiled import exp, inlined, kernel
from cytodiag.numerics.trees import LEAF


class Rules(NamedTuple):
    trees: int
    depth: int
    tries: int  # columns tried at each node
    leaf_weight: float  # the least on either side of a split
    penalty: float
    random_cuts: bool
    row_share: float  # of the rows, drawn for each tree; 0 draws a bootstrap sample
    rate: float  # boosting's learning rate; 0 grows independent trees
    start: float  # boosting's first log odds


class Nodes(NamedTuple):
    column: Ints
    bin: Ints  # the last that goes to the first child
    children: Ints
    value: Floats
    weight: Floats


class Scratch(NamedTuple):
    mass: Floats  # each row's pull and weight
    sums: Floats  # the same for each bin
    scores: Floats
    rows: Ints
    columns: Ints
    spans: Ints  # each node's first row, end and depth
    state: Ints  # of the random numbers


def grow_trees(x: Floats, y: Floats, bins: int, rules: Rules, seed: int) -> dict[str, Any]:
    """Trees as in `numerics.trees`, with their `roots` and each node's `value` and `weight`."""
    edges = bin_edges(x, bins)
    most_leaves = len(x) if rules.rate else int(len(x) / rules.leaf_weight) + 1
    room = rules.trees * 2 * min(most_leaves, len(x), 2 ** min(rules.depth, 30))
    splits: Ints = np.empty((2, room), np.int32)
    pairs = np.empty((room, 2), np.int32)
    nodes = Nodes(splits[0], splits[1], pairs, np.empty(room), np.empty(room))
    roots = np.empty(rules.trees, np.int64)
    scratch = Scratch(
        np.empty((len(y), 2)),
        np.zeros((256, 2)),
        np.full(len(y), rules.start),
        np.empty(len(y), np.uint32),
        np.arange(x.shape[1], dtype=np.uint32),
        np.empty((2 * len(y), 3), np.int64),
        np.random.SeedSequence(seed).generate_state(1, np.uint64),
    )
    size = _grow_all(bin_codes(x, edges), y, rules, nodes, roots, scratch)
    column, last_bin, children, value, weight = Nodes._make(part[:size].copy() for part in nodes)
    cut = np.where(column == LEAF, 0, edges[column, last_bin])
    return {
        "column": column,
        "cut": cut,
        "children": children,
        "value": value,
        "weight": weight,
        "roots": roots,
    }


@inlined
def _draw(state: Ints, below: int) -> int:
    """A whole number under `below`, from Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(below)) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def _sample(y: Floats, scores: Floats, rules: Rules, rows: Ints, mass: Floats, state: Ints) -> int:
    """Draw a tree's rows into `rows`, and set the pull and weight of each in `mass`."""
    for row in range(len(y)):
        mass[row, 1] = _draw(state, 1 << 20) < rules.row_share * (1 << 20)
    if rules.row_share == 0:
        for _ in range(len(y)):
            mass[_draw(state, len(y)), 1] += 1
    size = 0
    for row in range(len(y)):
        rows[size] = row
        size += mass[row, 1] > 0
    for row in range(len(y)):
        if rules.rate:
            risk = 1 / (1 + exp(-scores[row]))
            mass[row, 0], mass[row, 1] = y[row] - risk, risk * (1 - risk)
        else:
            mass[row, 0] = y[row] * mass[row, 1]
    return size


@inlined
def _gain(left_pull: float, left_weight: float, pull: float, weight: float, rules: Rules) -> float:
    left, right = left_weight + rules.penalty, weight - left_weight + rules.penalty
    right_pull = pull - left_pull
    gain = (left_pull * left_pull * right + right_pull * right_pull * left) / (left * right)
    return gain if min(left_weight, weight - left_weight) >= rules.leaf_weight else 0.0


@inlined
def _best_cut(
    sums: Floats, low: int, high: int, pull: float, weight: float, rules: Rules
) -> tuple[float, int]:
    """Scan and clear one column's histogram."""
    best, left_pull, left_weight = 0, 0.0, 0.0
    for at in range(np.uint32(low), np.uint32(high)):
        left_pull += sums[at, 0]
        left_weight += sums[at, 1]
        sums[at, 0] = sums[at, 1] = 0
        # Gains sort as their bits do, and a maximum of integers needs no branch. The first wins.
        bits = np.float64(_gain(left_pull, left_weight, pull, weight, rules)).view(np.int64)
        best = max(best, int(bits | 255) - int(np.int64(at)))
    sums[high, 0] = sums[high, 1] = 0
    return np.int64(best).view(np.float64), 255 - (best & 255)


@inlined
def _best_split(
    codes: Ints,
    rows: Ints,
    mass: Floats,
    pull: float,
    weight: float,
    rules: Rules,
    columns: Ints,
    sums: Floats,
    state: Ints,
) -> tuple[int, int]:
    best, best_column, best_bin = pull * pull / (weight + rules.penalty) + 1e-9, LEAF, 0
    tried = 0
    for place in range(len(columns)):
        other = place + _draw(state, len(columns) - place)
        column = columns[other]
        columns[other], columns[place] = columns[place], column
        low, high = 255, 0
        if rules.random_cuts:
            for at in range(len(rows)):
                low, high = min(low, codes[column, rows[at]]), max(high, codes[column, rows[at]])
            last_bin, left_pull, left_weight = low + _draw(state, high - low), 0.0, 0.0
            for at in range(len(rows)):
                left = np.float64(codes[column, rows[at]] <= last_bin)
                left_pull += left * mass[rows[at], 0]
                left_weight += left * mass[rows[at], 1]
            gain = _gain(left_pull, left_weight, pull, weight, rules)
        else:
            for at in range(len(rows)):
                row = rows[at]
                code = codes[column, row]
                sums[code, 0] += mass[row, 0]
                sums[code, 1] += mass[row, 1]
                low, high = min(low, code), max(high, code)
            gain, last_bin = _best_cut(sums, low, high, pull, weight, rules)
        if gain > best:
            best, best_column, best_bin = gain, column, last_bin
        tried += high > low
        if tried == rules.tries:
            break
    return best_column, best_bin


@inlined
def _partition(codes: Ints, column: int, last_bin: int, rows: Ints) -> int:
    """Move the first child's rows to the front, and count them."""
    front = np.uint64(0)
    for at in range(len(rows)):
        row = rows[at]
        rows[at], rows[front] = rows[front], row
        front += np.uint64(codes[column, row] <= last_bin)
    return np.int64(front)  # type: ignore[return-value]


@kernel
def _grow_all(
    codes: Ints, y: Floats, rules: Rules, nodes: Nodes, roots: Ints, scratch: Scratch
) -> int:
    mass, sums, scores, rows, columns, spans, state = scratch
    size = 0
    for tree in range(rules.trees):
        root = node = roots[tree] = size
        spans[0, 0], spans[0, 1], spans[0, 2] = 0, _sample(y, scores, rules, rows, mass, state), 0
        size += 1
        while node < size:
            first, end, depth = spans[node - root, 0], spans[node - root, 1], spans[node - root, 2]
            inside = rows[first:end]
            pull = weight = 0.0
            for at in range(len(inside)):
                pull += mass[inside[at], 0]
                weight += mass[inside[at], 1]
            pure = rules.rate == 0 and (pull == 0 or pull == weight)
            column, last_bin = LEAF, 0
            if depth < rules.depth and weight >= 2 * rules.leaf_weight and not pure:
                column, last_bin = _best_split(
                    codes, inside, mass, pull, weight, rules, columns, sums, state
                )
            nodes.column[node], nodes.bin[node], nodes.weight[node] = column, last_bin, weight
            nodes.value[node] = pull / max(weight + rules.penalty, 1e-12)
            nodes.children[node, 0] = nodes.children[node, 1] = node
            if column != LEAF:
                middle = first + _partition(codes, column, last_bin, inside)
                for side in range(2):
                    nodes.children[node, side] = size
                    spans[size - root, 0] = middle if side else first
                    spans[size - root, 1] = end if side else middle
                    spans[size - root, 2] = depth + 1
                    size += 1
            node += 1
        if rules.rate:
            _add_tree(codes, nodes, root, rules, scores)
    return size


@inlined
def _add_tree(codes: Ints, nodes: Nodes, root: int, rules: Rules, scores: Floats) -> None:
    for row in range(len(scores)):
        node = np.uint32(root)
        for _ in range(rules.depth):  # a leaf is its own child, which saves a branch
            side = codes[np.uint32(max(nodes.column[node], 0)), row] > nodes.bin[node]
            node = np.uint32(nodes.children[node, np.uint32(side)])
        scores[row] += rules.rate * nodes.value[node]
