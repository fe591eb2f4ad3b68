"""The node table that the kernels read, and how a node routes a row.

A value is replaced by its bin: 0 for a gap, then 1 and up between the input's thresholds. For
categories, 1 is any that no split names. A leaf is its own child.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Bins, Floats, Ints
from rshap_widget.compiled import inner, kernel

# Bins from LOW to LOW + SPAN go left, unless SET is an offset into ``Nodes.sets``.
LEFT, RIGHT, FEATURE, LOW, SPAN, SET = range(6)
_ROWS_AT_ONCE = 128


class Nodes(NamedTuple):
    table: Bins
    values: Floats
    sets: NDArray[np.uint8]
    roots: Ints
    """Where each tree starts, and last where they all end."""
    outputs: Ints
    bin_starts: Ints
    """Where each feature's bins start in a count over all features, and last their total."""
    depth: int


@inner
def goes_left(table: Bins, sets: NDArray[np.uint8], node: int, value: int) -> bool:
    if table[node, SET]:
        return bool(sets[table[node, SET] + value])
    return bool(np.uint32(value - table[node, LOW]) <= table[node, SPAN])


@kernel
def add_leaves(nodes: Nodes, bins: Bins, margins: Floats) -> None:
    """Add each row's leaves. Rows step down together, which hides the wait for memory."""
    table, values, sets = nodes.table, nodes.values, nodes.sets
    at = np.empty(_ROWS_AT_ONCE, np.uint32)
    for tree in range(len(nodes.outputs)):
        sums = margins[nodes.outputs[tree]]
        for start in range(0, len(bins), _ROWS_AT_ONCE):
            count = min(_ROWS_AT_ONCE, len(bins) - start)
            block = bins[start : start + count]
            at[:] = nodes.roots[tree]
            moving = True
            while moving:
                moving = False
                for row in range(count):
                    node = at[row]
                    left = goes_left(table, sets, node, block[row, table[node, FEATURE]])
                    at[row] = table[node, np.uint32(not left)]
                    moving |= at[row] != node
            for row in range(count):
                sums[start + row] += values[at[row]]


def depth_of(table: Bins, roots: Ints) -> int:
    level, depth = roots[:-1], 0
    while len(level := level[table[level, LEFT] != level]):
        level, depth = table[level, LEFT : RIGHT + 1].ravel(), depth + 1
    return depth
