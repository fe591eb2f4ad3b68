"""Where a row's results are kept: a *cell* for each player, or for each pair of players.

Pairs fill a triangle line by line, so the first players' cells come first. A player's pair with
itself holds its value, and any other pair its Shapley interaction index:

>>> [pair_cell(0, 0), pair_cell(0, 1), pair_cell(1, 1), pair_cell(2, 0)]
[0, 1, 2, 3]
>>> cell_count(3, False), cell_count(3, True)
(3, 6)
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.compiled import inner
from rshap_widget.models.trees.lanes import LANES, load, store, transposed


class Seating(NamedTuple):
    """Who is in the slots (``schedule.py``) of the path in hand."""

    path: Ints
    """The player in each slot."""
    targets: Ints
    """For each cell of an answer, which goes by slots, the cell that goes by players."""
    by_pairs: bool


@inner
def pair_cell(one: int, other: int) -> int:
    later = max(one, other)
    return (later * (later + 1) >> 1) + min(one, other)


@inner
def cell_count(players: int, by_pairs: bool) -> int:
    return pair_cell(players, 0) if by_pairs else players


@inner
def seat(player: int, slot: int, seating: Seating) -> None:
    """The earlier slots must have their players."""
    seating.path[slot] = player
    if seating.by_pairs:
        for other in range(slot + 1):
            seating.targets[pair_cell(slot, other)] = pair_cell(player, seating.path[other])
    else:
        seating.targets[slot] = player


@inner
def hand_out(
    table: Floats, width: int, targets: Ints, lines: Any, start: int, values: Floats
) -> None:
    """Add a line of a table to each row from ``start`` on, and each column to its target cell.

    ``values`` is cells by rows. The ``lines`` and the table's ``width`` must fill whole vectors.
    """
    for first in range(0, len(targets), LANES):
        some = targets[first:]
        for row in range(0, len(lines), LANES):
            eight = lines[np.uint64(row) :]
            columns = transposed(
                (
                    load(table, eight[0] * width + first),
                    load(table, eight[1] * width + first),
                    load(table, eight[2] * width + first),
                    load(table, eight[3] * width + first),
                    load(table, eight[4] * width + first),
                    load(table, eight[5] * width + first),
                    load(table, eight[6] * width + first),
                    load(table, eight[7] * width + first),
                )
            )
            for lane in range(LANES):
                if lane < len(some):
                    cell = some[lane] * values.shape[1] + start + row
                    store(values, cell, load(values, cell) + columns[lane])
