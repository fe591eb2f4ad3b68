"""How a search scores rules under recourse: by counting bits, without calling the model."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Bits, Floats, Ints
from rshap_widget.decide.bit_sets import overlaps, packed
from rshap_widget.decide.contrast import LEAST_SHARE, rows_meeting
from rshap_widget.decide.effort import Effort
from rshap_widget.decide.evaluator import Measure
from rshap_widget.decide.problem import DecisionProblem
from rshap_widget.decide.rewards import expected_of
from rshap_widget.decide.trial import Trial
from rshap_widget.question.conditions import Condition

# Standard errors to take off, by a rule's length: longer rules are chosen from far more.
_CAUTION = (1.0, 2.0, 3.5, 5.5)
_EFFORT_STEPS = 255
"""While it searches, a row's effort is rounded to one of so many steps."""


def _wilson_bound(shares: Floats, sizes: Ints, caution: float) -> Floats:
    """Wilson's lower bound, or the upper one for a negative ``caution``."""
    spread = np.sqrt(shares * (1 - shares) / sizes + (caution / (2 * sizes)) ** 2)
    return np.asarray(
        (shares + caution**2 / (2 * sizes) - caution * spread) / (1 + caution**2 / sizes)
    )


@dataclass(frozen=True, eq=False)
class _Figure:
    """A figure for each row, held as binary digits, so that a sum is a few counts of bits."""

    digits: Bits
    lowest: float
    step: float
    spread: float

    @classmethod
    def of(cls, figures: Floats, step: float) -> "_Figure":
        lowest = float(figures.min())
        steps = np.rint((figures - lowest) / step).astype(np.int64)
        powers = 1 << np.arange(int(steps.max()).bit_length())
        return cls(packed(steps & powers[:, None] > 0), lowest, step, float(figures.std()))

    def means(self, rows: Bits, sets: Bits, sizes: Ints) -> Floats:
        steps = overlaps(sets, self.digits & rows) @ (1 << np.arange(len(self.digits)))
        return np.asarray(self.lowest + self.step * steps / sizes)


class RecourseMerit:
    """The reward at the cautious end of the chance and the effort: small, long rules show more."""

    def __init__(
        self,
        problem: DecisionProblem,
        trials: list[Trial],
        efforts: dict[int, Effort],
        goal: Condition | None,
        positions: Ints,
    ) -> None:
        """With a ``goal``, a rule that is no contrast has the merit minus infinity."""
        assert problem.question.utilities is not None
        self._utilities = problem.question.utilities
        self._follows_reference = np.array([trial.action.follows_reference for trial in trials])
        count = len(problem.explained)

        def by_row(measure: Measure, trial: Trial) -> Floats:
            """For each row that the search sees, the mean over the explained rows."""
            by_target = problem.evaluator.totals_by_target(measure, problem.explained) / count
            if not trial.action.follows_reference:
                return np.full(len(positions), by_target.mean())
            return by_target[problem.evaluator.data_targets(measure).labels[positions]]

        self._chances = [_Figure.of(by_row(trial, trial), 1 / count) for trial in trials]
        self._efforts = {}
        for index, effort in efforts.items():
            costs = by_row(effort, effort.trial)
            self._efforts[index] = _Figure.of(costs, float(np.ptp(costs)) / _EFFORT_STEPS or 1)
        meeting = np.ones(len(positions))
        if goal is not None:
            dataset = problem.engine.dataset
            seen = dataset.take(positions)
            for rows, met in rows_meeting(goal, dataset, problem.explained, seen):
                meeting[~met] -= len(rows) / count
        self._meeting = _Figure.of(meeting, 1 / count)

    def __call__(self, rows: Bits, sets: Bits, length: int) -> Floats:
        sizes = overlaps(sets, rows[None]).ravel()
        caution = _CAUTION[length]
        chances = np.column_stack([each.means(rows, sets, sizes) for each in self._chances])
        # Missing the goal may be worth more than reaching it, so either end may be the worse.
        at_low_end = self._expected(chances, sizes, caution)
        at_high_end = self._expected(chances, sizes, -caution)
        expected = np.minimum(at_low_end, at_high_end)
        for index, effort in self._efforts.items():
            error = effort.spread / np.sqrt(sizes)
            expected[:, index] -= effort.means(rows, sets, sizes) + caution * error
        merits = self._in_steps(expected.max(axis=1))
        if length:  # Classical has no condition, and need not be a contrast.
            merits[self._meeting.means(rows, sets, sizes) < LEAST_SHARE] = -np.inf
        return merits

    def _expected(self, chances: Floats, sizes: Ints, caution: float) -> Floats:
        bounds = _wilson_bound(chances.clip(0, 1), sizes[:, None], caution)
        return expected_of(np.where(self._follows_reference, bounds, chances), self._utilities)

    def _in_steps(self, rewards: Floats) -> Floats:
        """Whole steps above the lowest utility, so that rescaling the table breaks no tie."""
        step = 1000 * self._utilities.tie_margin
        if step == 0:
            step = 1
        return np.asarray(np.round((rewards - np.min(self._utilities.values)) / step))
