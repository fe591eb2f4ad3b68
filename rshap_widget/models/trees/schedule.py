"""Every split of an ensemble, in the order of a depth-first walk.

The players on the path to a split are numbered as they first appear, and such a number is a
*slot*. In the tree of ``example.py``, a takes slot 0 and b slot 1. Were they one player, they would
share a slot:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS
>>> schedule(NODES, PLAYERS).steps[["node", "slot", "slots"]].tolist()
[(0, 0, 1), (2, 1, 2)]
>>> schedule(NODES, np.array([0, 0])).steps[["node", "slot", "slots"]].tolist()
[(0, 0, 1), (2, 0, 1)]
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Records
from rshap_widget.compiled import inner, kernel
from rshap_widget.models.trees.layout import FEATURE, LEFT, RIGHT, Nodes, is_leaf

MOST_SLOTS = 31
_STEP = np.dtype(
    [
        ("node", np.int32),
        ("depth", np.int32),
        ("slot", np.int32),  # That of the split's own player.
        ("slots", np.int32),  # How many the path has, this split included.
        ("parent", np.int32),  # How many steps back that is, or 0 at a root.
        ("parent_slot", np.int32),
        ("is_left", np.int32),  # Whether the node is its parent's left child.
        ("has_leaf", np.int32),  # Whether either child is a leaf.
    ]
)


class Schedule(NamedTuple):
    steps: Records
    starts: Ints
    """Where each tree's steps start, and last where they all end."""
    players: Ints
    """Each feature's player."""


@inner
def _slot_of(player: int, path: Ints, slots: int) -> int:
    """A player's slot on the path, which is the next free one if the player is new."""
    path[slots] = player
    slot = 0
    while path[slot] != player:
        slot += 1
    return slot


@inner
def _list_tree(
    nodes: Nodes, root: int, players: Ints, path: Ints, stack: Records, steps: Records
) -> int:
    """Write a tree's steps and count them. ``stack`` holds steps that await their own slot."""
    table = nodes.table
    if is_leaf(table, root):
        return 0
    first = stack[0]
    first["node"] = root
    first["depth"] = first["slots"] = first["parent"] = first["parent_slot"] = first["is_left"] = 0
    top, count = 1, 0
    while top:
        top -= 1
        steps[count] = stack[top]
        step = steps[count]
        step["parent"] = count - step["parent"]
        step["slot"] = _slot_of(players[table[step["node"], FEATURE]], path, step["slots"])
        step["slots"] = max(step["slots"], step["slot"] + 1)
        for side in (LEFT, RIGHT):
            child = table[step["node"], side]
            if is_leaf(table, child):
                step["has_leaf"] = True
                continue
            waiting = stack[top]
            waiting["node"] = child
            waiting["depth"] = step["depth"] + 1
            waiting["slots"] = step["slots"]
            waiting["parent"] = count
            waiting["parent_slot"] = step["slot"]
            waiting["is_left"] = side == LEFT
            top += 1
        count += 1
    return count


@kernel
def _list_splits(nodes: Nodes, plan: Schedule, stack: Records) -> None:
    path = np.empty(nodes.depth + 1, np.int64)
    for tree in range(len(nodes.outputs)):
        start = plan.starts[tree]
        count = _list_tree(nodes, nodes.roots[tree], plan.players, path, stack, plan.steps[start:])
        plan.starts[tree + 1] = start + count


def schedule(nodes: Nodes, players: Ints) -> Schedule | None:
    """Plan the walk, unless a path has more players than a key has bits."""
    plan = Schedule(np.zeros(len(nodes.table) // 2, _STEP), np.zeros_like(nodes.roots), players)
    _list_splits(nodes, plan, np.zeros(nodes.depth + 2, _STEP))
    return plan if plan.steps["slots"].max() <= MOST_SLOTS else None


def whole_trees(steps: Records, loads: Floats) -> Iterator[Records]:
    """Cut the steps between trees, into batches whose loads add up to about 1."""
    starts = np.flatnonzero(steps["depth"] == 0)
    batch_of_tree = np.append(0, loads.cumsum())[starts].astype(int)
    for some in np.split(steps, starts[1:][np.diff(batch_of_tree) > 0]):
        if len(some):
            yield some
