"""Binary trees as plain arrays, and sending rows down them.

A tree is a dict of `column`, `cut` and `children` (nodes, 2). A row goes to the second child when
its value is above the cut. A leaf's column is LEAF. Children come after their parent.
"""

from typing import Any

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.numerics.compiled import exact_kernel

LEAF = -1
BLOCK = 128  # rows that step down together, so that one's wait for memory hides another's


def sum_leaves(tree: dict[str, Any], values: Floats, roots: Ints, x: Floats) -> Floats:
    """For each row, the sum over `roots` of the value at the leaf that it reaches.

    `values` is (nodes,), or (sets, nodes) for several sums from one descent.
    """
    x, sets, cut = np.ascontiguousarray(x), np.atleast_2d(values), tree["cut"]
    column, children, roots = (
        indices.astype(np.int32, casting="same_kind", copy=False)
        for indices in (tree["column"], tree["children"], roots)
    )
    # A model file may hold anything. Checking it here takes half the time of checking each step.
    if not (
        roots.ndim == 1
        and column.shape == cut.shape == sets.shape[1:] == (len(column),)
        and children.shape == (len(column), 2)
        and _stays_inside(column, children.ravel(), roots, x.shape[1])
    ):
        raise ValueError("the arrays do not form trees")
    total = np.zeros((len(sets), len(x)))
    _descend(x, column, cut, children, sets, roots, total, np.empty((2, BLOCK), np.uint32))
    return total.reshape(*values.shape[:-1], len(x))


@exact_kernel
def _stays_inside(column: Ints, children: Ints, roots: Ints, columns: int) -> bool:
    """Whether every descent ends at a leaf, and reads only nodes and columns that exist."""
    sound, nodes = True, len(column)
    for root in roots:
        sound &= 0 <= root < nodes
    for node in range(nodes):
        first, second, used = children[2 * node], children[2 * node + 1], column[node]
        leads_on = (node < min(first, second)) & (max(first, second) < nodes)
        sound &= (used == LEAF) | (leads_on & (used >= 0) & (used < columns))
    return sound


@exact_kernel
def _descend(
    x: Floats,
    column: Ints,
    cut: Floats,
    children: Ints,
    values: Floats,
    roots: Ints,
    total: Floats,
    scratch: Ints,
) -> None:
    at, moving = scratch[0], scratch[1]
    for start in range(0, len(x), BLOCK):
        block = x[start : start + BLOCK]
        for root in roots:
            for row in range(len(block)):
                at[row], moving[row] = root, row
            left = np.uint64(0 if column[root] == LEAF else len(block))
            while left:
                kept = np.uint64(0)
                for place in range(left):
                    row = moving[kept] = moving[place]
                    node = at[row]
                    side = block[row, np.uint32(column[node])] > cut[node]
                    at[row] = child = np.uint32(children[node, np.uint32(side)])
                    kept += np.uint64(column[child] != LEAF)
                left = kept
            for line in range(len(values)):
                sums = total[line, start:]
                for row in range(len(block)):
                    sums[row] += values[line, at[row]]
