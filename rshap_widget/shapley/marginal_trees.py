"""Sampled marginal values for trees behind a link, such as a booster's probability.

A *visit* takes one reference row along a random order of the players and its mirror
(``hybrids.py``). Visits are spread over the reference (``systematic.py``), and the trees' exact
values take out most of their noise (``tree_control.py``).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.estimator import Estimate, Estimator, Route, StoppingRule
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.hybrids import TreeHybrids, credits_along
from rshap_widget.shapley.systematic import Chances, Moments, Sample
from rshap_widget.shapley.tree_control import Control
from rshap_widget.shapley.uncertainty import RESAMPLES, variance_left
from rshap_widget.table import weighted
from rshap_widget.work import batches

_FIRST_VISITS = 256
_LEAST_GROWTH, _MOST_GROWTH = 1.1, 6.0
_GROWTH_TO_START_AFRESH = 16.0
_MOST_VISITS_FOR_RARE_ROWS = 1 << 15
# The control takes a pass over the reference, in which a row costs about a tenth of a visit.
_MOST_CONTROLLED_ROWS = 1 << 17
_CONTROLLED_ROWS_A_VISIT = 32
_ROWS_FOR_INTERVALS = 1024


class _Reference:
    """What all explained rows share."""

    def __init__(self, hybrids: TreeHybrids) -> None:
        reference = hybrids.game.reference
        self.predictions = reference.predictions
        self.shares = weighted.shares(reference.weights, len(reference))
        self._order = np.argsort(self.predictions, kind="stable")
        self._ordered_shares = self.shares[self._order]
        self.usual_chances = self.chances(np.abs(self.predictions - reference.mean_prediction))

    def chances(self, needs: Floats) -> Chances:
        return Chances.by_need(self._order, self._ordered_shares, needs[self._order])


class _RowSampling:
    """The visits of one explained row."""

    def __init__(
        self, hybrids: TreeHybrids, reference: _Reference, row: int, most_visits: int
    ) -> None:
        game = hybrids.game
        self._hybrids = hybrids
        self._game = game
        self._reference = reference
        self._row = row
        self._most_visits = most_visits
        self._rng = game.generator_for(row)
        self._control: Control | None = None
        self._exact_part = np.zeros(game.count)
        self._blame = np.zeros(game.count)
        self._moments = Moments(game.count)
        self._visits = 0
        self._has_met_all = False
        self._met_sizes: Floats | None = None
        """The largest credit from each reference row, from the round that met them all."""
        self._chances = reference.usual_chances

    def _ranks(self, count: int) -> Ints:
        return self._game.orderings.random_mirrored_ranks(count, self._rng)

    def _suits_a_control(self) -> bool:
        most_rows = min(_MOST_CONTROLLED_ROWS, _CONTROLLED_ROWS_A_VISIT * self._most_visits)
        return self._game.orderings.symmetric and len(self._game.reference) <= most_rows

    def _residuals(self, others: Ints) -> Floats:
        """Visits by players: the credits that the control leaves. The first visits fit it."""
        ranks = self._ranks(len(others))
        margins, outputs = self._hybrids.paths(self._row, others, ranks)
        starts = self._reference.predictions[others]
        if not self._visits and self._suits_a_control():
            self._control = Control.fitted(margins, outputs, ranks, starts)
            self._exact_part = self._control.exact_values(self._hybrids, self._row)
        if self._control is not None:
            outputs = self._control.left_over(margins, outputs, starts)
        return credits_along(outputs, ranks)

    def _adding_up(self, residuals: Floats) -> Floats:
        """Make each visit add up. A player takes as much of the miss as it has of the noise."""
        if not self._blame.any():
            noise = np.einsum("vp,vp->p", residuals, residuals)
            self._blame = noise / (noise.sum() or 1)
        wanted = self._game.rows.predictions[self._row] - self._game.base - self._exact_part.sum()
        residuals += np.outer(wanted - residuals.sum(axis=1), self._blame)
        return residuals

    def visit(self, count: int) -> None:
        """Make one round of so many visits."""
        sample = self._chances.sample(count, self._rng)
        meets_all = count >= self._chances.visits_to_meet_all and not self._has_met_all
        sizes = np.zeros(len(self._game.reference) if meets_all else 0)
        for part in batches(count, self._hybrids.orders_at_once):
            residuals = self._residuals(sample.rows[part])
            if meets_all:
                np.maximum.at(sizes, sample.rows[part], np.abs(residuals).max(axis=1))
            residuals *= sample.factors[part, None]
            self._moments.add(self._adding_up(residuals))
            self._visits += len(residuals)
        if meets_all:
            self._has_met_all = True
            self._met_sizes = sizes

    def estimate(self) -> tuple[Floats, Floats]:
        """Values and standard errors."""
        moments = self._moments
        # What one surprise could change. A player that no tree asks about has none.
        surprise = moments.spreads.max()
        if not surprise and not self._has_met_all:
            surprise = self._hybrids.reach
        unmet = self._hybrids.is_asked_about * surprise / moments.count
        return self._exact_part + moments.means, np.hypot(moments.errors, unmet)

    def _visits_for_rare_rows(self, allowed_error: float) -> int:
        """How many more it takes to meet any rows that are common enough to move a value.

        A row may look ordinary, and yet give hybrids at the far end of the model's outputs.
        """
        if self._has_met_all:
            return 0
        enough = float(_MOST_VISITS_FOR_RARE_ROWS)
        if allowed_error > 0:
            enough = min(enough, self._hybrids.reach / (2 * allowed_error))
        if self._visits >= enough:
            return 0
        return math.ceil(min(enough - self._visits, self._chances.visits_to_meet_all))

    def next_round(self, values: Floats, errors: Floats, stopping: StoppingRule) -> int:
        """How many visits to make next, or 0 to stop."""
        left = self._most_visits - self._visits
        allowed_error = stopping.tolerance * np.abs(values).max()
        wanted = self._visits_for_rare_rows(allowed_error)
        if not stopping.is_met(values, errors):
            growth = (errors.max() / allowed_error) ** 2 if allowed_error > 0 else math.inf
            factor = np.clip(1.05 * growth, _LEAST_GROWTH, _MOST_GROWTH)
            wanted = max(wanted, math.ceil((factor - 1) * self._moments.count))
            if min(growth, left / self._visits) > _GROWTH_TO_START_AFRESH:
                self._favour_noisy_rows()
        if not wanted:
            return 0
        at_once = self._hybrids.orders_at_once
        return min(left, math.ceil(wanted / at_once) * at_once)

    def _favour_noisy_rows(self) -> None:
        """Start afresh, with more visits to the rows that were found to need them (Neyman)."""
        if self._met_sizes is not None:
            self._chances = self._reference.chances(self._met_sizes)
            self._met_sizes = None
            self._moments = Moments(self._game.count)

    def deviations(self, values: Floats) -> Floats:
        """By share of the reference: parts of what another reference would change."""
        size = len(self._game.reference)
        deviations = np.zeros((RESAMPLES, self._game.count))
        if size == 1:
            return deviations
        count = min(_ROWS_FOR_INTERVALS, self._most_visits)
        sample = self._chances.sample(count, self._rng)
        # Two orders share nothing but their row, so the mean of their product is free of noise.
        first = self._credits(sample) - values
        second = self._credits(sample) - values
        shares = self._reference.shares[sample.rows]
        squared_shares = (self._reference.shares**2).sum()
        weights = sample.factors * shares / variance_left(shares, squared_shares)
        variances = np.maximum(weights @ (first * second) / count, 0)
        parts = sample.factors[:, None] * (first + second)
        share_of = np.random.default_rng(self._game.seed).permutation(size) % RESAMPLES
        np.add.at(deviations, share_of[sample.rows], parts - parts.mean(axis=0))
        spread = (deviations**2).sum(axis=0)
        return np.asarray(deviations * np.sqrt(variances / np.where(spread > 0, spread, 1)))

    def _credits(self, sample: Sample) -> Floats:
        return self._hybrids.credits(self._row, sample.rows, self._ranks(len(sample.rows)))


@dataclass
class SampledTrees(Estimator):
    route = Route("walks through trees", is_exact=False)
    stopping: StoppingRule
    most_visits: int
    intervals: bool

    def estimates(self, game: Game) -> Iterator[Estimate]:
        hybrids = TreeHybrids(game)
        reference = _Reference(hybrids)
        count = len(game.rows)
        samplings = [_RowSampling(hybrids, reference, i, self.most_visits) for i in range(count)]
        values, errors = np.zeros((2, count, game.count))
        deviations = np.zeros((count, RESAMPLES, game.count)) if self.intervals else None
        rounds = np.full(count, min(_FIRST_VISITS, self.most_visits))
        while rounds.any():
            for row in np.flatnonzero(rounds).tolist():
                sampling = samplings[row]
                sampling.visit(int(rounds[row]))
                values[row], errors[row] = sampling.estimate()
                rounds[row] = sampling.next_round(values[row], errors[row], self.stopping)
                if deviations is not None and not rounds[row]:
                    deviations[row] = sampling.deviations(values[row])
            yield Estimate(values, errors, deviations, is_final=not rounds.any())
