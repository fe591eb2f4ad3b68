"""Sums over the neighbours of a coalition: those that differ from it in one player, or in two.

A coalition's *slots* hold itself, then the flip of each player, then the flips of each pair, in the
order (0, 1), (0, 2) ... (1, 2) ... With two players whose flips add 1 and 2, and 4 more together:

>>> outputs = np.array([[10.0, 1.0, 2.0, 4.0]])
>>> add_up_terms(outputs, 2)
>>> outputs
array([[10., 11., 12., 17.]])

If the second player was present, its flip took it away, and so its signs turn:

>>> sums, largest = np.zeros((1, 4)), np.zeros(2)
>>> signs = np.array([[1.0, -1.0]])
>>> add_differences(outputs, signs, np.ones(1), np.zeros(1, np.int64), sums, largest)
>>> sums, largest
(array([[ 0.,  1., -2., -4.]]), array([1., 2.]))
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.compiled import kernel

FIRST_FLIP = 1


def slot_count(players: int) -> int:
    return FIRST_FLIP + players * (players + 1) // 2


def slots_of(players: int) -> Ints:
    """Players by players: the slot of each pair, and on the diagonal that of each player."""
    slots = np.diag(FIRST_FLIP + np.arange(players))
    one, other = np.triu_indices(players, 1)
    slots[one, other] = np.arange(FIRST_FLIP + players, slot_count(players))
    slots[other, one] = slots[one, other]
    return slots


@kernel
def add_up_terms(terms: Floats, players: int) -> None:
    """Turn what each flip adds into the total after it. ``terms`` is coalitions by slots."""
    for row in range(len(terms)):
        own = terms[row, 0]
        flips = terms[row, FIRST_FLIP : FIRST_FLIP + players]
        start = FIRST_FLIP + players
        for player in range(players):
            partners = flips[player + 1 :]
            pairs = terms[row, start : start + len(partners)]
            flipped = own + flips[player]
            for partner in range(len(partners)):
                pairs[partner] += flipped + partners[partner]
            flips[player] = flipped
            start += len(partners)


@kernel
def add_differences(
    outputs: Floats, signs: Floats, weights: Floats, streams: Ints, sums: Floats, largest: Floats
) -> None:
    """Add each coalition's first and second differences, weighted, to its stream's ``sums``.

    ``signs`` is 1 where a flip brings the player in, and -1 where it takes it away.
    ``largest`` keeps the size of each player's largest weighted first difference.
    """
    players = signs.shape[1]
    for row in range(len(outputs)):
        flips = outputs[row, FIRST_FLIP : FIRST_FLIP + players]
        start = FIRST_FLIP + players
        for player in range(players):
            step = flips[player] - outputs[row, 0]
            weight = weights[row] * signs[row, player]
            sums[streams[row], FIRST_FLIP + player] += weight * step
            largest[player] = max(largest[player], abs(weight * step))
            partners = flips[player + 1 :]
            partner_signs = signs[row, player + 1 :]
            pairs = outputs[row, start : start + len(partners)]
            totals = sums[streams[row], start : start + len(partners)]
            for partner in range(len(partners)):
                beyond = pairs[partner] - partners[partner] - step
                totals[partner] += weight * partner_signs[partner] * beyond
            start += len(partners)
