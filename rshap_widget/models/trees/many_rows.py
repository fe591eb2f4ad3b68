"""Tree values for many rows, in time that grows with rows plus reference rows.

At a split, a row is only a key: one bit for each player on the path whose splits it has failed,
and a last bit for going left here. The reference's keys are counted once. Each distinct key of
the explained rows is then solved against those counts, and the answer handed to its rows.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Bins, Bits, Floats, Ints
from rshap_widget.compiled import count_bits, inner, kernel, lowest_bit
from rshap_widget.models.trees.layout import FEATURE, LEFT, LOW, RIGHT, SET, SPAN, Nodes
from rshap_widget.models.trees.weights import leaf_weights
from rshap_widget.work import batches

MOST_SLOTS = 31
_TALLIED_SLOTS = 15
_ROWS_AT_ONCE = 12_000
_STORED_KEYS = 1 << 23
_ROW_SPLITS_AT_ONCE = 1 << 28
_NODE, _DEPTH, _SLOT, _SLOTS, _PARENT_SLOT, _IS_LEFT, _HAS_LEAF = range(7)
_WEIGHTS = leaf_weights(MOST_SLOTS)
_BYTE_BITS = ((np.arange(256)[:, None] >> np.arange(8)) & 1).astype(float)


class Schedule(NamedTuple):
    """Every split in the order of a depth-first walk. A slot is a player's place on the path."""

    steps: NDArray[np.int32]
    starts: Ints
    players: Ints


@kernel
def _list_splits(nodes: Nodes, players: Ints, steps: NDArray[np.int32], starts: Ints) -> None:
    table, count = nodes.table, 0
    path, stack = np.empty(nodes.depth + 1, np.int64), np.zeros((nodes.depth + 2, 5), np.int64)
    for tree in range(len(nodes.outputs)):
        stack[0] = 0
        stack[0, 0], top = nodes.roots[tree], 1
        while top:
            top -= 1
            node, depth, slots = stack[top, 0], stack[top, 1], stack[top, 2]
            if table[node, LEFT] == node:
                continue
            slot, path[slots] = 0, players[table[node, FEATURE]]
            while path[slot] != path[slots]:
                slot += 1
            slots = max(slots, slot + 1)
            step = steps[count]
            step[_NODE], step[_DEPTH], step[_SLOT], step[_SLOTS] = node, depth, slot, slots
            step[_PARENT_SLOT], step[_IS_LEFT] = stack[top, 3], stack[top, 4]
            count += 1
            for side in range(2):
                child = table[node, side]
                step[_HAS_LEAF] |= table[child, LEFT] == child
                stack[top, 0], stack[top, 1], stack[top, 2] = child, depth + 1, slots
                stack[top, 3], stack[top, 4] = slot, side == LEFT
                top += 1
        starts[tree + 1] = count


def schedule(nodes: Nodes, players: Ints) -> Schedule | None:
    """Plan the walk, unless a path has more players than a key has bits."""
    steps, starts = np.zeros((len(nodes.table) // 2, 7), np.int32), np.zeros_like(nodes.roots)
    _list_splits(nodes, players, steps, starts)
    return Schedule(steps, starts, players) if steps[:, _SLOTS].max() <= MOST_SLOTS else None


@inner
def _descend(nodes: Nodes, step: NDArray[np.int32], bins: Bins, keys: Bins) -> None:
    """Work out the rows' keys at a split from those at its parent. ``keys[0]`` stays zero."""
    node, table, sets = step[_NODE], nodes.table, nodes.sets
    above, here, values = keys[step[_DEPTH]], keys[step[_DEPTH] + 1], bins[table[node, FEATURE]]
    wanted, one = np.uint32(step[_IS_LEFT]), np.uint32(1)
    failed = np.uint32(2 << step[_PARENT_SLOT])
    low, span, offset = table[node, LOW], table[node, SPAN], table[node, SET]
    for row in range(len(values)):
        key = above[row]
        mask = np.uint32(key & ~one) | (failed if np.uint32(key & one) != wanted else np.uint32(0))
        here[row] = mask | np.uint32(np.uint32(values[row] - low) <= span)
    if offset:
        for row in range(len(values)):
            here[row] = (here[row] & ~one) | sets[offset + values[row]]


@inner
def _tally(keys: Bins, slots: int, seen: Bins, distinct: Bins, counts: Bins) -> int:
    """List the distinct keys with their counts. ``seen`` is zero before and after."""
    found = 0
    if slots > _TALLIED_SLOTS:
        for row in range(len(keys)):
            distinct[row], counts[row] = keys[row], 1
        return len(keys)
    if 4 << slots < len(keys):
        for key in keys:
            seen[key] += 1
        for key in range(2 << slots):
            distinct[np.uint64(found)] = key
            found += seen[key] != 0
    else:
        for key in keys:
            distinct[np.uint64(found)] = key
            found += seen[key] == 0
            seen[key] += 1
    for place in range(found):
        counts[place], seen[distinct[place]] = seen[distinct[place]], 0
    return found


@kernel
def _count_reference(
    nodes: Nodes, steps: NDArray[np.int32], bins: Bins, stored: Bins, counts: Bins, ends: Ints
) -> None:
    keys = np.zeros((nodes.depth + 1, bins.shape[1]), np.uint32)
    seen, end = np.zeros(2 << _TALLIED_SLOTS, np.uint32), 0
    for index in range(len(steps)):
        _descend(nodes, steps[index], bins, keys)
        here = keys[steps[index, _DEPTH] + 1]
        if steps[index, _HAS_LEAF]:
            end += _tally(here, steps[index, _SLOTS], seen, stored[end:], counts[end:])
        ends[index + 1] = end


@inner
def _failures(key: int, side: int, slot: int) -> np.uint64:
    """The slots that a row has failed on reaching the child at ``side``."""
    return np.uint64((key >> 1) | (((key & 1) == side) << slot))


@inner
def _slice_bits(masks: Bins, slots: int, passing: Bits) -> None:
    """For each slot, the set of the masks that lack it. One more line holds all of them."""
    for word in range((len(masks) + 63) // 64):
        some = masks[64 * word : 64 * word + 64]
        for slot in range(slots + 1):
            bits = np.uint64(0)
            for place in range(len(some)):
                bits |= np.uint64(~(some[place] >> slot) & 1) << np.uint64(place)
            passing[slot, word] = bits


@inner
def _disjoint(own: np.uint64, size: int, slots: int, passing: Bits, hits: Bins) -> int:
    """List the masks that share no bit with ``own``. Only those pairs can reach the leaf."""
    found = 0
    for word in range((size + 63) // 64):
        left, failed = passing[slots, word], own
        while failed:
            left &= passing[np.uint64(lowest_bit(failed)), word]
            failed &= failed - np.uint64(1)
        while left:
            hits[np.uint64(found)] = 64 * word + lowest_bit(left)
            found, left = found + 1, left & (left - np.uint64(1))
    return found


@inner
def _credit(
    own: np.uint64,
    masks: Bins,
    counts: Bins,
    hits: Bins,
    slots: int,
    leaf: float,
    answers: Floats,
    place: np.uint32,
) -> None:
    """Credit a leaf to one explained mask, eight slots at a time so that sums stay in registers."""
    absent, byte = np.uint64(count_bits(own)), np.uint64(255)
    for first in range(0, slots, 8):
        loss = g0 = g1 = g2 = g3 = g4 = g5 = g6 = g7 = 0.0
        for other in hits:
            mask = np.uint64(masks[other])
            present = np.uint64(count_bits(mask))
            gain = counts[other] * _WEIGHTS[present, absent]
            loss += counts[other] * _WEIGHTS[absent, present]
            bits = _BYTE_BITS[(mask >> np.uint64(first)) & byte]
            g0, g1, g2, g3 = (
                g0 + gain * bits[0],
                g1 + gain * bits[1],
                g2 + gain * bits[2],
                g3 + gain * bits[3],
            )
            g4, g5, g6, g7 = (
                g4 + gain * bits[4],
                g5 + gain * bits[5],
                g6 + gain * bits[6],
                g7 + gain * bits[7],
            )
        gains, lost = (g0, g1, g2, g3, g4, g5, g6, g7), _BYTE_BITS[(own >> np.uint64(first)) & byte]
        for bit in range(8):
            answers[place, first + bit] += leaf * (gains[bit] - loss * lost[bit])


@inner
def _hand_to_all(answers: Floats, keys: Bins, path: Ints, slots: int, values: Floats) -> None:
    """Add the answer for each row's key. Three players share a pass over the rows."""
    slot = 0
    while slot + 3 <= slots:
        one, two, three = values[path[slot]], values[path[slot + 1]], values[path[slot + 2]]
        for row in range(len(keys)):
            answer = answers[keys[row]]
            one[row] += answer[np.uint64(slot)]
            two[row] += answer[np.uint64(slot + 1)]
            three[row] += answer[np.uint64(slot + 2)]
        slot += 3
    for rest in range(slot, slots):
        one = values[path[rest]]
        for row in range(len(keys)):
            one[row] += answers[keys[row], np.uint64(rest)]


@inner
def _hand_to_few(
    answers: Floats,
    reached: Bins,
    keys: Bins,
    distinct: Bins,
    seen: Bins,
    rows: Bins,
    path: Ints,
    slots: int,
    values: Floats,
) -> None:
    """Deep in a tree most rows get nothing, so list the others first."""
    tallied, live = slots <= _TALLIED_SLOTS, 0
    for place in range(len(distinct) * tallied):
        seen[distinct[place]] = place
    for row in range(len(keys)):
        rows[np.uint64(live)] = row
        live += reached[seen[keys[row]] if tallied else np.uint32(row)]
    for row in rows[:live]:
        answer = answers[seen[keys[row]] if tallied else row]
        for slot in range(slots):
            values[np.uint64(path[slot]), row] += answer[slot]
    for place in range(len(distinct) * tallied):
        seen[distinct[place]] = 0


@kernel
def _explain_rows(
    nodes: Nodes,
    steps: NDArray[np.int32],
    players: Ints,
    bins: Bins,
    stored: Bins,
    counts: Bins,
    ends: Ints,
    values: Floats,
) -> None:
    table, size, longest = nodes.table, bins.shape[1], 0
    for index in range(len(steps)):
        longest = max(longest, ends[index + 1] - ends[index])
    keys, path = np.zeros((nodes.depth + 1, size), np.uint32), np.empty(32, np.int64)
    seen = np.zeros(2 << _TALLIED_SLOTS, np.uint32)
    distinct, spare = np.empty(size + 1, np.uint32), np.empty(size + 1, np.uint32)
    masks, hits = np.empty(longest, np.uint32), np.empty(longest, np.uint32)
    passing = np.empty((33, longest // 64 + 1), np.uint64)
    answers, reached = np.zeros((size, 33)), np.zeros(size, np.uint32)
    for index in range(len(steps)):
        step = steps[index]
        node, slot, slots = step[_NODE], step[_SLOT], step[_SLOTS]
        path[slot] = players[table[node, FEATURE]]
        _descend(nodes, step, bins, keys)
        if not step[_HAS_LEAF]:
            continue
        here = keys[step[_DEPTH] + 1]
        found, by_key = 2 << slots, 4 << slots <= size
        if 128 << slots <= size:  # Solving every key costs less than finding those that occur.
            for key in range(found):
                distinct[key] = key
        else:
            found = _tally(here, slots, seen, distinct, spare)
        start, listed = ends[index], ends[index + 1] - ends[index]
        for side in (LEFT, RIGHT):
            leaf = table[node, side]
            if table[leaf, LEFT] != leaf:
                continue
            for other in range(listed):
                masks[other] = _failures(stored[start + other], side, slot)
            _slice_bits(masks[:listed], slots, passing)
            for each in range(found):
                own = _failures(distinct[each], side, slot)
                met = _disjoint(own, listed, slots, passing, hits)
                if met:
                    place = distinct[each] if by_key else np.uint32(each)
                    _credit(
                        own,
                        masks,
                        counts[start:],
                        hits[:met],
                        slots,
                        nodes.values[leaf],
                        answers,
                        place,
                    )
                    reached[place] = 1
        if by_key:
            _hand_to_all(answers, here, path, slots, values)
        else:
            _hand_to_few(answers, reached, here, distinct[:found], seen, spare, path, slots, values)
        for each in range(found):
            place = distinct[each] if by_key else np.uint32(each)
            for first in range(0, slots * reached[place], 8):
                for bit in range(8):
                    answers[place, first + bit] = 0.0
            reached[place] = 0


def _most_keys(steps: NDArray[np.int32], size: int) -> Ints:
    slots = steps[:, _SLOTS].astype(np.int64)
    most = np.where(slots > _TALLIED_SLOTS, size, np.minimum(2 << slots, size))
    return np.asarray(most * steps[:, _HAS_LEAF])


def _batches(plan: Schedule, trees: range, size: int) -> Iterator[NDArray[np.int32]]:
    """The steps of as many trees at a time as memory and a prompt stop allow."""
    first = plan.starts[trees.start]
    steps, starts = (
        plan.steps[first : plan.starts[trees.stop]],
        plan.starts[trees.start : trees.stop + 1] - first,
    )
    share = _most_keys(steps, size) / _STORED_KEYS + max(size, _ROWS_AT_ONCE) / _ROW_SPLITS_AT_ONCE
    load = np.concatenate([[0], share.cumsum()])[starts[:-1]].astype(int)
    for some in np.split(steps, starts[1:-1][np.diff(load) > 0]):
        if len(some):
            yield some


def summed_values(
    nodes: Nodes, plan: Schedule, trees: range, rows: Bins, reference: Bins, count: int
) -> Floats:
    """Marginal values of some trees, summed over the reference."""
    blocks = list(batches(rows.shape[1], _ROWS_AT_ONCE))
    values = [np.zeros((count, block.stop - block.start)) for block in blocks]
    for steps in _batches(plan, trees, reference.shape[1]):
        size = reference.shape[1]
        while size > 64 and (
            _most_keys(steps, size).sum() > 2 * _STORED_KEYS
            or size * len(steps) > 2 * _ROW_SPLITS_AT_ONCE
        ):
            size = (size + 1) // 2
        stored, counts = np.empty((2, _most_keys(steps, size).sum() + 1), np.uint32)
        ends = np.zeros(len(steps) + 1, np.int64)
        for part in batches(reference.shape[1], size):
            _count_reference(
                nodes, steps, np.ascontiguousarray(reference[:, part]), stored, counts, ends
            )
            for block, into in zip(batches(rows.shape[1], _ROWS_AT_ONCE), values, strict=True):
                bins = np.ascontiguousarray(rows[:, block])
                _explain_rows(nodes, steps, plan.players, bins, stored, counts, ends, into)
    return np.concatenate(values, axis=1).T
