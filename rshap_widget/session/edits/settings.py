"""Apply edits to how values are computed: the value function, and the precision."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rshap_widget.errors import InputError, Worded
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
from rshap_widget.session.messages import on_screen
from rshap_widget.session.parsing.numbers import read_number, read_whole
from rshap_widget.session.state import WorkbenchState


@contextmanager
def _about(label: str) -> Iterator[None]:
    """Name the field in a refusal, since several share the place where it shows."""
    try:
        yield
    except InputError as error:
        raise InputError(Worded(str(error), f"{label}: {on_screen(error)}")) from None


def empirical_among(samplers: Iterable[object]) -> Empirical:
    """All empirical samplers share one sigma and one eta, which are those of the first."""
    return next((each for each in samplers if isinstance(each, Empirical)), Empirical())


def _samplers(old: ValueFunction, command: do.SetValueFunction) -> list[Any]:
    """The samplers after an edit."""
    before = ("auto",) if isinstance(old, Marginal) else old.samplers
    tuned = empirical_among(before)
    if command.sigma is not None:
        with _about("Bandwidth"):
            tuned = tuned.replace(sigma=read_number(command.sigma))
    if command.eta is not None:
        with _about("Weight kept"):
            tuned = tuned.replace(eta=read_number(command.eta))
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
    settings = state.question.settings
    if command.intervals is not None:
        settings = settings.replace(intervals=command.intervals)
    if command.tolerance is not None:
        with _about("Tolerance"):
            settings = settings.replace(tolerance=read_number(command.tolerance))
    if command.budget is not None:
        with _about("Budget"):
            budget = read_whole(command.budget) if command.budget.strip() else None
            settings = settings.replace(budget=budget)
    if command.asymmetric is not None:
        settings = settings.replace(order=state.graph if command.asymmetric else None)
    if command.min_rows is not None:
        with _about("Fewest rows to win"):
            state = state.asking(min_rows=read_whole(command.min_rows))
    return state.asking(settings=settings)
