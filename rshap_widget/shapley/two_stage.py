"""Values and errors from credits that were sampled in two stages (Cochran, 1977, chapter 10).

First come rows among the reference, and then orders of the players for each of those rows.
Rows with weights give a ratio estimate (chapter 6).
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.game import Game
from rshap_widget.table import weighted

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


def _unmeasured_noise(credits: Credits, noise_weights: Floats | None) -> Floats:
    """Rows seen once may be far beyond those that were repeated. Their credit may be all noise."""
    is_repeated = credits.repeats[:, 0] >= 2
    distances = np.abs(credits.means - credits.means.mean(axis=0))
    # One such row among many repeats is too few to measure the noise of its kind.
    usual = np.quantile(distances[is_repeated].max(axis=1), 0.95, method="higher")
    is_beyond = (distances > 2 * usual) & ~is_repeated[:, None]
    return np.asarray(weighted.mean(distances**2 * is_beyond, noise_weights))


class StratumEstimator:
    """Estimates the mean credit over some reference rows, from the credits of a sample of them."""

    def __init__(self, game: Game, rows: Ints) -> None:
        self._game, self._rows = game, rows
        self._weights = weighted.take(game.weights, rows)
        self._base = weighted.mean(game.reference.predictions[rows], self._weights)
        self._total = len(rows) if self._weights is None else self._weights.sum()
        self._effective_size = weighted.effective_size(self._weights, len(rows))
        self.share = self._total / len(game.reference)
        """Of the weight of the whole reference."""
        self.squared_shares = self.share**2 / self._effective_size
        """The sum of the squares of its rows' shares."""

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
        counts = np.array([np.bincount(of_player, self._weights, _BINS) for of_player in bins])
        return bins, counts / self._total

    def _corrected(self, means: Floats, seen: Ints, prediction: float) -> tuple[Floats, Floats]:
        """Values corrected by what is known about all rows, and the residuals left by that."""
        weights = weighted.take(self._game.weights, seen)
        relative = weighted.relative(weights, len(seen))
        values = weighted.mean(means, weights)
        residuals = means - values
        if len(seen) >= _ROWS_FOR_BINS:
            places = self._rows.searchsorted(seen)
            for player, (bins, shares) in enumerate(zip(*self._bins, strict=True)):
                own = bins[places]
                counts = np.bincount(own, relative, _BINS)
                shifts = np.bincount(own, relative * residuals[:, player], _BINS) / (counts + 1)
                values[player] += shifts @ (shares - counts / len(seen))
                residuals[:, player] -= shifts[own]
            residuals *= 1 + _BINS / weighted.effective_size(weights, len(seen))
        # The values must add up. Each takes the part of the miss that it is likely to have caused.
        totals = residuals.sum(axis=1)
        if totals @ totals > 1e-20 * (residuals**2).sum():
            blame = totals @ residuals / (totals @ totals)
        else:
            blame = np.abs(values) / (np.abs(values).sum() or 1)
        miss = prediction - self._base - values.sum()
        return values + blame * miss, residuals - np.outer(totals, blame)

    def _mismatch(self, weights: Floats | None, count: int) -> float:
        """The sum of the squared gaps between each row's share of the estimate and its true one."""
        if weights is None or count == len(self._rows):
            return 1 / count - 1 / len(self._rows)
        true = weights / self._total
        of_unseen = max(1 / self._effective_size - (true**2).sum(), 0)
        return float(((weights / weights.sum() - true) ** 2).sum() + of_unseen)

    def estimate(self, credits: Credits, seen: Ints, prediction: float) -> StratumEstimate:
        """``seen`` is the reference row of each of the ``credits``."""
        size, count = len(self._rows), len(seen)
        means = credits.means
        weights = weighted.take(self._game.weights, seen)
        noise_weights = None if weights is None else weights**2
        values, residuals = weighted.mean(means, weights), means
        if count < size:
            values, residuals = self._corrected(means, seen, prediction)
        unexplained = weighted.variance(residuals, weights)
        between_rows = weighted.variance(means, weights)
        repeats = credits.repeats
        freedom = int(repeats.sum()) - count
        if repeats.min() >= 2:
            within = weighted.mean(credits.scatter / (repeats * (repeats - 1)), noise_weights)
        elif freedom >= _FEWEST_REPEATS:
            within = (
                credits.scatter.sum(axis=0) / freedom * weighted.mean(1 / repeats, noise_weights)
            )
            within += _unmeasured_noise(credits, noise_weights)
        else:
            within, freedom = unexplained, 0
        if freedom >= _FEWEST_REPEATS:
            between_rows = np.maximum(between_rows - within, 0)
        of_rows = unexplained * self._mismatch(weights, count)
        of_orders = within / self._effective_size
        rows_freedom = weighted.effective_size(weights, count) - 1
        # The noise of orders has heavy tails, so each repeat counts for half.
        orders_freedom = (freedom or count - 1) / 2
        orders_freedom *= weighted.effective_size(noise_weights, count) / count
        doubts = of_rows**2 / max(1, rows_freedom) + of_orders**2 / max(1, orders_freedom)
        return StratumEstimate(values, of_rows + of_orders, doubts, between_rows)
