"""The weight of a set of reference rows, from its bits.

Rows are put in an order in which as many words as can be hold 64 rows of one weight. Such an
*even* word weighs its count of bits times that weight. Any other is added up row by row.

Of these 66 rows, 64 fill an even word, and the two that are left over come last:

>>> order, weights = ordered_by_weight(np.array([5.0, *[1.0] * 64, 3.0]))
>>> weights.of_even_words, weights.of_rows[0, :3], order[64:]
(array([1.]), array([5., 3., 0.]), array([ 0, 65]))
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bits, Floats, Ints
from rshap_widget.compiled import count_bits, inner, lowest_bit
from rshap_widget.models.trees.lanes import aligned, masked_sums, spread, total

WORD = 64


class SetWeights(NamedTuple):
    of_even_words: Floats
    """The weight of one row in each of the even words, which come first."""
    of_rows: Floats
    """The other words by their 64 rows."""
    total: float


def ordered_by_weight(weights: Floats) -> tuple[Ints, SetWeights]:
    """The order to put the rows in, and the weights of sets of rows in that order."""
    order = np.argsort(weights)
    words = order[: len(order) // WORD * WORD].reshape(-1, WORD)
    is_even = weights[words[:, 0]] == weights[words[:, -1]]
    even = words[is_even]
    others = np.sort(np.append(words[~is_even], order[words.size :]))
    of_rows = aligned(((len(others) + WORD - 1) // WORD, WORD))
    of_rows.fill(0.0)
    of_rows.flat[: len(others)] = weights[others]
    by_word = SetWeights(weights[even[:, 0]], of_rows, float(weights.sum()))
    return np.append(even, others), by_word


@inner
def weight_among(rows: Bits, side: Bits, flip: np.uint64, weights: SetWeights) -> float:
    """The weight of those ``rows`` that are in the set ``side ^ flip``."""
    even = weights.of_even_words
    weight = 0.0
    for index in range(len(even)):
        weight += count_bits(rows[index] & (side[index] ^ flip)) * even[index]
    sums = spread(0.0)
    # Most words are empty. Listing the others as bits takes no branch.
    for first in range(len(even), len(rows), WORD):
        occupied = np.uint64(0)
        for place in range(min(WORD, len(rows) - first)):
            word: Any = np.uint64(first + place)
            bits = rows[word] & (side[word] ^ flip)
            occupied |= np.uint64(bits != 0) << np.uint64(place)
        while occupied:
            word = np.uint64(first + lowest_bit(occupied))
            bits = rows[word] & (side[word] ^ flip)
            sums += masked_sums(bits, weights.of_rows[word - np.uint64(len(even))])
            occupied &= occupied - np.uint64(1)
    return float(weight + total(sums))
