"""How a search scores rules under recourse: by counting bits, without calling the model."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Bits, Floats, Ints
from rshap_widget.data.rows import Rows
from rshap_widget.decide.bit_sets import overlaps, packed
from rshap_widget.decide.contrast import LEAST_SHARE, rows_meeting
from rshap_widget.decide.effort import Effort
from rshap_widget.decide.evaluator import Measure
from rshap_widget.decide.problem import DecisionProblem
from rshap_widget.decide.rewards import expected_of
from rshap_widget.decide.sizes import without_rounding
from rshap_widget.decide.trial import Trial
from rshap_widget.decide.weighted_sets import SetWeights
from rshap_widget.question.conditions import Condition
from rshap_widget.table import weighted

# Standard errors to take off, by a rule's length: longer rules are chosen from far more.
_CAUTION = (1.0, 2.0, 3.5, 5.5)
_EFFORT_STEPS = 255
"""While it searches, a row's effort is rounded to one of so many steps."""


def _wilson_bound(shares: Floats, sizes: Floats, caution: float) -> Floats:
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

    @classmethod
    def of(cls, figures: Floats, step: float) -> "_Figure":
        lowest = float(figures.min())
        steps = np.rint((figures - lowest) / step).astype(np.int64)
        powers = 1 << np.arange(int(steps.max()).bit_length())
        return cls(packed(steps & powers[:, None] > 0), lowest, step)

    def means(self, rows: Bits, sets: Bits, sizes: Ints) -> Floats:
        steps = overlaps(sets, self.digits & rows) @ (1 << np.arange(len(self.digits)))
        return np.asarray(self.lowest + self.step * steps / sizes)


class _Means:
    """Of some figures, over any set of rows. Weighted rows are added up, and others counted."""

    def __init__(self, figures: list[Floats], steps: list[float], weights: Floats | None) -> None:
        self._in_digits = []
        self._weights = None
        if weights is None:
            self._in_digits = list(map(_Figure.of, figures, steps))
        else:
            self._weights = SetWeights(weights, np.column_stack(figures))

    def __call__(self, rows: Bits, sets: Bits) -> tuple[Floats, Floats]:
        """Each set's effective size, and the means as sets by figures."""
        if self._weights is not None:
            return self._weights.sizes_and_means(sets, rows)
        sizes = overlaps(sets, rows[None]).ravel()
        means = [each.means(rows, sets, sizes) for each in self._in_digits]
        return sizes.astype(float), np.column_stack(means)


def _shares_meeting(problem: DecisionProblem, goal: Condition | None, seen: Rows) -> Floats:
    """For each row that the search sees, the share of explained rows whose goal it meets."""
    meeting = np.ones(len(seen))
    if goal is not None:
        explained = problem.explained
        relative = weighted.relative(explained.weights, len(explained))
        for rows, met in rows_meeting(goal, problem.engine.dataset, explained, seen):
            meeting[~met] -= relative[rows].sum() / len(explained)
    return meeting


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

        seen = problem.engine.dataset.take(positions)
        shares = [_shares_meeting(problem, goal, seen), *(by_row(each, each) for each in trials)]
        costs = [by_row(effort, effort.trial) for effort in efforts.values()]
        steps = [1 / count for _ in shares]
        steps += [float(np.ptp(each)) / _EFFORT_STEPS or 1 for each in costs]
        self._means = _Means([*shares, *costs], steps, seen.weights)
        self._is_weighted = seen.weights is not None
        self._with_effort = list(efforts)
        self._spreads = np.array([weighted.std(each, seen.weights) for each in costs])

    def __call__(self, rows: Bits, sets: Bits, length: int) -> Floats:
        caution = _CAUTION[length]
        sizes, means = self._means(rows, sets)
        meeting, chances, efforts = np.hsplit(means, [1, 1 + len(self._follows_reference)])
        if self._is_weighted:
            meeting = without_rounding(meeting)
        # Missing the goal may be worth more than reaching it, so either end may be the worse.
        at_low_end = self._expected(chances, sizes, caution)
        at_high_end = self._expected(chances, sizes, -caution)
        expected = np.minimum(at_low_end, at_high_end)
        errors = self._spreads / np.sqrt(sizes)[:, None]
        expected[:, self._with_effort] -= efforts + caution * errors
        merits = self._in_steps(expected.max(axis=1))
        if length:  # Classical has no condition, and need not be a contrast.
            merits[meeting.ravel() < LEAST_SHARE] = -np.inf
        return merits

    def _expected(self, chances: Floats, sizes: Floats, caution: float) -> Floats:
        bounds = _wilson_bound(chances.clip(0, 1), sizes[:, None], caution)
        return expected_of(np.where(self._follows_reference, bounds, chances), self._utilities)

    def _in_steps(self, rewards: Floats) -> Floats:
        """Whole steps above the lowest utility, so that rescaling the table breaks no tie."""
        step = 1000 * self._utilities.tie_margin
        if step == 0:
            step = 1
        return np.asarray(np.round((rewards - np.min(self._utilities.values)) / step))
