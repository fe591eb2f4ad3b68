"""Work out a workbench's plans: first those of what is ticked, then of each feature on its own."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from rshap_widget import limits
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.selection import Selector
from rshap_widget.explainer import Explainer
from rshap_widget.plan.request import PlanRequest
from rshap_widget.progress import part
from rshap_widget.question.change import Change
from rshap_widget.question.conditions import Condition
from rshap_widget.results.counts import by_weight
from rshap_widget.results.plan import Plan
from rshap_widget.results.plans import Plans, Status
from rshap_widget.session.alternatives import Alternative, alternatives_of
from rshap_widget.session.answers import attempt, require_same_model
from rshap_widget.session.movables import free_features
from rshap_widget.session.plan_goal import Aim, aim_of, function_for_plans
from rshap_widget.session.state import WorkbenchState
from rshap_widget.work import checkpoint

# Each feature of a cohort is planned for on its own, so not for every row of a large one.
_MOST_ROWS_ALONE = 40
_LEAST_SECONDS_BETWEEN_ANSWERS = 0.25
_SHARE_OF_WHAT_IS_TICKED = 0.5


@dataclass(frozen=True)
class Alone:
    """What one feature can do on its own, for rows that miss the goal."""

    tried: int
    reached: int
    is_proved: bool
    """Whether it is proved that it is not enough for the other rows."""
    plan: Plan | None
    """Where one row is explained."""


@dataclass(frozen=True, eq=False)
class PlanAnswer:
    """Each part is current for ``state``, or else absent."""

    state: WorkbenchState
    aim: Aim | None = None
    plans: Plans | Exception | None = None
    """``None`` while they are unknown, or if nothing may change."""
    alternatives: tuple[Alternative, ...] = ()
    n_rows: int = 0
    n_missing: int | None = None
    """How many of the rows miss the goal."""
    weight_missing: str = ""
    """Their share of the weight, in brackets, where that says more."""
    alone: dict[str, Alone | Exception] = field(default_factory=dict)
    final: bool = False

    @property
    def failed(self) -> bool:
        return isinstance(self.plans, Exception)


@dataclass(frozen=True)
class _Shortfall:
    count: int
    weight: str
    sample: ExplainedRows | None
    """Some of the rows that miss the goal, spread evenly over them."""


def _shortfall(explained: ExplainedRows, goal: Condition) -> _Shortfall:
    misses = ~Selector(explained, explained.dataset, explained).meets(goal)
    missing = np.flatnonzero(misses)
    if not len(missing):
        return _Shortfall(0, "", None)
    size = min(len(missing), _MOST_ROWS_ALONE)
    chosen = missing[np.arange(size) * len(missing) // size]
    return _Shortfall(len(missing), by_weight(misses, explained.weights), explained.only(chosen))


def plan_request(state: WorkbenchState, explained: ExplainedRows) -> PlanRequest:
    """A cohort's screen has only each row's cheapest plan."""
    planning = state.planning
    return PlanRequest(
        changes=planning.changes,
        goal=aim_of(state, explained).goal,
        k=planning.k if len(explained) == 1 else 1,
        max_changes=planning.max_changes,
        value_function=function_for_plans(state),
    )


class PlanAnswers:
    """Keeps each result under all that it depends on, so that an edit redoes only its own part."""

    def __init__(self, explainer: Explainer) -> None:
        self._explainer = explainer
        self._free = free_features(explainer.engine.dataset)
        self._plans: Cache[Plans] = Cache(16)
        self._alternatives: Cache[tuple[Alternative, ...]] = Cache(16)
        self._shortfalls: Cache[_Shortfall] = Cache(16)
        self._alone: Cache[Alone] = Cache(4 * limits.COLUMNS.most)

    def _plan(self, rows: ExplainedRows, request: PlanRequest) -> Plans:
        return self._explainer.plan(
            rows,
            request.changes,
            request.goal,
            k=request.k,
            max_changes=request.max_changes,
            value_function=request.value_function,
        )

    def _plan_alone(self, explained: ExplainedRows, request: PlanRequest) -> Alone:
        sample = self._shortfall(explained, request.goal).sample
        assert sample is not None
        plans = self._plan(sample, request)
        reached = int(np.isfinite(plans.costs).sum())
        plan = plans[0][0] if reached and len(explained) == 1 else None
        return Alone(len(plans), reached, Status.NOT_FOUND not in plans.statuses, plan)

    def _shortfall(self, explained: ExplainedRows, goal: Condition) -> _Shortfall:
        return self._shortfalls.get((explained, goal), partial(_shortfall, explained, goal))

    def _ticked(self, explained: ExplainedRows, request: PlanRequest) -> Plans:
        return self._plans.get((explained, request), partial(self._plan, explained, request))

    def _each_alone(self, request: PlanRequest) -> dict[str, PlanRequest]:
        """A ticked feature keeps to its limits, and comes first."""
        changes = {change.feature: change for change in request.changes}
        for name in self._free:
            if name not in changes:
                changes[name] = Change(name)
        return {
            name: request._replace(changes=(change,), k=1, max_changes=None)
            for name, change in changes.items()
        }

    def plans(self, state: WorkbenchState, explained: ExplainedRows) -> Plans | None:
        """Those of what is ticked, once they are known."""
        if not state.planning.changes:
            return None
        require_same_model(explained)
        return self._ticked(explained, plan_request(state, explained))

    def _known(self, state: WorkbenchState, explained: ExplainedRows) -> PlanAnswer:
        """As much as needs no planning."""
        request = plan_request(state, explained)
        answer = PlanAnswer(state, aim_of(state, explained), n_rows=len(explained))
        alternatives = self._alternatives.peek((explained, request, state.planning.k))
        plans = self._plans.peek((explained, request))
        if plans is not None and alternatives is not None:
            answer = replace(answer, plans=plans, alternatives=alternatives)
        alone: dict[str, Alone | Exception] = {}
        for name, single in self._each_alone(request).items():
            known = self._alone.peek((explained, single))
            if known is not None:
                alone[name] = known
        shortfall = self._shortfalls.peek((explained, request.goal))
        if shortfall is None:
            return replace(answer, alone=alone)
        return replace(
            answer, alone=alone, n_missing=shortfall.count, weight_missing=shortfall.weight
        )

    def _with_plans(self, answer: PlanAnswer, explained: ExplainedRows) -> PlanAnswer:
        request = plan_request(answer.state, explained)
        plans = self._ticked(explained, request)
        most = answer.state.planning.k
        alternatives = self._alternatives.get(
            (explained, request, most), partial(alternatives_of, plans, most)
        )
        return replace(answer, plans=plans, alternatives=alternatives)

    def _with_shortfall(self, answer: PlanAnswer, explained: ExplainedRows) -> PlanAnswer:
        """Raises if the goal cannot be held against these rows."""
        assert answer.aim is not None
        shortfall = self._shortfall(explained, answer.aim.goal)
        return replace(answer, n_missing=shortfall.count, weight_missing=shortfall.weight)

    def _with_each_alone(
        self, answer: PlanAnswer, explained: ExplainedRows, share: float
    ) -> Iterator[PlanAnswer]:
        """``share`` is how much of the work this is."""
        alone = dict(answer.alone)
        last_told = time.monotonic()
        each = self._each_alone(plan_request(answer.state, explained))
        unknown = {name: single for name, single in each.items() if name not in alone}
        for name, single in unknown.items():
            checkpoint()
            work = partial(self._plan_alone, explained, single)
            with part(share / len(unknown)):
                alone[name] = attempt(self._alone.get, (explained, single), work)
            if time.monotonic() - last_told > _LEAST_SECONDS_BETWEEN_ANSWERS:
                yield replace(answer, alone=dict(alone))
                last_told = time.monotonic()
        yield replace(answer, alone=alone, final=True)

    def work_out(
        self,
        state: WorkbenchState,
        explained: ExplainedRows,
        model_refusal: Callable[[ExplainedRows], Exception | None],
    ) -> Iterator[PlanAnswer]:
        """Yield ever fuller answers. The first comes at once, so that the controls can follow."""
        known = attempt(self._known, state, explained)
        if isinstance(known, Exception):
            yield PlanAnswer(state, plans=known, final=True)
            return
        yield known
        refusal = model_refusal(explained)
        answer = attempt(self._with_shortfall, known, explained) if refusal is None else refusal
        if isinstance(answer, Exception):
            yield PlanAnswer(state, known.aim, answer, n_rows=len(explained), final=True)
            return
        share_left = 1.0
        if state.planning.changes and answer.plans is None:
            checkpoint()
            with part(_SHARE_OF_WHAT_IS_TICKED):
                planned = attempt(self._with_plans, answer, explained)
            share_left -= _SHARE_OF_WHAT_IS_TICKED
            answer = replace(answer, plans=planned) if isinstance(planned, Exception) else planned
            yield answer
        if answer.n_missing:
            yield from self._with_each_alone(answer, explained, share_left)
        else:
            yield replace(answer, final=True)
