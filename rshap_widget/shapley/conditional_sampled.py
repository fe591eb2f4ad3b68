"""Sampled conditional and causal values for few players: Sobol points for every coalition.

Each stream shifts the points at random, and the spread between streams gives the errors. Where
fitting the sampler is random, each stream has fits of its own, so the errors cover that too. All
rows share their points, so a row's values do not depend on the rows beside it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.progress import report
from rshap_widget.shapley.draws import DRAWS_THAT_COUNT, STREAMS, Draws, sums_by
from rshap_widget.shapley.estimator import Estimate, Estimator, Route, StoppingRule
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.rare_rows import OutlyingPredictions
from rshap_widget.shapley.sobol import Sobol, errors_between_streams
from rshap_widget.shapley.uncertainty import widened
from rshap_widget.work import batches

_STREAMS_A_COALITION = 3
_MOST_COALITIONS = 1 << 10
_FIRST_EVALUATIONS = 4000


def _streams_a_coalition(draws: Draws) -> int:
    """A fit's noise is common to all coalitions, so only the number of streams can measure it."""
    return STREAMS if draws.has_random_fit else _STREAMS_A_COALITION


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
        self._sobol = Sobol(draws.noise_width(), rng)
        self._shifts = self._sobol.shifts(len(self._coalitions) * self._streams)
        self._phases = rng.random(len(self._shifts))
        self._sums = np.zeros((len(game.rows), len(self._shifts)))
        self._done = np.zeros(len(self._shifts), np.int64)

    def _new_draws(self, wanted: Ints, total: int) -> tuple[Ints, Ints, Ints | None]:
        """Each draw's stream, point and fit. A fit's draws stand together, to be made at once."""
        counts = wanted - self._done
        streams = np.repeat(np.arange(len(wanted)), counts)
        indexes = np.arange(len(streams)) - (counts.cumsum() - wanted)[streams]
        # Every coalition goes through the same fits, however many points it has.
        progress = (indexes + self._phases[streams]) / wanted[streams] * total
        fits = self._draws.fit_numbers(streams % self._streams, self._streams, progress)
        if fits is None:
            return streams, indexes, None
        order = np.argsort(fits, kind="stable")
        return streams[order], indexes[order], fits[order]

    def draw_up_to(self, points: Ints, rows: Ints) -> Floats:
        """Draw until each coalition's streams have ``points``. Returns their means for ``rows``."""
        game, wanted = self._game, points.repeat(self._streams)
        streams, indexes, fits = self._new_draws(wanted, points.sum())
        own = game.rows.table.values[rows]
        for part in batches(len(streams), game.rows_at_once // len(rows)):
            stream = streams[part]
            outputs = self._draws.outputs(
                game,
                own,
                self._coalitions[stream // self._streams],
                self._sobol.points(indexes[part], self._shifts[stream]),
                None if fits is None else fits[part],
            )
            self._sums[rows] += sums_by(stream, outputs - game.base, len(wanted)).T
        self._done = wanted
        return np.asarray((self._sums[rows] / wanted).reshape(len(rows), -1, self._streams))


@dataclass
class SampledCoalitions(Estimator):
    """Estimates every coalition's worth. For few players, it errs half as much as permutations."""

    route = Route("Sobol points", is_exact=False)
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
                noise = errors_between_streams(means.swapaxes(1, 2) @ between)
            else:
                noise = _errors_of_independent_coalitions(means, between)
            unmet = outlying.likely_unmet(DRAWS_THAT_COUNT * streams * points.sum())
            errors[pending] = np.hypot(noise, unmet)
            pending = pending[~self.stopping.is_met(values[pending], errors[pending])]
            is_final = points is stages[-1] or not len(pending)
            report(points.sum() / stages[-1].sum())
            yield Estimate(values, errors, is_final=is_final)
            if is_final:
                return
