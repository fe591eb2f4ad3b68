"""Which of a block's positions a tree's split sends each way.

Where a feature's bins rise along the valley, a split cuts a range in two. Any other split is tried
on each position, and leaves flags. Those without a gap are a range again:

>>> from rshap_widget.plan.exact.branch_and_bound.problem import CONDITION
>>> condition = np.array([(0, 4, 7, 0)], CONDITION)[0]
>>> _trim(condition, np.array([False, True, True, False]))
>>> condition.item() == (0, 5, 6, NO_FLAGS)
True
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Ints, Mask, Records
from rshap_widget.compiled import inner
from rshap_widget.models.trees.layout import (
    FEATURE,
    FIRST_BIN,
    Nodes,
    goes_left,
)
from rshap_widget.plan.exact.branch_and_bound.problem import NO_FLAGS, Valleys

FIXED = -1
# ``block`` is FIXED if the feature has one ``bin`` at every position. Otherwise that is the row's.
ROUTE = np.dtype([(name, np.int32) for name in ("block", "bin", "is_rising")])
USED = np.dtype([(name, np.int64) for name in ("trees", "leaves", "conditions", "flags")])


class OptionBins(NamedTuple):
    """What one ensemble makes of the options."""

    owners: Ints
    """Each feature's block, or -1."""
    offsets: Ints
    """For each feature, what to add to an option's number to find it in ``bins``."""
    bins: Bins


class Store(NamedTuple):
    """Room for the parts of ``Margins``, and how much of each is ``used``."""

    trees: Records
    leaves: Records
    conditions: Records
    flags: Mask
    used: Records


@inner
def _bin_at(valleys: Valleys, coded: OptionBins, route: Any, feature: int, position: int) -> int:
    if position == valleys.blocks[route["block"]]["stay"]:
        return int(route["bin"])
    return int(coded.bins[coded.offsets[feature] + valleys.options[position]])


@inner
def find_route(valleys: Valleys, coded: OptionBins, route: Any, feature: int, above: Ints) -> None:
    block = valleys.blocks[route["block"]]
    lowest = _bin_at(valleys, coded, route, feature, block["start"])
    reached = 0
    route["is_rising"] = False
    for position in range(block["start"], block["stop"]):
        value = _bin_at(valleys, coded, route, feature, position)
        if value < reached:
            return
        while reached < value:
            above[reached] = position
            reached += 1
    if reached == lowest:
        route["block"] = FIXED
        route["bin"] = lowest
        return
    route["is_rising"] = lowest >= FIRST_BIN
    for value in range(reached, len(above)):
        above[value] = block["stop"]


@inner
def set_condition(condition: Any, block: int, low: int, high: int, flags: int) -> None:
    condition["block"] = block
    condition["low"] = low
    condition["high"] = high
    condition["flags"] = flags


@inner
def _trim(condition: Any, flags: Mask) -> None:
    """Narrow a condition to its flagged positions, and drop the flags if they have no gap."""
    low, high = int(condition["low"]), int(condition["high"])
    offset = condition["flags"] - low
    while low <= high and not flags[offset + low]:
        low += 1
    while low <= high and not flags[offset + high]:
        high -= 1
    start = NO_FLAGS
    for position in range(low, high):
        if not flags[offset + position]:
            start = offset + low
            break
    set_condition(condition, condition["block"], low, high, start)


@inner
def split_by_position(
    nodes: Nodes,
    node: int,
    valleys: Valleys,
    coded: OptionBins,
    route: Any,
    store: Store,
    left: Any,
    right: Any,
) -> bool:
    """Share out the positions that ``left`` and ``right`` both hold. False if out of room."""
    used, flags = store.used[0], store.flags
    low, known = int(left["low"]), left["flags"]
    width = left["high"] + 1 - low
    start = used["flags"]
    if start + 2 * width > len(flags):
        return False
    feature = int(nodes.table[node, FEATURE])
    for step in range(width):
        is_member = known == NO_FLAGS or flags[known + step]
        value = _bin_at(valleys, coded, route, feature, low + step)
        is_left = goes_left(nodes.table, nodes.sets, node, value)
        flags[start + step] = is_member and is_left
        flags[start + width + step] = is_member and not is_left
    left["flags"] = start
    right["flags"] = start + width
    _trim(left, flags)
    _trim(right, flags)
    if left["flags"] != NO_FLAGS or right["flags"] != NO_FLAGS:
        used["flags"] += 2 * width
    return True
