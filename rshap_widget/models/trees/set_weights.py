"""The weight of a set of reference rows, from its bits.

Rows are put in an order in which as many words as can be hold 64 rows of one weight. Such an
*even* word weighs its count of bits times that weight. Any other is added up row by row.

Of these 66 rows, 64 fill an even word, and the two that are left over come last:

>>> order, weights = ordered_by_weight(np.array([5.0, *[1.0] * 64, 3.0]))
>>> weights.of_even_words, weights.of_rows[0, :3], order[64:]
(array([1.]), array([5., 3., 0.]), array([ 0, 65]))
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints

WORD = 64
_CACHE_LINE = 64


class SetWeights(NamedTuple):
    of_even_words: Floats
    """The weight of one row in each of the even words, which come first."""
    of_rows: Floats
    """The other words by their 64 rows."""
    total: float


def _aligned_zeros(words: int) -> Floats:
    """Words by rows. A vector that straddles two lines of cache takes twice as long to load."""
    room = np.zeros((words + 1) * WORD)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start : start + words * WORD].reshape(words, WORD)


def ordered_by_weight(weights: Floats) -> tuple[Ints, SetWeights]:
    """The order to put the rows in, and the weights of sets of rows in that order."""
    order = np.argsort(weights)
    words = order[: len(order) // WORD * WORD].reshape(-1, WORD)
    is_even = weights[words[:, 0]] == weights[words[:, -1]]
    even = words[is_even]
    others = np.sort(np.append(words[~is_even], order[words.size :]))
    of_rows = _aligned_zeros((len(others) + WORD - 1) // WORD)
    of_rows.flat[: len(others)] = weights[others]
    by_word = SetWeights(weights[even[:, 0]], of_rows, float(weights.sum()))
    return np.append(even, others), by_word
