"""Rows as keys, which is all that a split needs to know of them.

Bit 0 of a key says that the row goes left here. Bit ``slot + 1`` says that the row has *failed* the
player in that slot: at one of its splits above, the row left the path to this node.

At the split on b in the tree of ``example.py``, the row (0, 0) has failed a and goes left: 0b11.
The row (1, 0) only goes left: 0b01. Here the root sees two keys, and then that split sees those:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> from rshap_widget.models.trees.schedule import schedule
>>> steps = schedule(NODES, PLAYERS).steps
>>> tally = empty_tally(steps, 3)
>>> tally_reference(NODES, steps, binned((0, 0), (1, 0), (1, 0)), tally)
>>> on_b = slice(tally.starts[1], tally.starts[2])
>>> tally.keys[on_b].tolist(), tally.counts[on_b].tolist()
([3, 1], [1, 2])
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Ints, Records
from rshap_widget.compiled import inner, kernel
from rshap_widget.models.trees.layout import FEATURE, LOW, SET, SPAN, Nodes

# With more slots, keys seldom repeat, and a table of them all would outgrow the cache.
TALLIED_SLOTS = 15


class Tally(NamedTuple):
    """The reference's distinct keys at each split above a leaf, and how many rows have each."""

    keys: Bins
    counts: Bins
    starts: Ints
    """Where each step's keys start, and last where they all end."""


def most_keys(steps: Records, rows: int) -> Ints:
    """How many keys each step may add to a tally."""
    slots = steps["slots"].astype(np.int64)
    most = np.where(slots > TALLIED_SLOTS, rows, np.minimum(2 << slots, rows))
    return np.where(steps["has_leaf"], most, 0)


def empty_tally(steps: Records, rows: int) -> Tally:
    keys, counts = np.empty((2, most_keys(steps, rows).sum() + 1), np.uint32)
    return Tally(keys, counts, np.zeros(len(steps) + 1, np.int64))


@inner
def possible_keys(slots: int) -> int:
    return 2 << slots


@inner
def failures(key: int, side: int, slot: int) -> np.uint64:
    """The slots that a row has failed on reaching the child at ``side``, as a mask."""
    # LEFT is 0, and a row that goes left has a 1, so equal means the wrong way.
    return np.uint64((key >> 1) | (((key & 1) == side) << slot))


@inner
def descend(nodes: Nodes, step: np.void, bins: Bins, keys: Bins) -> None:
    """Work out the rows' keys at a split from those at its parent.

    ``keys`` is depths by rows. A split writes at its depth + 1, so ``keys[0]`` stays zero.
    """
    node, table = step["node"], nodes.table
    above, here = keys[step["depth"]], keys[step["depth"] + 1]
    values = bins[table[node, FEATURE]]
    left_bit = np.uint32(1)
    on_path = np.uint32(step["is_left"])
    parent_bit = np.uint32(2 << step["parent_slot"])
    low, span = table[node, LOW], table[node, SPAN]
    for row in range(len(values)):
        key = above[row]
        newly_failed = parent_bit if np.uint32(key & left_bit) != on_path else np.uint32(0)
        left = np.uint32(np.uint32(values[row] - low) <= span)
        here[row] = np.uint32(key & ~left_bit) | newly_failed | left
    offset = table[node, SET]
    if offset:
        for row in range(len(values)):
            here[row] = (here[row] & ~left_bit) | nodes.sets[offset + values[row]]


@inner
def count_keys(keys: Bins, slots: int, seen: Bins, distinct: Bins, counts: Bins) -> int:
    """List the distinct keys with their counts. ``seen`` is zero before and after.

    Each candidate is written to the list, which then grows or not: that takes no branch.
    """
    if slots > TALLIED_SLOTS:
        for row in range(len(keys)):
            distinct[row] = keys[row]
            counts[row] = 1
        return len(keys)
    found = 0
    if 2 * possible_keys(slots) < len(keys):
        for key in keys:
            seen[key] += 1
        for key in range(possible_keys(slots)):
            distinct[np.uint64(found)] = key
            found += seen[key] != 0
    else:
        for key in keys:
            distinct[np.uint64(found)] = key
            found += seen[key] == 0
            seen[key] += 1
    for index in range(found):
        counts[index] = seen[distinct[index]]
        seen[distinct[index]] = 0
    return found


@kernel
def tally_reference(nodes: Nodes, steps: Records, bins: Bins, tally: Tally) -> None:
    keys = np.zeros((nodes.depth + 1, bins.shape[1]), np.uint32)
    seen = np.zeros(possible_keys(TALLIED_SLOTS), np.uint32)
    end = 0
    for index in range(len(steps)):
        step = steps[index]
        descend(nodes, step, bins, keys)
        if step["has_leaf"]:
            here = keys[step["depth"] + 1]
            end += count_keys(here, step["slots"], seen, tally.keys[end:], tally.counts[end:])
        tally.starts[index + 1] = end
