"""The values that the splits outside bundles give many rows, one split at a time.

At a split, a row is only a key (``keys.py``). The reference's keys are counted once. Each distinct
key of the explained rows is then solved against those counts (``pairs.py``), and the answer handed
to its rows. Only keys that occur cost anything, which suits deep trees.

In the tree of ``example.py``, the first two of these rows have the same keys, and are solved once:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> from rshap_widget.models.trees.schedule import schedule
>>> rows, reference = binned((1, 1), (2, 3), (0, 1)), binned((0, 0), (1, 0))
>>> steps, values = schedule(NODES, PLAYERS).steps, np.zeros((2, 8))
>>> add_values(NODES, steps, PLAYERS, rows, reference, None, False, values)
>>> values[:, :3]
array([[ 4.,  4., -4.],
       [12., 12.,  4.]])
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Bits, Floats, Ints, Records
from rshap_widget.compiled import inner, kernel
from rshap_widget.models.trees.cells import Seating, cell_count, hand_out, seat
from rshap_widget.models.trees.keys import (
    TALLIED_SLOTS,
    Tally,
    count_keys,
    descend,
    empty_tally,
    failures,
    most_keys,
    possible_keys,
    tally_reference,
)
from rshap_widget.models.trees.lanes import whole_vectors
from rshap_widget.models.trees.layout import FEATURE, LEFT, RIGHT, Nodes, is_leaf
from rshap_widget.models.trees.pairs import (
    ReferenceMasks,
    credit,
    fill_passing,
    list_partners,
)
from rshap_widget.models.trees.schedule import whole_trees
from rshap_widget.work import batches

_ROWS_AT_ONCE = 12_000
_STORED_KEYS = 1 << 23
_ROW_SPLITS_AT_ONCE = 1 << 28
# With so many rows for each possible key, solving them all costs less than finding which occur.
_ROWS_TO_SOLVE_ALL = 64


class _Scratch(NamedTuple):
    """Memory that every split uses again."""

    keys: Bins
    """Depths by explained rows, and zeros to fill the last vector."""
    seating: Seating
    seen: Bins
    """A number for each possible key, which is zero between uses."""
    distinct: Bins
    spare: Bins
    masks: Bins
    passing: Bits
    partners: Bins
    answers: Floats
    """Keys by cells, and zero between splits."""
    reached: Bins
    """Flags the answers that are not zero."""
    start: int
    """Where the rows in hand start in the values."""
    size: int


class _Explained(NamedTuple):
    """The explained rows at one split."""

    keys: Bins
    distinct: Bins
    slots: int
    cells: int
    by_key: bool
    """Whether an answer is kept at its key, and not at its key's position in ``distinct``."""


@inner
def _list_keys(keys: Bins, slots: int, scratch: _Scratch) -> int:
    """List the keys to solve in ``scratch.distinct``, and count them."""
    if len(keys) < _ROWS_TO_SOLVE_ALL * possible_keys(slots):
        return count_keys(keys, None, slots, scratch.seen, scratch.distinct, scratch.spare)
    for key in range(possible_keys(slots)):
        scratch.distinct[key] = key
    return possible_keys(slots)


@inner
def _answer_index(rows: _Explained, position: int) -> np.uint32:
    return np.uint32(rows.distinct[position] if rows.by_key else position)


@inner
def _solve_leaf(
    leaf: float,
    side: int,
    slot: int,
    rows: _Explained,
    keys: Bins,
    counts: Floats,
    scratch: _Scratch,
) -> None:
    """Add the leaf at ``side`` to each answer. ``keys`` and ``counts`` are the reference's."""
    reference = ReferenceMasks(scratch.masks[: len(keys)], counts, scratch.passing, rows.slots)
    for index in range(len(keys)):
        reference.masks[index] = failures(keys[index], side, slot)
    fill_passing(reference)
    for position in range(len(rows.distinct)):
        own = failures(rows.distinct[position], side, slot)
        found = list_partners(own, reference, scratch.partners)
        if found:
            answer = _answer_index(rows, position)
            partners = scratch.partners[:found]
            credit(
                leaf, own, reference, partners, scratch.seating.by_pairs, scratch.answers[answer]
            )
            scratch.reached[answer] = 1


@inner
def _hand_to_few(rows: _Explained, scratch: _Scratch, values: Floats) -> None:
    """Deep in a tree most rows get nothing, so list the others first."""
    position_of, receivers = scratch.seen, scratch.spare
    tallied = rows.slots <= TALLIED_SLOTS  # If not, each row has an answer of its own.
    if tallied:
        for position in range(len(rows.distinct)):
            position_of[rows.distinct[position]] = position
    count = 0
    for row in range(len(rows.keys)):
        receivers[np.uint64(count)] = row
        count += scratch.reached[position_of[rows.keys[row]] if tallied else np.uint32(row)]
    for row in receivers[:count]:
        answer = scratch.answers[position_of[rows.keys[row]] if tallied else row]
        place = np.uint64(scratch.start + row)
        for cell in range(rows.cells):
            values[np.uint64(scratch.seating.targets[cell]), place] += answer[cell]
    if tallied:
        for position in range(len(rows.distinct)):
            position_of[rows.distinct[position]] = 0


@inner
def _clear_answers(rows: _Explained, scratch: _Scratch) -> None:
    for position in range(len(rows.distinct)):
        answer = _answer_index(rows, position)
        if scratch.reached[answer]:
            scratch.reached[answer] = 0
            for first in range(0, rows.cells, 8):
                for bit in range(8):
                    scratch.answers[answer, first + bit] = 0.0


@inner
def _explain_split(
    nodes: Nodes, step: np.void, tally: Tally, index: int, scratch: _Scratch, values: Floats
) -> None:
    """Add the leaves under the split at ``index`` to ``values``, which is players by rows."""
    keys, slots = scratch.keys[step["depth"] + 1, : scratch.size], step["slots"]
    found = _list_keys(keys, slots, scratch)
    by_key = 2 * possible_keys(slots) <= len(keys)
    rows = _Explained(
        keys, scratch.distinct[:found], slots, cell_count(slots, scratch.seating.by_pairs), by_key
    )
    start, stop = tally.starts[index], tally.starts[index + 1]
    their_keys, their_counts = tally.keys[start:stop], tally.counts[start:stop]
    for side in (LEFT, RIGHT):
        child = nodes.table[step["node"], side]
        if is_leaf(nodes.table, child):
            leaf = nodes.values[child]
            _solve_leaf(leaf, side, step["slot"], rows, their_keys, their_counts, scratch)
    if by_key:
        lines, targets = scratch.keys[step["depth"] + 1], scratch.seating.targets[: rows.cells]
        hand_out(scratch.answers, scratch.answers.shape[1], targets, lines, scratch.start, values)
    else:
        _hand_to_few(rows, scratch, values)
    _clear_answers(rows, scratch)


@kernel
def _explain_rows(
    nodes: Nodes,
    steps: Records,
    players: Ints,
    bins: Bins,
    tally: Tally,
    by_pairs: bool,
    start: int,
    values: Floats,
) -> None:
    size = bins.shape[1]
    longest = slots = 0
    for index in range(len(steps)):
        longest = max(longest, tally.starts[index + 1] - tally.starts[index])
        slots = max(slots, steps[index]["slots"])
    room = whole_vectors(cell_count(slots, by_pairs))
    scratch = _Scratch(
        keys=np.zeros((nodes.depth + 1, whole_vectors(size)), np.uint32),
        seating=Seating(np.empty(slots, np.int64), np.empty(room, np.int64), by_pairs),
        seen=np.zeros(possible_keys(TALLIED_SLOTS), np.uint32),
        distinct=np.empty(size + 1, np.uint32),
        spare=np.empty(size + 1, np.uint32),
        masks=np.empty(longest, np.uint32),
        passing=np.empty((slots + 1, longest // 64 + 1), np.uint64),
        partners=np.empty(longest, np.uint32),
        answers=np.zeros((size, room)),
        reached=np.zeros(size, np.uint32),
        start=start,
        size=size,
    )
    for index in range(len(steps)):
        step = steps[index]
        seat(players[nodes.table[step["node"], FEATURE]], step["slot"], scratch.seating)
        descend(nodes, step, bins, scratch.keys)
        if step["has_leaf"]:
            _explain_split(nodes, step, tally, index, scratch, values)


def _step_batches(steps: Records, size: int) -> Iterator[Records]:
    """The steps of as many trees at a time as memory and a prompt stop allow."""
    share_of_memory = most_keys(steps, size) / _STORED_KEYS
    share_of_time = max(size, _ROWS_AT_ONCE) / _ROW_SPLITS_AT_ONCE
    return whole_trees(steps, share_of_memory + share_of_time)


def _reference_rows_at_once(steps: Records, size: int) -> int:
    """Fewer than all, where a single tree is more than a batch."""
    while size > 64 and (
        most_keys(steps, size).sum() > 2 * _STORED_KEYS
        or size * len(steps) > 2 * _ROW_SPLITS_AT_ONCE
    ):
        size = (size + 1) // 2
    return size


def add_values(
    nodes: Nodes,
    steps: Records,
    players: Ints,
    rows: Bins,
    reference: Bins,
    row_weights: Floats | None,
    by_pairs: bool,
    values: Floats,
) -> None:
    """``values`` is cells by rows, and has room for whole vectors of rows."""
    for some in _step_batches(steps, reference.shape[1]):
        size = _reference_rows_at_once(some, reference.shape[1])
        tally = empty_tally(some, size)
        for part in batches(reference.shape[1], size):
            others = np.ascontiguousarray(reference[:, part])
            of_part = None if row_weights is None else row_weights[part]
            tally_reference(nodes, some, others, of_part, tally)
            for block in batches(rows.shape[1], _ROWS_AT_ONCE):
                bins = np.ascontiguousarray(rows[:, block])
                _explain_rows(nodes, some, players, bins, tally, by_pairs, block.start, values)
