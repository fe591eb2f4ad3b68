"""Apply edits to how values are computed: the value function, and the precision."""

from typing import Any

from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.value_functions import (
    MARGINAL,
    Causal,
    Conditional,
    Empirical,
    Marginal,
    ValueFunction,
)
from rshap_widget.session import commands as do
from rshap_widget.session.parsing.numbers import read_number, read_whole
from rshap_widget.session.state import WorkbenchState


def _samplers(old: ValueFunction, command: do.SetValueFunction) -> list[Any]:
    """The samplers after an edit. All empirical ones share one sigma and one eta."""
    before = ("auto",) if isinstance(old, Marginal) else old.samplers
    tuned = next((each for each in before if isinstance(each, Empirical)), Empirical())
    changes = {}
    if command.sigma is not None:
        changes["sigma"] = read_number(command.sigma)
    if command.eta is not None:
        changes["eta"] = read_number(command.eta)
    tuned = tuned.replace(**changes)
    empirical = "empirical" if tuned == Empirical() else tuned

    chosen = command.samplers if command.samplers else before
    return [
        empirical if each == "empirical" or isinstance(each, Empirical) else each for each in chosen
    ]


def _value_function(
    old: ValueFunction, command: do.SetValueFunction, editors_graph: CausalGraph
) -> ValueFunction | None:
    """``None`` stands for the value function that all candidates share."""
    kind = old.kind if command.kind is None else command.kind
    if kind == "shared":
        return None
    if kind == "marginal":
        return MARGINAL
    samplers = _samplers(old, command)
    if kind == "causal":
        graph = old.graph if isinstance(old, Causal) else editors_graph
        return Causal(graph, samplers[-1])
    return Conditional(samplers if len(samplers) > 1 else samplers[0])


def with_value_function(state: WorkbenchState, command: do.SetValueFunction) -> WorkbenchState:
    if command.candidate is not None:
        old = state.question.settings_for(state.candidate(command.candidate)).value_function
        own = _value_function(old, command, state.graph)
        return state.changing(command.candidate, value_function=own)
    settings = state.question.settings
    shared = _value_function(settings.value_function, command, state.graph)
    if shared is None:
        shared = MARGINAL
    return state.asking(settings=settings.replace(value_function=shared))


def with_settings(state: WorkbenchState, command: do.SetSettings) -> WorkbenchState:
    changes: dict[str, Any] = {}
    if command.intervals is not None:
        changes["intervals"] = command.intervals
    if command.tolerance is not None:
        changes["tolerance"] = read_number(command.tolerance)
    if command.budget is not None:
        changes["budget"] = read_whole(command.budget) if command.budget.strip() else None
    if command.asymmetric is not None:
        changes["order"] = state.graph if command.asymmetric else None
    min_rows = state.question.min_rows if command.min_rows is None else read_whole(command.min_rows)
    return state.asking(settings=state.question.settings.replace(**changes), min_rows=min_rows)
