"""What a case records of the goal, and of where its rows stand. Page one says no more than this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from rshap_widget.arrays import Floats, Mask
from rshap_widget.question.conditions import Compare, Condition, Quantile
from rshap_widget.question.direction import implied_direction
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.record import Case
from rshap_widget.review.recording import ranking_of
from rshap_widget.review.report.scores import holds_at, is_on_score_alone, stated_cut_offs
from rshap_widget.wording import beside


@dataclass(frozen=True)
class Facts:
    """The *score* is the prediction as goals and plans give it, whatever scale is explained."""

    case: Case

    @cached_property
    def ranking(self) -> Ranking:
        return ranking_of(self.case)

    @property
    def explanation(self) -> Explanation:
        return self.ranking.best.explanation

    @property
    def count(self) -> int:
        return len(self.case.rows.labels)

    @property
    def goal(self) -> Condition | None:
        """The explainer's, which says what was decided. Failing that, whatever was aimed at."""
        case = self.case
        goals = [case.meanings.goal, case.inquiry.basis.goal_condition(), case.goal]
        if case.plans is not None:
            goals.append(case.plans.asked.goal)
        return next((goal for goal in goals if goal is not None), None)

    @property
    def outcomes(self) -> tuple[str, str] | None:
        return None if self.goal is None else self.case.meanings.outcomes

    @cached_property
    def values_are_in_score(self) -> bool:
        """Whether the values are on the score's own scale, as far as the record can tell."""
        setup, wording = self.case.setup, self.case.wording
        if setup.scale != "raw":
            return setup.scale != "logit"
        stated = () if self.goal is None else stated_cut_offs(self.goal)
        if stated and wording is not None and wording.meanings.goal is not None:
            return set(stated) <= set(wording.cut_offs)
        # A classifier's goal is usually on its probability, which its raw output does not give.
        is_classifier = setup.target is not None
        could_be_probabilities = all(0 <= cut_off <= 1 for cut_off in stated)
        return self.goal is None or not (is_classifier and could_be_probabilities)

    def written(self, score: float, cut_offs: Sequence[float]) -> str:
        return beside(score, cut_offs, in_points=self.case.meanings.in_points)

    def as_scores(self, explained: Floats) -> Floats | None:
        if self.values_are_in_score:
            return explained
        if self.case.setup.scale == "logit" and self.case.setup.before_softmax is False:
            return np.asarray(expit(explained))
        return None

    @cached_property
    def scores(self) -> Floats | None:
        return self.as_scores(self.explanation.predictions)

    @cached_property
    def goal_in_numbers(self) -> Condition | None:
        """With the recorded cut-off in place of a quantile."""
        goal = self.goal
        if not isinstance(goal, Compare) or not isinstance(goal.value, Quantile):
            return goal
        recorded = self.as_scores(np.array(self.explanation.standing.cut_offs))
        if goal.column is not None or recorded is None or len(recorded) != 1:
            return goal
        return goal.replace(value=recorded.item())

    @property
    def cut_offs(self) -> tuple[float, ...]:
        return () if self.goal_in_numbers is None else stated_cut_offs(self.goal_in_numbers)

    @cached_property
    def meets_goal(self) -> Mask | None:
        """By row; ``None`` without a goal, or where the record does not settle it."""
        if self.goal is None:
            return None
        if self.explanation.standing.meets_goal is not None:
            return self.explanation.standing.meets_goal
        plans = self.case.plans
        if plans and plans.asked.goal == self.goal and not plans.asked.further_models:
            return np.array([status == "met" for status in plans.statuses])
        statuses = self.ranking.best.appraisal.statuses
        if statuses and self.case.inquiry.basis.goal_condition() == self.goal:
            return np.array(["met" in statuses.values()])
        if self.scores is None:
            return None
        answers = [holds_at(self.goal, score) for score in self.scores.tolist()]
        return None if None in answers else np.array(answers)

    @cached_property
    def higher_is_better(self) -> bool | None:
        """``None`` unless the goal has one side, and it is the score that settles each miss."""
        if self.goal is None or self.meets_goal is None:
            return None
        direction = implied_direction(self.goal)
        if is_on_score_alone(self.goal):
            return direction
        if self.scores is None:
            return None
        missing = self.scores[~self.meets_goal].tolist()
        if any(holds_at(self.goal, score) is not False for score in missing):
            return None
        return direction
