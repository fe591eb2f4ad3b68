"""What trees make of a hybrid row when one of its players is flipped, or two.

A hybrid has each player's values from one of two rows, and a *flip* takes them from the other.
Only a player at whose split the two rows part can change the leaf, so a tree has few flips to try.

The *terms* are the hybrid's own sum of leaves, what each flip adds to that, and what each pair of
flips adds beyond its two parts. ``slots`` says where they go. From (0, 0) toward (1, 1) in the tree
of ``example.py``, the leaf of 8 needs both flips:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> near, far = binned((0, 0)).T, binned((1, 1)).T
>>> slots, terms = np.array([[1, 3], [3, 2]]), np.zeros((1, 1, 4))
>>> add_flip_terms(NODES, near, far, PLAYERS, slots, terms)
>>> terms[0, 0]
array([0., 0., 0., 8.])
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints
from rshap_widget.compiled import inner, kernel
from rshap_widget.models.trees.layout import FEATURE, Nodes, goes_left, is_leaf

_NOBODY = -2
_OWN_SLOT = 0


class _Hybrid(NamedTuple):
    """Each array is by feature."""

    near: Bins
    far: Bins
    """The bins after a flip."""
    players: Ints


class _Forks(NamedTuple):
    """Along a path, each player's first split at which a flip would turn the other way."""

    nodes: Ints
    players: Ints


@inner
def _child(nodes: Nodes, node: int, value: int) -> int:
    side = np.uint32(not goes_left(nodes.table, nodes.sets, node, value))  # LEFT or RIGHT.
    return np.int64(nodes.table[node, side])  # type: ignore[return-value]


@inner
def _leaf_after(nodes: Nodes, node: int, hybrid: _Hybrid, one: int, other: int) -> float:
    """The leaf's value, from ``node`` on, with two players flipped."""
    while not is_leaf(nodes.table, node):
        feature = nodes.table[node, FEATURE]
        player = hybrid.players[feature]
        is_flipped = (player == one) | (player == other)
        node = _child(nodes, node, hybrid.far[feature] if is_flipped else hybrid.near[feature])
    return float(nodes.values[node])


@inner
def _is_among(players: Ints, count: int, player: int) -> bool:
    found = False
    for position in range(count):
        found |= players[position] == player
    return found


@inner
def _note_forks(
    nodes: Nodes, node: int, hybrid: _Hybrid, flipped: int, forks: _Forks, count: int
) -> tuple[float, int]:
    """Walk on with one player flipped. Gives the leaf's value, and the new ``count`` of forks."""
    while not is_leaf(nodes.table, node):
        feature = nodes.table[node, FEATURE]
        player = hybrid.players[feature]
        near = _child(nodes, node, hybrid.near[feature])
        far = _child(nodes, node, hybrid.far[feature])
        forks.nodes[count] = node
        forks.players[count] = player
        count += (near != far) & (not _is_among(forks.players, count, player))
        node = far if player == flipped else near
    return float(nodes.values[node]), count


@inner
def _add_tree(
    nodes: Nodes,
    root: int,
    hybrid: _Hybrid,
    forks: _Forks,
    later: _Forks,
    slots: Ints,
    terms: Floats,
) -> None:
    """A pair's term is what its later flip adds after the earlier, less what it adds alone."""
    own, count = _note_forks(nodes, root, hybrid, _NOBODY, forks, 0)
    terms[_OWN_SLOT] += own
    for position in range(count):
        player = forks.players[position]
        later.players[position] = player
        start = position + 1
        flipped, stop = _note_forks(nodes, forks.nodes[position], hybrid, player, later, start)
        terms[slots[player, player]] += flipped - own
        for earlier in range(position):
            terms[slots[player, forks.players[earlier]]] -= flipped - own
        for second in range(start, stop):
            partner = later.players[second]
            both = _leaf_after(nodes, later.nodes[second], hybrid, player, partner)
            terms[slots[player, partner]] += both - flipped


@kernel
def add_flip_terms(
    nodes: Nodes, near: Bins, far: Bins, players: Ints, slots: Ints, terms: Floats
) -> None:
    """``near`` and ``far`` are hybrids by features, and ``terms`` outputs by hybrids by slots."""
    room = nodes.depth + 1
    forks = _Forks(np.empty(room, np.int64), np.empty(room, np.int64))
    later = _Forks(np.empty(room, np.int64), np.empty(room, np.int64))
    for row in range(len(near)):
        hybrid = _Hybrid(near[row], far[row], players)
        for tree in range(len(nodes.outputs)):
            own_terms = terms[nodes.outputs[tree], row]
            _add_tree(nodes, nodes.roots[tree], hybrid, forks, later, slots, own_terms)
