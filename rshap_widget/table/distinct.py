"""Find repeated rows by hashing their bits, so that NaN equals NaN.

The table is open, with linear probing. The hash mixes with the constants of SplitMix64.

>>> firsts, labels = distinct_rows(np.array([[5, np.nan], [2, 0], [5, np.nan]]))
>>> firsts.tolist(), labels.tolist()
([0, 1], [0, 1, 0])
"""

import numpy as np

from rshap_widget.arrays import Bits, Floats, Ints
from rshap_widget.compiled import inner, kernel

_FREE = -1


def _patterns(values: Floats) -> Bits:
    return np.require(values, np.float64, ["C", "W"]).view(np.uint64)


@kernel
def _hash_rows(patterns: Bits) -> Bits:
    hashes = np.empty(len(patterns), np.uint64)
    for i in range(len(patterns)):
        state = np.uint64(0x9E3779B97F4A7C15)
        for j in range(patterns.shape[1]):
            state = (state ^ patterns[i, j]) * np.uint64(0xBF58476D1CE4E5B9)
            state ^= state >> np.uint64(29)
        state *= np.uint64(0x94D049BB133111EB)
        hashes[i] = state ^ (state >> np.uint64(32))
    return hashes


@inner
def _are_equal(patterns: Bits, one: int, other: int) -> bool:
    equal = True
    for j in range(patterns.shape[1]):
        equal &= patterns[one, j] == patterns[other, j]
    return equal


@inner
def _find_slot(patterns: Bits, hashes: Bits, slots: Ints, row: int) -> int:
    """The slot that holds the row's first copy, or else the free slot where it belongs."""
    wrap = len(slots) - 1  # The length is a power of two.
    slot = np.int64(hashes[row] >> np.uint64(1)) & wrap
    while slots[slot] != _FREE:
        other = slots[slot]
        if hashes[other] == hashes[row] and _are_equal(patterns, other, row):
            break
        slot = (slot + 1) & wrap
    return int(slot)


@kernel
def _label_rows(patterns: Bits, hashes: Bits, slots: Ints) -> tuple[Ints, Ints]:
    firsts = np.empty(len(patterns), np.int64)
    labels = np.empty(len(patterns), np.int64)
    count = 0
    for row in range(len(patterns)):
        slot = _find_slot(patterns, hashes, slots, row)
        if slots[slot] == _FREE:
            slots[slot] = row
            firsts[count] = row
            labels[row] = count
            count += 1
        else:
            labels[row] = labels[slots[slot]]
    return firsts[:count], labels


def row_hashes(values: Floats) -> Bits:
    return _hash_rows(_patterns(values))


def distinct_rows(values: Floats) -> tuple[Ints, Ints]:
    """The position of each distinct row's first copy, and each row's index in that list."""
    if len(values) == 1:
        return np.zeros(1, np.int64), np.zeros(1, np.int64)
    patterns = _patterns(values)
    slots = np.full(2 << len(values).bit_length(), _FREE, np.int64)
    return _label_rows(patterns, _hash_rows(patterns), slots)
