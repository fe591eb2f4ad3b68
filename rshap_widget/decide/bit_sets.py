"""Sets of rows as bits, 64 rows to a word, so that a search can intersect them quickly."""

import numpy as np

from rshap_widget.arrays import Bits, Ints, Mask
from rshap_widget.compiled import count_bits, kernel


def packed(masks: Mask) -> Bits:
    """Masks along the last axis, as words."""
    as_bytes = np.packbits(masks, axis=-1, bitorder="little")
    padding = [(0, 0)] * (masks.ndim - 1) + [(0, -as_bytes.shape[-1] % 8)]
    return np.ascontiguousarray(np.pad(as_bytes, padding)).view(np.uint64)


def unpacked(sets: Bits, n_rows: int) -> Mask:
    """The masks that ``packed`` was given."""
    return np.unpackbits(sets.view(np.uint8), axis=-1, count=n_rows, bitorder="little") > 0


@kernel
def overlaps(sets: Bits, others: Bits) -> Ints:
    """The number of rows that each of ``sets`` shares with each of ``others``.

    The rows {0, 1, 2} are the word 0b0111, and {1, 2, 3} are 0b1110. They share 0b0110: two rows.
    """
    counts = np.empty((len(sets), len(others)), np.int64)
    for i in range(len(sets)):
        for k in range(len(others)):
            total = 0
            for word in range(sets.shape[1]):
                total += count_bits(sets[i, word] & others[k, word])
            counts[i, k] = total
    return counts
