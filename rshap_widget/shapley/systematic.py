"""Systematic samples of the reference, with unequal chances (Cochran, 1977, chapters 8 and 9A).

The rows are laid end to end in order of prediction, each as long as its chance, and visits fall at
even distances from a random start. Neighbouring visits are alike, so the differences between them
measure the noise that is left.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.uncertainty import widened


class Sample(NamedTuple):
    rows: Ints
    """The reference row of each visit."""
    factors: Floats
    """Each row's share of the reference over its chance, which keeps a mean unbiased."""


class Chances(NamedTuple):
    """All are in order of prediction."""

    rows: Ints
    shares: Floats
    chances: Floats

    @classmethod
    def by_need(cls, rows: Ints, shares: Floats, needs: Floats) -> "Chances":
        """Rows of unusual need are favoured. At least half of the visits go by share alone."""
        usual = shares @ needs
        if not usual > 0:
            return cls(rows, shares, shares)
        chances = shares * np.maximum(needs / usual - 1, 1)
        return cls(rows, shares, chances / chances.sum())

    @property
    def visits_to_meet_all(self) -> float:
        return float(np.ceil(1 / self.chances.min()))

    def sample(self, count: int, rng: np.random.Generator) -> Sample:
        ends = self.chances.cumsum()
        points = (np.arange(count) + rng.random()) * (ends[-1] / count)
        places = np.minimum(ends.searchsorted(points), len(ends) - 1)
        return Sample(self.rows[places], self.shares[places] / self.chances[places])


class Moments:
    """Running sums over visits, for each player's mean and its standard error."""

    def __init__(self, players: int) -> None:
        self.count = 0
        self._differences = 0
        self._sums, self._squares, self._fourth_powers = np.zeros((3, players))

    def add(self, neighbours: Floats) -> None:
        """``neighbours`` is consecutive visits by players."""
        squares = np.diff(neighbours, axis=0) ** 2
        self.count += len(neighbours)
        self._differences += len(squares)
        self._sums += neighbours.sum(axis=0)
        self._squares += squares.sum(axis=0)
        self._fourth_powers += np.einsum("vp,vp->p", squares, squares)

    @property
    def means(self) -> Floats:
        return self._sums / self.count

    @property
    def spreads(self) -> Floats:
        """The standard deviation of one visit."""
        return np.sqrt(self._squares / (2 * self._differences))

    @property
    def errors(self) -> Floats:
        """Wider where a few visits hold most of the spread (Satterthwaite)."""
        fourth_powers = np.where(self._fourth_powers > 0, self._fourth_powers, np.inf)
        freedom = np.minimum(2 * self._squares**2 / fourth_powers, self._differences) - 1
        return widened(self.spreads**2 / self.count, freedom)
