"""Runs of neighbouring splits whose leaves are solved together, so that rows are met less often.

A *bundle* is a split and some of the steps below it. All that its leaves need to know of a row is
a *signature*: a bit for each slot that the row has failed above the bundle, and then a bit for
each of its splits, set if the row goes left. Splits with many slots are left over.

With enough rows, the tree of ``example.py`` is one bundle, and has four signatures:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS
>>> from rshap_widget.models.trees.schedule import schedule
>>> bundles, left_over = bundle(NODES, schedule(NODES, PLAYERS).steps, 1000)
>>> bundles[["first", "splits", "above"]].tolist(), len(left_over)
([(0, 2, 0)], 0)
"""

import math

import numpy as np

from rshap_widget.arrays import Mask, Records
from rshap_widget.compiled import inner, kernel
from rshap_widget.models.trees.layout import Nodes

MOST_BITS = 12
MOST_BUNDLED_SLOTS = 8
_MOST_BUNDLED_BINS = np.iinfo(np.uint16).max
_DEEPEST_BUNDLE = 24
_ROWS_A_SIGNATURE = 10
_PAIRS_A_ROW = 2
"""So many pairs of masks are solved in the time that a row takes at a split that is left over."""
_BUNDLE = np.dtype(
    [
        ("first", np.int64),  # Its first step.
        ("splits", np.int64),
        ("above", np.int64),  # How many slots the path has before it.
    ]
)


@inner
def _longest_run(steps: Records, first: int, most_splits: int, most_slots: int) -> tuple[int, bool]:
    """How many steps from ``first`` on fit a bundle, and whether that is its subtree."""
    count = 0
    for index in range(first, len(steps)):
        if count and steps[index]["depth"] <= steps[first]["depth"]:
            break
        if count >= most_splits or steps[index]["slots"] > most_slots:
            return count, False
        count += 1
    return count, True


@kernel
def _list_bundles(steps: Records, bits: int, slots: int, bundles: Records, loose: Mask) -> int:
    """Returns their number. ``loose`` marks the steps with a leaf, and loses those of bundles."""
    count = first = 0
    while first < len(steps):
        step = steps[first]
        above = steps[first - step["parent"]]["slots"] if step["depth"] else 0
        splits, is_whole = _longest_run(steps, first, max(bits - above, 1), slots)
        if not splits or step["depth"] > _DEEPEST_BUNDLE or not (is_whole or step["has_leaf"]):
            first += 1
            continue
        while not steps[first + splits - 1]["has_leaf"]:
            splits -= 1
        bundles[count]["first"] = first
        bundles[count]["splits"] = splits
        bundles[count]["above"] = above
        for index in range(first, first + splits):
            loose[index] = False
        count += 1
        first += splits
    return count


@kernel
def _mark_ancestors(steps: Records, marked: Mask) -> None:
    for index in range(len(steps) - 1, -1, -1):
        marked[index - steps[index]["parent"]] |= marked[index]


def _most_slots(nodes: Nodes, rows: int) -> int:
    if np.diff(nodes.bin_starts).max() > _MOST_BUNDLED_BINS:
        return 0
    return min(int(math.log(rows * _PAIRS_A_ROW, 3)), MOST_BUNDLED_SLOTS)


def bundle(nodes: Nodes, steps: Records, rows: int) -> tuple[Records, Records]:
    """The bundles that pay for so many rows, explained and reference together, and other steps.

    Those are the splits above the leaves that no bundle has.
    """
    bits = min(int(math.log2(rows / _ROWS_A_SIGNATURE)), MOST_BITS)
    loose = steps["has_leaf"] != 0
    bundles = np.empty(np.count_nonzero(loose), _BUNDLE)
    count = _list_bundles(steps, bits, _most_slots(nodes, rows), bundles, loose)
    needed = loose.copy()
    _mark_ancestors(steps, needed)
    left_over = steps.compress(needed)
    left_over["has_leaf"] = loose[needed]
    return bundles[:count], left_over
