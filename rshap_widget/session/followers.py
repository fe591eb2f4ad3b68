"""The three answers that follow a session's state: its values, its plans and its groups."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.decide.candidates import Given
from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.disparity_table import DisparityTable
from rshap_widget.results.plans import Plans
from rshap_widget.results.ranking import Ranking
from rshap_widget.session.answers import Answer, Answers, attempt, require_same_model
from rshap_widget.session.chosen_rows import ChosenRows
from rshap_widget.session.group_answers import GroupAnswer, GroupAnswers, group_question
from rshap_widget.session.plan_answers import PlanAnswer, PlanAnswers
from rshap_widget.session.state import WorkbenchState
from rshap_widget.session.viewer import ViewState
from rshap_widget.session.worker import Follower


class Wanted(NamedTuple):
    state: WorkbenchState
    views: list[ViewState]
    """What people look at, which is worked out first."""


class Followers:
    def __init__(
        self, explainer: Explainer, rows: ChosenRows, given: Given, wanted: Callable[[], Wanted]
    ) -> None:
        self._dataset = explainer.engine.dataset
        self._rows = rows
        self._wanted = wanted
        self._answers = Answers(explainer, given)
        self._plan_answers = PlanAnswers(explainer)
        self._group_answers = GroupAnswers(explainer)
        self._model_checks: Cache[Exception | None] = Cache(1)
        state = wanted().state
        self.values = Follower(self._work_out_values, Answer(state))
        self.plans = Follower(self._work_out_plans, PlanAnswer(state))
        self.groups = Follower(self._work_out_groups, GroupAnswer())

    def follow_all(self) -> None:
        self.follow_values()
        self.plans.request()
        self.groups.request()

    def follow_values(self) -> None:
        """A finished answer is about the model as it was, so that is checked afresh."""
        self._model_checks = Cache(1)
        self.values.request()

    def keep_plans(self, before: WorkbenchState, after: WorkbenchState) -> None:
        """Carry finished plans over an edit that does not bear on them."""
        plans = self.plans.latest
        # Work that is under way would put plans for ``before`` in the place of those kept.
        are_settled = self.plans.is_idle and plans.state is before and plans.final
        if are_settled and not plans.failed and after.plans_alike(before):
            self.plans.latest = replace(plans, state=after)

    def follow_edit(self, before: WorkbenchState, after: WorkbenchState) -> None:
        self.follow_values()
        if self.plans.latest.state is not after or not self.plans.is_idle:
            self.plans.request()
        if group_question(before, self._dataset) != group_question(after, self._dataset):
            self.groups.request()

    def _model_refusal(self, explained: ExplainedRows) -> Exception | None:
        """The values and the plans of one edit share one check of the model."""
        return self._model_checks.get(explained, partial(attempt, require_same_model, explained))

    def _work_out_values(self) -> Iterator[Answer]:
        state, views = self._wanted()
        try:
            explained = self._rows.explained(state)
        except InputError as error:
            yield Answer.refused(state, error)
            return
        refusal = self._model_refusal(explained)
        if refusal is None:
            yield from self._new_values(state, explained, views)
        else:
            yield Answer.refused(state, refusal)
        if isinstance(self.values.latest.ranking, Exception):
            self.plans.request()  # If the model has changed, the plans on show are void too.
            self.groups.request()

    def _new_values(
        self, state: WorkbenchState, explained: ExplainedRows, views: list[ViewState]
    ) -> Iterator[Answer]:
        first = list(dict.fromkeys(view.candidate for view in views))
        by_function = [view.candidate for view in views if view.attribution == "functions"]
        known = self.values.latest
        if not known.serves(state, by_function):
            yield from self._answers.work_out(state, explained, first, by_function)
        elif known.state is not state:
            yield replace(known, state=state)

    def _work_out_plans(self) -> Iterator[PlanAnswer]:
        state = self._wanted().state
        try:
            explained = self._rows.explained(state)
        except InputError as error:
            yield PlanAnswer(state, plans=error, final=True)
            return
        yield from self._plan_answers.work_out(state, explained, self._model_refusal)

    def _work_out_groups(self) -> Iterator[GroupAnswer]:
        yield self._group_answers.work_out(group_question(self._wanted().state, self._dataset))

    def plans_of(self, state: WorkbenchState) -> Plans | None:
        """Works them out on this thread, unless they are known."""
        return self._plan_answers.plans(state, self._rows.explained(state))

    def disparities_of(self, state: WorkbenchState) -> Disparities | None:
        """Works them out on this thread, unless they are known."""
        return self._group_answers.disparities(group_question(state, self._dataset))

    def plans_beside(self, answer: Answer) -> Plans | None:
        """Those that a review holds with an answer. An error leaves it with none."""
        known = self.plans.latest
        plans = known.plans if known.state is answer.state else None
        if plans is None and isinstance(answer.ranking, Ranking):
            plans = attempt(self.plans_of, answer.state)
        return plans if isinstance(plans, Plans) else None

    def table_beside(self, answer: Answer) -> DisparityTable | None:
        """The same for the groups."""
        known = self.groups.latest
        is_known = known.question == group_question(answer.state, self._dataset)
        compared = known.result if is_known else None
        if not is_known and isinstance(answer.ranking, Ranking):
            compared = attempt(self.disparities_of, answer.state)
        return compared.table if isinstance(compared, Disparities) else None

    def wait(self) -> None:
        # The values come first: they may find that the model has changed.
        for follower in (self.values, self.plans, self.groups):
            follower.wait()

    def close(self) -> None:
        for follower in (self.values, self.plans, self.groups):
            follower.close()
