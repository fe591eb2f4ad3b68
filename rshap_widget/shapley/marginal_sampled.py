"""Sampled marginal values. Each reference row gets its own order of players, and its mirror.

Rows are visited in turn, so once all have been seen only the noise of the orders is left. The
errors are those of two-stage sampling: of rows among the reference, and of orders within a row.
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.game import RESAMPLES, Effort, Estimate, Game, from_shares, widened
from rshap_widget.shapley.walks import coalitions_along, credits
from rshap_widget.table.distinct import row_hashes
from rshap_widget.work import spans

_FIRST_PAIRS = 256
_GROWTH = 1.5
_STRATA = 12
_ROWS_FOR_STRATA = 16 * _STRATA
_FEWEST_REPEATS = 4


def _visits(start: int, stop: int, size: int, early: int) -> Ints:
    """The row of each visit. The first ``early`` are seen twice, to measure the orders' noise."""
    visit = np.arange(start, stop)
    second_round = np.where(visit < 2 * size, visit - size, visit % size)
    return np.where(
        visit < 2 * early, visit // 2, np.where(visit < size + early, visit - early, second_round)
    )


def _early_repeats(pairs: int, size: int) -> int:
    wanted = min(size, pairs // 4, max(8, min(pairs, size) // 16), 48)
    return min(wanted, pairs - size) if pairs >= size else wanted


def _strata(game: Game) -> tuple[Ints, Floats]:
    """Reference rows binned by each player's first column, and the share of each bin."""
    table = game.reference.table
    strata = np.empty((game.count, len(table)), np.int64)
    for player, line in enumerate(strata):
        j = int(np.argmax(game.players == player))
        values = table.values[:, j]
        ordered = np.sort(values[:: len(values) // 4096 + 1])
        cuts = np.unique(ordered[len(ordered) * np.arange(1, _STRATA) // _STRATA])
        line[:] = cuts.searchsorted(values)
    shares = np.array([np.bincount(line, minlength=_STRATA) for line in strata]) / len(table)
    return strata, shares


class _Tally:
    """One explained row's credits, summed for each reference row that it has visited."""

    def __init__(self, random: np.random.Generator, size: int, count: int) -> None:
        self.random, self.offset = random, int(random.integers(size))
        self.repeats = np.zeros((0, 1))
        self.sums, self.squares = np.zeros((2, 0, count))

    def add(self, visited: Ints, credited: Floats) -> None:
        if (missing := visited.max() + 1 - len(self.sums)) > 0:
            self.repeats, self.sums, self.squares = (
                np.vstack([each, np.zeros((missing, each.shape[1]))])
                for each in (self.repeats, self.sums, self.squares)
            )
        for totals, amounts in (
            (self.repeats, 1),
            (self.sums, credited),
            (self.squares, credited**2),
        ):
            np.add.at(totals, visited, amounts)

    @property
    def means(self) -> Floats:
        return self.sums / self.repeats

    @property
    def scatter(self) -> Floats:
        """The squared deviations among each reference row's repeats."""
        scatter = self.squares - self.sums * self.means
        return np.where(scatter > 1e-14 * self.squares, scatter, 0.0)


class _Sampling:
    def __init__(self, game: Game, pairs: int) -> None:
        self.game, self.size = game, len(game.reference)
        self.order = np.random.default_rng(game.seed).permutation(self.size)
        self.early = _early_repeats(pairs, self.size)
        self.strata = _strata(game) if self.size > _ROWS_FOR_STRATA else None
        # Seeded by content, so that a row's values do not depend on the rows beside it.
        randoms = [
            np.random.default_rng([game.seed, key])
            for key in row_hashes(game.rows.table.values).tolist()
        ]
        self.tallies = [_Tally(random, self.size, game.count) for random in randoms]

    def _rows_of(self, tally: _Tally, visited: Ints) -> Ints:
        return self.order[(tally.offset + visited) % self.size]

    def _noisiest(self, tally: _Tally, count: int) -> Ints:
        """Share further visits by how noisy rows with a like prediction have been (Neyman)."""
        predictions = self.game.reference.predictions[self._rows_of(tally, np.arange(self.size))]
        variances = (tally.scatter / (tally.repeats - 1)).sum(axis=1)
        needs = np.empty(self.size)
        for alike in np.array_split(np.argsort(predictions), np.clip(self.size // 12, 1, _STRATA)):
            needs[alike] = np.sqrt(variances[alike].mean())
        needs += needs.mean() / 8 or 1
        wanted = needs / needs.sum() * (tally.repeats.sum() + count)
        lacking = np.maximum(wanted - tally.repeats[:, 0], 0).cumsum()
        return np.asarray(lacking.searchsorted((np.arange(count) + 0.5) / count * lacking[-1]))

    def walk(self, rows: Ints, start: int, stop: int) -> None:
        game = self.game
        room = game.rows_at_once // (2 * game.count)
        if start < 2 * self.size:
            plans = [_visits(start, stop, self.size, self.early)] * len(rows)
        else:
            plans = [self._noisiest(self.tallies[i], stop - start) for i in rows]
        for part in spans(stop - start, room):
            length = part.stop - part.start
            for some in spans(len(rows), room // length):
                tallies, visits = (
                    [self.tallies[i] for i in rows[some]],
                    [plan[part] for plan in plans[some]],
                )
                others = np.concatenate(list(map(self._rows_of, tallies, visits)))
                own = np.repeat(rows[some], length)
                noise = [
                    tally.random.random((length, game.orderings.noise_width)) for tally in tallies
                ]
                ranks = game.orderings.mirrored_ranks(np.vstack(noise))
                ends = (
                    side[:, None, None]
                    for side in (game.rows.table.values[own], game.reference.table.values[others])
                )
                between = game.score(np.where(game.present(coalitions_along(ranks)), *ends))
                starts = np.repeat(game.reference.predictions[others, None, None], 2, axis=1)
                path = np.concatenate([starts, between], axis=2)
                credited = credits(path, game.rows.predictions[own, None], ranks).mean(axis=1)
                for tally, visited, block in zip(
                    tallies, visits, np.split(credited, len(tallies)), strict=True
                ):
                    tally.add(visited, block)

    def _controlled(self, row: int, means: Floats) -> tuple[Floats, Floats]:
        """Values from some of the reference, corrected by what is known about all of it."""
        values, tally = means.mean(axis=0), self.tallies[row]
        residuals = means - values
        if self.strata is not None and len(means) >= _ROWS_FOR_STRATA:
            seen = self._rows_of(tally, np.arange(len(means)))
            for player, (strata, shares) in enumerate(zip(*self.strata, strict=True)):
                own = strata[seen]
                counts = np.bincount(own, minlength=_STRATA)
                shifts = np.bincount(own, residuals[:, player], _STRATA) / (counts + 1)
                values[player] += shifts @ (shares - counts / len(means))
                residuals[:, player] -= shifts[own]
            residuals *= 1 + _STRATA / len(means)
        # The values must add up. Each takes the part of the miss that it is likely to have caused.
        totals = residuals.sum(axis=1)
        spread = totals @ totals
        blame = (
            totals @ residuals / spread
            if spread > 1e-20 * (residuals**2).sum()
            else np.abs(values) / (np.abs(values).sum() or 1)
        )
        miss = self.game.rows.predictions[row] - self.game.base - values.sum()
        return values + blame * miss, residuals - np.outer(totals, blame)

    def estimate(self, row: int, pairs: int) -> tuple[Floats, Floats, Floats]:
        """Values, standard errors, and the variance between reference rows."""
        tally, size = self.tallies[row], self.size
        seen = len(tally.sums)
        repeats, means = tally.repeats, tally.means
        values, residuals = (
            (means.mean(axis=0), means) if seen == size else self._controlled(row, means)
        )
        total, raw = (each.var(axis=0, ddof=min(1, seen - 1)) for each in (residuals, means))
        freedom, thinning = pairs - seen, (1 / repeats).mean()
        if repeats.min() >= 2:
            within = (tally.scatter / (repeats * (repeats - 1))).mean(axis=0)
        elif freedom >= min(_FEWEST_REPEATS, pairs - 1):
            within = tally.scatter.sum(axis=0) / freedom * thinning
        else:
            within, freedom = total, seen - 1
        of_rows, of_orders = total * (1 / seen - 1 / size), within / size
        variance = of_rows + of_orders
        # The noise of orders has heavy tails, so each repeat counts for half.
        doubt = of_rows**2 / max(1, seen - 1) + of_orders**2 / (freedom / 2)
        pooled_freedom = np.divide(variance**2, doubt, out=np.ones_like(doubt), where=doubt > 0)
        between = raw - within if pairs - seen >= _FEWEST_REPEATS else raw
        return values, widened(variance, pooled_freedom), np.maximum(between, 0)

    def deviations(self, row: int, between: Floats) -> Floats:
        means = self.tallies[row].means
        shares = [means[share::RESAMPLES] for share in range(min(len(means), RESAMPLES))]
        pooled = from_shares(
            np.array([[s.mean(axis=0) for s in shares]]), np.array([len(s) for s in shares], float)
        )
        deviations = np.asarray(pooled.deviations)[0]
        spread = (deviations**2).sum(axis=0)
        return np.asarray(
            deviations * np.sqrt(between / self.size / np.where(spread > 0, spread, 1))
        )


def by_walks(game: Game, effort: Effort, most_pairs: int, *, intervals: bool) -> Estimate:
    sampling, shape = _Sampling(game, most_pairs), (len(game.rows), game.count)
    values, errors = np.zeros(shape), np.zeros(shape)
    deviations = np.zeros((shape[0], RESAMPLES, shape[1])) if intervals else None
    pending, done = np.arange(shape[0]), 0
    while len(pending):
        pairs = min(most_pairs, max(_FIRST_PAIRS, int(done * _GROWTH)))
        # Finishing a round of the reference removes all error of the rows, so do not stop short.
        if done < sampling.size + sampling.early <= min(most_pairs, pairs * _GROWTH):
            pairs = max(pairs, sampling.size + sampling.early)
        if done < 2 * sampling.size < pairs - _FIRST_PAIRS // 2:
            sampling.walk(pending, done, done := 2 * sampling.size)
        sampling.walk(pending, done, pairs)
        done = pairs
        for row in pending.tolist():
            values[row], errors[row], between = sampling.estimate(row, done)
            if deviations is not None:
                deviations[row] = sampling.deviations(row, between)
        pending = pending[~effort.is_met(values[pending], errors[pending]) & (done < most_pairs)]
    return Estimate(values, errors, deviations)
