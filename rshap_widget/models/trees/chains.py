"""What a leaf is worth, given the chain of players that decide whether it is reached.

A chain has a *link* for each such player: ``player + 1`` if it must be present, and minus that if
it must be absent. A leaf is added to Shapley values, to pairs, or to Möbius terms, whose
sums over subsets give every coalition's margin.

A leaf of 8 that needs a and not b is the game 8 a (1 - b) = 8 a - 8 a b. Its terms, and then its
worth, for the coalitions {}, {a}, {b} and {a, b}:

>>> terms = np.array([[0.0], [8.0], [0.0], [-8.0]])
>>> sum_subsets(terms, 4)
>>> terms.ravel()
array([0., 8., 0., 0.])
"""

import numpy as np

from rshap_widget.arrays import Bits, Floats, Ints
from rshap_widget.compiled import count_bits, inner, kernel, lowest_bit
from rshap_widget.models.trees.cells import pair_cell
from rshap_widget.models.trees.weights import pair_weights

NO_LINK = 0
FREE, PRESENT, ABSENT = 0, 1, -1


@inner
def standing(chain: Ints, length: int, link: int) -> int:
    """Whether the chain has a player as ``PRESENT``, as ``ABSENT``, or leaves it ``FREE``."""
    found = FREE
    for index in range(length):
        # With no branch here, since no processor could predict it.
        found += (chain[index] == link) - (chain[index] == -link)
    return found


@inner
def add_to_values(
    amount: float, chain: Ints, length: int, present: int, weights: Floats, values: Floats
) -> None:
    """Share out ``amount`` over a chain of ``length`` players, ``present`` of them present."""
    absent = length - present
    gain = amount * weights[present, absent]
    loss = -amount * weights[absent, present]
    for index in range(length):
        values[abs(chain[index]) - 1] += gain if chain[index] > 0 else loss


@inner
def add_to_pairs(
    amount: float, chain: Ints, length: int, present: int, weights: Floats, cells: Floats
) -> None:
    """As ``add_to_values``, for the cells of pairs."""
    absent = length - present
    gain = amount * weights[present, absent]
    loss = -amount * weights[absent, present]
    both_present, mixed, both_absent = pair_weights(weights, present, absent)
    for index in range(length):
        player = abs(chain[index]) - 1
        is_present = chain[index] > 0
        cells[np.uint64(pair_cell(player, player))] += gain if is_present else loss
        with_present = amount * (both_present if is_present else mixed)
        with_absent = amount * (mixed if is_present else both_absent)
        for earlier in range(index):
            cell = np.uint64(pair_cell(player, abs(chain[earlier]) - 1))
            cells[cell] += with_present if chain[earlier] > 0 else with_absent


@inner
def add_to_terms(
    amount: float, chain: Ints, length: int, rows: Bits, terms: Floats, first: int
) -> None:
    """Add a leaf to the Möbius terms of the games of a set of reference rows.

    ``terms`` is coalitions by reference rows, from ``first`` on. The leaf has a term for the
    present players with each subset of the absent, whose sign turns with the subset's size.
    """
    present = absent = 0
    for index in range(length):
        bit = 1 << (abs(chain[index]) - 1)
        present |= bit if chain[index] > 0 else 0
        absent |= bit if chain[index] < 0 else 0
    for word in range(len(rows)):
        if not rows[word]:
            continue
        subset = absent
        while True:
            signed = -amount if count_bits(np.uint64(subset)) & 1 else amount
            coalition = np.uint64(first + (present | subset))
            remaining = rows[word]
            while remaining:
                terms[coalition, np.uint64(64 * word + lowest_bit(remaining))] += signed
                remaining &= remaining - np.uint64(1)
            if subset == 0:
                break
            subset = (subset - 1) & absent


@kernel
def sum_subsets(terms: Floats, coalitions: int) -> None:
    """Replace each coalition's term by the sum over its subsets: the fast zeta transform."""
    bit = 1
    while bit < coalitions:
        for coalition in range(len(terms)):
            if coalition & bit:
                for row in range(terms.shape[1]):
                    terms[coalition, row] += terms[coalition - bit, row]
        bit *= 2
