"""The orders in which players may arrive: all of them, or those that respect a graph.

Players with the same predecessors and successors form a class. A state counts how many of each
class have arrived, and a chain over states makes every allowed order equally likely.
"""

import math
from functools import lru_cache

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import locked_cached_property
from rshap_widget.errors import InputError, refuse_repeats
from rshap_widget.question.graph import CausalGraph
from rshap_widget.table.players import Players
from rshap_widget.table.table import split_by

MOST_ENUMERATED = 20


def precedence(order: CausalGraph | None, players: Players) -> Mask | None:
    """``[i, j]``: player i must come before j. A player left out may come anywhere."""
    if order is None:
        return None
    members = [np.unique(players.of_column[players.columns(each)]) for each in order.components]
    try:
        refuse_repeats("feature", (players.names[i] for each in members for i in each))
    except InputError as error:
        raise InputError(f"{error} A group is one player, with one place in the order.") from None
    before, parents = np.zeros((len(players), len(players)), dtype=bool), order.parents()
    for component in order.in_order():
        for parent in parents[component]:
            earlier = before[:, members[parent][0]].copy()
            earlier[members[parent]] = True
            before[np.ix_(earlier, members[component])] = True
    return before


class Orderings:
    def __init__(self, before: Mask) -> None:
        self.count, self.symmetric = len(before), not before.any()
        standing = np.zeros(self.count, np.int64)
        if not self.symmetric:
            standing = np.unique(np.hstack([before, before.T]), axis=0, return_inverse=True)[
                1
            ].ravel()
        self._class_of, self._classes = standing, split_by(standing)
        self._sizes = np.array([len(members) for members in self._classes])
        leaders = [members[0] for members in self._classes if len(members)]
        self._waits_for = before[np.ix_(leaders, leaders)].T

    @locked_cached_property
    def _chain(self) -> tuple[Ints, Floats, Ints]:
        """The states, the chance that each class comes next, and the state that follows."""
        layers, total = [np.zeros((1, len(self._sizes)), np.int16)], 1
        links: list[tuple[Ints, Ints, Ints]] = []
        for _ in range(self.count):
            open_classes = layers[-1] < self._sizes
            state, arriving = np.nonzero(open_classes & ~(open_classes @ self._waits_for.T))
            limits.ORDER_STEPS.check(len(state) + sum(len(link[0]) for link in links))
            reached = layers[-1][state]
            reached[np.arange(len(state)), arriving] += 1
            layer, target = np.unique(reached, axis=0, return_inverse=True)
            links.append((total - len(layers[-1]) + state, arriving, total + target.ravel()))
            layers.append(layer)
            total += len(layer)
        states = np.vstack(layers).astype(np.int64)
        chances, following = np.zeros(states.shape), np.zeros(states.shape, np.int64)
        log_ways = np.full(len(states), -np.inf)
        log_ways[-1] = 0
        for state, arriving, target in reversed(links):
            ways = log_ways[target] + np.log(self._sizes[arriving] - states[state, arriving])
            np.logaddexp.at(log_ways, state, ways)
            chances[state, arriving], following[state, arriving] = (
                np.exp(ways - log_ways[state]),
                target,
            )
        return states, chances, following

    @locked_cached_property
    def coalition_count(self) -> int:
        """The number of coalitions that some order passes through, the two ends included."""
        if self.symmetric:
            return 1 << self.count
        return sum(
            math.prod(map(math.comb, self._sizes, state)) for state in self._chain[0].tolist()
        )

    @property
    def first_chances(self) -> Floats:
        if self.symmetric:
            return np.full(self.count, 1 / self.count)
        return np.asarray((self._chain[1][0] / self._sizes)[self._class_of])

    @locked_cached_property
    def enumerated(self) -> tuple[Mask, Floats]:
        """Those coalitions from none to all, and the matrix that turns worths into values."""
        count = self.count
        if self.symmetric:
            coalitions = (np.arange(1 << count)[:, None] >> np.arange(count)) & 1 == 1
            share = np.array(
                [*(1 / (count * math.comb(count - 1, size)) for size in range(count)), 0]
            )
            sizes = coalitions.sum(axis=1, keepdims=True)
            return coalitions, np.where(coalitions, share[sizes - 1], -share[sizes])
        states, chances, following = self._chain
        layer, state, reach = np.zeros((1, count), dtype=bool), np.zeros(1, np.int64), np.ones(1)
        layers, weights = [layer], [np.zeros((1, count))]
        for _ in range(count):
            each = chances[state] / np.maximum(self._sizes - states[state], 1)
            steps = reach[:, None] * each[:, self._class_of] * ~layer
            weights[-1] -= steps
            source, player = np.nonzero(steps)
            grown = layer[source]
            grown[np.arange(len(source)), player] = True
            layer, first, target = np.unique(grown, axis=0, return_index=True, return_inverse=True)
            gained = np.zeros(layer.shape)
            gained[target.ravel(), player] = steps[source, player]
            state, reach = (
                following[state[source], self._class_of[player]][first],
                gained.sum(axis=1),
            )
            layers.append(layer)
            weights.append(gained)
        return np.vstack(layers), np.vstack(weights)

    @property
    def noise_width(self) -> int:
        return self.count * (1 if self.symmetric else 2)

    def ranks(self, uniforms: Floats) -> Ints:
        """Each player's place in a random order. One minus the uniforms gives the mirror order."""
        ranks = np.empty((len(uniforms), self.count), np.int64)
        arrivals = np.argsort(
            uniforms[:, : self.count] + (self._class_of if not self.symmetric else 0), axis=1
        )
        if self.symmetric:
            places = np.arange(self.count)[None]
        else:
            _, chances, following = self._chain
            state, classes = np.zeros(len(uniforms), np.int64), np.empty_like(ranks)
            for step in range(self.count):
                totals = chances[state].cumsum(axis=1)
                point = (
                    np.clip(uniforms[:, self.count + step, None], 1e-12, 1 - 1e-12) * totals[:, -1:]
                )
                classes[:, step] = (totals < point).sum(axis=1)
                state = following[state, classes[:, step]]
            places = np.argsort(classes, axis=1, kind="stable")
        np.put_along_axis(ranks, arrivals, places, axis=1)
        return ranks

    def mirrored_ranks(self, uniforms: Floats) -> Ints:
        """For each line of uniforms, an order and its mirror: lines by 2 by players."""
        if not self.symmetric:
            return np.stack([self.ranks(uniforms), self.ranks(1 - uniforms)], axis=1)
        ranks = self.ranks(uniforms)
        return np.stack([ranks, self.count - 1 - ranks], axis=1)


@lru_cache(maxsize=16)
def _remembered(count: int, before: bytes) -> Orderings:
    return Orderings(np.frombuffer(before, dtype=bool).reshape(count, count))


def orderings_among(before: Mask | None, active: Ints) -> Orderings:
    count = len(active)
    among = (
        np.zeros((count, count), dtype=bool) if before is None else before[np.ix_(active, active)]
    )
    return _remembered(count, among.tobytes()) if count <= 14 else Orderings(among)
