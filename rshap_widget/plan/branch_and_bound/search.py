"""Split boxes, depth first, until none could hold a cheaper plan than the best so far."""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Ints, Records
from rshap_widget.compiled import inner
from rshap_widget.plan.branch_and_bound.gains import bound_gains, drop_leaves
from rshap_widget.plan.branch_and_bound.goal import add_up, face, soft_extreme
from rshap_widget.plan.branch_and_bound.greedy import climb, keep_if_better
from rshap_widget.plan.branch_and_bound.knapsack import first_to_gain, narrow, relax, round_up
from rshap_widget.plan.branch_and_bound.problem import Box, Goal, Margins, Rules, Scratch, Valleys
from rshap_widget.plan.branch_and_bound.rules import HOPELESS, KEPT, find_offender, hold_still
from rshap_widget.plan.branch_and_bound.valleys import cost_of

# Two sums of the same costs can differ by this share, so such plans tie.
_COST_ROUNDING = 4e-15
_GAIN_ROUNDING = 1e-12
_SHARE_OF_GAIN = 0.6
_BLOCK_WORK, _POSITION_WORK = 100, 8
# What becomes of a box, in place of the block on which it is split.
_CLOSED, _NARROWED, _MET = -1, -2, -3


class Stack(NamedTuple):
    """The boxes still open, one in each row."""

    low: Ints
    high: Ints
    stops: Ints


class Split(NamedTuple):
    block: int
    position: int
    """Where the part starts that lies away from the box's point."""
    urgency: float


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
    """Bound the box by one requirement: by each of several scores, and then along its gradient."""
    need = face(goal, requirement, scratch)
    if need <= 0:
        return _verdict(_MET)
    rounding = _rounding(requirement, scratch, need)
    count = requirement["stop"] - requirement["start"]
    split = _verdict(_CLOSED)
    if count == 1 or requirement["sign"] < 0:
        progress[0]["work"] += bound_gains(valleys, model, box, scratch)
        bound = relax(valleys, box, scratch, need, room, spare)
        if bound.gain <= 0 or bound.gain < need - rounding:
            return split
        split = _choose_split(valleys, model, box, scratch, need, bound.cost)
        if not narrow(valleys, box, scratch, bound, bound.gain - need + rounding):
            return _verdict(_NARROWED)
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
        return _verdict(_CLOSED)
    return split


@inner
def _settle_change_first(valleys: Valleys, rules: Rules, box: Box, split: Split) -> Split:
    """The bounds know nothing of earlier plans, so ask whether their blocks move before how far."""
    if not valleys.blocks[split.block]["is_idle"]:
        return split
    at = box.point[split.block]
    for index in range(len(rules.earlier)):
        if rules.earlier[index, split.block]:
            return Split(split.block, at + 1 if split.position > at else at - 1, split.urgency)
    return split


@inner
def _visit(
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
        return _verdict(_CLOSED)
    progress[0]["work"] += drop_leaves(valleys, model, box, room, spare)
    add_up(model, box.point, scratch.margins)
    for output in range(len(scratch.margins)):
        if np.isnan(scratch.margins[output]):
            return _verdict(_CLOSED)
    split = _verdict(_MET)
    for index in range(len(goal.requirements)):
        requirement = goal.requirements[index]
        found = _examine(valleys, model, goal, requirement, box, scratch, room, spare, progress)
        if found.block == _CLOSED or found.block == _NARROWED:
            return found
        if found.urgency > split.urgency:
            split = found
    if split.block != _MET:
        return split if len(model.trees) else _settle_change_first(valleys, rules, box, split)
    if offender == KEPT:
        keep_if_better(valleys, rules, box.point, progress)
        return _verdict(_CLOSED)
    at = box.point[offender]
    return Split(offender, at + 1 if at < box.high[offender] else at - 1, 0.0)


@inner
def _divide(stack: Stack, top: int, split: Split, at: int) -> int:
    """Split the top box, with the part away from its point on top. Returns the stack's height."""
    block = split.block
    is_inside = stack.low[top, block] <= split.position <= stack.high[top, block]
    if is_inside:
        for index in range(stack.low.shape[1]):
            stack.low[top + 1, index] = stack.low[top, index]
            stack.high[top + 1, index] = stack.high[top, index]
        for index in range(stack.stops.shape[1]):
            stack.stops[top + 1, index] = stack.stops[top, index]
    if split.position > at:
        stack.high[top, block] = min(stack.high[top, block], split.position - 1)
        stack.low[top + 1, block] = split.position
    else:
        stack.low[top, block] = max(stack.low[top, block], split.position + 1)
        stack.high[top + 1, block] = split.position
    return top + 2 if is_inside else top + 1


@inner
def explore(
    valleys: Valleys,
    model: Margins,
    goal: Goal,
    rules: Rules,
    stack: Stack,
    scratch: Scratch,
    progress: Records,
    until: int,
) -> None:
    """Go on until no box is open, the stack is full, or the work done reaches ``until``."""
    state = progress[0]
    while 0 < state["boxes"] < len(stack.low) and state["work"] < until:
        top = state["boxes"] - 1
        box = Box(stack.low[top], stack.high[top], scratch.point, stack.stops[top])
        state["work"] += _BLOCK_WORK * (1 + len(box.point)) + len(rules.conflicts)
        for block in range(len(box.point)):
            state["work"] += _POSITION_WORK * (box.high[block] - box.low[block])
        split = _visit(valleys, model, goal, rules, box, scratch, progress)
        if split.block == _CLOSED:
            state["boxes"] = top
        elif split.block != _NARROWED:
            state["boxes"] = _divide(stack, top, split, box.point[split.block])


@inner
def begin(
    valleys: Valleys,
    model: Margins,
    goal: Goal,
    rules: Rules,
    stack: Stack,
    scratch: Scratch,
    progress: Records,
) -> None:
    """Open the box of all positions, and find a first plan in it."""
    box = Box(stack.low[0], stack.high[0], scratch.point, stack.stops[0])
    for index in range(len(box.point)):
        box.low[index] = valleys.blocks[index]["start"]
        box.high[index] = valleys.blocks[index]["stop"] - 1
        box.point[index] = valleys.blocks[index]["centre"]
    for index in range(len(model.trees)):
        box.stops[index] = model.trees[index]["stop"]
    progress[0]["boxes"] = 1
    # Without trees the knapsack is all but exact, and its first dive does better.
    if len(model.trees):
        climb(valleys, model, goal, rules, box, scratch, progress)
