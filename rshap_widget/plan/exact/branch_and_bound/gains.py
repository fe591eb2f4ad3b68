"""Bound what a box can gain over its cheapest point, by a sum of one function for each block.

A linear model is such a sum. A tree gets a *level* at each position, so that at every point of a
leaf the levels add up to at least that leaf's gain. A leaf that is one move away raises the levels
of that move. One that needs several charges to the dearest what the others' levels leave over.

The example's leaf of 8 is charged to moving b:

>>> from rshap_widget.plan.exact.branch_and_bound.example import example
>>> valleys, model, _, _, box, scratch, _ = example()
>>> scratch.direction[:] = 1
>>> work = drop_leaves(valleys, model, box, np.inf, 2)
>>> work = bound_gains(valleys, model, box, scratch)
>>> scratch.gains.tolist()
[0.0, 0.0, 0.0, 8.0]
"""

from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.compiled import inner
from rshap_widget.plan.exact.branch_and_bound.problem import (
    LEAF_WORK,
    NO_FLAGS,
    Box,
    Margins,
    Scratch,
    Valleys,
)


@inner
def holds(condition: Any, flags: Mask, position: int) -> bool:
    if (position < condition["low"]) | (position > condition["high"]):
        return False
    if condition["flags"] == NO_FLAGS:
        return True
    return bool(flags[condition["flags"] + position - condition["low"]])


@inner
def span_work(condition: Any, low: int, high: int) -> int:
    """The work of a pass over a condition's positions, which vectorises if they have no gap."""
    width = max(0, high - low)
    return width // 4 if condition["flags"] == NO_FLAGS else 3 * width


@inner
def _least_cost(condition: Any, flags: Mask, costs: Floats, low: int, high: int, at: int) -> float:
    """The cost of the cheapest position from ``low`` to ``high`` that meets a condition."""
    nearest = min(max(at, low), high)
    if condition["flags"] == NO_FLAGS:
        return float(costs[np.uint64(nearest)])
    offset = condition["flags"] - condition["low"]
    least = np.inf
    for position in range(nearest, high + 1):
        if flags[offset + position]:
            least = costs[position]
            break
    for position in range(nearest - 1, low - 1, -1):
        if flags[offset + position]:
            return float(min(least, costs[position]))
    return least


@inner
def _can_reach(
    valleys: Valleys, model: Margins, box: Box, leaf: Any, room: float, spare: int
) -> bool:
    """Whether a point of the box reaches a leaf within ``room``. Notes the moves that it takes."""
    moves = 0
    most = -1.0
    for index in range(leaf["start"], leaf["stop"]):
        condition = model.conditions[index]
        block = np.uint32(condition["block"])
        at = box.point[block]
        if holds(condition, model.flags, at):
            continue
        low = max(box.low[block], condition["low"])
        high = min(box.high[block], condition["high"])
        if low > high:
            return False
        cost = _least_cost(condition, model.flags, valleys.costs, low, high, at)
        extra = cost - valleys.costs[np.uint64(at)]
        if extra >= room:
            return False
        room -= extra
        spare -= valleys.blocks[block]["is_idle"]
        moves += 1
        if extra > most:
            most = extra
            leaf["dearest"] = index
            leaf["limit"] = cost
    leaf["moves"] = moves
    leaf["limit"] += room
    return spare >= 0


@inner
def _swap(one: Any, other: Any) -> None:
    one["value"], other["value"] = other["value"], one["value"]
    one["start"], other["start"] = other["start"], one["start"]
    one["stop"], other["stop"] = other["stop"], one["stop"]


@inner
def drop_leaves(valleys: Valleys, model: Margins, box: Box, room: float, spare: int) -> int:
    """Move the leaves that are out of reach behind their tree's stop, where a wider box still
    finds them, and note the leaf that each tree holds. Returns the work done.

    A tree holds NaN if the box's point was ruled out with a leaf, and so the whole box.
    """
    visited = 0
    for index in range(len(model.trees)):
        tree = model.trees[index]
        tree["held"] = np.nan
        at, stop = tree["start"], box.stops[index]
        visited += stop - at
        while at < stop:
            leaf = model.leaves[np.uint64(at)]
            if _can_reach(valleys, model, box, leaf, room, spare):
                if leaf["moves"] == 0:
                    tree["held"] = leaf["value"]
                at += 1
            else:
                stop -= 1
                _swap(leaf, model.leaves[np.uint64(stop)])
        box.stops[index] = stop
    return visited * LEAF_WORK


@inner
def _covered(
    valleys: Valleys, model: Margins, box: Box, leaf: Any, levels: Floats
) -> tuple[float, int]:
    """The least that the levels of a leaf's other moves add up to, and the work done."""
    total = 0.0
    work = 0
    for index in range(leaf["start"], leaf["stop"]):
        condition = model.conditions[index]
        block = np.uint32(condition["block"])
        low = max(box.low[block], condition["low"])
        high = min(box.high[block], condition["high"])
        raised = valleys.blocks[block]
        if (
            (index == leaf["dearest"])
            | (low < raised["raised_low"])
            | (high > raised["raised_high"])
        ):
            continue
        least = np.inf
        for position in range(low, high + 1):
            if holds(condition, model.flags, position):
                least = min(least, levels[np.uint64(position)])
        total += least
        work += high - low
    return total, work


@inner
def _raise_levels(
    valleys: Valleys, model: Margins, leaf: Any, low: int, high: int, level: float, levels: Floats
) -> None:
    condition = model.conditions[leaf["dearest"]]
    limit = leaf["limit"]
    if condition["flags"] == NO_FLAGS:
        for position in range(np.uint64(low), np.uint64(high + 1)):
            wanted = level if valleys.costs[position] <= limit else 0.0
            levels[position] = max(levels[position], wanted)
        return
    for position in range(low, high + 1):
        if holds(condition, model.flags, position) and valleys.costs[position] <= limit:
            levels[position] = max(levels[position], level)


@inner
def _charge_tree(
    valleys: Valleys, model: Margins, box: Box, index: int, scratch: Scratch
) -> tuple[int, int]:
    """Raise one tree's levels. Returns how many blocks are in ``scratch.raised``, and the work."""
    tree = model.trees[index]
    weight = scratch.direction[tree["output"]]
    count = 0
    work = (box.stops[index] - tree["start"]) * LEAF_WORK // 2
    for several in range(2):
        for at in range(tree["start"], box.stops[index]):
            leaf = model.leaves[np.uint64(at)]
            gain = weight * (leaf["value"] - tree["held"])
            if (gain <= 0) | ((leaf["moves"] > 1) != several):
                continue
            if several and count:
                covered, visited = _covered(valleys, model, box, leaf, scratch.levels)
                gain -= covered
                work += visited
            if gain <= 0:
                continue
            condition = model.conditions[leaf["dearest"]]
            moved = np.uint32(condition["block"])
            low = max(box.low[moved], condition["low"])
            high = min(box.high[moved], condition["high"])
            _raise_levels(valleys, model, leaf, low, high, gain, scratch.levels)
            work += span_work(condition, low, high)
            block = valleys.blocks[moved]
            if block["raised_high"] < 0:
                scratch.raised[count] = moved
                count += 1
                block["raised_low"] = low
            block["raised_low"] = min(block["raised_low"], low)
            block["raised_high"] = max(block["raised_high"], high)
    return count, work


@inner
def linear_gains(model: Margins, box: Box, scratch: Scratch) -> int:
    """Start ``scratch.gains`` from the linear terms. Returns the work done."""
    work = 0
    for block in range(len(box.point)):
        gains = scratch.gains[box.low[block] : box.high[block] + 1]
        work += len(gains)
        for step in range(len(gains)):
            gains[step] = 0.0
        for row in range(len(model.term_outputs)):
            weight = scratch.direction[model.term_outputs[row]]
            terms = model.terms[row, box.low[block] :]
            held = model.terms[row, box.point[block]]
            for step in range(len(gains)):
                gains[step] += weight * (terms[step] - held)
        scratch.gains[box.point[block]] = 0.0
    return work


@inner
def bound_gains(valleys: Valleys, model: Margins, box: Box, scratch: Scratch) -> int:
    """Write ``scratch.gains`` along ``scratch.direction``. Returns the work done."""
    work = linear_gains(model, box, scratch)
    for block in range(len(box.point)):
        valleys.blocks[block]["raised_high"] = -1
    for index in range(len(model.trees)):
        if scratch.direction[model.trees[index]["output"]] == 0:
            continue
        count, charging = _charge_tree(valleys, model, box, index, scratch)
        work += charging
        for place in range(count):
            block = valleys.blocks[scratch.raised[place]]
            for position in range(
                np.uint64(block["raised_low"]), np.uint64(block["raised_high"] + 1)
            ):
                scratch.gains[position] += scratch.levels[position]
                scratch.levels[position] = 0.0
            work += block["raised_high"] - block["raised_low"]
            block["raised_high"] = -1
    return work
