"""Sampled interaction values.

Draw a chance from 0 to 1, and let each player be present with that chance. A pair's index is the
mean of its second difference at such a coalition (Owen, 1972), so the neighbours of one coalition
give a sample for every pair at once. Each coalition comes with its complement, against one
reference row. Sobol points choose all three. Each *stream* shifts the points in its own way, and
the spread between streams gives the errors.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.progress import report
from rshap_widget.shapley.estimator import Estimate, Estimator, Route
from rshap_widget.shapley.flip_sums import add_differences, slot_count, slots_of
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.neighbours import Neighbours
from rshap_widget.shapley.pairs_exact import PairEstimate, without_rounding
from rshap_widget.shapley.rare_rows import strata_of
from rshap_widget.shapley.sobol import Sobol, errors_between_streams
from rshap_widget.table import weighted
from rshap_widget.work import batches

_STREAMS = 16
COALITIONS_A_POINT = 2 * _STREAMS
_FIRST_POINTS = 32
_POINTS_AT_ONCE = 256
_MOST_STRATA = 8
_ERRORS_OF_CHANCE = 4
_LEAST_TOLERANCE = 1e-12
# The coordinates of a point. Those from the last on are the players'.
_REFERENCE_ROW, _CHANCE, _FIRST_PLAYER = range(3)


class _ReferenceDraws:
    """Draws reference rows by weight, the unusual ones more often, and evenly by prediction."""

    def __init__(self, game: Game) -> None:
        reference, size = game.reference, len(game.reference)
        rates = np.empty(size)
        unweighted = replace(game, reference=reference.reweighted(np.ones(size)))
        for stratum in strata_of(unweighted, _MOST_STRATA):
            rates[stratum.rows] = stratum.rate
        self._order = np.lexsort([reference.predictions, rates])
        chances = rates * weighted.shares(game.weights, size)
        self._edges = chances[self._order].cumsum()[:-1] / chances.sum()
        self.weights = chances.sum() / rates
        """By reference row: what undoes the favour to unusual ones."""

    def rows_at(self, uniforms: Floats) -> Ints:
        return np.asarray(self._order[self._edges.searchsorted(uniforms, "right")])


def _mean_and_error(by_stream: Floats) -> tuple[Floats, Floats]:
    return by_stream.mean(axis=0), errors_between_streams(by_stream, axis=0)


class _Sampling:
    """Of one explained row."""

    def __init__(
        self, game: Game, row: int, neighbours: Neighbours, draws: _ReferenceDraws
    ) -> None:
        self._game = game
        self._row = row
        self._neighbours = neighbours
        self._draws = draws
        self._sobol = Sobol(_FIRST_PLAYER + game.count, game.generator_for(row, _STREAMS))
        self._shifts = self._sobol.shifts(_STREAMS)
        self._sums = np.zeros((_STREAMS, slot_count(game.count)))
        self._largest_steps = np.zeros(game.count)
        self.points = 0

    def go_on_to(self, points: int) -> None:
        new_points = np.arange(self.points, points)[:, None]
        for part in batches(len(new_points), _POINTS_AT_ONCE):
            uniforms = self._sobol.points(new_points[part], self._shifts)
            self._add(uniforms.reshape(-1, uniforms.shape[-1]))
        self.points = points

    def _add(self, uniforms: Floats) -> None:
        """``uniforms`` has a line for each point and stream."""
        # The complements have the chances above a half.
        drawn = uniforms[:, _FIRST_PLAYER:] < uniforms[:, _CHANCE, None] / 2
        coalitions = np.vstack([drawn, ~drawn])
        others = np.tile(self._draws.rows_at(uniforms[:, _REFERENCE_ROW]), 2)
        streams = np.arange(len(others)) % _STREAMS
        signs = np.ascontiguousarray(np.where(coalitions, -1.0, 1.0))
        weights = self._draws.weights[others]
        for part in batches(len(others), self._neighbours.at_once):
            outputs = self._neighbours.outputs(self._row, others[part], coalitions[part])
            add_differences(
                outputs, signs[part], weights[part], streams[part], self._sums, self._largest_steps
            )

    def estimate(self, values: Floats, value_errors: Floats) -> tuple[Floats, Floats]:
        """The cells and their errors, given the row's Shapley values from another sample."""
        players = np.arange(self._game.count)
        by_stream = self._sums[:, slots_of(len(players))] / (2 * self.points)
        unmet = self._unmet(by_stream[:, players, players], values, value_errors)
        by_stream /= 2
        by_stream[:, players, players] = 0
        cells, errors = _mean_and_error(by_stream)
        _, errors[players, players] = _mean_and_error(by_stream.sum(axis=2))
        size = max(abs(self._game.base), abs(self._game.rows.predictions[self._row]))
        return without_rounding(cells, size), np.hypot(errors, np.minimum.outer(unmet, unmet))

    def _unmet(self, steps: Floats, values: Floats, value_errors: Floats) -> Floats:
        """By player: what the sample may have missed, and so cannot show in its spread.

        That is one more step as large as any seen, or else all by which the mean steps miss the
        Shapley values beyond chance, as they do until a rare reference row is met.
        """
        own_values, own_errors = _mean_and_error(steps)
        by_chance = _ERRORS_OF_CHANCE * np.hypot(own_errors, value_errors)
        one_more = self._largest_steps / (COALITIONS_A_POINT * self.points)
        return np.asarray(np.maximum(one_more, np.abs(own_values - values) - by_chance))


@dataclass
class SampledPairs(Estimator):
    of_values: Estimator
    """Gives the Shapley values, to which the lines add up."""
    neighbours: Neighbours
    tolerance: float
    most_points: int

    def __post_init__(self) -> None:
        self.route = Route(self.neighbours.name, is_exact=False)

    def estimates(self, game: Game) -> Iterator[Estimate]:
        found = self.of_values.final_estimate(game)
        errors = np.zeros_like(found.values) if found.errors is None else found.errors
        cells = np.zeros((len(game.rows), game.count, game.count))
        cell_errors = np.zeros_like(cells)
        converged = np.zeros(len(game.rows), dtype=bool)
        draws = _ReferenceDraws(game)
        for row, values in enumerate(found.values):
            sampling = _Sampling(game, row, self.neighbours, draws)
            while not converged[row] and sampling.points < self.most_points:
                sampling.go_on_to(min(self.most_points, max(_FIRST_POINTS, 2 * sampling.points)))
                cells[row], cell_errors[row] = sampling.estimate(values, errors[row])
                converged[row] = self._is_met(values, cells[row], cell_errors[row])
                report((row + sampling.points / self.most_points) / len(game.rows))
        yield PairEstimate(
            found.values, errors, cells=cells, cell_errors=cell_errors, converged=converged
        )

    def _is_met(self, values: Floats, cells: Floats, errors: Floats) -> bool:
        own_cells = values - cells.sum(axis=1)
        largest = max(np.abs(each).max() for each in (values, own_cells, cells))
        return bool(errors.max() <= max(self.tolerance, _LEAST_TOLERANCE) * largest)
