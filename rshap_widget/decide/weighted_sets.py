"""The weight of sets of rows that are held as bits."""

import numpy as np

from rshap_widget.arrays import Bits, Floats
from rshap_widget.compiled import count_bits, kernel
from rshap_widget.decide.sizes import without_rounding
from rshap_widget.table import weighted

_ROWS_A_WORD = 64


@kernel
def _sums(sets: Bits, rows: Bits, figures: Floats) -> Floats:
    """For each set, the sums of ``figures`` over the rows that it shares with ``rows``.

    >>> sets, rows = np.array([[0b011]], np.uint64), np.array([0b110], np.uint64)
    >>> _sums(sets, rows, np.array([[1.0], [2.0], [4.0]]))
    array([[2.]])
    """
    one = np.uint64(1)
    totals = np.zeros((len(sets), figures.shape[1]))
    # Word by word, so that those rows' figures stay in the cache for all of the sets.
    for word in range(len(rows)):
        for i in range(len(sets)):
            remaining = sets[i, word] & rows[word]
            while remaining:
                below_lowest = ~remaining & (remaining - one)
                row = word * _ROWS_A_WORD + np.int64(count_bits(below_lowest))
                for j in range(figures.shape[1]):
                    totals[i, j] += figures[row, j]
                remaining &= remaining - one
    return totals


class SetWeights:
    """Each method is about the part of each of ``sets`` that lies in ``rows``."""

    def __init__(self, weights: Floats, figures: Floats | None = None) -> None:
        """``figures`` is rows by the figures whose means are wanted."""
        relative = weighted.relative(weights, len(weights))
        products = [] if figures is None else [figures * relative[:, None]]
        self._terms = np.ascontiguousarray(np.column_stack([relative, relative**2, *products]))

    def totals(self, sets: Bits, rows: Bits) -> Floats:
        return _sums(sets, rows, self._terms)[:, 0]

    def sizes_and_means(self, sets: Bits, rows: Bits) -> tuple[Floats, Floats]:
        """Effective sizes, and means as sets by figures. No set may be empty."""
        totals, squares, products = np.hsplit(_sums(sets, rows, self._terms), [1, 2])
        return without_rounding(totals**2 / squares).ravel(), products / totals
