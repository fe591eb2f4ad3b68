"""Rows as keys, which is all that a split needs to know of them.

Bit 0 of a key says that the row goes left here. Bit ``slot + 1`` says that the row has *failed* the
player in that slot: at one of its splits above, the row left the path to this node.

At the split on b in the tree of ``example.py``, the row (0, 0) has failed a and goes left: 0b11.
The row (1, 0) only goes left: 0b01. Here the root sees two keys, and then that split sees those:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> from rshap_widget.models.trees.schedule import schedule
>>> steps = schedule(NODES, PLAYERS).steps
>>> tally = empty_tally(steps, 3)
>>> tally_reference(NODES, steps, binned((0, 0), (1, 0), (1, 0)), None, tally)
>>> on_b = slice(tally.starts[1], tally.starts[2])
>>> tally.keys[on_b].tolist(), tally.counts[on_b].tolist()
([3, 1], [1.0, 2.0])
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints, Records
from rshap_widget.compiled import inner, kernel
from rshap_widget.models.trees.layout import FEATURE, LOW, SET, SPAN, Nodes

# With more slots, keys seldom repeat, and a table of them all would outgrow the cache.
TALLIED_SLOTS = 15


class Tally(NamedTuple):
    """The reference's distinct keys at each split above a leaf, and how many rows have each."""

    keys: Bins
    counts: Floats
    """Each row counts by its weight."""
    starts: Ints
    """Where each step's keys start, and last where they all end."""


def most_keys(steps: Records, rows: int) -> Ints:
    """How many keys each step may add to a tally."""
    slots = steps["slots"].astype(np.int64)
    most = np.where(slots > TALLIED_SLOTS, rows, np.minimum(2 << slots, rows))
    return np.where(steps["has_leaf"], most, 0)


def empty_tally(steps: Records, rows: int) -> Tally:
    room = most_keys(steps, rows).sum() + 1
    return Tally(np.empty(room, np.uint32), np.empty(room), np.zeros(len(steps) + 1, np.int64))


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
def weight_of(row: int, weights: Floats | None) -> float:
    """Numba settles the test as it compiles, so rows with no weights are counted in integers."""
    if weights is None:
        return 1
    return float(weights[row])


@inner
def count_keys(
    keys: Bins, weights: Floats | None, slots: int, seen: Any, distinct: Bins, counts: Any
) -> int:
    """List the distinct keys with their counts. ``seen`` is zero before and after.

    Each candidate is written to the list, which then grows or not: that takes no branch.
    No weight may be 0.
    """
    if slots > TALLIED_SLOTS:
        for row in range(len(keys)):
            distinct[row] = keys[row]
            counts[row] = weight_of(row, weights)
        return len(keys)
    found = 0
    if 2 * possible_keys(slots) < len(keys):
        for row in range(len(keys)):
            seen[keys[row]] += weight_of(row, weights)
        for key in range(possible_keys(slots)):
            distinct[np.uint64(found)] = key
            found += seen[key] != 0
    else:
        for row in range(len(keys)):
            key = keys[row]
            distinct[np.uint64(found)] = key
            found += seen[key] == 0
            seen[key] += weight_of(row, weights)
    for index in range(found):
        counts[index] = seen[distinct[index]]
        seen[distinct[index]] = 0
    return found


@kernel
def _tally(
    nodes: Nodes, steps: Records, bins: Bins, weights: Floats | None, seen: Any, tally: Tally
) -> None:
    keys = np.zeros((nodes.depth + 1, bins.shape[1]), np.uint32)
    end = 0
    for index in range(len(steps)):
        step = steps[index]
        descend(nodes, step, bins, keys)
        if step["has_leaf"]:
            here = keys[step["depth"] + 1]
            distinct, counts = tally.keys[end:], tally.counts[end:]
            end += count_keys(here, weights, step["slots"], seen, distinct, counts)
        tally.starts[index + 1] = end


def tally_reference(
    nodes: Nodes, steps: Records, bins: Bins, weights: Floats | None, tally: Tally
) -> None:
    seen = np.zeros(possible_keys(TALLIED_SLOTS), np.uint32 if weights is None else float)
    _tally(nodes, steps, bins, weights, seen, tally)
