"""What a readable model offers beyond predictions."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Floats, Ints

# Rows as a core wants them: features by rows.
Features: TypeAlias = NDArray[Any]
# The player of a feature on which the rows and the reference agree. As an index it is the last.
NO_PLAYER = -1


class UnreadableError(Exception):
    """The model has no structure that a fast route can use. Says why."""


class Core(ABC):
    """The last step of a model, as margins that are sums of simple terms."""

    name: str
    used: Ints
    """The model's inputs that matter."""
    owners: Ints
    """The table column behind each feature."""

    def bind(self, owners: Ints) -> None:
        """Say which table column is behind each of the ``used`` inputs."""
        self.owners = owners

    def encode(self, inputs: Floats) -> Features:
        return inputs

    @abstractmethod
    def parameters(self) -> list[Any]:
        """The numbers and arrays that were read from the model."""

    @abstractmethod
    def margins(self, features: Features) -> Floats:
        """Outputs by rows."""

    @abstractmethod
    def coalition_margins(
        self, rows: Features, reference: Features, players: Ints, count: int
    ) -> Iterator[tuple[int, Floats]]:
        """Yield a row's position and its margins, as outputs by coalitions by reference rows.

        ``players`` gives each feature's player, or ``NO_PLAYER``.
        Bit j of a coalition's number is set where player j takes the row's value. A row may be
        yielded several times, with the next part of the reference each time.
        """

    def is_stepwise(self, _feature: int) -> bool:
        """Whether a feature's encoded value names an interval in which the model cannot change."""
        return False

    def edge_values(self, _feature: int) -> Floats:
        """Values of an input at which the model's behaviour turns."""
        return np.empty(0)


def subset_totals(start: Floats, present: Floats, absent: Floats, combine: np.ufunc) -> Floats:
    """For each coalition, combine ``present[j]`` of its members and ``absent[j]`` of the rest."""
    shape = np.broadcast_shapes(start.shape, present.shape[1:], absent.shape[1:])
    totals = np.empty((1 << len(present), *shape))
    totals[0] = start
    for j in range(len(present)):
        size = 1 << j
        combine(totals[:size], present[j], out=totals[size : 2 * size])
        combine(totals[:size], absent[j], out=totals[:size])
    return totals


def by_player(terms: Floats, players: Ints, count: int) -> Floats:
    """Add up features' terms by player. One more total, the last, is that of ``NO_PLAYER``."""
    totals = np.zeros((count + 1, *terms.shape[1:]))
    for term, player in zip(terms, players, strict=True):
        totals[player] += term
    return totals
