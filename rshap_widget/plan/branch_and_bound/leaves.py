"""Follow a row through every split that its options cannot change, and list the leaves left.

Each leaf gets at most one condition for each block. Where a feature's bins rise along the valley,
a split cuts a range in two. Any other split is tried on each position.
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints, Mask, Records
from rshap_widget.compiled import inner
from rshap_widget.models.trees.layout import (
    FEATURE,
    FIRST_BIN,
    LEFT,
    LOW,
    RIGHT,
    SET,
    SPAN,
    Nodes,
    goes_left,
    is_leaf,
)
from rshap_widget.plan.branch_and_bound.problem import NO_FLAGS, Valleys

FIXED = -1
# ``block`` is FIXED if the feature has one ``bin`` at every position. Otherwise that is the row's.
ROUTE = np.dtype([(name, np.int32) for name in ("block", "bin", "is_rising")])
BRANCH = np.dtype([("node", np.int64), ("conditions", np.int64)])
USED = np.dtype([(name, np.int64) for name in ("trees", "leaves", "conditions", "flags")])


class OptionBins(NamedTuple):
    """What one ensemble makes of the options."""

    owners: Ints
    """Each feature's block, or -1."""
    offsets: Ints
    """For each feature, what to add to an option's number to find it in ``bins``."""
    bins: Bins


class Walk(NamedTuple):
    routes: Records
    """By feature."""
    above: Ints
    """For each bin of a rising feature, the first position with a higher bin."""
    branches: Records
    """A stack of those still to follow."""
    paths: Records
    """The conditions that lead to each of those."""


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
        return np.int64(route["bin"])
    return np.int64(coded.bins[coded.offsets[feature] + valleys.options[position]])


@inner
def _route(valleys: Valleys, coded: OptionBins, route: Any, feature: int, above: Ints) -> None:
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
def _set(condition: Any, block: int, low: int, high: int, flags: int) -> None:
    condition["block"] = block
    condition["low"] = low
    condition["high"] = high
    condition["flags"] = flags


@inner
def _trim(condition: Any, flags: Mask) -> None:
    """Narrow a condition to its flagged positions, and drop the flags if they have no gap."""
    low, high = np.int64(condition["low"]), np.int64(condition["high"])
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
    _set(condition, condition["block"], low, high, start)


@inner
def _split_by_position(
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
    low, known = np.int64(left["low"]), left["flags"]
    width = left["high"] + 1 - low
    start = used["flags"]
    if start + 2 * width > len(flags):
        return False
    feature = np.int64(nodes.table[node, FEATURE])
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


@inner
def _copy_path(walk: Walk, top: int, valleys: Valleys, block: int) -> int:
    """Copy the top path upwards. Returns the place in both of the condition on ``block``."""
    count = walk.branches[top]["conditions"]
    place = count
    for index in range(count):
        walk.paths[top + 1, index] = walk.paths[top, index]
        if walk.paths[top, index]["block"] == block:
            place = index
    if place == count:
        whole = valleys.blocks[block]
        _set(walk.paths[top, place], block, whole["start"], whole["stop"] - 1, NO_FLAGS)
        walk.paths[top + 1, place] = walk.paths[top, place]
        count += 1
    walk.branches[top]["conditions"] = count
    walk.branches[top + 1]["conditions"] = count
    return place


@inner
def _skip_fixed(nodes: Nodes, routes: Records, node: int) -> int:
    table = nodes.table
    at = np.uint32(node)
    while not is_leaf(table, at):
        route = routes[table[at, FEATURE]]
        if route["block"] != FIXED:
            break
        at = table[at, np.uint32(not goes_left(table, nodes.sets, at, route["bin"]))]
    return np.int64(at)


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
        elif not _split_by_position(nodes, node, valleys, coded, route, store, left, right):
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
            _route(valleys, coded, route, feature, above)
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
