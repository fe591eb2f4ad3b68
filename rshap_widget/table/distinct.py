"""Find repeated rows by hashing."""

import numpy as np

from rshap_widget.arrays import Bits, Floats, Ints
from rshap_widget.compiled import kernel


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


@kernel
def _label_rows(patterns: Bits, hashes: Bits, slots: Ints) -> tuple[Ints, Ints]:
    firsts, labels = np.empty(len(patterns), np.int64), np.empty(len(patterns), np.int64)
    count, last = 0, len(slots) - 1
    for i in range(len(patterns)):
        slot = np.int64(hashes[i] >> np.uint64(1)) & last
        while slots[slot] >= 0:
            other = slots[slot]
            equal = hashes[other] == hashes[i]
            if equal:
                for j in range(patterns.shape[1]):
                    equal &= patterns[other, j] == patterns[i, j]
            if equal:
                break
            slot = (slot + 1) & last
        if slots[slot] < 0:
            slots[slot], firsts[count], labels[i] = i, i, count
            count += 1
        else:
            labels[i] = labels[slots[slot]]
    return firsts[:count], labels


def row_hashes(values: Floats) -> Bits:
    return _hash_rows(_patterns(values))


def distinct_rows(values: Floats) -> tuple[Ints, Ints]:
    """The position of each distinct row's first copy, and each row's place in that list."""
    if len(values) == 1:
        return np.zeros(1, np.int64), np.zeros(1, np.int64)
    patterns = _patterns(values)
    slots = np.full(2 << len(values).bit_length(), -1, np.int64)
    return _label_rows(patterns, _hash_rows(patterns), slots)
