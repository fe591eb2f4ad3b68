"""What a leaf is worth, given the chains of players that decide whether it is reached.

One chain has a *link* for each player that must be present, and another for each that must be
absent. Chains share their earlier links. So a leaf credits only the last link of each, and a link
passes its credit on when the walk is done with it.

A leaf can also go to Möbius terms, whose sums over subsets give every coalition's margin. A leaf of
8 that needs a and not b is the game 8 a (1 - b) = 8 a - 8 a b. Its terms, and then its worth, for
the coalitions {}, {a}, {b} and {a, b}:

>>> terms = np.array([[0.0], [8.0], [0.0], [-8.0]])
>>> sum_subsets(terms, 4)
>>> terms.ravel()
array([0., 8., 0., 0.])
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Bits, Floats, Records
from rshap_widget.compiled import count_bits, inner, kernel, lowest_bit
from rshap_widget.models.trees.cells import pair_cell
from rshap_widget.models.trees.weights import pair_weights

LINK = np.dtype([("player", np.uint32), ("earlier", np.uint32), ("credit", float)])
NO_LINK = 0
"""Where every chain ends. It has no player."""
_WORD = 64


class Chain(NamedTuple):
    last: int
    length: int
    bits: np.uint64
    """A bit for each player. Beyond 64 players, several share one."""


@inner
def _bit_of(player: int) -> np.uint64:
    return np.uint64(1) << np.uint64(player & (_WORD - 1))


@inner
def holds(chain: Chain, player: int, links: Records, count: int) -> bool:
    """Whether a chain has a link for one of ``count`` players."""
    if not chain.bits & _bit_of(player):
        return False
    if count <= _WORD:
        return True
    link = chain.last
    while link != NO_LINK and links[link]["player"] != player:
        link = links[link]["earlier"]
    return link != NO_LINK


@inner
def extended(chain: Chain, player: int, links: Records, free: int) -> Chain:
    """The chain with one more link, which is written at ``free``."""
    link = links[np.uint64(free)]
    link["player"] = player
    link["earlier"] = chain.last
    link["credit"] = 0.0
    return Chain(free, chain.length + 1, chain.bits | _bit_of(player))


@inner
def add_to_links(
    amount: float, present: Chain, absent: Chain, weights: Floats, links: Records
) -> float:
    """Credit the present players. Returns what each absent player loses, for the caller to sum."""
    gainers, losers = np.uint64(present.length), np.uint64(absent.length)
    links[np.uint64(present.last)]["credit"] += amount * weights[gainers, losers]
    return float(amount * weights[losers, gainers])


@inner
def settle(links: Records, first: int, stop: int, by_pairs: bool, cells: Floats) -> None:
    """Pay the players of the latest links, and pass each credit on to the link before."""
    for index in range(stop - 1, first - 1, -1):
        link = links[np.uint64(index)]
        player = link["player"]
        cells[np.uint64(pair_cell(player, player) if by_pairs else player)] += link["credit"]
        links[link["earlier"]]["credit"] += link["credit"]


@inner
def _add_with_each(amount: float, player: int, link: int, links: Records, cells: Floats) -> None:
    while link != NO_LINK:
        other = links[np.uint64(link)]
        cells[np.uint64(pair_cell(player, other["player"]))] += amount
        link = other["earlier"]


@inner
def add_to_pairs(
    amount: float, present: Chain, absent: Chain, weights: Floats, links: Records, cells: Floats
) -> None:
    """Add a leaf to the cell of each pair of two players."""
    both_present, mixed, both_absent = pair_weights(weights, present.length, absent.length)
    link = links[present.last]
    for _ in range(present.length):
        _add_with_each(amount * both_present, link["player"], link["earlier"], links, cells)
        _add_with_each(amount * mixed, link["player"], absent.last, links, cells)
        link = links[link["earlier"]]
    link = links[absent.last]
    for _ in range(absent.length):
        _add_with_each(amount * both_absent, link["player"], link["earlier"], links, cells)
        link = links[link["earlier"]]


@inner
def add_to_terms(amount: float, present: Chain, absent: Chain, rows: Bits, terms: Floats) -> None:
    """Add a leaf to the Möbius terms of the games of a set of reference rows.

    ``terms`` is coalitions by reference rows. The leaf has a term for the present players with
    each subset of the absent, whose sign turns with the subset's size.
    """
    for word in range((terms.shape[1] + _WORD - 1) // _WORD):
        if not rows[word]:
            continue
        subset = absent.bits
        while True:
            signed = -amount if count_bits(subset) & 1 else amount
            coalition = present.bits | subset
            remaining = rows[word]
            while remaining:
                terms[coalition, np.uint64(_WORD * word + lowest_bit(remaining))] += signed
                remaining &= remaining - np.uint64(1)
            if subset == 0:
                break
            subset = (subset - np.uint64(1)) & absent.bits


@kernel
def sum_subsets(terms: Floats, coalitions: int) -> None:
    """Replace each coalition's term by the sum over its subsets: the fast zeta transform."""
    cells = terms.reshape(-1)
    run = terms.shape[1]  # The cells of neighbouring coalitions that all lack one player.
    while run < coalitions * terms.shape[1]:
        for start in range(0, len(cells), 2 * run):
            without = cells[start : start + run]
            with_player = cells[start + run : start + 2 * run]
            for cell in range(run):
                with_player[cell] += without[cell]
        run *= 2
