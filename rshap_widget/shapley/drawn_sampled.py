"""Sampled conditional and causal values, from Sobol points.

Each stream shifts the points at random, and the spread between streams gives the errors. All rows
share their points, so a row's values do not depend on the rows beside it.
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.drawn import Draws
from rshap_widget.shapley.game import Effort, Estimate, Game, widened
from rshap_widget.shapley.walks import coalitions_along, credits
from rshap_widget.work import spans

_STREAMS = 16
_FIRST_POINTS = 8
_STREAMS_A_COALITION = 3
_MOST_COALITIONS = 1 << 10
_FIRST_EVALUATIONS = 4000
_BITS = 30


class _Sobol:
    def __init__(self, width: int, random: np.random.Generator) -> None:
        from scipy.stats import qmc

        self._engine, self._random = qmc.Sobol(width, bits=_BITS, seed=random), random
        self._digits = np.empty((0, width), np.int32)

    def shifts(self, count: int) -> Ints:
        return self._random.integers(1 << _BITS, size=(count, self._digits.shape[1]))

    def points(self, places: Ints, shifts: Ints) -> Floats:
        while len(self._digits) <= places.max():
            more = self._engine.random(len(self._digits) or 1) * (1 << _BITS)
            self._digits = np.vstack([self._digits, more.astype(np.int32)])
        return ((self._digits[places] ^ shifts) + 0.5) / (1 << _BITS)


def can_visit_every_coalition(game: Game, effort: Effort) -> bool:
    count = game.orderings.coalition_count
    return count <= _MOST_COALITIONS and 2 * _STREAMS_A_COALITION * count <= effort.evaluations


def _allotments(weights: Floats, most: int) -> list[Ints]:
    """Growing numbers of points for each coalition: by its weight, in Sobol's powers of two."""
    needs = np.linalg.norm(weights, axis=1) ** 0.85
    stages: list[Ints] = []
    for quarter in range(8, 4 * most.bit_length() + 4):
        points = 1 << np.maximum(0, np.round(np.log2(needs / needs.sum()) + quarter / 4)).astype(
            np.int64
        )
        if stages and points.sum() * _STREAMS_A_COALITION > most:
            break
        # The latest stays only if it is a fair step up; otherwise this one takes its place.
        floor = 1.3 * stages[-2].sum() if stages[1:] else _FIRST_EVALUATIONS / _STREAMS_A_COALITION
        stages[len(stages) - bool(stages and stages[-1].sum() < floor) :] = [points]
    return stages


def by_coalitions(game: Game, draws: Draws, effort: Effort) -> Estimate:
    """Estimate every coalition's worth. For few players this has half the error of walks."""
    coalitions, weights = game.orderings.enumerated
    inner, shape = weights[1:-1], (len(game.rows), game.count)
    sobol = _Sobol(draws.noise_width(), np.random.default_rng(game.seed))
    shifts = sobol.shifts(len(inner) * _STREAMS_A_COALITION)
    sums, done = np.zeros((shape[0], len(shifts))), np.zeros(len(shifts), np.int64)
    values, errors, pending = np.zeros(shape), np.zeros(shape), np.arange(shape[0])
    for points in _allotments(inner, effort.evaluations):
        extra = points.repeat(_STREAMS_A_COALITION) - done
        ends, own = extra.cumsum(), game.rows.table.values[pending]
        for part in spans(ends[-1], game.rows_at_once // len(pending)):
            draw = np.arange(part.start, part.stop)
            stream = ends.searchsorted(draw, "right")
            noise = sobol.points(draw - (ends - extra - done)[stream], shifts[stream])
            outputs = draws.outputs(
                game, own, coalitions[1 + stream // _STREAMS_A_COALITION], noise
            )
            streams, firsts = np.unique(stream, return_index=True)
            sums[pending[:, None], streams] += np.add.reduceat(outputs - game.base, firsts).T
        done += extra
        means = (sums[pending] / done).reshape(len(pending), len(inner), -1)
        values[pending] = means.mean(axis=2) @ inner + np.outer(
            game.rows.predictions[pending] - game.base, weights[-1]
        )
        noise = means.var(axis=2, ddof=1) / _STREAMS_A_COALITION
        # Satterthwaite's freedom, less the bias that squaring an estimated variance brings.
        variances, doubt = noise @ inner**2, noise**2 @ inner**4 / (_STREAMS_A_COALITION + 1)
        errors[pending] = widened(
            variances, np.maximum(variances**2 / np.where(doubt > 0, doubt, np.inf) - 2, 2)
        )
        if not len(pending := pending[~effort.is_met(values[pending], errors[pending])]):
            break
    return Estimate(values, errors)


def _credit_pairs(game: Game, draws: Draws, rows: Ints, points: Floats) -> Floats:
    """Rows by points by players. All steps of a walk share their noise, so that it cancels."""
    orderings, count = game.orderings, game.count
    noise, order_noise = np.split(points, [points.shape[1] - orderings.noise_width], axis=1)
    ranks = orderings.mirrored_ranks(order_noise)
    noise = np.stack([noise, 1 - noise], axis=1).reshape(2 * len(points), -1)
    own = game.rows.table.values[rows]
    # A walk's start does not depend on the explained row.
    starts = draws.outputs(game, own[:1], np.zeros((len(noise), count), dtype=bool), noise)
    between = draws.outputs(
        game, own, coalitions_along(ranks).reshape(-1, count), np.repeat(noise, count - 1, axis=0)
    )
    starts = starts.reshape(len(points), 2, 1)
    path = np.concatenate(
        [
            np.broadcast_to(starts, (len(rows), *starts.shape)),
            between.T.reshape(len(rows), len(points), 2, count - 1),
        ],
        axis=3,
    )
    # The empty coalition is worth the reference's mean, not the sampler's.
    to_base = (starts - game.base) * orderings.first_chances
    return np.asarray(
        (credits(path, game.rows.predictions[rows, None, None], ranks) + to_base).mean(axis=2)
    )


def by_walks(game: Game, draws: Draws, effort: Effort, most_pairs: int) -> Estimate:
    """Walks driven by Sobol points. Independent shifts of those points give the errors."""
    random, width = (
        np.random.default_rng(game.seed),
        draws.noise_width() + game.orderings.noise_width,
    )
    sobol, streams = _Sobol(width, random), min(_STREAMS, most_pairs)
    shifts = sobol.shifts(streams)
    shape = len(game.rows), game.count
    sums, values, errors = np.zeros((shape[0], streams, shape[1])), np.zeros(shape), np.zeros(shape)
    pending, done, most = np.arange(shape[0]), 0, most_pairs // streams
    while len(pending):
        step = min(max(done, _FIRST_POINTS), most - done)
        room = game.rows_at_once // (2 * game.count * streams)
        for some in spans(len(pending), room):
            rows = pending[some]
            for part in spans(step, room // len(rows)):
                points = sobol.points(
                    np.arange(done + part.start, done + part.stop)[:, None], shifts
                ).reshape(-1, width)
                sums[rows] += (
                    _credit_pairs(game, draws, rows, points)
                    .reshape(len(rows), -1, streams, shape[1])
                    .sum(axis=1)
                )
        done += step
        means = sums[pending] / done
        values[pending], errors[pending] = (
            means.mean(axis=1),
            widened(means.var(axis=1, ddof=1) / streams, streams - 1),
        )
        pending = pending[~effort.is_met(values[pending], errors[pending]) & (done < most)]
    return Estimate(values, errors)
