"""The arrays that the kernels share. Python allocates them all, and the kernels fill them.

A *position* is an option's place in its block's valley, counted through all blocks. A *point* is a
position for each block, and a *box* is a range of positions for each block, with both ends in it.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask, Records

NO_FLAGS = -1
# The positions of one block that lead to a leaf. If they have gaps, ``flags`` says where a flag
# for each position from ``low`` to ``high`` starts.
CONDITION = np.dtype([(name, np.int32) for name in ("block", "low", "high", "flags")])
LEAF = np.dtype(
    [
        ("value", float),
        ("start", np.uint32),  # Of its conditions.
        ("stop", np.uint32),
        # The rest is about the box in hand.
        ("moves", np.uint32),  # How many of its conditions the box's cheapest point misses.
        ("dearest", np.uint32),  # The one of those that costs most to meet.
        ("limit", float),  # What that block may cost, once the other moves are paid for.
    ]
)
# ``held`` is the value of the leaf that holds the point in hand.
TREE = np.dtype([("start", np.int64), ("stop", np.int64), ("output", np.int64), ("held", float)])
# ``start`` and ``stop`` are rows of ``Goal.weights``.
REQUIREMENT = np.dtype([("start", np.int64), ("stop", np.int64), ("sign", float), ("least", float)])
CONFLICT = np.dtype([(name, np.int64) for name in ("block", "option", "other_block", "other")])
BLOCK = np.dtype(
    [
        ("start", np.int64),  # Of its positions.
        ("stop", np.int64),
        ("centre", np.int64),  # Its cheapest position.
        ("stay", np.int64),  # The position of staying, or -1.
        ("best", np.int64),  # Its position in the best plan so far.
        # The positions whose levels one tree has raised.
        ("raised_low", np.int64),
        ("raised_high", np.int64),
        # Its part of the knapsack.
        ("first_item", np.int64),
        ("item_stop", np.int64),
        ("net", float),  # The most that any item gains, net of its cost.
        ("choice", np.int64),  # That item.
        ("under", np.int64),  # Its item in the dearest choice known to fall short.
        ("over", np.int64),  # Its item in the cheapest choice known not to.
        ("is_idle", np.int64),  # Whether the point in hand stays.
    ]
)
ITEM = np.dtype([("cost", float), ("gain", float), ("position", np.int64)])
PROGRESS = np.dtype([("best_cost", float), ("boxes", np.int64), ("work", np.int64)])
# A unit of work is one position visited, or about a nanosecond.
LEAF_WORK = 24


class Valleys(NamedTuple):
    blocks: Records
    options: Ints
    """By position."""
    costs: Floats
    """By position."""


class Margins(NamedTuple):
    """All models' outputs, end to end: a base, a leaf of each tree, and a term for each block."""

    base: Floats
    trees: Records
    leaves: Records
    conditions: Records
    flags: Mask
    terms: Floats
    """Linear outputs by positions."""
    term_outputs: Ints


class Goal(NamedTuple):
    requirements: Records
    weights: Floats
    """All requirements' scores by all models' outputs."""


class Rules(NamedTuple):
    moves: Ints
    """By option."""
    is_compound: Mask
    """For each block, whether its options differ in the changes that they make."""
    conflicts: Records
    earlier: Ints
    """The moves of earlier alternatives, by blocks."""
    max_changes: int


class Box(NamedTuple):
    low: Ints
    high: Ints
    point: Ints
    """Its cheapest."""
    stops: Ints
    """For each tree, where the leaves stop that a better plan in this box could reach."""


class Scratch(NamedTuple):
    point: Ints
    trial: Ints
    margins: Floats
    direction: Floats
    """Weights on the margins, along which gains are measured."""
    scores: Floats
    gains: Floats
    """By position."""
    levels: Floats
    """By position, and 0 between uses."""
    items: Records
    raised: Ints
    """The blocks whose levels one tree has raised."""

    @classmethod
    def of(cls, valleys: Valleys, model: Margins, goal: Goal) -> "Scratch":
        blocks, positions = len(valleys.blocks), len(valleys.costs)
        return cls(
            point=np.empty(blocks, np.int64),
            trial=np.empty(blocks, np.int64),
            margins=np.empty(len(model.base)),
            direction=np.empty(len(model.base)),
            scores=np.empty(len(goal.weights)),
            gains=np.empty(positions),
            levels=np.zeros(positions if len(model.trees) else 0),
            items=np.empty(positions, ITEM),
            raised=np.empty(blocks, np.int64),
        )


class Stack(NamedTuple):
    """The boxes still open, one in each row."""

    low: Ints
    high: Ints
    stops: Ints

    @classmethod
    def of(cls, valleys: Valleys, model: Margins, height: int) -> "Stack":
        return cls(
            low=np.empty((height, len(valleys.blocks)), np.int64),
            high=np.empty((height, len(valleys.blocks)), np.int64),
            stops=np.empty((height, len(model.trees)), np.int64),
        )
