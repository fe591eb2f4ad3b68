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
_ROWS_AT_ONCE = 512
_SMALL_TREE = 512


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


@inner
def _sweep(table: Bins, first: int, last: int, bins: Bins, start: int, at: Bins) -> bool:
    """Apply every split of a small tree to every row, which vectorises.

    Gives up on a split by category, or on a child that comes before its parent.
    """
    for node in range(first, last):
        left, right, here = table[node, LEFT], table[node, RIGHT], np.uint32(node)
        if left == here:
            continue
        if table[node, SET] or min(left, right) < here:
            return False
        low, span, values = table[node, LOW], table[node, SPAN], bins[table[node, FEATURE], start:]
        for row in range(len(at)):
            child = left if np.uint32(values[row] - low) <= span else right
            at[row] = child if at[row] == here else at[row]
    return True


@inner
def _step_down(table: Bins, sets: NDArray[np.uint8], bins: Bins, start: int, at: Bins) -> None:
    """Rows step down together, which hides the wait for memory."""
    moving = True
    while moving:
        moving = False
        for row in range(len(at)):
            node = at[row]
            left = goes_left(table, sets, node, bins[table[node, FEATURE], np.uint64(start + row)])
            at[row] = table[node, np.uint32(not left)]
            moving |= at[row] != node


@kernel
def add_leaves(nodes: Nodes, bins: Bins, margins: Floats) -> None:
    table, values, roots = nodes.table, nodes.values, nodes.roots
    places = np.empty(_ROWS_AT_ONCE, np.uint32)
    for tree in range(len(nodes.outputs)):
        first, last = roots[tree], roots[tree + 1]
        for start in range(0, bins.shape[1], _ROWS_AT_ONCE):
            at, sums = places[: bins.shape[1] - start], margins[nodes.outputs[tree], start:]
            for row in range(len(at)):
                at[row] = first
            if last - first > _SMALL_TREE or not _sweep(table, first, last, bins, start, at):
                _step_down(table, nodes.sets, bins, start, at)
            for row in range(len(at)):
                sums[row] += values[at[row]]


def depth_of(table: Bins, roots: Ints) -> int:
    level, depth = roots[:-1], 0
    while len(level := level[table[level, LEFT] != level]):
        level, depth = table[level, LEFT : RIGHT + 1].ravel().astype(np.int64), depth + 1
    return depth
