"""The node table that the kernels read, and how a node routes a row.

A value is replaced by its bin: 0 if it is missing, then 1 and up between the input's thresholds.
For categories, 1 is any that no split names. A leaf is its own child.

In the tree of ``example.py`` each feature has one threshold, and so three bins. The root sends
bins 0 to 1 of feature 0 left:

>>> from rshap_widget.models.trees.example import NODES, binned
>>> bins = binned((np.nan, 1), (0, 1), (1, 1))
>>> bins[0].tolist()
[0, 1, 2]
>>> NODES.table[0, [LEFT, RIGHT, FEATURE, LOW, SPAN]].tolist()
[1, 2, 0, 0, 1]
>>> margins = np.zeros((1, 3))
>>> add_leaves(NODES, bins, margins)
>>> margins
array([[0., 0., 8.]])
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Bins, Floats, Ints
from rshap_widget.compiled import inner, kernel

# The columns of ``Nodes.table``. Bins from LOW to LOW + SPAN go left, unless SET is not 0: then it
# is an offset into ``Nodes.sets``.
LEFT, RIGHT, FEATURE, LOW, SPAN, SET = range(6)
NODE_FIELDS = SET + 1
MISSING_BIN, FIRST_BIN = 0, 1
OTHER_CATEGORY_BIN, FIRST_CATEGORY_BIN = 1, 2
_ROWS_AT_ONCE = 512
_SMALL_TREE = 512


class Nodes(NamedTuple):
    """The nodes of all trees, one tree after another."""

    table: Bins
    values: Floats
    """Each leaf's value, and 0 at a split."""
    sets: NDArray[np.uint8]
    """For each split on categories, a flag for each bin: whether it goes left."""
    roots: Ints
    """Where each tree starts, and last where they all end."""
    outputs: Ints
    """The output that each tree adds to."""
    bin_starts: Ints
    """Where each feature's bins start in a count over all features, and last their total."""
    depth: int


@inner
def is_leaf(table: Bins, node: int) -> bool:
    return bool(table[node, LEFT] == node)


@inner
def goes_left(table: Bins, sets: NDArray[np.uint8], node: int, value: int) -> bool:
    if table[node, SET]:
        return bool(sets[table[node, SET] + value])
    # A bin below LOW wraps around, so one comparison tests both ends.
    return bool(np.uint32(value - table[node, LOW]) <= table[node, SPAN])


@kernel
def find_bins(cuts: Floats, values: Floats, bins: Bins) -> None:
    """Bin numbers between sorted thresholds. All rows bisect together, which takes no branch."""
    bins[:] = 0
    remaining = len(cuts)
    while remaining:
        half = (remaining + 1) // 2
        middle = cuts[half - 1 :]
        for row in range(len(values)):
            bins[row] += half * (middle[bins[row]] < values[row])
        remaining -= half
    for row in range(len(values)):
        bins[row] = MISSING_BIN if np.isnan(values[row]) else FIRST_BIN + bins[row]


@inner
def _sweep(table: Bins, first: int, last: int, bins: Bins, start: int, at: Bins) -> bool:
    """Apply every split of a small tree to every row, which vectorises.

    ``at`` holds the node of each row from ``start`` on. Gives up on a split by category, or on a
    child that comes before its parent.
    """
    for node in range(first, last):
        here = np.uint32(node)
        left, right = table[node, LEFT], table[node, RIGHT]
        if left == here:
            continue
        if table[node, SET] or min(left, right) < here:
            return False
        low, span = table[node, LOW], table[node, SPAN]
        values = bins[table[node, FEATURE], start:]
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
            side = np.uint32(not left)  # LEFT or RIGHT, without a branch.
            at[row] = table[node, side]
            moving |= at[row] != node


@kernel
def add_leaves(nodes: Nodes, bins: Bins, margins: Floats) -> None:
    """Add each row's leaf in each tree to ``margins``, which is outputs by rows."""
    table, values = nodes.table, nodes.values
    buffer = np.empty(_ROWS_AT_ONCE, np.uint32)
    for tree in range(len(nodes.outputs)):
        first, last = nodes.roots[tree], nodes.roots[tree + 1]
        for start in range(0, bins.shape[1], _ROWS_AT_ONCE):
            at = buffer[: bins.shape[1] - start]
            for row in range(len(at)):
                at[row] = first
            if last - first > _SMALL_TREE or not _sweep(table, first, last, bins, start, at):
                _step_down(table, nodes.sets, bins, start, at)
            sums = margins[nodes.outputs[tree], start:]
            for row in range(len(at)):
                sums[row] += values[at[row]]


def depth_of(table: Bins, roots: Ints) -> int:
    """The most splits on any path from a root to a leaf."""
    level = roots[:-1]
    depth = 0
    while True:
        splits = level[table[level, LEFT] != level]
        if not len(splits):
            return depth
        level = table[splits, LEFT : RIGHT + 1].ravel().astype(np.int64)
        depth += 1
