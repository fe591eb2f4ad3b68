"""For every split, the reference rows that go left, as sets of bits.

Bit i of a set stands for row i. One set is kept for each bin that occurs, holding the rows in that
bin or a lower one, so the rows in any range of bins are the exclusive or of two sets.

Of these three rows, the first and the last have a <= 0.5, which is bin 1 of feature 0:

>>> from rshap_widget.models.trees.example import NODES, binned
>>> sets = row_sets(NODES, binned((0, 0), (1, 0), (0, 1)))
>>> [f"{sets.pool[index, 0]:03b}" for index in sets.up_to_bin[:3]]
['000', '101', '111']
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Bits, Ints
from rshap_widget.compiled import kernel
from rshap_widget.models.trees.lanes import LANES, aligned, load, spread, store, whole_vectors
from rshap_widget.models.trees.layout import FEATURE, SET, Nodes

EMPTY = 0
_MOST_BYTES = 1 << 25
_MOST_ROWS = 1 << 14


class RowSets(NamedTuple):
    pool: Bits
    """Sets by words of 64 rows, padded to whole vectors. The set at ``EMPTY`` has no row."""
    up_to_bin: Ints
    """For each bin of each feature, the set of the rows in that bin or a lower one."""
    of_category_split: Ints
    """For each node that splits on categories, the set of the rows that go left."""
    size: int
    """How many rows there are."""


@kernel
def _number_sets(bin_starts: Ints, bins: Bins, up_to_bin: Ints) -> int:
    """Give each bin that occurs a new set, and any other the set below. Returns the last number."""
    count = 0
    for feature in range(len(bins)):
        sets = up_to_bin[bin_starts[feature] : bin_starts[feature + 1]]
        for row in range(bins.shape[1]):
            sets[bins[feature, row]] = 1
        latest = EMPTY
        for value in range(len(sets)):
            if sets[value]:
                count += 1
                latest = count
            sets[value] = latest
    return count


@kernel
def _fill_cumulative_sets(bin_starts: Ints, bins: Bins, sets: RowSets) -> None:
    """One feature at a time, so that its sets stay in the cache until they are done."""
    pool = sets.pool
    words = pool.shape[1]
    first = EMPTY + 1
    for feature in range(len(bins)):
        up_to_bin = sets.up_to_bin[bin_starts[feature] : bin_starts[feature + 1]]
        stop = up_to_bin[-1] + 1
        for word in range(first * words, stop * words, LANES):
            store(pool, word, spread(np.uint64(0)))
        for row in range(bins.shape[1]):
            bit = np.uint64(1) << np.uint64(row & 63)
            pool[np.uint64(up_to_bin[bins[feature, row]]), np.uint64(row >> 6)] |= bit
        for word in range((first + 1) * words, stop * words, LANES):
            store(pool, word, load(pool, word) ^ load(pool, word - words))
        first = stop


@kernel
def _fill_category_sets(nodes: Nodes, splits: Ints, sets: RowSets) -> None:
    """Gather the rows of the bins that each split sends left, in the spare sets."""
    pool = sets.pool
    for number, node in enumerate(splits):
        target = len(pool) - len(splits) + number
        sets.of_category_split[node] = target
        feature = np.int64(nodes.table[node, FEATURE])
        first = nodes.bin_starts[feature]
        below = EMPTY
        for value in range(nodes.bin_starts[feature + 1] - first):
            here = sets.up_to_bin[first + value]
            if here != below and nodes.sets[nodes.table[node, SET] + value]:
                for word in range(pool.shape[1]):
                    pool[target, word] |= pool[here, word] ^ pool[below, word]
            below = here


def _category_splits(nodes: Nodes) -> Ints:
    return np.flatnonzero(nodes.table[:, SET]) if len(nodes.sets) > 1 else np.empty(0, np.int64)


def row_sets(nodes: Nodes, bins: Bins) -> RowSets:
    splits = _category_splits(nodes)
    bins = np.ascontiguousarray(bins)
    up_to_bin = np.zeros(nodes.bin_starts[-1], np.int64)
    first_spare = _number_sets(nodes.bin_starts, bins, up_to_bin) + 1
    words = whole_vectors((bins.shape[1] + 63) // 64)
    pool = aligned((first_spare + len(splits), words), np.uint64)
    pool[EMPTY] = 0
    pool[first_spare:] = 0
    of_category_split = np.zeros(len(nodes.table) if len(splits) else 0, np.int64)
    sets = RowSets(pool, up_to_bin, of_category_split, bins.shape[1])
    _fill_cumulative_sets(nodes.bin_starts, bins, sets)
    if len(splits):
        _fill_category_sets(nodes, splits, sets)
    return sets


def rows_at_once(nodes: Nodes) -> int:
    """The most reference rows whose sets stay within the memory allowed."""
    splits = len(_category_splits(nodes))
    bins = np.diff(nodes.bin_starts)
    rows = _MOST_ROWS
    while rows > 64 and (np.minimum(bins, rows).sum() + splits) * rows // 8 > _MOST_BYTES:
        rows //= 2
    return rows
