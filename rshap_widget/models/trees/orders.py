"""Margins at every step along orders of the players, from one walk of each tree.

Along an order, a hybrid turns from a reference row into the explained row, one player at a time.
The steps at which it passes through a node are an interval. Where the two rows part at a split, the
step at which that player arrives cuts the interval in two. Each leaf is added over its interval, as
a rise and a fall that a running sum turns into margins. So the cost does not grow with the number
of steps. Many orders are walked at once, each in a *lane* of the processor's vectors.

In the tree of ``example.py``, go from (1, 0) to (1, 1). The leaf of 8 is reached once b has
arrived, which is last in one order and first in its mirror:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> ranks = np.array([[[0, 1], [1, 0]]])
>>> changes_along(NODES, PLAYERS, binned((1, 1))[:, 0], binned((1, 0)), ranks, 1)[0, 0]
array([[-8., -8.,  0.],
       [-8.,  0.,  0.]])
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from rshap_widget.arrays import Bins, Floats, Ints
from rshap_widget.compiled import inner, kernel, lowest_bit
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

Steps = NDArray[np.uint8 | np.uint16]

_WORD = 64
_FIRST_STEP, _PAST_THE_LAST = 0, 1
# A node that waits on the stack: which of ``_Lanes.ends`` bound its intervals, and the next free.
_NODE, _START, _STOP, _FREE = range(4)


class _Lanes(NamedTuple):
    """The first half of the lanes holds the orders, and the second their mirrors."""

    bins: Bins
    """Features by orders: each order's reference row."""
    arrivals: Steps
    """Players by lanes: the first step at which the player is present."""
    ends: Steps
    """By lanes: the ends of the whole order, and then two more ends for each level of a tree."""
    cuts: Steps
    """For each lane, the first step that goes the explained row's way at the present split."""


def _lanes_below(_context: Any, lower: Any, upper: Any, first: Any) -> Any:
    """A bit for each of the 64 lanes from ``first`` on, set where ``lower`` is below ``upper``."""

    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(lower.dtype.bitwidth), _WORD)

        def load(kind: Any, array: Any) -> Any:
            start = builder.gep(target.make_array(kind)(target, builder, array).data, arguments[2:])
            return builder.load(builder.bitcast(start, lanes.as_pointer()), align=1)

        is_below = builder.icmp_unsigned("<", load(lower, arguments[0]), load(upper, arguments[1]))
        return builder.bitcast(is_below, ir.IntType(_WORD))

    return numba.uint64(lower, upper, first), generate


_below: Callable[[Steps, Steps, int], np.uint64] = intrinsic(_lanes_below)


@inner
def _is_reached(starts: Steps, stops: Steps) -> bool:
    first = 0
    while first < len(starts) and not _below(starts, stops, first):
        first += _WORD
    return first < len(starts)


@inner
def _add_leaf(amount: float, starts: Steps, stops: Steps, changes: Floats) -> None:
    for first in range(0, len(starts), _WORD):
        remaining = _below(starts, stops, first)
        while remaining:
            lane = np.uint64(first + lowest_bit(remaining))
            changes[lane, starts[lane]] += amount
            changes[lane, stops[lane]] -= amount
            remaining &= remaining - np.uint64(1)


@inner
def _find_cuts(nodes: Nodes, node: int, left: bool, player: int, lanes: _Lanes) -> None:
    """A reference row that goes the explained row's way does so from the first step."""
    table = nodes.table
    values = lanes.bins[table[node, FEATURE]]
    orders = len(values)
    forward, mirrored = lanes.arrivals[player, :orders], lanes.arrivals[player, orders:]
    forward_cuts, mirrored_cuts = lanes.cuts[:orders], lanes.cuts[orders:]
    if table[node, SET]:
        for order in range(orders):
            differs = goes_left(table, nodes.sets, node, values[order]) != left
            forward_cuts[order] = differs * forward[order]
            mirrored_cuts[order] = differs * mirrored[order]
        return
    low, span = table[node, LOW], table[node, SPAN]
    for order in range(orders):
        differs = (np.uint32(values[order] - low) <= span) != left
        forward_cuts[order] = differs * forward[order]
        mirrored_cuts[order] = differs * mirrored[order]


@inner
def _own_leaf(nodes: Nodes, tree: int, own: Bins) -> int:
    table = nodes.table
    node = nodes.roots[tree]
    while not is_leaf(table, node):
        left = goes_left(table, nodes.sets, node, own[table[node, FEATURE]])
        node = table[node, LEFT if left else RIGHT]
    return int(node)


@inner
def _push(stack: Ints, top: int, node: int, start: int, stop: int, free: int) -> None:
    stack[top, _NODE] = node
    stack[top, _START] = start
    stack[top, _STOP] = stop
    stack[top, _FREE] = free


@inner
def _walk_tree(
    nodes: Nodes, tree: int, players: Ints, own: Bins, lanes: _Lanes, stack: Ints, changes: Floats
) -> None:
    table, ends, cuts = nodes.table, lanes.ends, lanes.cuts
    own_leaf = _own_leaf(nodes, tree, own)
    _push(stack, 0, nodes.roots[tree], _FIRST_STEP, _PAST_THE_LAST, _PAST_THE_LAST + 1)
    top = 1
    while top:
        top -= 1
        node, free = stack[top, _NODE], stack[top, _FREE]
        start, stop = stack[top, _START], stack[top, _STOP]
        starts, stops = ends[start], ends[stop]
        if is_leaf(table, node):
            if node != own_leaf:
                _add_leaf(nodes.values[node] - nodes.values[own_leaf], starts, stops, changes)
            continue
        feature = table[node, FEATURE]
        left = goes_left(table, nodes.sets, node, own[feature])
        _find_cuts(nodes, node, left, players[feature], lanes)
        later_starts, earlier_stops = ends[free], ends[free + 1]
        for lane in range(len(cuts)):
            later_starts[lane] = max(starts[lane], cuts[lane])
            earlier_stops[lane] = min(stops[lane], cuts[lane])
        # A child that no lane reaches is left to be overwritten.
        _push(stack, top, table[node, LEFT if left else RIGHT], free, stop, free + 2)
        top += _is_reached(later_starts, stops)
        _push(stack, top, table[node, RIGHT if left else LEFT], start, free + 1, free + 2)
        top += _is_reached(starts, earlier_stops)


@inner
def _running_sums(changes: Floats, sums: Floats) -> None:
    """From the last step back, where the change is 0 with no rounding."""
    total = 0.0
    for step in range(len(sums) - 1, -1, -1):
        sums[step] = total
        total -= changes[step]


@kernel
def _walk_trees(nodes: Nodes, players: Ints, own: Bins, lanes: _Lanes, sums: Floats) -> None:
    outputs, orders, _, steps = sums.shape
    stack = np.empty((nodes.depth + 2, _FREE + 1), np.int64)
    changes = np.zeros((outputs, len(lanes.cuts), steps + 1))
    for tree in range(len(nodes.outputs)):
        _walk_tree(nodes, tree, players, own, lanes, stack, changes[nodes.outputs[tree]])
    first_mirror = len(lanes.cuts) // 2
    for output in range(outputs):
        for order in range(orders):
            _running_sums(changes[output, order], sums[output, order, 0])
            _running_sums(changes[output, first_mirror + order], sums[output, order, 1])


def _lanes_for(others: Bins, ranks: Ints, depth: int) -> _Lanes:
    """Whole words of lanes. A spare lane has an empty interval, and so reaches nothing."""
    orders, _, count = ranks.shape
    half = orders + -orders % (_WORD // 2)
    step_type = np.min_scalar_type(count + 1)  # The narrower, the more lanes fit a vector.
    bins = np.zeros((len(others), half), np.uint32)
    bins[:, :orders] = others
    # The last is for the features of no player, on which all rows agree.
    arrivals = np.zeros((count + 1, 2, half), step_type)
    arrivals[:count, :, :orders] = ranks.astype(step_type).T + 1
    ends = np.zeros((2 * depth + 2, 2, half), step_type)
    ends[_PAST_THE_LAST, :, :orders] = count + 1
    cuts = np.zeros(2 * half, step_type)
    return _Lanes(bins, arrivals.reshape(-1, len(cuts)), ends.reshape(-1, len(cuts)), cuts)


def changes_along(
    nodes: Nodes, players: Ints, own: Bins, others: Bins, ranks: Ints, outputs: int
) -> Floats:
    """Each hybrid's margins less the explained row's: outputs by orders by 2 by steps.

    ``ranks`` is orders by 2 by players, and ``others`` has the reference row of each order.
    """
    orders, _, count = ranks.shape
    sums = np.empty((outputs, orders, 2, count + 1))
    _walk_trees(nodes, players, own, _lanes_for(others, ranks, nodes.depth), sums)
    return sums
