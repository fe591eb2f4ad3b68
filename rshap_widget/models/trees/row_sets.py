"""For every split, the reference rows that go left, as sets of bits."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Bits, Ints
from rshap_widget.compiled import kernel
from rshap_widget.models.trees.layout import FEATURE, SET, Nodes

_MOST_BYTES = 1 << 25
_MOST_ROWS = 1 << 14


class RowSets(NamedTuple):
    pool: Bits
    """Sets of rows. The first is empty."""
    up_to_bin: Ints
    """For each bin of each feature, the set of the rows in that bin or a lower one."""
    of_category_split: Ints


@kernel
def _cumulative_sets(bin_starts: Ints, bins: Bins, spare: int) -> tuple[Bits, Ints]:
    place = np.zeros(bin_starts[-1], np.int64)
    for line in range(len(bins)):
        for value in bins[line]:
            place[bin_starts[line] + value] = 1
    count = 0
    for line in range(len(bins)):
        latest = 0
        for slot in range(bin_starts[line], bin_starts[line + 1]):
            if place[slot]:
                count += 1
                latest = count
            place[slot] = latest
    pool = np.zeros((count + 1 + spare, (bins.shape[1] + 63) // 64), np.uint64)
    count = 0
    for line in range(len(bins)):
        for row in range(bins.shape[1]):
            bit = np.uint64(1) << np.uint64(row & 63)
            pool[place[bin_starts[line] + bins[line, row]], row >> 6] |= bit
        for later in range(count + 2, place[bin_starts[line + 1] - 1] + 1):
            for word in range(pool.shape[1]):
                pool[later, word] |= pool[later - 1, word]
        count = place[bin_starts[line + 1] - 1]
    return pool, place


@kernel
def _fill_category_sets(nodes: Nodes, splits: Ints, pool: Bits, place: Ints, found: Ints) -> None:
    for index, node in enumerate(splits):
        found[node] = target = len(pool) - len(splits) + index
        line = np.int64(nodes.table[node, FEATURE])
        first, below = nodes.bin_starts[line], 0
        for slot in range(first, nodes.bin_starts[line + 1]):
            if place[slot] != below and nodes.sets[nodes.table[node, SET] + slot - first]:
                for word in range(pool.shape[1]):
                    pool[target, word] |= pool[place[slot], word] ^ pool[below, word]
            below = place[slot]


def _category_splits(nodes: Nodes) -> Ints:
    return np.flatnonzero(nodes.table[:, SET]) if len(nodes.sets) > 1 else np.empty(0, np.int64)


def row_sets(nodes: Nodes, bins: Bins) -> RowSets:
    splits = _category_splits(nodes)
    pool, place = _cumulative_sets(nodes.bin_starts, np.ascontiguousarray(bins), len(splits))
    found = np.zeros(len(nodes.table) if len(splits) else 0, np.int64)
    if len(splits):
        _fill_category_sets(nodes, splits, pool, place, found)
    return RowSets(pool, place, found)


def rows_at_once(nodes: Nodes) -> int:
    """The most reference rows whose sets stay within the memory allowed."""
    rows, splits, sizes = _MOST_ROWS, len(_category_splits(nodes)), np.diff(nodes.bin_starts)
    while rows > 64 and (np.minimum(sizes, rows).sum() + splits) * rows // 8 > _MOST_BYTES:
        rows //= 2
    return rows
