"""Decide what becomes of one box: it is closed, narrowed, or split on a block.

The example's first box is split between b's staying and its move:

>>> from rshap_widget.plan.exact.branch_and_bound.example import example
>>> split = visit(*example())
>>> split.block, split.position
(1, 3)
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Records
from rshap_widget.compiled import inner
from rshap_widget.plan.exact.branch_and_bound.gains import bound_gains, drop_leaves
from rshap_widget.plan.exact.branch_and_bound.goal import add_up, face, soft_extreme
from rshap_widget.plan.exact.branch_and_bound.greedy import keep_if_better
from rshap_widget.plan.exact.branch_and_bound.knapsack import first_to_gain, narrow, relax, round_up
from rshap_widget.plan.exact.branch_and_bound.problem import (
    Box,
    Goal,
    Margins,
    Rules,
    Scratch,
    Valleys,
)
from rshap_widget.plan.exact.branch_and_bound.rules import HOPELESS, KEPT, find_offender, hold_still
from rshap_widget.plan.exact.branch_and_bound.valleys import cost_of

# Two sums of the same costs can differ by this share, so such plans tie.
_COST_ROUNDING = 4e-15
_GAIN_ROUNDING = 1e-12
_SHARE_OF_GAIN = 0.6
# What becomes of a box, in place of the block on which it is split.
CLOSED, NARROWED, _MET = -1, -2, -3


class Split(NamedTuple):
    block: int
    position: int
    """Where the part starts that lies away from the box's point."""
    urgency: float
    """Of several splits, the search takes the most urgent."""


@inner
def _verdict(outcome: int) -> Split:
    return Split(outcome, 0, -np.inf)


@inner
def _settle(valleys: Valleys, box: Box, best_cost: float) -> float:
    """Find the box's cheapest point, and trim what is too dear. Returns the room left to spend."""
    for block in range(len(box.point)):
        box.point[block] = min(
            max(valleys.blocks[block]["centre"], box.low[block]), box.high[block]
        )
    room = best_cost * (1 - _COST_ROUNDING) - cost_of(valleys, box.point)
    if room <= 0:
        return room
    costs = valleys.costs
    for block in range(len(box.point)):
        paid = costs[box.point[block]]
        low, high = box.low[block], box.high[block]
        while costs[low] - paid >= room:
            low += 1
        while costs[high] - paid >= room:
            high -= 1
        box.low[block] = low
        box.high[block] = high
    return room


@inner
def _choose_split(
    valleys: Valleys, model: Margins, box: Box, scratch: Scratch, need: float, urgency: float
) -> Split:
    """Linear gains are exact, so only the block that was rounded is in doubt. Trees overstate
    theirs, and most where they are largest."""
    trial, gains = scratch.trial, scratch.gains
    chosen = round_up(valleys, box, scratch, need, trial)
    if not len(model.trees):
        return Split(chosen, trial[chosen], urgency)
    for block in range(len(trial)):
        if gains[trial[block]] > gains[trial[chosen]]:
            chosen = block
    enough = _SHARE_OF_GAIN * gains[trial[chosen]]
    position = first_to_gain(gains, box.point[chosen], trial[chosen], enough)
    return Split(chosen, position, urgency)


@inner
def _rounding(requirement: Any, scratch: Scratch, need: float) -> float:
    size = abs(requirement["least"]) + need
    for output in range(len(scratch.margins)):
        size += abs(scratch.direction[output] * scratch.margins[output])
    return float(_GAIN_ROUNDING * size)


@inner
def _examine(
    valleys: Valleys,
    model: Margins,
    goal: Goal,
    requirement: Any,
    box: Box,
    scratch: Scratch,
    room: float,
    spare: int,
    progress: Records,
) -> Split:
    """Bound the box by one requirement: along its gradient, or a soft maximum score by score."""
    need = face(goal, requirement, scratch)
    if need <= 0:
        return _verdict(_MET)
    rounding = _rounding(requirement, scratch, need)
    count = requirement["stop"] - requirement["start"]
    split = _verdict(CLOSED)
    if count == 1 or requirement["sign"] < 0:
        progress[0]["work"] += bound_gains(valleys, model, box, scratch)
        bound = relax(valleys, box, scratch, need, room, spare)
        if bound.gain <= 0 or bound.gain < need - rounding:
            return split
        split = _choose_split(valleys, model, box, scratch, need, bound.cost)
        if not narrow(valleys, box, scratch, bound, bound.gain - need + rounding):
            return _verdict(NARROWED)
        return split
    for score in range(count):
        for output in range(len(scratch.direction)):
            scratch.direction[output] = goal.weights[requirement["start"] + score, output]
        progress[0]["work"] += bound_gains(valleys, model, box, scratch)
        bound = relax(valleys, box, scratch, np.inf, room, spare)
        scratch.scores[score] += bound.gain
        if bound.gain > 0 and scratch.scores[score] > split.urgency:
            split = _choose_split(valleys, model, box, scratch, bound.gain, scratch.scores[score])
    if soft_extreme(scratch.scores[:count], requirement["sign"]) < requirement["least"] - rounding:
        return _verdict(CLOSED)
    return split


@inner
def _settle_change_first(valleys: Valleys, rules: Rules, box: Box, split: Split) -> Split:
    """Ask whether an earlier plan's block moves before how far. Otherwise the knapsack, which
    knows nothing of that plan, leads the search through every slight variation of it."""
    if not valleys.blocks[split.block]["is_idle"]:
        return split
    at = box.point[split.block]
    for index in range(len(rules.earlier)):
        if rules.earlier[index, split.block]:
            return Split(split.block, at + 1 if split.position > at else at - 1, split.urgency)
    return split


@inner
def visit(
    valleys: Valleys,
    model: Margins,
    goal: Goal,
    rules: Rules,
    box: Box,
    scratch: Scratch,
    progress: Records,
) -> Split:
    room = _settle(valleys, box, progress[0]["best_cost"])
    offender = find_offender(valleys, rules, box)
    spare = hold_still(valleys, rules, box)
    if room <= 0 or offender == HOPELESS or spare < 0:
        return _verdict(CLOSED)
    progress[0]["work"] += drop_leaves(valleys, model, box, room, spare)
    add_up(model, box.point, scratch.margins)
    for output in range(len(scratch.margins)):
        if np.isnan(scratch.margins[output]):
            return _verdict(CLOSED)
    split = _verdict(_MET)
    for index in range(len(goal.requirements)):
        requirement = goal.requirements[index]
        found = _examine(valleys, model, goal, requirement, box, scratch, room, spare, progress)
        if found.block == CLOSED or found.block == NARROWED:
            return found
        if found.urgency > split.urgency:
            split = found
    if split.block != _MET:
        return split if len(model.trees) else _settle_change_first(valleys, rules, box, split)
    if offender == KEPT:
        keep_if_better(valleys, rules, box.point, progress)
        return _verdict(CLOSED)
    at = box.point[offender]
    return Split(offender, at + 1 if at < box.high[offender] else at - 1, 0.0)
