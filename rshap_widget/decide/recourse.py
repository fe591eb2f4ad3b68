"""How many of a reference's rows have values that would be enough, and at what effort."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.decide.by_reference import by_reference
from rshap_widget.decide.contrast import LEAST_SHARE, mean_share, shares_meeting
from rshap_widget.decide.effort import Effort
from rshap_widget.decide.evaluator import RecourseEvaluator
from rshap_widget.decide.interface import Appraiser, LazyExplanation, RowAppraisals, SearchPlan
from rshap_widget.decide.problem import Contender
from rshap_widget.decide.recourse_merit import RecourseMerit
from rshap_widget.decide.rewards import appraisal_of, best_first, expected_of, first_best, jeffreys
from rshap_widget.decide.row_plans import PlanColumns
from rshap_widget.decide.trial import Trial
from rshap_widget.question.credences import Recourse
from rshap_widget.question.question import CLASSICAL, Settings
from rshap_widget.question.references import Subspace
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.table import weighted
from rshap_widget.wording import percent

_MOST_ROWS_WITH_REGIONS = 10


@dataclass(frozen=True, eq=False)
class RecourseRates:
    """Each is NaN where a row's reference is empty."""

    sizes: Ints
    """Of each row's reference."""
    effective_sizes: Floats
    chances: Floats
    """Rows by actions."""
    efforts: Floats
    """Rows by actions."""
    shares_meeting: Floats
    """For each row, the share of its reference that meets the goal."""


@dataclass(frozen=True, eq=False)
class _Measurement:
    """What is worked out for each set of rows that share a reference."""

    evaluator: RecourseEvaluator
    dataset: Dataset
    trials: list[Trial]
    efforts: dict[int, Effort]
    n_explained: int

    def __call__(self, own: Rows, reference: Rows) -> tuple[Floats, Floats, Floats]:
        # Only all of the rows together are likely to be asked about again.
        remember = len(own) == self.n_explained
        means = partial(self.evaluator.means, own=own, reference=reference, remember=remember)
        chances = np.column_stack([means(trial) for trial in self.trials])
        efforts = np.zeros(chances.shape)
        for index, effort in self.efforts.items():
            efforts[:, index] = means(effort)
        return chances, efforts, shares_meeting(self.trials[0].goal, self.dataset, own, reference)


class RecourseAppraiser(Appraiser[Recourse]):
    """Never reads an explanation: the model itself scores each action."""

    def appraise(self, contender: Contender, explanation: LazyExplanation) -> Appraisal:
        trials = self._trials(contender.settings)
        rates = self._rates(trials, contender)
        has_reference = rates.sizes > 0
        weights = weighted.take(self.problem.explained.weights, has_reference)
        chances = weighted.mean(rates.chances[has_reference], weights)
        size = weighted.mean(rates.effective_sizes[has_reference], weights)
        intervals = [
            jeffreys(chance, size) if trial.action.follows_reference else (chance, chance)
            for trial, chance in zip(trials, chances.tolist(), strict=True)
        ]
        appraisal = appraisal_of(
            self.utilities,
            credences=np.column_stack([chances, 1 - chances]),
            intervals=np.array(intervals),
            efforts=weighted.mean(rates.efforts[has_reference], weights),
        )
        if len(self.problem.explained) == 1:
            return self._with_plan(appraisal, trials)
        return appraisal

    def _with_plan(self, appraisal: Appraisal, trials: list[Trial]) -> Appraisal:
        """Plan for the best action, and for the next only if that has no plan."""
        problem = self.problem
        statuses = {}
        plan = None
        for index in best_first(np.array(appraisal.expected), self.utilities.tie_margin):
            plans = problem.evaluator.plans(problem.engine, trials[index], problem.explained)
            (status,) = plans.status
            statuses[self.utilities.actions[index]] = status
            plan = next(iter(plans[0]), None)
            if plan is not None or status == "met":
                break
        return appraisal.model_copy(update={"statuses": statuses, "plan": plan})

    def _must_contrast(self, contender: Contender) -> bool:
        return contender.name != CLASSICAL and not self.basis.is_format_1

    def why_barred(self, contender: Contender) -> str:
        if not self._must_contrast(contender):
            return ""
        work = partial(shares_meeting, self.basis.required_goal(), self.problem.engine.dataset)
        results = by_reference(self.problem, contender, work).results
        rows, shares = map(np.concatenate, zip(*results, strict=True))
        weights = weighted.take(self.problem.explained.weights, rows)
        share = mean_share(shares, weights)
        if share >= LEAST_SHARE:
            return ""
        missing = percent(1 - share) if weights is None else f"{percent(1 - share)} by weight"
        return f"most of its rows ({missing}) miss the goal, so it is no contrast"

    def appraise_each_row(self, contender: Contender) -> RowAppraisals:
        rates = self._rates(self._trials(contender.settings), contender)
        expected = expected_of(rates.chances, self.utilities) - rates.efforts
        best = first_best(np.nan_to_num(expected), self.utilities.tie_margin)
        rows = np.arange(len(best))
        return RowAppraisals(
            sizes=rates.sizes,
            effective_sizes=rates.effective_sizes,
            actions=best,
            rewards=expected[rows, best],
            chances=rates.chances,
            efforts=rates.efforts,
            is_no_contrast=(rates.shares_meeting < LEAST_SHARE) & self._must_contrast(contender),
        )

    def plan_each_row(
        self, best: RowAppraisals, settings: dict[Settings, Ints]
    ) -> PlanColumns | None:
        columns = PlanColumns(self.problem)
        expected = expected_of(best.chances, self.utilities) - best.efforts
        for shared, rows in settings.items():
            order = best_first(expected[rows], self.utilities.tie_margin)
            columns.fill(rows, self._trials(shared), order)
        return columns

    def search_plan(self) -> SearchPlan:
        """A rule's reward is only a count, so many can be tried."""
        return SearchPlan(
            self._merit_among,
            cuts=39,
            beam_width=20,
            changed_features=tuple(change.feature for change in self.basis.changes()),
            regions=self._regions,
        )

    def _regions(self) -> list[Subspace]:
        """Those of each action's plan, for the first rows."""
        if self.basis.is_format_1:
            return []
        problem = self.problem
        count = min(len(problem.explained), _MOST_ROWS_WITH_REGIONS)
        rows = problem.explained.only(np.arange(count))
        regions = []
        for trial in self._trials(problem.question.settings):
            for plans in problem.evaluator.plans(problem.engine, trial, rows):
                regions += [plan.region for plan in plans]
        return list(dict.fromkeys(regions))

    def _merit_among(self, positions: Ints) -> RecourseMerit:
        trials = self._trials(self.problem.question.settings)
        goal = None if self.basis.is_format_1 else self.basis.goal
        return RecourseMerit(self.problem, trials, self._efforts(trials), goal, positions)

    def _trials(self, settings: Settings) -> list[Trial]:
        """One for each action, in the order of the utility table."""
        return [
            self.problem.evaluator.trial(self.basis, name, settings.value_function)
            for name in self.utilities.actions
        ]

    def _efforts(self, trials: list[Trial]) -> dict[int, Effort]:
        """By the index of the action, for those that are not free."""
        if self.basis.is_format_1:
            return {}
        stakes = np.ptp(self.utilities.values, axis=1).tolist()
        efforts = map(Effort, trials, stakes)
        return {index: effort for index, effort in enumerate(efforts) if not effort.is_free}

    def _rates(self, trials: list[Trial], contender: Contender) -> RecourseRates:
        problem = self.problem
        count = len(problem.explained)
        efforts = self._efforts(trials)
        work = _Measurement(problem.evaluator, problem.engine.dataset, trials, efforts, count)
        sizes, effective_sizes, results = by_reference(problem, contender, work)
        rates = RecourseRates(
            sizes,
            effective_sizes,
            chances=np.full((count, len(trials)), np.nan),
            efforts=np.full((count, len(trials)), np.nan),
            shares_meeting=np.full(count, np.nan),
        )
        for rows, (chances, costs, shares) in results:
            rates.chances[rows] = chances
            rates.efforts[rows] = costs
            rates.shares_meeting[rows] = shares
        return rates
