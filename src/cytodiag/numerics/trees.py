"""Binary trees as plain arrays, and sending rows down them.

A tree is a dict of `column`, `cut` and `children` (nodes, 2). A row goes to the second child when
its value is above the cut. A leaf's column is LEAF. Children come after their parent.
"""

from typing import Any

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.numerics.compiled import checked_kernel

LEAF = -1


def sum_leaves(tree: dict[str, Any], values: Floats, roots: Ints, x: Floats) -> Floats:
    """For each row, the sum over `roots` of the value at the leaf that it reaches.

    `values` is (nodes,), or (sets, nodes) for several sums from one descent.
    """
    x, sets = np.ascontiguousarray(x), np.atleast_2d(values)
    total = np.zeros((len(sets), len(x)))
    _descend(x, tree["column"], tree["cut"], tree["children"], sets, roots, total)
    return total.reshape(*values.shape[:-1], len(x))


@checked_kernel
def _descend(
    x: Floats, column: Ints, cut: Floats, children: Ints, values: Floats, roots: Ints, total: Floats
) -> None:
    # A block of rows steps down together, so that one row's wait for memory hides another's.
    at = np.empty(32, np.uint32)
    for start in range(0, len(x), len(at)):
        block = x[start : start + len(at)]
        for root in roots:
            at[:] = root
            moving = True
            while moving:
                moving = False
                for row in range(len(block)):
                    node = at[row]
                    side = block[row, np.uint32(max(column[node], 0))] > cut[node]
                    child = np.uint32(children[node, np.uint32(side)])
                    step = (column[node] != LEAF) & (child > node)
                    at[row] = child if step else node
                    moving |= step
            for line in range(len(values)):
                for row in range(len(block)):
                    total[line, start + row] += values[line, at[row]]
