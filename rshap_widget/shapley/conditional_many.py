"""Sampled conditional and causal values for many players, by the way that errs less for each row.

Permutations do best where the model nearly adds its features up, and those hardly depend on each
other. Otherwise coalitions of random sizes need several times fewer draws. So a row that is not
done after its first permutations tries both, and goes on with the better.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.progress import report
from rshap_widget.shapley.conditional_permutations import FIRST_PAIRS, PermutationSampling
from rshap_widget.shapley.conditional_sizes import SizeSampling
from rshap_widget.shapley.draws import DRAWS_THAT_COUNT, Draws
from rshap_widget.shapley.estimator import Estimate, Estimator, Route, StoppingRule, nearness
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.rare_rows import OutlyingPredictions

_TRIAL_PAIRS = FIRST_PAIRS * 3 // 2
"""What trying sizes costs, in pairs of permutations: a warm-up, and then as much as they had."""
_LEAST_PAIRS_FOR_A_TRIAL = 8 * FIRST_PAIRS
_LEAST_GROWTH = 1.1
_MOST_GROWTH = 2.0
_LONGEST_STEP = 1 << 17


class _Run:
    """The values and errors so far, and the way that each unfinished row goes on."""

    def __init__(self, game: Game, draws: Draws, stopping: StoppingRule, most_pairs: int) -> None:
        self._game = game
        self._draws = draws
        self._stopping = stopping
        self._first_evaluations = FIRST_PAIRS * 2 * game.count
        self._most_for_sizes = stopping.evaluations - self._first_evaluations
        self._permutations = PermutationSampling(game, draws, most_pairs)
        self._outlying = OutlyingPredictions(game.reference.predictions, game.weights)
        self._by_permutations = np.arange(len(game.rows))
        self._by_sizes: dict[int, SizeSampling] = {}
        self._values = np.zeros((len(game.rows), game.count))
        self._errors = np.full(self._values.shape, np.inf)

    def estimate(self) -> Estimate:
        is_final = not len(self._by_permutations) and not self._by_sizes
        return Estimate(self._values, self._errors, is_final=is_final)

    def _is_met(self, rows: Ints | int) -> Mask:
        return self._stopping.is_met(self._values[rows], self._errors[rows])

    def _with_unmet(self, errors: Floats, chances: float) -> Floats:
        """``chances`` counts the draws in which a rare value could have been met."""
        return np.hypot(errors, self._outlying.likely_unmet(DRAWS_THAT_COUNT * chances))

    def _advance_permutations(self) -> None:
        rows, sampling = self._by_permutations, self._permutations
        self._values[rows], errors = sampling.advance(rows)
        # A permutation's steps share their noise, so it is one chance to meet a rare value.
        self._errors[rows] = self._with_unmet(errors, sampling.permutations)
        is_done = self._is_met(rows) | (sampling.share_spent == 1)
        self._by_permutations = rows[~is_done]

    def _sizes_estimate(self, sampling: SizeSampling) -> tuple[Floats, Floats]:
        values, errors = sampling.estimate()
        return values, self._with_unmet(errors, sampling.coalitions_kept)

    def _take(self, row: int, sampling: SizeSampling) -> None:
        self._values[row], self._errors[row] = self._sizes_estimate(sampling)
        self._by_sizes[row] = sampling
        if self._is_met(row) or not sampling.can_go_on(self._most_for_sizes):
            del self._by_sizes[row]

    def _advance_sizes(self, row: int) -> None:
        sampling = self._by_sizes[row]
        done = nearness(self._values[row], self._errors[row], self._stopping.tolerance)
        growth = max(_LEAST_GROWTH, 1 / max(float(done), 1 / _MOST_GROWTH))
        wanted = min(int(growth * sampling.evaluations), sampling.evaluations + _LONGEST_STEP)
        sampling.draw_up_to(min(wanted, self._most_for_sizes))
        self._take(row, sampling)

    def try_sizes(self) -> None:
        """Each row goes on with sizes if they give smaller errors than it has."""
        staying = []
        warm_up = self._first_evaluations // 2
        for row in self._by_permutations.tolist():
            sampling = SizeSampling(self._game, self._draws, row)
            sampling.warm_up(warm_up)
            sampling.draw_up_to(warm_up + self._first_evaluations)
            _, errors = self._sizes_estimate(sampling)
            if errors.max() < self._errors[row].max():
                self._take(row, sampling)
            else:
                staying.append(row)
        self._by_permutations = np.array(staying, np.int64)

    def advance(self) -> None:
        if len(self._by_permutations):
            self._advance_permutations()
        for row in list(self._by_sizes):
            self._advance_sizes(row)
        spent = [each.evaluations / self._most_for_sizes for each in self._by_sizes.values()]
        if len(self._by_permutations):
            spent.append(self._permutations.share_spent)
        report(min(spent, default=1))


@dataclass
class SampledManyPlayers(Estimator):
    route = Route("permutations or coalitions", is_exact=False)
    draws: Draws
    stopping: StoppingRule
    most_pairs: int
    """Of permutations, each with its mirror."""

    def estimates(self, game: Game) -> Iterator[Estimate]:
        tries_sizes = game.orderings.symmetric and self.most_pairs >= _LEAST_PAIRS_FOR_A_TRIAL
        most_pairs = self.most_pairs - _TRIAL_PAIRS if tries_sizes else self.most_pairs
        run = _Run(game, self.draws, self.stopping, most_pairs)
        # A permutation weighs all reference rows anew for each single draw.
        if not (tries_sizes and self.draws.weighs_rows):
            run.advance()
            yield run.estimate()
        if tries_sizes and not run.estimate().is_final:
            run.try_sizes()
            yield run.estimate()
        while not run.estimate().is_final:
            run.advance()
            yield run.estimate()
