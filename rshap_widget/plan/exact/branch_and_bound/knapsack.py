"""The most that a box's gains can add up to: a multiple-choice knapsack, relaxed.

At any *price* on cost, each block takes the item with the best gain net of its cost. Those net
gains, and the price of all the room, bound what any affordable choice gains. See Kellerer, Pferschy
and Pisinger, *Knapsack Problems* (2004), chapter 11. A limit on changes puts a *toll* on each block
that starts to move, in the same way.

If a gains 3 for its cost of 1, and b gains 4 for 2, then a room of 1.5 buys at most 4:

>>> from rshap_widget.plan.exact.branch_and_bound.example import example
>>> valleys, _, _, _, box, scratch, _ = example()
>>> scratch.gains[:] = 0, 3, 0, 4
>>> relax(valleys, box, scratch, 5.0, 1.5, 2)
Bound(gain=4.0, price=2.0, toll=0.0, cost=2.0)
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Records
from rshap_widget.compiled import inner
from rshap_widget.plan.exact.branch_and_bound.problem import Box, Scratch, Valleys

_MOST_PRICES = 24
_CLOSE_ENOUGH = 1e-9


class Bound(NamedTuple):
    gain: float
    """No affordable point of the box gains more."""
    price: float
    toll: float
    cost: float
    """The least that the relaxation pays for what is needed."""


@inner
def _list_side(valleys: Valleys, scratch: Scratch, at: int, end: int, way: int, first: int) -> int:
    """Add the positions on one side of ``at`` that are best at some price: their upper hull.

    Returns where the items then stop.
    """
    items = scratch.items
    stop = first
    most = 0.0
    position = at
    while position != end:
        position += way
        gain = scratch.gains[np.uint64(position)]
        if gain <= most:
            continue
        most = gain
        cost = valleys.costs[np.uint64(position)] - valleys.costs[at]
        while stop > first + 1:
            last, before = items[np.uint64(stop - 1)], items[np.uint64(stop - 2)]
            old_rise = (last["gain"] - before["gain"]) * (cost - last["cost"])
            if old_rise > (gain - last["gain"]) * (last["cost"] - before["cost"]):
                break
            stop -= 1
        item = items[np.uint64(stop)]
        item["cost"] = cost
        item["gain"] = gain
        item["position"] = position
        stop += 1
    return stop


@inner
def _list_items(valleys: Valleys, box: Box, scratch: Scratch) -> None:
    count = 0
    for index in range(len(box.point)):
        block = valleys.blocks[index]
        at = box.point[index]
        block["first_item"] = block["under"] = count
        item = scratch.items[count]
        item["cost"] = item["gain"] = 0.0
        item["position"] = at
        count += 1
        for way in range(-1, 2, 2):
            end = box.low[index] if way < 0 else box.high[index]
            count = _list_side(valleys, scratch, at, end, way, count)
        block["item_stop"] = count


@inner
def _apply_limit(blocks: Records, spare: int) -> float:
    """Send back all but the best ``spare`` blocks that start to move. Returns the toll."""
    toll = 0.0
    for index in range(len(blocks)):
        block = blocks[index]
        if not block["is_idle"] or block["net"] <= 0:
            continue
        better = 0
        for other in range(len(blocks)):
            net = blocks[other]["net"]
            is_ahead = (net > block["net"]) | ((net == block["net"]) & (other < index))
            better += is_ahead * blocks[other]["is_idle"]
        if better >= spare:
            toll = max(toll, block["net"])
            block["choice"] = block["first_item"]
    return toll


@inner
def _choose(
    blocks: Records, items: Records, price: float, spare: int
) -> tuple[float, float, float]:
    """Make the best choice at a price. Returns its cost, its gain and the toll."""
    starting = 0
    for index in range(len(blocks)):
        block = blocks[index]
        choice = block["first_item"]
        most = 0.0
        for at in range(choice + 1, block["item_stop"]):
            item = items[np.uint64(at)]
            net = item["gain"] - price * item["cost"]
            if net > most:
                most = net
                choice = at
        block["net"] = most
        block["choice"] = choice
        if most > 0:
            starting += block["is_idle"]
    toll = _apply_limit(blocks, spare) if starting > spare else 0.0
    cost = gain = 0.0
    for index in range(len(blocks)):
        cost += items[blocks[index]["choice"]]["cost"]
        gain += items[blocks[index]["choice"]]["gain"]
    return cost, gain, toll


@inner
def _remember(blocks: Records, is_over: bool) -> None:
    for index in range(len(blocks)):
        block = blocks[index]
        if is_over:
            block["over"] = block["choice"]
        else:
            block["under"] = block["choice"]


@inner
def relax(
    valleys: Valleys, box: Box, scratch: Scratch, need: float, room: float, spare: int
) -> Bound:
    """Find the price at which the best choice first gains ``need`` or uses up ``room``.

    Each next price is the slope between the choices known to lie on either side.
    """
    blocks = valleys.blocks
    _list_items(valleys, box, scratch)
    under_cost = under_gain = over_cost = over_gain = 0.0
    price = 0.0
    for attempt in range(_MOST_PRICES):
        cost, gain, toll = _choose(blocks, scratch.items, price, spare)
        is_over = gain >= need or cost > room
        if attempt == 0 and (not is_over or cost == 0):
            _remember(blocks, True)
            return Bound(gain, 0.0, toll, cost)
        rise = (gain - under_gain) - price * (cost - under_cost)
        if rise <= _CLOSE_ENOUGH * over_gain or attempt == _MOST_PRICES - 1:
            break
        _remember(blocks, is_over)
        if is_over:
            over_cost, over_gain = cost, gain
        else:
            under_cost, under_gain = cost, gain
        if over_cost <= under_cost or over_gain <= under_gain:
            break
        price = (over_gain - under_gain) / (over_cost - under_cost)
    if price == 0:
        return Bound(gain, 0.0, toll, cost)
    return Bound(gain + price * (room - cost), price, toll, cost + (need - gain) / price)


@inner
def first_to_gain(gains: Floats, at: int, end: int, enough: float) -> int:
    """The first position after ``at``, on the way to ``end``, that gains ``enough``."""
    way = 1 if end > at else -1
    position = at + way
    while position != end and gains[np.uint64(position)] < enough:
        position += way
    return position


@inner
def round_up(valleys: Valleys, box: Box, scratch: Scratch, need: float, trial: Ints) -> int:
    """Write a point whose gains just reach ``need``. Returns the block that moved last."""
    items = scratch.items
    last = -1
    for index in range(len(trial)):
        under = items[valleys.blocks[index]["under"]]
        trial[index] = under["position"]
        need -= under["gain"]
        if under["gain"] > 0:
            last = index
    for index in range(len(trial)):
        block = valleys.blocks[index]
        under, over = items[block["under"]], items[block["over"]]
        if over["gain"] <= under["gain"]:
            continue
        enough = min(over["gain"], under["gain"] + need)
        trial[index] = first_to_gain(scratch.gains, box.point[index], over["position"], enough)
        need -= over["gain"] - under["gain"]
        last = index
        if need <= 0:
            break
    return last


@inner
def _loss(
    valleys: Valleys, scratch: Scratch, bound: Bound, block: Any, at: int, position: int
) -> float:
    """How far the bound falls if a block must take one position: its reduced cost."""
    toll = bound.toll * block["is_idle"]
    best = max(0.0, block["net"] - toll)
    if position == at:
        return float(best)
    extra = valleys.costs[np.uint64(position)] - valleys.costs[at]
    return float(best - (scratch.gains[np.uint64(position)] - bound.price * extra - toll))


@inner
def narrow(valleys: Valleys, box: Box, scratch: Scratch, bound: Bound, surplus: float) -> bool:
    """Trim the ends that lose more than ``surplus``. Returns whether the point is still inside."""
    is_inside = True
    for index in range(len(box.point)):
        block = valleys.blocks[index]
        low, high, at = box.low[index], box.high[index], box.point[index]
        while low < high and _loss(valleys, scratch, bound, block, at, low) > surplus:
            low += 1
        while low < high and _loss(valleys, scratch, bound, block, at, high) > surplus:
            high -= 1
        box.low[index] = low
        box.high[index] = high
        is_inside &= low <= at <= high
    return is_inside
