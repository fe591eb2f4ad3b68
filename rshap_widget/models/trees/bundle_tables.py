"""A bundle's table: what its leaves give each signature, in each cell that they touch.

A split's key depends only on the bits up to its own. So the table starts small and doubles at each
split, and the counts of the reference's signatures are halved in the opposite order.

``bundled_rows.py`` has a worked example.
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints, Records
from rshap_widget.compiled import inner
from rshap_widget.models.trees.bundles import MOST_BITS, MOST_BUNDLED_SLOTS
from rshap_widget.models.trees.cells import Seating, cell_count, seat
from rshap_widget.models.trees.keys import failures, possible_keys
from rshap_widget.models.trees.lanes import LANES, aligned, load, spread, store, whole_vectors
from rshap_widget.models.trees.layout import FEATURE, LEFT, RIGHT, Nodes
from rshap_widget.models.trees.shares import MOST_MASKS, Shares, solve_masks, weigh_masks
from rshap_widget.models.trees.signatures import list_keys, signatures_before

_NO_COLUMN = -1


class KeyCounts(NamedTuple):
    """How many reference rows have each possible key, at the splits above the bundles' leaves."""

    counts: Floats
    starts: Ints
    """For each step."""


class Desk(NamedTuple):
    """Memory that every bundle uses again."""

    keys: Bins
    """Splits by signatures."""
    seating: Seating
    column_of: Ints
    """For each of the players' cells. It is ``_NO_COLUMN`` between bundles."""
    columns: Ints
    """Splits by the cells of their slots."""
    targets: Ints
    """The players' cell that each column is for."""
    amounts: Floats
    by_mask: Floats
    by_key: Floats
    table: Floats
    """Signatures by whole vectors of columns, flat."""


def _most_columns(by_pairs: bool) -> int:
    """A bundle has no more players than its signatures have bits."""
    return whole_vectors(cell_count(MOST_BITS, by_pairs))


def empty_counts(steps: Records) -> KeyCounts:
    slots = steps["slots"].astype(np.int64)
    can_be_bundled = (steps["has_leaf"] != 0) & (slots <= MOST_BUNDLED_SLOTS)
    starts = np.append(0, np.where(can_be_bundled, 2 << slots, 0).cumsum())
    return KeyCounts(np.zeros(starts[-1]), starts)


def new_desk(cells: int, by_pairs: bool) -> Desk:
    of_slots = whole_vectors(cell_count(MOST_BUNDLED_SLOTS, by_pairs))
    return Desk(
        keys=np.empty((MOST_BITS, 1 << MOST_BITS), np.uint32),
        seating=Seating(
            np.empty(MOST_BUNDLED_SLOTS, np.int64), np.empty(of_slots, np.int64), by_pairs
        ),
        column_of=np.full(cells, _NO_COLUMN),
        columns=np.empty((MOST_BITS, of_slots), np.int64),
        targets=np.empty(_most_columns(by_pairs), np.int64),
        amounts=np.empty((2, MOST_MASKS)),
        by_mask=aligned((2, MOST_MASKS, of_slots)),
        by_key=aligned((2 * MOST_MASKS * _most_columns(by_pairs),)),
        table=aligned((_most_columns(by_pairs) << MOST_BITS,)),
    )


@inner
def add_key_counts(steps: Records, bundle: Any, counts: Any, keys: Bins, tally: KeyCounts) -> None:
    """Add the counts of a bundle's signatures to those of its keys. That spoils ``counts``."""
    list_keys(steps, bundle, keys)
    for split in range(bundle["splits"] - 1, -1, -1):
        index, half = bundle["first"] + split, signatures_before(bundle, split)
        going_left = counts[half:]
        if steps[index]["has_leaf"]:
            of_keys = tally.counts[tally.starts[index] :]
            for signature in range(half):
                key = keys[split, signature]
                of_keys[key] += counts[signature]
                of_keys[np.uint32(key | 1)] += going_left[signature]
        for signature in range(half):
            counts[signature] += going_left[signature]


@inner
def _seat_path(nodes: Nodes, steps: Records, players: Ints, index: int, seating: Seating) -> None:
    """Seat the players of the splits from the root to a step."""
    slots = steps[index]["slots"]
    for _ in range(steps[index]["depth"] + 1):
        seating.path[steps[index]["slot"]] = players[nodes.table[steps[index]["node"], FEATURE]]
        index -= steps[index]["parent"]
    for slot in range(slots):
        seat(seating.path[slot], slot, seating)


@inner
def _list_columns(nodes: Nodes, steps: Records, players: Ints, bundle: Any, desk: Desk) -> int:
    """Write the cell that each column of a bundle's table is for, and count the columns."""
    seating, targets = desk.seating, desk.targets
    count = 0
    _seat_path(nodes, steps, players, bundle["first"], seating)
    for split in range(bundle["splits"]):
        step = steps[bundle["first"] + split]
        seat(players[nodes.table[step["node"], FEATURE]], step["slot"], seating)
        for cell in range(cell_count(step["slots"], seating.by_pairs)):
            target = seating.targets[cell]
            if desk.column_of[target] == _NO_COLUMN:
                desk.column_of[target] = count
                targets[count] = target
                count += 1
            desk.columns[split, cell] = desk.column_of[target]
    for column in range(count):
        desk.column_of[targets[column]] = _NO_COLUMN
    return count


@inner
def _answer_keys(step: Any, columns: Ints, width: int, desk: Desk) -> None:
    """Add up the two sides' answers for each key, in the table's columns."""
    for key in range(possible_keys(step["slots"])):
        for first in range(0, width, LANES):
            store(desk.by_key, key * width + first, spread(0.0))
        left = desk.by_mask[LEFT, failures(key, LEFT, step["slot"])]
        right = desk.by_mask[RIGHT, failures(key, RIGHT, step["slot"])]
        for cell in range(cell_count(step["slots"], desk.seating.by_pairs)):
            desk.by_key[np.uint64(key * width + columns[cell])] = left[cell] + right[cell]


@inner
def _double(table: Floats, half: int, width: int) -> None:
    for cell in range(0, half * width, LANES):
        store(table, half * width + cell, load(table, cell))


@inner
def _double_and_add(table: Floats, half: int, width: int, keys: Bins, by_key: Floats) -> None:
    for first in range(0, width, LANES):
        for signature in range(half):
            cell = signature * width + first
            answer = keys[signature] * width + first
            before = load(table, cell)
            store(table, cell, before + load(by_key, answer))
            store(table, half * width + cell, before + load(by_key, answer + width))


@inner
def fill_table(
    nodes: Nodes,
    steps: Records,
    players: Ints,
    bundle: Any,
    tally: KeyCounts,
    shares: Shares,
    desk: Desk,
) -> int:
    """Write the desk's table and targets. Returns the number of columns."""
    columns = _list_columns(nodes, steps, players, bundle, desk)
    table, width = desk.table, whole_vectors(columns)
    list_keys(steps, bundle, desk.keys)
    for cell in range(0, signatures_before(bundle, 0) * width, LANES):
        store(table, cell, spread(0.0))
    for split in range(bundle["splits"]):
        index, half = bundle["first"] + split, signatures_before(bundle, split)
        step = steps[index]
        if step["has_leaf"]:
            weigh_masks(nodes, step, tally.counts[tally.starts[index] :], desk.amounts)
            solve_masks(desk.amounts, step["slots"], shares, desk.by_mask)
            _answer_keys(step, desk.columns[split], width, desk)
            _double_and_add(table, half, width, desk.keys[split], desk.by_key)
        else:
            _double(table, half, width)
    return columns
