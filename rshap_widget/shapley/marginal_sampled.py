"""Sampled marginal values. Each reference row gets its own order of players, and its mirror.

Rows are visited in turn, the unusual and the heavy ones sooner and more often. Once all have been
seen, only the noise of the orders is left. Before stopping any sooner, the reference is screened
for rows unlike those that were seen.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.estimator import Estimate, Estimator, Route, StoppingRule
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.hybrids import scored_credits
from rshap_widget.shapley.rare_rows import Interactions, Stratum, interactions, strata_of
from rshap_widget.shapley.two_stage import Credits, StratumEstimate, StratumEstimator
from rshap_widget.shapley.uncertainty import RESAMPLES, variance_left, widened
from rshap_widget.shapley.visits import Visits
from rshap_widget.table import weighted
from rshap_widget.work import batches

_FIRST_PAIRS = 256
_GROWTH = 1.5
_PAIRS_FOR_STRATA = 64
_PAIRS_A_STRATUM = 6
_PREDICTION_BINS = 12
_FEWEST_SCREENED_ROWS, _MOST_SCREENED_ROWS = 1 << 14, 1 << 15


class _Tally:
    """One explained row's random state, and its credits summed by slot."""

    def __init__(self, rng: np.random.Generator, visits: Visits, count: int) -> None:
        self.rng = rng
        self.offsets = rng.integers(visits.sizes)
        self.credits = Credits(np.zeros((0, 1)), np.zeros((0, count)), np.zeros((0, count)))
        self.screened: Interactions | None = None
        """What screening found, once it has been done."""

    def add(self, slots: Ints, credited: Floats) -> None:
        new_slots = slots.max() + 1 - len(self.credits.sums)
        if new_slots > 0:
            grown = [np.vstack([old, np.zeros((new_slots, old.shape[1]))]) for old in self.credits]
            self.credits = Credits(*grown)
        np.add.at(self.credits.repeats, slots, 1)
        np.add.at(self.credits.sums, slots, credited)
        np.add.at(self.credits.squares, slots, credited**2)


class _Sampling:
    def __init__(self, game: Game, most_pairs: int) -> None:
        self._game = game
        self._most_pairs = most_pairs
        size = len(game.reference)
        # A pair of orders costs as much as screening one row fewer than there are players.
        self._screened_rows = min(size, _MOST_SCREENED_ROWS, most_pairs * (game.count - 1) // 4)
        self._pairs_with_screening = most_pairs - math.ceil(self._screened_rows / (game.count - 1))
        strata = [Stratum(np.arange(size), 1.0)]
        if game.weights is not None:  # Heavy rows must be met, however small the budget.
            strata = strata_of(game, most=max(1, most_pairs // _PAIRS_A_STRATUM))
        elif most_pairs >= _PAIRS_FOR_STRATA and 2 * size > min(_FIRST_PAIRS, most_pairs):
            strata = strata_of(game, most=most_pairs // _PAIRS_A_STRATUM)
        self._visits = Visits(strata, most_pairs, np.random.default_rng(game.seed))
        self._estimators = [StratumEstimator(game, stratum.rows) for stratum in strata]
        self._shares = np.array([each.share for each in self._estimators])
        self._squared_shares = np.array([each.squared_shares for each in self._estimators])
        self._weights = weighted.relative(game.weights, size)
        self._tallies = [
            _Tally(game.generator_for(row), self._visits, game.count)
            for row in range(len(game.rows))
        ]

    def next_total(self, done: int) -> int:
        """How many pairs of orders to have tried at the next look at the errors."""
        total = min(self._most_pairs, max(_FIRST_PAIRS, int(done * _GROWTH)))
        full_round = self._visits.full_round
        # Finishing a round of the reference removes all error of the rows, so do not stop short.
        if full_round and done < full_round <= min(self._most_pairs, total * _GROWTH):
            return max(total, full_round)
        return total

    def _noisiest(self, tally: _Tally, count: int) -> Ints:
        """Share further visits by how noisy rows with a like prediction have been (Neyman)."""
        size, repeats = len(self._game.reference), tally.credits.repeats
        rows = self._visits.rows_in(np.arange(size), tally.offsets)
        alike = np.lexsort([self._game.reference.predictions[rows], self._visits.stratum_of_slot])
        variances = (tally.credits.scatter / (repeats - 1)).sum(axis=1)
        needs = np.empty(size)
        for stratum in np.split(alike, self._visits.sizes.cumsum()[:-1]):
            for slots in np.array_split(stratum, np.clip(len(stratum) // 12, 1, _PREDICTION_BINS)):
                needs[slots] = np.sqrt(variances[slots].mean())
        needs += needs.mean() / 8 or 1
        needs *= self._weights[rows]
        wanted = needs / needs.sum() * (repeats.sum() + count)
        lacking = np.maximum(wanted - repeats[:, 0], 0).cumsum()
        return np.asarray(lacking.searchsorted((np.arange(count) + 0.5) / count * lacking[-1]))

    def visit(self, rows: Ints, start: int, stop: int) -> None:
        """Make the visits from ``start`` to ``stop`` for each of the explained ``rows``."""
        planned = self._visits.slots[start:stop]
        if len(planned):
            self._try_orders(rows, np.broadcast_to(planned, (len(rows), len(planned))))
        further = stop - start - len(planned)
        if further:
            self._try_orders(
                rows, np.array([self._noisiest(self._tallies[i], further) for i in rows])
            )

    def _try_orders(self, rows: Ints, slots: Ints) -> None:
        """``slots`` is explained rows by visits."""
        room = self._game.rows_at_once // (2 * self._game.count)
        for visits in batches(slots.shape[1], room):
            for some in batches(len(rows), room // (visits.stop - visits.start)):
                credited = self._credit_pairs(rows[some], slots[some, visits])
                for row, own_slots, own in zip(
                    rows[some], slots[some, visits], credited, strict=True
                ):
                    self._tallies[row].add(own_slots, own)

    def _credit_pairs(self, rows: Ints, slots: Ints) -> Floats:
        """Explained rows by visits by players: the mean credit along an order and its mirror."""
        game, length = self._game, slots.shape[1]
        others, noise = [], []
        for row, own_slots in zip(rows, slots, strict=True):
            tally = self._tallies[row]
            others.append(self._visits.rows_in(own_slots, tally.offsets))
            noise.append(tally.rng.random((length, game.orderings.noise_width)))
        own, other = np.repeat(rows, length), np.concatenate(others)
        ranks = game.orderings.mirrored_ranks(np.vstack(noise))
        credited = scored_credits(game, own, other, ranks)
        return np.asarray(credited.reshape(len(rows), length, -1))

    def _by_stratum(self, row: int) -> StratumEstimate:
        """Each field is strata by players."""
        tally, prediction = self._tallies[row], self._game.rows.predictions[row]
        stratum_of_slot = self._visits.stratum_of_slot[: len(tally.credits.sums)]
        estimates = []
        for stratum, estimator in enumerate(self._estimators):
            slots = np.flatnonzero(stratum_of_slot == stratum)
            seen = self._visits.rows_in(slots, tally.offsets)
            estimates.append(estimator.estimate(tally.credits.take(slots), seen, prediction))
        return StratumEstimate(*map(np.array, zip(*estimates, strict=True)))

    def estimate(self, row: int) -> tuple[Floats, Floats, Floats]:
        """Values, standard errors, and the variance that another reference would bring."""
        strata, shares = self._by_stratum(row), self._shares
        values = shares @ strata.values
        between_rows = shares @ (strata.between_rows + (strata.values - values) ** 2)
        variances, doubts = shares**2 @ strata.variances, shares**4 @ strata.doubts
        freedom = np.divide(variances**2, doubts, out=np.ones_like(doubts), where=doubts > 0)
        unseen = np.hypot(self._one_more_row(row, between_rows), self._known_unmet(row))
        return (
            values,
            np.hypot(widened(variances, freedom), unseen),
            self._of_reference(strata, values),
        )

    def _of_reference(self, strata: StratumEstimate, values: Floats) -> Floats:
        apart = (strata.values - values) ** 2
        if self._game.weights is not None:
            of_a_row = self._squared_shares / self._shares
            apart /= variance_left(of_a_row, self._squared_shares.sum())[:, None]
        return np.asarray(self._squared_shares @ (strata.between_rows + apart))

    def screen(self, row: int, done: int) -> bool:
        """Screen the reference, if that is still to do and the budget allows. Says if it did."""
        tally = self._tallies[row]
        seen_all = len(tally.credits.sums) == len(self._game.reference)
        if seen_all or tally.screened is not None or done > self._pairs_with_screening:
            return False
        [rng] = tally.rng.spawn(1)
        # A quarter as many evaluations again as the row has had.
        wanted = max(_FEWEST_SCREENED_ROWS, done * (self._game.count - 1) // 4)
        count = min(wanted, self._screened_rows)
        tally.screened = interactions(self._game, row, count, rng)
        return True

    def can_go_on(self, row: int, done: int) -> bool:
        """Whether the row's budget reaches to the next look at the errors."""
        if self._tallies[row].screened is None:
            return done < self._most_pairs
        return self.next_total(done) <= self._pairs_with_screening

    def _known_unmet(self, row: int) -> float:
        """The error from rows that screening found to be far beyond any that have been seen."""
        tally = self._tallies[row]
        if tally.screened is None:
            return 0.0
        rows, sizes = tally.screened
        is_beyond = sizes > 2 * np.abs(tally.credits.means).max()
        variance = (sizes[is_beyond] ** 2 * self._weights[rows[is_beyond]]).sum() / len(rows)
        return math.sqrt(variance * (1 / len(tally.credits.sums) - 1 / len(self._game.reference)))

    def _one_more_row(self, row: int, between_rows: Floats) -> float:
        """What one surprise could change, for as long as some rows have not been seen twice."""
        tally, size = self._tallies[row], len(self._game.reference)
        repeats = tally.credits.repeats
        seen_twice = self._visits.rows_in(np.flatnonzero(repeats >= 2), tally.offsets)
        if len(seen_twice) == size:
            return 0.0
        untried = max(1 - self._weights[seen_twice].sum() / size, 0)
        return float(np.sqrt(untried * between_rows.max()) / len(repeats))

    def has_seen_nothing(self, row: int) -> bool:
        """Whether every credit so far is 0, while some rows have not been seen twice."""
        credited = self._tallies[row].credits
        seen_twice = (credited.repeats >= 2).sum()
        return bool(seen_twice < len(self._game.reference) and not credited.squares.any())

    def deviations(self, row: int, values: Floats, wanted: Floats) -> Floats:
        """Shares of the rows seen, scaled to the variance that another reference would bring."""
        means = self._tallies[row].credits.means
        stratum = self._visits.stratum_of_slot[: len(means)]
        weights = np.sqrt(self._squared_shares / np.bincount(stratum))[stratum, None]
        shares = np.random.default_rng(self._game.seed).permutation(len(means)) % RESAMPLES
        weighted = weights * (means - values)
        deviations = np.zeros((RESAMPLES, self._game.count))
        np.add.at(deviations, shares, weighted - weighted.mean(axis=0))
        spread = (deviations**2).sum(axis=0)
        return np.asarray(deviations * np.sqrt(wanted / np.where(spread > 0, spread, 1)))


@dataclass
class SampledMarginal(Estimator):
    route = Route("walks", is_exact=False)
    stopping: StoppingRule
    most_pairs: int
    intervals: bool

    def estimates(self, game: Game) -> Iterator[Estimate]:
        sampling, count = _Sampling(game, self.most_pairs), len(game.rows)
        values, errors = np.zeros((2, count, game.count))
        deviations = np.zeros((count, RESAMPLES, game.count)) if self.intervals else None
        pending, done = np.arange(count), 0
        while True:
            total = sampling.next_total(done)
            sampling.visit(pending, done, total)
            done = total
            unfinished = []
            for row in pending.tolist():
                values[row], errors[row], of_reference = sampling.estimate(row)
                if self.stopping.is_met(values[row], errors[row]) and sampling.screen(row, done):
                    values[row], errors[row], of_reference = sampling.estimate(row)
                if deviations is not None:
                    deviations[row] = sampling.deviations(row, values[row], of_reference)
                is_met = self.stopping.is_met(values[row], errors[row])
                if (not is_met or sampling.has_seen_nothing(row)) and sampling.can_go_on(row, done):
                    unfinished.append(row)
            pending = np.array(unfinished, np.int64)
            is_final = not unfinished
            yield Estimate(values, errors, deviations, is_final)
            if is_final:
                return
