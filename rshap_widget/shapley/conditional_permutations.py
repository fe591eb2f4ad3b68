"""Conditional and causal values along permutations, each with its mirror, from Sobol points.

All rows share their points, so a row's values do not depend on the rows beside it.
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.shapley.draws import STREAMS, Draws
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.permutations import coalitions_along, credits
from rshap_widget.shapley.sobol import Sobol, errors_between_streams
from rshap_widget.work import batches

_FIRST_POINTS = 8
FIRST_PAIRS = _FIRST_POINTS * STREAMS


def _credit_pairs(
    game: Game, draws: Draws, rows: Ints, points: Floats, fits: Ints | None
) -> Floats:
    """Rows by points by players. A permutation's steps share their noise, so that it cancels."""
    orderings, count = game.orderings, game.count
    noise, order_noise = np.split(points, [points.shape[1] - orderings.noise_width], axis=1)
    ranks = orderings.mirrored_ranks(order_noise)
    noise = np.stack([noise, 1 - noise], axis=1).reshape(2 * len(points), -1)

    def outputs(own: Floats, coalitions: Mask, steps: int) -> Floats:
        step_fits = None if fits is None else fits.repeat(2 * steps)
        return draws.outputs(game, own, coalitions, noise.repeat(steps, axis=0), step_fits)

    own = game.rows.table.values[rows]
    # A permutation's start does not depend on the explained row.
    starts = outputs(own[:1], np.zeros((len(noise), count), dtype=bool), 1).reshape(-1, 2, 1)
    between = outputs(own, coalitions_along(ranks).reshape(-1, count), count - 1)
    path = np.empty((len(rows), len(points), 2, count))
    path[..., :1] = starts
    path[..., 1:] = between.T.reshape(len(rows), len(points), 2, count - 1)
    credited = credits(path, game.rows.predictions[rows, None, None], ranks)
    # The empty coalition is worth the reference's mean, not the sampler's.
    to_base = (starts - game.base) * orderings.first_chances
    return np.asarray((credited + to_base).mean(axis=2))


class PermutationSampling:
    """Each row's credits, summed for each stream."""

    def __init__(self, game: Game, draws: Draws, most_pairs: int) -> None:
        self._game = game
        self._draws = draws
        self._streams = min(STREAMS, most_pairs)
        self._most_points = most_pairs // self._streams
        self._width = draws.noise_width() + game.orderings.noise_width
        self._sobol = Sobol(self._width, np.random.default_rng(game.seed))
        self._shifts = self._sobol.shifts(self._streams)
        self._sums = np.zeros((len(game.rows), self._streams, game.count))
        self._points = 0

    @property
    def permutations(self) -> int:
        return 2 * self._streams * self._points

    @property
    def share_spent(self) -> float:
        return self._points / self._most_points

    def advance(self, rows: Ints) -> tuple[Floats, Floats]:
        """Double the draws of ``rows``. Returns their values and standard errors."""
        wanted = min(max(2 * self._points, _FIRST_POINTS), self._most_points)
        room = self._game.rows_at_once // (2 * self._game.count * self._streams)
        new_points = np.arange(self._points, wanted)[:, None]
        for some in batches(len(rows), room):
            for part in batches(len(new_points), room // len(rows[some])):
                self._add(rows[some], new_points[part])
        self._points = wanted
        means = self._sums[rows] / wanted
        return means.mean(axis=1), errors_between_streams(means)

    def _add(self, rows: Ints, pairs: Ints) -> None:
        game, streams = self._game, self._streams
        points = self._sobol.points(pairs, self._shifts).reshape(-1, self._width)
        fits = self._draws.fit_numbers(np.arange(streams), streams, 2 * game.count * pairs)
        credited = _credit_pairs(game, self._draws, rows, points, fits)
        self._sums[rows] += credited.reshape(len(rows), -1, streams, game.count).sum(axis=1)
