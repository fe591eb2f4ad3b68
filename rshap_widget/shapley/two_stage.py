"""Values and errors from credits that were sampled in two stages (Cochran, 1977, chapter 10).

First come rows among the reference, and then orders of the players for each of those rows.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.game import Game

_BINS = 12
_ROWS_FOR_BINS = 16 * _BINS
_FEWEST_REPEATS = 4


class Credits(NamedTuple):
    """What one explained row's players were credited with, for each reference row seen."""

    repeats: Floats
    """Rows by 1."""
    sums: Floats
    squares: Floats

    @property
    def means(self) -> Floats:
        return self.sums / self.repeats

    @property
    def scatter(self) -> Floats:
        """The squared deviations among each reference row's repeats."""
        scatter = self.squares - self.sums * self.means
        return np.where(scatter > 1e-14 * self.squares, scatter, 0.0)

    def take(self, rows: Ints) -> "Credits":
        return Credits(self.repeats[rows], self.sums[rows], self.squares[rows])


class StratumEstimate(NamedTuple):
    values: Floats
    variances: Floats
    doubts: Floats
    """The terms of Satterthwaite's formula: each squared variance over its degrees of freedom."""
    between_rows: Floats
    """The variance between reference rows, without the noise of the orders."""


def _unmeasured_noise(credits: Credits) -> Floats:
    """Rows seen once may be far beyond those that were repeated. Their credit may be all noise."""
    is_repeated = credits.repeats[:, 0] >= 2
    distances = np.abs(credits.means - credits.means.mean(axis=0))
    # One such row among many repeats is too few to measure the noise of its kind.
    usual = np.quantile(distances[is_repeated].max(axis=1), 0.95, method="higher")
    is_beyond = (distances > 2 * usual) & ~is_repeated[:, None]
    return np.asarray((distances**2 * is_beyond).mean(axis=0))


class StratumEstimator:
    """Estimates the mean credit over some reference rows, from the credits of a sample of them."""

    def __init__(self, game: Game, rows: Ints) -> None:
        self._game, self._rows = game, rows
        self._base = game.reference.predictions[rows].mean()

    @cached_property
    def _bins(self) -> tuple[Ints, Floats]:
        """The rows binned by each player's first column, and the share of each bin."""
        game = self._game
        bins = np.empty((game.count, len(self._rows)), np.int64)
        for player in range(game.count):
            values = game.reference.table.values[self._rows, np.argmax(game.players == player)]
            ordered = np.sort(values[:: len(values) // 4096 + 1])
            cuts = np.unique(ordered[len(ordered) * np.arange(1, _BINS) // _BINS])
            bins[player] = cuts.searchsorted(values)
        counts = np.array([np.bincount(of_player, minlength=_BINS) for of_player in bins])
        return bins, counts / len(self._rows)

    def _corrected(self, means: Floats, seen: Ints, prediction: float) -> tuple[Floats, Floats]:
        """Values corrected by what is known about all rows, and the residuals left by that."""
        values = means.mean(axis=0)
        residuals = means - values
        if len(seen) >= _ROWS_FOR_BINS:
            places = self._rows.searchsorted(seen)
            for player, (bins, shares) in enumerate(zip(*self._bins, strict=True)):
                own = bins[places]
                counts = np.bincount(own, minlength=_BINS)
                shifts = np.bincount(own, residuals[:, player], _BINS) / (counts + 1)
                values[player] += shifts @ (shares - counts / len(seen))
                residuals[:, player] -= shifts[own]
            residuals *= 1 + _BINS / len(seen)
        # The values must add up. Each takes the part of the miss that it is likely to have caused.
        totals = residuals.sum(axis=1)
        if totals @ totals > 1e-20 * (residuals**2).sum():
            blame = totals @ residuals / (totals @ totals)
        else:
            blame = np.abs(values) / (np.abs(values).sum() or 1)
        miss = prediction - self._base - values.sum()
        return values + blame * miss, residuals - np.outer(totals, blame)

    def estimate(self, credits: Credits, seen: Ints, prediction: float) -> StratumEstimate:
        """``seen`` is the reference row of each of the ``credits``."""
        size, count = len(self._rows), len(seen)
        means = credits.means
        values, residuals = means.mean(axis=0), means
        if count < size:
            values, residuals = self._corrected(means, seen, prediction)
        unexplained = residuals.var(axis=0, ddof=min(1, count - 1))
        between_rows = means.var(axis=0, ddof=min(1, count - 1))
        repeats = credits.repeats
        freedom = int(repeats.sum()) - count
        if repeats.min() >= 2:
            within = (credits.scatter / (repeats * (repeats - 1))).mean(axis=0)
        elif freedom >= _FEWEST_REPEATS:
            within = credits.scatter.sum(axis=0) / freedom * (1 / repeats).mean()
            within += _unmeasured_noise(credits)
        else:
            within, freedom = unexplained, 0
        if freedom >= _FEWEST_REPEATS:
            between_rows = np.maximum(between_rows - within, 0)
        of_rows = unexplained * (1 / count - 1 / size)
        of_orders = within / size
        # The noise of orders has heavy tails, so each repeat counts for half.
        doubts = of_rows**2 / max(1, count - 1) + of_orders**2 / max(1, (freedom or count - 1) / 2)
        return StratumEstimate(values, of_rows + of_orders, doubts, between_rows)
