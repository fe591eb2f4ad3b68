"""How a search scores rules under recourse: by counting bits, without calling the model."""

import numpy as np

from rshap_widget.arrays import Bits, Floats, Ints
from rshap_widget.decide.bit_sets import overlaps, packed
from rshap_widget.decide.problem import DecisionProblem
from rshap_widget.decide.rewards import expected_of
from rshap_widget.decide.trial import Trial
from rshap_widget.question.utilities import Utilities

# Standard errors to take off, by a rule's length: longer rules are chosen from far more.
_CAUTION = (1.0, 2.0, 3.5, 5.5)


def _wilson_bound(shares: Floats, sizes: Ints, caution: float) -> Floats:
    """Wilson's lower bound, or the upper one for a negative ``caution``."""
    spread = np.sqrt(shares * (1 - shares) / sizes + (caution / (2 * sizes)) ** 2)
    return np.asarray(
        (shares + caution**2 / (2 * sizes) - caution * spread) / (1 + caution**2 / sizes)
    )


class RecourseMerit:
    """The reward at the cautious end of the chance: small and long rules must show more.

    Each row of the data takes some number of the explained rows to the goal. That number is
    summed over a set of rows one binary digit at a time, so each sum is a few counts of bits.
    """

    def __init__(
        self, problem: DecisionProblem, trials: list[Trial], utilities: Utilities, positions: Ints
    ) -> None:
        self._utilities = utilities
        self._n_explained = len(problem.explained)
        self._fixed_chances = np.full(len(trials), np.nan)
        """Of the actions that do not depend on the reference."""
        successes = np.zeros((len(trials), len(positions)), np.int64)
        for index, trial in enumerate(trials):
            by_target = problem.evaluator.successes(trial, problem.explained)
            if trial.action.follows_reference:
                target_of_row = problem.evaluator.data_targets(trial).labels
                successes[index] = by_target[target_of_row[positions]]
            else:
                self._fixed_chances[index] = by_target.mean() / self._n_explained
        self._powers_of_two = 1 << np.arange(self._n_explained.bit_length())
        digits = successes[:, None] & self._powers_of_two[:, None]
        self._rows_by_action_and_digit = packed(digits.reshape(-1, len(positions)) > 0)

    def __call__(self, rows: Bits, sets: Bits, length: int) -> Floats:
        counts = overlaps(sets, np.vstack([rows, self._rows_by_action_and_digit & rows]))
        sizes, by_digit = np.hsplit(counts, [1])
        by_digit = by_digit.reshape(len(sets), len(self._fixed_chances), len(self._powers_of_two))
        chances = by_digit @ self._powers_of_two / (sizes * self._n_explained)
        # Missing the goal may be worth more than reaching it, so either end may be the worse.
        at_low_end = self._expected(_wilson_bound(chances, sizes, _CAUTION[length]))
        at_high_end = self._expected(_wilson_bound(chances, sizes, -_CAUTION[length]))
        return self._in_steps(np.minimum(at_low_end, at_high_end).max(axis=1))

    def _expected(self, chances: Floats) -> Floats:
        fixed = self._fixed_chances
        return expected_of(np.where(np.isnan(fixed), chances, fixed), self._utilities)

    def _in_steps(self, rewards: Floats) -> Floats:
        """Whole steps above the lowest utility, so that rescaling the table breaks no tie."""
        step = 1000 * self._utilities.tie_margin
        if step == 0:
            step = 1
        return np.asarray(np.round((rewards - np.min(self._utilities.values)) / step))
