"""The orders in which players may arrive: all of them, or those that respect a graph.

Players with the same predecessors and successors form a class. A state counts how many of each
class have arrived, and a chain over states makes every allowed order equally likely. With a before
b and c, the classes are {a} and {b, c}, and the states (0, 0), (1, 0), (1, 1) and (1, 2).
Averaging over those orders gives asymmetric values (Frye, Rowat and Feige, 2020).
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import locked_cached_property
from rshap_widget.errors import InputError, refuse_repeats
from rshap_widget.question.graph import CausalGraph
from rshap_widget.table.players import Players
from rshap_widget.table.table import split_by

MOST_ENUMERATED = 20
_MOST_REMEMBERED = 14
_RANK_BITS = np.uint32((1 << limits.COLUMNS.most.bit_length()) - 1)


def precedence_of(order: CausalGraph | None, players: Players) -> Mask | None:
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


class Enumerated(NamedTuple):
    coalitions: Mask
    """Those that some order passes through, from the empty to the full one, by players."""
    weights: Floats
    """Coalitions by players: the matrix that turns worths into values."""


class _Chain(NamedTuple):
    """Each array is states by classes."""

    arrived: Ints
    chances: Floats
    """That the class comes next."""
    following: Ints
    """The state that then follows."""


class _Steps(NamedTuple):
    """The ways to go on from the states with so many players."""

    sources: Ints
    classes: Ints
    targets: Ints


def _enumerate_all(count: int) -> Enumerated:
    coalitions = (np.arange(1 << count)[:, None] >> np.arange(count)) & 1 == 1
    # Shapley's weight for joining a coalition of each size. Nobody joins the full one.
    joining = np.array([*(1 / (count * math.comb(count - 1, size)) for size in range(count)), 0])
    sizes = coalitions.sum(axis=1, keepdims=True)
    return Enumerated(coalitions, np.where(coalitions, joining[sizes - 1], -joining[sizes]))


class Orderings:
    def __init__(self, before: Mask) -> None:
        self.count = len(before)
        self.symmetric = not before.any()
        self._class_of = np.zeros(self.count, np.int64)
        if not self.symmetric:
            _, class_of = np.unique(np.hstack([before, before.T]), axis=0, return_inverse=True)
            self._class_of = class_of.ravel()
        classes = split_by(self._class_of)
        self._sizes = np.array([len(members) for members in classes])
        leaders = [members[0] for members in classes if len(members)]
        self._class_before = before[np.ix_(leaders, leaders)]

    def _reachable_states(self) -> tuple[Ints, list[_Steps]]:
        layers = [np.zeros((1, len(self._sizes)), np.int16)]
        steps: list[_Steps] = []
        first_of_layer = 0
        for _ in range(self.count):
            incomplete = layers[-1] < self._sizes
            sources, classes = np.nonzero(incomplete & ~(incomplete @ self._class_before))
            limits.ORDER_STEPS.check(len(sources) + sum(len(each.sources) for each in steps))
            reached = layers[-1][sources]
            reached[np.arange(len(sources)), classes] += 1
            layer, targets = np.unique(reached, axis=0, return_inverse=True)
            first_of_next = first_of_layer + len(layers[-1])
            steps.append(_Steps(first_of_layer + sources, classes, first_of_next + targets.ravel()))
            layers.append(layer)
            first_of_layer = first_of_next
        return np.vstack(layers).astype(np.int64), steps

    @locked_cached_property
    def _chain(self) -> _Chain:
        """A step's chance is its share of the orders that can be finished from its state."""
        arrived, steps = self._reachable_states()
        chain = _Chain(arrived, np.zeros(arrived.shape), np.zeros(arrived.shape, np.int64))
        log_orders = np.full(len(arrived), -np.inf)
        log_orders[-1] = 0
        for sources, classes, targets in reversed(steps):
            waiting = self._sizes[classes] - arrived[sources, classes]
            log_through_step = log_orders[targets] + np.log(waiting)
            np.logaddexp.at(log_orders, sources, log_through_step)
            chain.chances[sources, classes] = np.exp(log_through_step - log_orders[sources])
            chain.following[sources, classes] = targets
        return chain

    @locked_cached_property
    def coalition_count(self) -> int:
        """The number of coalitions that some order passes through, the two ends included."""
        if self.symmetric:
            return 1 << self.count
        states = self._chain.arrived.tolist()
        return sum(math.prod(map(math.comb, self._sizes, state)) for state in states)

    @property
    def first_chances(self) -> Floats:
        """Each player's chance of coming first."""
        if self.symmetric:
            return np.full(self.count, 1 / self.count)
        return np.asarray((self._chain.chances[0] / self._sizes)[self._class_of])

    @locked_cached_property
    def enumerated(self) -> Enumerated:
        """A player gains a coalition's worth by completing it, and loses it by joining it."""
        if self.symmetric:
            return _enumerate_all(self.count)
        chain = self._chain
        layers = [np.zeros((1, self.count), dtype=bool)]
        weights: list[Floats] = [np.zeros((1, self.count))]
        states, reach = np.zeros(1, np.int64), np.ones(1)
        for _ in range(self.count):
            a_member = chain.chances[states] / np.maximum(self._sizes - chain.arrived[states], 1)
            joining = reach[:, None] * a_member[:, self._class_of] * ~layers[-1]
            weights[-1] -= joining
            source, player = np.nonzero(joining)
            grown = layers[-1][source]
            grown[np.arange(len(source)), player] = True
            layer, first, target = np.unique(grown, axis=0, return_index=True, return_inverse=True)
            completing = np.zeros(layer.shape)
            completing[target.ravel(), player] = joining[source, player]
            states = chain.following[states[source], self._class_of[player]][first]
            reach = completing.sum(axis=1)
            layers.append(layer)
            weights.append(completing)
        return Enumerated(np.vstack(layers), np.vstack(weights))

    @property
    def noise_width(self) -> int:
        """How many uniform numbers one random order takes."""
        return self.count if self.symmetric else 2 * self.count

    def _random_classes(self, uniforms: Floats) -> Ints:
        """The class that arrives at each step, for each row of uniforms."""
        states = np.zeros(len(uniforms), np.int64)
        classes = np.empty(uniforms.shape, np.int64)
        for step in range(self.count):
            totals = self._chain.chances[states].cumsum(axis=1)
            points = np.clip(uniforms[:, step, None], 1e-12, 1 - 1e-12) * totals[:, -1:]
            classes[:, step] = (totals < points).sum(axis=1)
            states = self._chain.following[states, classes[:, step]]
        return classes

    def ranks(self, uniforms: Floats) -> Ints:
        """Each player's position in a random order. One minus the uniforms gives its mirror."""
        within_class, between_classes = np.split(uniforms, [self.count], axis=1)
        players_by_class = np.argsort(within_class + self._class_of, axis=1)
        steps_by_class = np.arange(self.count)[None]
        if not self.symmetric:
            classes = self._random_classes(between_classes)
            steps_by_class = np.argsort(classes, axis=1, kind="stable")
        ranks = np.empty((len(uniforms), self.count), np.int64)
        np.put_along_axis(ranks, players_by_class, steps_by_class, axis=1)
        return ranks

    def mirrored_ranks(self, uniforms: Floats) -> Ints:
        """For each row of uniforms, an order and its mirror: rows by 2 by players."""
        ranks = self.ranks(uniforms)
        mirrors = self.count - 1 - ranks if self.symmetric else self.ranks(1 - uniforms)
        return np.stack([ranks, mirrors], axis=1)

    def random_mirrored_ranks(self, size: int, rng: np.random.Generator) -> Ints:
        """As ``mirrored_ranks``, for so many independent orders."""
        if not self.symmetric:
            return self.mirrored_ranks(rng.random((size, self.noise_width)))
        # Sorting random bits with a rank in the lowest is several times quicker than a shuffle.
        keys = rng.integers(1 << 32, size=(size, self.count), dtype=np.uint32)
        keys &= ~_RANK_BITS
        keys |= np.arange(self.count, dtype=np.uint32)
        keys.sort()
        ranks = np.empty((size, 2, self.count), np.int64)
        np.bitwise_and(keys, _RANK_BITS, out=ranks[:, 0])
        np.subtract(self.count - 1, ranks[:, 0], out=ranks[:, 1])
        return ranks


@lru_cache(maxsize=16)
def _remembered(count: int, before: bytes) -> Orderings:
    return Orderings(np.frombuffer(before, dtype=bool).reshape(count, count))


def orderings_among(before: Mask | None, players: Ints) -> Orderings:
    count = len(players)
    among = np.zeros((count, count), dtype=bool)
    if before is not None:
        among = before[np.ix_(players, players)]
    if count <= _MOST_REMEMBERED:
        return _remembered(count, among.tobytes())
    return Orderings(among)
