"""Sampled conditional and causal values, from Sobol points.

Each stream shifts the points at random, and the spread between streams gives the errors. Where
fitting the sampler is random, each stream has fits of its own, so the errors cover that too. All
rows share their points, so a row's values do not depend on the rows beside it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.shapley.draws import Draws
from rshap_widget.shapley.estimator import Estimate, Estimator, Route, StoppingRule
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.permutations import coalitions_along, credits
from rshap_widget.shapley.rare_rows import OutlyingPredictions
from rshap_widget.shapley.uncertainty import widened
from rshap_widget.work import batches

_STREAMS = 16
_FIRST_POINTS = 8
_STREAMS_A_COALITION = 3
_MOST_COALITIONS = 1 << 10
_FIRST_EVALUATIONS = 4000
_BITS = 30
_ROUTE = Route("Sobol points", is_exact=False)
# A rare value is met only where its feature is absent, and must be met more than once.
_DRAWS_THAT_COUNT = 1 / 4


class _Sobol:
    """Points of one Sobol sequence, each stream's shifted by an exclusive or of their digits."""

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        from scipy.stats import qmc

        self._engine = qmc.Sobol(width, bits=_BITS, seed=rng)
        self._rng = rng
        self._digits = np.empty((0, width), np.int32)

    def shifts(self, count: int) -> Ints:
        return self._rng.integers(1 << _BITS, size=(count, self._digits.shape[1]))

    def points(self, indexes: Ints, shifts: Ints) -> Floats:
        while len(self._digits) <= indexes.max():
            more = self._engine.random(max(1, len(self._digits))) * (1 << _BITS)
            self._digits = np.vstack([self._digits, more.astype(np.int32)])
        return ((self._digits[indexes] ^ shifts) + 0.5) / (1 << _BITS)


def _streams_a_coalition(draws: Draws) -> int:
    """A fit's noise is common to all coalitions, so only the number of streams can measure it."""
    return _STREAMS if draws.has_random_fit else _STREAMS_A_COALITION


def _allotments(weights: Floats, first: float, most: float) -> list[Ints]:
    """Growing numbers of points for each coalition: by its weight, in Sobol's powers of two."""
    needs = np.linalg.norm(weights, axis=1) ** 0.85
    log_shares = np.log2(needs / needs.sum())
    stages: list[Ints] = []
    for log_total in np.arange(2, np.log2(most) + 2, 0.25):
        points = 1 << np.maximum(0, np.round(log_shares + log_total)).astype(np.int64)
        if stages and points.sum() > most:
            break
        # The latest stays only if it is a fair step up; otherwise this one takes its place.
        fair = 1.3 * stages[-2].sum() if len(stages) > 1 else first
        if stages and stages[-1].sum() < fair:
            stages.pop()
        stages.append(points)
    return stages


def _errors_between_streams(values: Floats) -> Floats:
    """``values`` is rows by streams by players."""
    streams = values.shape[1]
    return widened(values.var(axis=1, ddof=1) / streams, streams - 1)


def _errors_of_independent_coalitions(means: Floats, weights: Floats) -> Floats:
    """``means`` is rows by coalitions by streams."""
    streams = means.shape[2]
    noise = means.var(axis=2, ddof=1) / streams
    variances = noise @ weights**2
    # Satterthwaite's freedom, less the bias that squaring an estimated variance brings.
    doubts = noise**2 @ weights**4 / (streams + 1)
    freedom = variances**2 / np.where(doubts > 0, doubts, np.inf) - 2
    return widened(variances, np.maximum(freedom, 2))


class _CoalitionSums:
    """Each row's outputs, summed for each stream of each coalition but the empty and the full."""

    def __init__(self, game: Game, draws: Draws) -> None:
        self._game, self._draws = game, draws
        self._coalitions = game.orderings.enumerated.coalitions[1:-1]
        self._streams = _streams_a_coalition(draws)
        rng = np.random.default_rng(game.seed)
        self._sobol = _Sobol(draws.noise_width(), rng)
        self._shifts = self._sobol.shifts(len(self._coalitions) * self._streams)
        self._phases = rng.random(len(self._shifts))
        self._sums = np.zeros((len(game.rows), len(self._shifts)))
        self._done = np.zeros(len(self._shifts), np.int64)

    def draw_up_to(self, points: Ints, rows: Ints) -> Floats:
        """Draw until each coalition's streams have ``points``. Returns their means for ``rows``."""
        game, wanted = self._game, points.repeat(self._streams)
        ends, own = (wanted - self._done).cumsum(), game.rows.table.values[rows]
        for part in batches(ends[-1], game.rows_at_once // len(rows)):
            draw = np.arange(part.start, part.stop)
            stream = ends.searchsorted(draw, "right")
            point = draw - (ends - wanted)[stream]
            # Every coalition goes through the same fits, however many points it has.
            progress = (point + self._phases[stream]) / wanted[stream] * points.sum()
            outputs = self._draws.outputs(
                game,
                own,
                self._coalitions[stream // self._streams],
                self._sobol.points(point, self._shifts[stream]),
                self._draws.fit_numbers(stream % self._streams, self._streams, progress),
            )
            touched, firsts = np.unique(stream, return_index=True)
            self._sums[rows[:, None], touched] += np.add.reduceat(outputs - game.base, firsts).T
        self._done = wanted
        return np.asarray((self._sums[rows] / wanted).reshape(len(rows), -1, self._streams))


@dataclass
class SampledCoalitions(Estimator):
    """Estimates every coalition's worth. For few players, it errs half as much as permutations."""

    route = _ROUTE
    draws: Draws
    stopping: StoppingRule

    def can_visit_all(self, game: Game) -> bool:
        count = game.orderings.coalition_count
        least = 2 * _streams_a_coalition(self.draws) * count
        return count <= _MOST_COALITIONS and least <= self.stopping.evaluations

    def estimates(self, game: Game) -> Iterator[Estimate]:
        weights, streams = game.orderings.enumerated.weights, _streams_a_coalition(self.draws)
        between = weights[1:-1]
        from_full = np.outer(game.rows.predictions - game.base, weights[-1])
        sums = _CoalitionSums(game, self.draws)
        outlying = OutlyingPredictions(game.reference.predictions, game.weights)
        values, errors = np.zeros((2, len(game.rows), game.count))
        pending = np.arange(len(game.rows))
        most = self.stopping.evaluations / streams
        stages = _allotments(between, _FIRST_EVALUATIONS / streams, most)
        for points in stages:
            means = sums.draw_up_to(points, pending)
            values[pending] = means.mean(axis=2) @ between + from_full[pending]
            if self.draws.has_random_fit:
                noise = _errors_between_streams(means.swapaxes(1, 2) @ between)
            else:
                noise = _errors_of_independent_coalitions(means, between)
            unmet = outlying.likely_unmet(_DRAWS_THAT_COUNT * streams * points.sum())
            errors[pending] = np.hypot(noise, unmet)
            pending = pending[~self.stopping.is_met(values[pending], errors[pending])]
            is_final = points is stages[-1] or not len(pending)
            yield Estimate(values, errors, is_final=is_final)
            if is_final:
                return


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


class _PermutationSums:
    """Each row's credits, summed for each stream."""

    def __init__(self, game: Game, draws: Draws, streams: int) -> None:
        self._game = game
        self._draws = draws
        self._streams = streams
        self._width = draws.noise_width() + game.orderings.noise_width
        self._sobol = _Sobol(self._width, np.random.default_rng(game.seed))
        self._shifts = self._sobol.shifts(streams)
        self._sums = np.zeros((len(game.rows), streams, game.count))
        self._done = 0

    def draw_up_to(self, pairs: int, rows: Ints) -> Floats:
        """Draw until each stream has so many ``pairs``. Returns the streams' means for ``rows``."""
        room = self._game.rows_at_once // (2 * self._game.count * self._streams)
        new_pairs = np.arange(self._done, pairs)[:, None]
        for some in batches(len(rows), room):
            for part in batches(len(new_pairs), room // len(rows[some])):
                self._add(rows[some], new_pairs[part])
        self._done = pairs
        return self._sums[rows] / pairs

    def _add(self, rows: Ints, pairs: Ints) -> None:
        game, streams = self._game, self._streams
        points = self._sobol.points(pairs, self._shifts).reshape(-1, self._width)
        fits = self._draws.fit_numbers(np.arange(streams), streams, 2 * game.count * pairs)
        credited = _credit_pairs(game, self._draws, rows, points, fits)
        self._sums[rows] += credited.reshape(len(rows), -1, streams, game.count).sum(axis=1)


@dataclass
class SampledPermutations(Estimator):
    """Credits players along permutations, each with its mirror."""

    route = _ROUTE
    draws: Draws
    stopping: StoppingRule
    most_pairs: int

    def estimates(self, game: Game) -> Iterator[Estimate]:
        streams = min(_STREAMS, self.most_pairs)
        most = self.most_pairs // streams
        sums = _PermutationSums(game, self.draws, streams)
        outlying = OutlyingPredictions(game.reference.predictions, game.weights)
        values, errors = np.zeros((2, len(game.rows), game.count))
        pending, pairs = np.arange(len(game.rows)), 0
        while True:
            pairs = min(max(2 * pairs, _FIRST_POINTS), most)
            means = sums.draw_up_to(pairs, pending)
            values[pending] = means.mean(axis=1)
            # A permutation's steps share their noise, so it is one chance to meet a rare value.
            unmet = outlying.likely_unmet(_DRAWS_THAT_COUNT * 2 * streams * pairs)
            errors[pending] = np.hypot(_errors_between_streams(means), unmet)
            pending = pending[~self.stopping.is_met(values[pending], errors[pending])]
            is_final = pairs == most or not len(pending)
            yield Estimate(values, errors, is_final=is_final)
            if is_final:
                return
