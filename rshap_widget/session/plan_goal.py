"""The goal that a workbench's plans aim at, and what responds to them."""

from typing import Literal, NamedTuple, TypeAlias

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.question.conditions import Condition
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.value_functions import MARGINAL, Causal, ValueFunction
from rshap_widget.session.opening import other_side
from rshap_widget.session.state import WorkbenchState
from rshap_widget.table import weighted

GoalSource: TypeAlias = Literal["own", "explainer", "decision", "other side"]


class Aim(NamedTuple):
    goal: Condition
    source: GoalSource
    words: Meanings
    """With only such words for the outcomes as are true of this goal."""


def stated_goal(state: WorkbenchState, meanings: Meanings) -> tuple[Condition, GoalSource] | None:
    stated: dict[GoalSource, Condition | None] = {
        "own": state.planning.goal,
        "explainer": meanings.goal,
        "decision": state.question.basis.goal_condition(),
    }
    for source, goal in stated.items():
        if goal is not None:
            return goal, source
    return None


def _goal_and_source(state: WorkbenchState, rows: ExplainedRows) -> tuple[Condition, GoalSource]:
    stated = stated_goal(state, rows.dataset.meanings)
    if stated is not None:
        return stated
    _, contrast = other_side(
        rows.dataset, float(weighted.mean(rows.auto_predictions, rows.weights))
    )
    return contrast, "other side"


def words_toward(goal: Condition, source: GoalSource, meanings: Meanings) -> Meanings:
    if meanings.goal is None and source != "decision":
        # Nothing says which side of this goal the outcomes' words belong to.
        meanings = meanings.replace(outcomes=None)
    return meanings.toward(goal)


def aim_of(state: WorkbenchState, rows: ExplainedRows) -> Aim:
    goal, source = _goal_and_source(state, rows)
    return Aim(goal, source, words_toward(goal, source, rows.dataset.meanings))


def function_for_plans(state: WorkbenchState) -> ValueFunction:
    """Conditional values say nothing of what a change does, so plans ignore them."""
    function = state.question.settings.value_function
    return function if isinstance(function, Causal) else MARGINAL
