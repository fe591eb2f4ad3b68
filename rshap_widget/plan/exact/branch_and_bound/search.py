"""Split boxes, depth first, until none could hold a cheaper plan than the best so far.

>>> from rshap_widget.plan.exact.branch_and_bound.example import example
>>> valleys, model, goal, rules, _, scratch, progress = example()
>>> stack = Stack.of(valleys, model, 8)
>>> begin(valleys, model, goal, rules, stack, scratch, progress)
>>> explore(valleys, model, goal, rules, stack, scratch, progress, 10**6)
>>> progress[["best_cost", "boxes"]].item()
(3.0, 0)
"""

from rshap_widget.arrays import Records
from rshap_widget.compiled import inner
from rshap_widget.plan.exact.branch_and_bound.greedy import climb
from rshap_widget.plan.exact.branch_and_bound.problem import (
    Box,
    Goal,
    Margins,
    Rules,
    Scratch,
    Stack,
    Valleys,
)
from rshap_widget.plan.exact.branch_and_bound.visit import CLOSED, NARROWED, Split, visit

_BLOCK_WORK, _POSITION_WORK = 100, 4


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
        split = visit(valleys, model, goal, rules, box, scratch, progress)
        if split.block == CLOSED:
            state["boxes"] = top
        elif split.block != NARROWED:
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
