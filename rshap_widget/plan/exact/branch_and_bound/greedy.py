"""A first plan: take the best gain for its cost until the goal is met, then give back the excess.

One pass over the leaves that miss a point in at most one block gives the effect of every move.

In the example no one move gains anything, but from b moved the next is clear:

>>> from rshap_widget.plan.exact.branch_and_bound.example import example
>>> valleys, model, goal, rules, box, scratch, progress = example()
>>> box.point[:] = 0, 3
>>> climb(valleys, model, goal, rules, box, scratch, progress)
>>> valleys.blocks["best"].tolist()
[1, 3]
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints, Records
from rshap_widget.compiled import inner
from rshap_widget.plan.exact.branch_and_bound.gains import holds, linear_gains, span_work
from rshap_widget.plan.exact.branch_and_bound.goal import add_up, face
from rshap_widget.plan.exact.branch_and_bound.problem import (
    LEAF_WORK,
    NO_FLAGS,
    Box,
    Goal,
    Margins,
    Rules,
    Scratch,
    Valleys,
)
from rshap_widget.plan.exact.branch_and_bound.rules import keeps_rules
from rshap_widget.plan.exact.branch_and_bound.valleys import cost_of

_MOST_STEPS = 64
_NEARLY_FREE = 1e-300


@inner
def _locate(model: Margins, point: Ints) -> None:
    """Note each leaf's misses, up to two, and the leaf that each tree holds."""
    for index in range(len(model.trees)):
        tree = model.trees[index]
        for at in range(tree["start"], tree["stop"]):
            leaf = model.leaves[np.uint64(at)]
            moves = 0
            missed = leaf["start"]
            for place in range(leaf["start"], leaf["stop"]):
                condition = model.conditions[place]
                if not holds(condition, model.flags, point[np.uint32(condition["block"])]):
                    moves += 1
                    missed = place
                    if moves > 1:
                        break
            leaf["moves"] = moves
            leaf["dearest"] = missed
            if moves == 0:
                tree["held"] = leaf["value"]


@inner
def _exact_gains(model: Margins, box: Box, scratch: Scratch) -> int:
    """Write what each move gains along ``scratch.direction``. Returns the work done."""
    work = linear_gains(model, box, scratch)
    for index in range(len(model.trees)):
        tree = model.trees[index]
        weight = scratch.direction[tree["output"]]
        for at in range(tree["start"], tree["stop"]):
            leaf = model.leaves[np.uint64(at)]
            if leaf["moves"] != 1 or weight == 0:
                continue
            gain = weight * (leaf["value"] - tree["held"])
            condition = model.conditions[leaf["dearest"]]
            work += span_work(condition, condition["low"], condition["high"])
            if condition["flags"] == NO_FLAGS:
                gains = scratch.gains[condition["low"] : condition["high"] + 1]
                for step in range(len(gains)):
                    gains[step] += gain
                continue
            for position in range(condition["low"], condition["high"] + 1):
                if holds(condition, model.flags, position):
                    scratch.gains[position] += gain
    return work


@inner
def _survey(model: Margins, goal: Goal, box: Box, scratch: Scratch, progress: Records) -> float:
    """Write as ``scratch.levels`` the shortfall after each move. Returns that with none."""
    _locate(model, box.point)
    add_up(model, box.point, scratch.margins)
    total = 0.0
    for index in range(len(goal.requirements)):
        need = face(goal, goal.requirements[index], scratch)
        total += max(0.0, need)
        progress[0]["work"] += _exact_gains(model, box, scratch)
        for position in range(len(scratch.levels)):
            scratch.levels[position] += max(0.0, need - scratch.gains[position])
    return total


@inner
def _merit(shortfall: float, left: float, extra: float) -> float:
    if shortfall > 0:
        return (shortfall - left) / max(extra, _NEARLY_FREE)
    return -extra if left == 0 else 0.0


@inner
def _step(valleys: Valleys, rules: Rules, box: Box, shortfall: float, left: Floats) -> bool:
    """Make the move of most merit that keeps the rules. False if none has any."""
    point = box.point
    most = 0.0
    mover = target = -1
    for block in range(len(point)):
        at = point[block]
        for position in range(box.low[block], box.high[block] + 1):
            merit = _merit(shortfall, left[position], valleys.costs[position] - valleys.costs[at])
            if merit > most and position != at:
                point[block] = position
                if keeps_rules(valleys, rules, point):
                    most = merit
                    mover = block
                    target = position
        point[block] = at
    if mover >= 0:
        point[mover] = target
    return mover >= 0


@inner
def keep_if_better(valleys: Valleys, rules: Rules, point: Ints, progress: Records) -> None:
    """Offer a point that meets the goal."""
    cost = cost_of(valleys, point)
    if cost < progress[0]["best_cost"] and keeps_rules(valleys, rules, point):
        progress[0]["best_cost"] = cost
        for block in range(len(point)):
            valleys.blocks[block]["best"] = point[block]


@inner
def climb(
    valleys: Valleys,
    model: Margins,
    goal: Goal,
    rules: Rules,
    box: Box,
    scratch: Scratch,
    progress: Records,
) -> None:
    """Move the box's point, and keep the best plan on its way."""
    for _ in range(_MOST_STEPS):
        shortfall = _survey(model, goal, box, scratch, progress)
        if shortfall == 0:
            keep_if_better(valleys, rules, box.point, progress)
        has_moved = _step(valleys, rules, box, shortfall, scratch.levels)
        for position in range(len(scratch.levels)):
            scratch.levels[position] = 0.0
        progress[0]["work"] += len(model.leaves) * LEAF_WORK // 2 + len(scratch.levels)
        if not has_moved:
            return
