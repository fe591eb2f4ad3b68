"""What a user asks of ``plan``, checked before any work is done."""

from numbers import Real
from typing import Any, NamedTuple

from rshap_widget import limits
from rshap_widget.errors import InputError, Worded, whole_number
from rshap_widget.question.change import Change, read_some_changes
from rshap_widget.question.conditions import Condition
from rshap_widget.question.references import read_goal
from rshap_widget.question.value_functions import MARGINAL, Conditional, ValueFunction

NO_GOAL = (
    "There is no goal to plan for. Give the explainer one, as in "
    "Explainer(model, data, goal=prediction >= 0.5), or pass goal= here."
)
_MOST_EFFORT = 1e6


class PlanRequest(NamedTuple):
    changes: tuple[Change, ...]
    goal: Condition
    k: int = 1
    max_changes: int | None = None
    value_function: ValueFunction = MARGINAL
    effort: float = 1.0

    @classmethod
    def read(
        cls,
        changes: Any,
        goal: Any,
        *,
        k: object,
        max_changes: object,
        value_function: ValueFunction,
        effort: object,
    ) -> "PlanRequest":
        if goal is None:
            raise InputError(NO_GOAL)
        read = read_some_changes(changes)
        if isinstance(value_function, Conditional):
            raise InputError(
                Worded(
                    "Conditional values describe a population, "
                    "and say nothing of what a change does. "
                    "Plan under Marginal(), or under Causal(graph) to let other features respond.",
                    "Conditional values describe a population, and say nothing of what a change "
                    "does. Choose Marginal, or Causal to let other features respond.",
                )
            )
        if not isinstance(effort, Real) or not 0 < float(effort) <= _MOST_EFFORT:
            raise InputError(f"effort is a number above 0 and up to a million, not {effort!r:.60}.")
        count = whole_number("k", k)
        limits.ALTERNATIVES.check(count)
        return cls(
            changes=read,
            goal=read_goal(goal),
            k=count,
            max_changes=None if max_changes is None else whole_number("max_changes", max_changes),
            value_function=value_function,
            effort=float(effort),
        )
