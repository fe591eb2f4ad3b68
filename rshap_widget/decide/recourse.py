"""The chance that each action reaches the goal, with a reference's values as its targets."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.rows import Rows
from rshap_widget.decide.action import Action
from rshap_widget.decide.by_reference import by_reference
from rshap_widget.decide.evaluator import RecourseEvaluator
from rshap_widget.decide.interface import Appraiser, LazyExplanation, RowAppraisals, SearchPlan
from rshap_widget.decide.problem import Contender
from rshap_widget.decide.recourse_merit import RecourseMerit
from rshap_widget.decide.rewards import appraisal_of, expected_of, first_best, jeffreys
from rshap_widget.decide.trial import Trial
from rshap_widget.question.credences import Recourse
from rshap_widget.question.question import Settings
from rshap_widget.results.appraisal import Appraisal


@dataclass(frozen=True, eq=False)
class RecourseRates:
    sizes: Ints
    """Of each row's reference."""
    chances: Floats
    """Rows by actions; NaN where a row's reference is empty."""
    typical: list[Floats]
    """For each action, each row's ``Action.typical_targets``."""


class RecourseAppraiser(Appraiser[Recourse]):
    """Never reads an explanation: the model itself scores each action."""

    def appraise(self, contender: Contender, explanation: LazyExplanation) -> Appraisal:
        explained = self.problem.explained
        trials = self._trials(contender.settings)
        rates = self._rates(trials, contender)
        has_reference = rates.sizes > 0
        appraisal = self._appraisal(
            trials, rates.chances[has_reference].mean(axis=0), rates.sizes[has_reference].mean()
        )
        rows = explained.table.values[has_reference]
        medians = {}
        for name, trial, typical in zip(self.utilities.actions, trials, rates.typical, strict=True):
            action = self._action_for(trial, contender)
            medians[name] = action.median_moves(rows[:, action.positions], typical[has_reference])
        smallest = None
        if len(explained) == 1:
            best = trials[self.utilities.actions.index(str(appraisal.action))]
            smallest = self.problem.evaluator.smallest_change(best, explained)
        return appraisal.model_copy(update={"median_changes": medians, "smallest_change": smallest})

    def appraise_each_row(self, contender: Contender) -> RowAppraisals:
        trials = self._trials(contender.settings)
        rates = self._rates(trials, contender)
        expected = expected_of(np.nan_to_num(rates.chances), self.utilities)
        best = first_best(expected, self.utilities.tie_margin)
        rows = np.arange(len(best))
        found = RowAppraisals(rates.sizes, best, expected[rows, best], rates.chances[rows, best])
        for index, trial in enumerate(trials):
            action = self._action_for(trial, contender)
            own = self.problem.explained.table.values[:, action.positions]
            moves = action.median_sizes(own, rates.typical[index])
            chosen = best == index
            for j, column in enumerate(action.columns):
                if action.is_measured(j):
                    found.median_change(column.name)[chosen] = moves[chosen, j] * action.size(j, 1)
        return found

    def search_plan(self) -> SearchPlan:
        """A rule's chance is only a count, so many can be tried."""
        changed = tuple(change.feature for change in self.basis.changes())
        return SearchPlan(self._merit_among, cuts=39, beam_width=20, changed_features=changed)

    def _merit_among(self, positions: Ints) -> RecourseMerit:
        trials = self._trials(self.problem.question.settings)
        return RecourseMerit(self.problem, trials, self.utilities, positions)

    def _trials(self, settings: Settings) -> list[Trial]:
        """One for each action, in the order of the utility table."""
        goal = self.basis.goal
        return [
            self.problem.evaluator.trial(goal, self.basis.actions[name], settings.value_function)
            for name in self.utilities.actions
        ]

    def _action_for(self, trial: Trial, contender: Contender) -> Action:
        """The action, knowing every level of the explained rows and of the reference."""
        return trial.action.over(contender.bound.widest(self.problem.explained.table))

    def _appraisal(self, trials: list[Trial], chances: Floats, size: float) -> Appraisal:
        intervals = [
            jeffreys(chance, size) if trial.action.follows_reference else (chance, chance)
            for trial, chance in zip(trials, chances.tolist(), strict=True)
        ]
        credences = np.column_stack([chances, 1 - chances])
        return appraisal_of(self.utilities, credences, np.array(intervals))

    def _rates(self, trials: list[Trial], contender: Contender) -> RecourseRates:
        count = len(self.problem.explained)
        work = partial(_try_actions, self.problem.evaluator, trials, count)
        sizes, results = by_reference(self.problem, contender, work)
        rates = RecourseRates(
            sizes,
            chances=np.full((count, len(trials)), np.nan),
            typical=[np.full((count, 2, len(trial.action.columns)), np.nan) for trial in trials],
        )
        for rows, by_action in results:
            for index, (chances, typical) in enumerate(by_action):
                rates.chances[rows, index] = chances
                rates.typical[index][rows] = typical
        return rates


def _try_actions(
    evaluator: RecourseEvaluator, trials: list[Trial], n_explained: int, own: Rows, reference: Rows
) -> list[tuple[Floats, Floats]]:
    """For each action, the rows' chances and the reference's typical targets."""
    # Only all of the rows together are likely to be asked about again.
    remember = len(own) == n_explained
    results = []
    for trial in trials:
        chances = evaluator.chances(trial, own, reference, remember=remember)
        typical = trial.action.typical_targets(reference.columns(trial.action.positions))
        results.append((chances, typical))
    return results
