"""The order in which sampled marginal values visit the reference rows."""

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.shapley.rare_rows import Stratum

_FIRST_VISITS = 4
"""Each stratum gets so many before any gets more."""
_ROWS_BETWEEN_REPEATS = 4


def _early_repeats(visits: int, size: int) -> int:
    """How many rows to see twice in the first round, to measure the noise of the orders."""
    wanted = min(size, visits // 4, max(8, min(visits, size) // 16), 48)
    return min(wanted, visits - size) if visits >= size else wanted


def _ranks_visited(size: int, count: int, early: int) -> Ints:
    """``count`` visits to ``size`` rows, round after round, with ``early`` repeats moved up."""
    times = np.arange(count)
    ranks = np.arange(len(times)) % size
    in_turn = (times < size) | (times >= size + early)
    repeat_times = np.minimum(np.arange(early) * _ROWS_BETWEEN_REPEATS, size - 1) + 0.5
    order = np.argsort(np.concatenate([times[in_turn], repeat_times]), kind="stable")
    return np.concatenate([ranks[in_turn], np.arange(early)])[order[:count]]


class Visits:
    """A plan that all explained rows share, as far as two visits to every reference row.

    A *slot* is a reference row, numbered by when it is first visited. Each explained row starts
    each stratum at a random place of its own, and so has other rows in its slots.
    """

    def __init__(self, strata: list[Stratum], most: int, rng: np.random.Generator) -> None:
        self.sizes = np.array([len(stratum.rows) for stratum in strata])
        self._starts = self.sizes.cumsum() - self.sizes
        self._shuffled = np.concatenate([rng.permutation(stratum.rows) for stratum in strata])
        needs = self.sizes * [stratum.rate for stratum in strata]
        places, times = [], []
        for start, size, need in zip(self._starts, self.sizes, needs, strict=True):
            affordable = int(most * need / needs.sum())
            count = min(round(2 * need), affordable + _FIRST_VISITS)
            places.append(start + _ranks_visited(size, count, _early_repeats(affordable, size)))
            turns = np.arange(count)
            times.append(np.where(turns < _FIRST_VISITS, turns - _FIRST_VISITS, turns / need))
        planned = np.concatenate(places)[np.argsort(np.concatenate(times), kind="stable")]
        visited, first_visits, which = np.unique(planned, return_index=True, return_inverse=True)
        by_first_visit = np.argsort(first_visits)
        self.slots = np.argsort(by_first_visit)[which]
        """The slot of each visit."""
        self.stratum_of_slot = self._starts.searchsorted(visited[by_first_visit], "right") - 1
        self._rank_of_slot = visited[by_first_visit] - self._starts[self.stratum_of_slot]
        self.full_round = first_visits.max() + 1 if len(visited) == self.sizes.sum() else None
        """After how many visits every row has been seen, if the budget reaches that far."""

    def rows_in(self, slots: Ints, offsets: Ints) -> Ints:
        """The reference rows in some slots, for a row that starts the strata at ``offsets``."""
        stratum = self.stratum_of_slot[slots]
        ranks = (self._rank_of_slot[slots] + offsets[stratum]) % self.sizes[stratum]
        return np.asarray(self._shuffled[self._starts[stratum] + ranks])
