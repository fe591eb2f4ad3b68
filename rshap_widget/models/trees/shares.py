"""Solve every key of a split at once, from a table of what each pair of masks makes of a leaf.

Two masks that share no bit put each slot in one mask, in the other or in neither, so s slots have
3 ** s pairs. With one slot, the explained mask 0 meets 1 and 0, and the mask 1 meets only 0:

>>> shares = pair_shares(False)
>>> one_slot = slice(shares.starts[1], shares.starts[2])
>>> shares.partners[one_slot].tolist(), shares.cells[0, one_slot, 0].tolist()
([1, 0, 0], [1.0, 0.0, -1.0])
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints
from rshap_widget.compiled import count_bits, inner, kernel
from rshap_widget.models.trees.bundles import MOST_BUNDLED_SLOTS
from rshap_widget.models.trees.cells import cell_count
from rshap_widget.models.trees.keys import failures, possible_keys
from rshap_widget.models.trees.lanes import LANES, aligned, load, spread, store, whole_vectors
from rshap_widget.models.trees.layout import LEFT, RIGHT, Nodes
from rshap_widget.models.trees.pairs import ReferenceMasks, credit

MOST_MASKS = 1 << MOST_BUNDLED_SLOTS


class Shares(NamedTuple):
    """Pairs of masks, by the number of slots and then by the explained mask."""

    starts: Ints
    """Where the pairs of each number of slots start."""
    partners: Bins
    """Each pair's reference mask."""
    cells: Floats
    """What a pair makes of a leaf of 1: vectors of cells, by pairs, by lanes."""
    by_pairs: bool


@kernel
def _list_pairs(by_pairs: bool, partners: Bins, cells: Floats) -> None:
    masks = np.arange(MOST_MASKS).astype(np.uint32)
    counts, passing = np.ones(MOST_MASKS), np.empty((0, 0), np.uint64)
    pair = 0
    for slots in range(MOST_BUNDLED_SLOTS + 1):
        reference = ReferenceMasks(masks, counts, passing, slots)
        for own in range(1 << slots):
            for other in range((1 << slots) - 1, -1, -1):
                if not own & other:
                    partners[pair] = other
                    one = partners[pair : pair + 1]
                    credit(1.0, np.uint64(own), reference, one, by_pairs, cells[pair])
                    pair += 1


@cache
def pair_shares(by_pairs: bool) -> Shares:
    starts = np.append(0, np.cumsum(3 ** np.arange(MOST_BUNDLED_SLOTS + 1)))
    partners = np.empty(starts[-1], np.uint32)
    width = whole_vectors(cell_count(MOST_BUNDLED_SLOTS, by_pairs))
    cells = np.zeros((len(partners), width))
    _list_pairs(by_pairs, partners, cells)
    by_vector = aligned((width // LANES, len(partners), LANES))
    by_vector[:] = cells.reshape(len(partners), -1, LANES).swapaxes(0, 1)
    return Shares(starts, partners, by_vector, by_pairs)


@inner
def weigh_masks(nodes: Nodes, step: Any, counts: Floats, amounts: Floats) -> None:
    """From the counts of a split's keys, write each side's leaf times the count of each mask."""
    for side in (LEFT, RIGHT):
        leaf = nodes.values[nodes.table[step["node"], side]]  # 0, if that child is a split.
        for mask in range(1 << step["slots"]):
            amounts[side, mask] = 0.0
        for key in range(possible_keys(step["slots"])):
            amounts[side, failures(key, side, step["slot"])] += leaf * counts[key]


@inner
def solve_masks(amounts: Floats, slots: int, shares: Shares, answers: Floats) -> None:
    """Write what the leaf on each side gives each explained mask: sides by masks by cells."""
    width = answers.shape[2]
    for first in range(0, cell_count(slots, shares.by_pairs), LANES):
        cells = shares.cells[first // LANES]
        start = shares.starts[slots]
        for own in range(1 << slots):
            stop = start + (1 << (slots - count_bits(np.uint64(own))))
            left = right = spread(0.0)
            for pair in range(start, stop):
                partner = shares.partners[np.uint64(pair)]
                share = load(cells, pair * LANES)
                left += share * spread(amounts[LEFT, partner])
                right += share * spread(amounts[RIGHT, partner])
            store(answers[LEFT], own * width + first, left)
            store(answers[RIGHT], own * width + first, right)
            start = stop
