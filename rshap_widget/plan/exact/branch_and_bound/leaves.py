"""Follow a row through every split that its options cannot change, and list the leaves left.

Each leaf gets at most one condition for each block. The example's last needs position 1 of block 0
and position 3 of block 1:

>>> from rshap_widget.plan.exact.branch_and_bound.example import example
>>> model = example().model
>>> leaf = model.leaves[-1]
>>> float(leaf["value"])
8.0
>>> model.conditions[["block", "low", "high"]][leaf["start"] : leaf["stop"]].tolist()
[(0, 1, 1), (1, 3, 3)]
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints, Records
from rshap_widget.compiled import inner
from rshap_widget.models.trees.layout import (
    FEATURE,
    LEFT,
    LOW,
    RIGHT,
    SET,
    SPAN,
    Nodes,
    goes_left,
    is_leaf,
)
from rshap_widget.plan.exact.branch_and_bound.problem import NO_FLAGS, Valleys
from rshap_widget.plan.exact.branch_and_bound.splits import (
    FIXED,
    OptionBins,
    Store,
    find_route,
    set_condition,
    split_by_position,
)

BRANCH = np.dtype([("node", np.int64), ("conditions", np.int64)])


class Walk(NamedTuple):
    routes: Records
    """By feature."""
    above: Ints
    """For each bin of a rising feature, the first position with a higher bin."""
    branches: Records
    """A stack of those still to follow."""
    paths: Records
    """The conditions that lead to each of those."""


@inner
def _copy_path(walk: Walk, top: int, valleys: Valleys, block: int) -> int:
    """Copy the top path upwards. Returns the place in both of the condition on ``block``."""
    count = int(walk.branches[top]["conditions"])
    place = count
    for index in range(count):
        walk.paths[top + 1, index] = walk.paths[top, index]
        if walk.paths[top, index]["block"] == block:
            place = index
    if place == count:
        whole = valleys.blocks[block]
        set_condition(walk.paths[top, place], block, whole["start"], whole["stop"] - 1, NO_FLAGS)
        walk.paths[top + 1, place] = walk.paths[top, place]
        count += 1
    walk.branches[top]["conditions"] = count
    walk.branches[top + 1]["conditions"] = count
    return place


@inner
def _skip_fixed(nodes: Nodes, routes: Records, node: int) -> int:
    table = nodes.table
    at: Any = np.uint32(node)
    while not is_leaf(table, at):
        route = routes[table[at, FEATURE]]
        if route["block"] != FIXED:
            break
        at = table[at, np.uint32(not goes_left(table, nodes.sets, at, route["bin"]))]
    return int(at)


@inner
def _keep_leaf(store: Store, value: float, path: Records, count: int) -> bool:
    used = store.used[0]
    start = used["conditions"]
    if start + count > len(store.conditions):
        return False
    for index in range(count):
        store.conditions[start + index] = path[index]
    leaf = store.leaves[used["leaves"]]
    leaf["value"] = value
    leaf["start"] = start
    leaf["stop"] = start + count
    used["leaves"] += 1
    used["conditions"] += count
    return True


@inner
def _walk_tree(
    nodes: Nodes, root: int, valleys: Valleys, coded: OptionBins, walk: Walk, store: Store
) -> bool:
    table, branches = nodes.table, walk.branches
    branches[0]["node"] = root
    branches[0]["conditions"] = 0
    top = 0
    while top >= 0:
        node = _skip_fixed(nodes, walk.routes, branches[top]["node"])
        if is_leaf(table, node):
            if not _keep_leaf(
                store, nodes.values[node], walk.paths[top], branches[top]["conditions"]
            ):
                return False
            top -= 1
            continue
        feature = table[node, FEATURE]
        route = walk.routes[feature]
        place = _copy_path(walk, top, valleys, route["block"])
        right, left = walk.paths[top, place], walk.paths[top + 1, place]
        if route["is_rising"] and left["flags"] == NO_FLAGS and not table[node, SET]:
            cut = walk.above[nodes.bin_starts[feature] + table[node, LOW] + table[node, SPAN]]
            left["high"] = min(left["high"], cut - 1)
            right["low"] = max(right["low"], cut)
        elif not split_by_position(nodes, node, valleys, coded, route, store, left, right):
            return False
        branches[top]["node"] = table[node, RIGHT]
        if right["low"] > right["high"]:
            branches[top]["node"] = table[node, LEFT]
            walk.paths[top, place] = left
        elif left["low"] <= left["high"]:
            top += 1
            branches[top]["node"] = table[node, LEFT]
    return True


@inner
def list_leaves(
    nodes: Nodes,
    own: Bins,
    valleys: Valleys,
    coded: OptionBins,
    walk: Walk,
    store: Store,
    base: Floats,
    first_output: int,
) -> bool:
    """Add one ensemble to ``store``, and its constant trees to ``base``. False if out of room."""
    for feature in range(len(own)):
        route = walk.routes[feature]
        route["block"] = coded.owners[feature]
        route["bin"] = own[feature]
        if route["block"] != FIXED:
            above = walk.above[nodes.bin_starts[feature] : nodes.bin_starts[feature + 1]]
            find_route(valleys, coded, route, feature, above)
    used = store.used[0]
    for index in range(len(nodes.outputs)):
        start = used["leaves"]
        if not _walk_tree(nodes, nodes.roots[index], valleys, coded, walk, store):
            return False
        output = first_output + nodes.outputs[index]
        if used["leaves"] == start + 1:
            base[output] += store.leaves[start]["value"]
            used["leaves"] = start
            continue
        tree = store.trees[used["trees"]]
        tree["start"] = start
        tree["stop"] = used["leaves"]
        tree["output"] = output
        used["trees"] += 1
    return True
