"""The one function through which every edit reaches a state."""

from dataclasses import dataclass
from typing import Any

from rshap_widget import limits
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import AllOf, Between, Compare, Condition
from rshap_widget.question.credences import Recourse
from rshap_widget.question.decision import Decision
from rshap_widget.question.question import Candidate
from rshap_widget.question.references import GivenRows, Subspace
from rshap_widget.session import commands as do
from rshap_widget.session.edits.decision import DecisionContext, edit_decision
from rshap_widget.session.edits.graph import edit_graph
from rshap_widget.session.edits.settings import with_settings, with_value_function
from rshap_widget.session.edits.subspace import edit_reference, edit_subspace
from rshap_widget.session.edits.utilities import unused_name
from rshap_widget.session.opening import first_candidate
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.state import WorkbenchState
from rshap_widget.table.causes import Causes

_LARGEST_FIRST_COHORT = 100


@dataclass(frozen=True)
class EditContext:
    """What an edit is made against."""

    dataset: Dataset
    profiles: Profiles
    own: Rows
    """The first explained row."""
    selected: str


def edit_goal(
    decision: Any, edit: do.SubspaceEdit, profiles: Profiles, own: Rows | None
) -> Decision:
    if not isinstance(decision, Decision) or not isinstance(decision.credence, Recourse):
        raise InputError("The decision has changed, and has no goal now.")
    goal = edit_subspace(Subspace(decision.credence.required_goal()), edit, profiles, own)
    if not goal.conditions or goal.held or goal.nearest or goal.shuffle:
        raise InputError("A goal is one or more conditions.")
    whole = AllOf(parts=goal.conditions) if len(goal.conditions) > 1 else goal.conditions[0]
    return decision.replace(credence=decision.credence.replace(goal=whole))


def _contrast(state: WorkbenchState, context: EditContext) -> Condition:
    """The selected candidate's condition on the prediction, or else this row's other side."""
    reference = state.candidate(context.selected).reference
    if isinstance(reference, Subspace):
        for condition in reference.conditions:
            if isinstance(condition, Compare) and condition.column is None:
                return condition
    _, contrast = first_candidate(context.dataset, context.own)
    return contrast


def _with_subspace(
    state: WorkbenchState, command: do.EditSubspace, context: EditContext
) -> WorkbenchState:
    if command.target == "goal":
        decision = edit_goal(state.question.decision, command.edit, context.profiles, context.own)
        return state.asking(decision=decision)
    if command.target == "cohort":
        if not isinstance(state.rows, Subspace):
            raise InputError("The rows are no longer a cohort.")
        return state.with_rows(edit_subspace(state.rows, command.edit, context.profiles, None))
    reference = state.candidate(command.name).reference
    if isinstance(reference, GivenRows):
        raise InputError("These rows were given from Python, and have no conditions to edit.")
    edited = edit_reference(reference, command.edit, context.profiles, context.own)
    return state.changing(command.name, reference=edited)


def _with_graph(
    state: WorkbenchState, command: do.EditGraph, context: EditContext
) -> WorkbenchState:
    players = context.dataset.model.players
    state = state.with_graph(edit_graph(state.graph, command.edit, players.names))
    Causes.of(state.graph, players)  # Refuses a graph that does not fit the model's features.
    return state


def _with_row(state: WorkbenchState, command: do.PickRow, context: EditContext) -> WorkbenchState:
    """Pick one row, or toggle it among those picked. The last one cannot be unpicked."""
    if command.position >= len(context.dataset.index):
        raise InputError(f"The data has no row at position {command.position}.")
    picked = {command.position}
    if command.add and isinstance(state.rows, tuple) and set(state.rows) != picked:
        picked ^= set(state.rows)
    return state.with_rows(tuple(sorted(picked)))


def _as_cohort(state: WorkbenchState, context: EditContext) -> WorkbenchState:
    """Start from the tenth of the rows whose predictions are nearest to this row's."""
    if isinstance(state.rows, Subspace):
        return state
    predictions = context.dataset.auto_predictions
    distances = abs(predictions - context.own.auto_predictions[0])
    size = min(_LARGEST_FIRST_COHORT, max(2, len(predictions) // 10))
    nearest = predictions[distances.argsort()[:size]]
    # The margin keeps rounding from leaving out the rows at the ends.
    lowest, highest = context.profiles[None].span
    margin = (highest - lowest) / 200
    low = float(f"{nearest.min() - margin:.4g}")
    high = float(f"{nearest.max() + margin:.4g}")
    return state.with_rows(Subspace(Between(column=None, low=low, high=high)))


def with_new_candidate(
    state: WorkbenchState, candidate: Candidate, source: str = ""
) -> WorkbenchState:
    """Add a candidate under a free name. ``source`` names the one that it is a copy of."""
    limits.WORKBENCH_CANDIDATES.check(len(state.names))
    named = candidate.replace(name=unused_name(candidate.name, state.names))
    return state.with_candidates([*state.question.candidates, named], {named.name: source})


def _with_candidates(
    state: WorkbenchState,
    command: do.AddCandidate | do.RenameCandidate | do.RemoveCandidate,
    context: EditContext,
) -> WorkbenchState:
    match command:
        case do.AddCandidate(copy_of=str(source)):
            return with_new_candidate(state, state.candidate(source), source)
        case do.AddCandidate():
            fresh = Candidate(name="candidate", reference=Subspace(_contrast(state, context)))
            return with_new_candidate(state, fresh)
        case do.RenameCandidate():
            if not command.new.strip():
                raise InputError("A candidate needs a name.")
            return state.changing(command.name, name=command.new.strip())
        case do.RemoveCandidate():
            kept = [each for each in state.question.candidates if each.name != command.name]
            return state.with_candidates(kept, {})


def apply(
    state: WorkbenchState, command: do.Edit, context: EditContext
) -> tuple[WorkbenchState, str]:
    """The state after an edit, and anything that the user should be told about it."""
    notice = ""
    match command:
        case do.EditDecision():
            goal = context.dataset.meanings.goal
            if goal is None:
                goal = _contrast(state, context)
            around = DecisionContext(context.profiles, context.dataset, state.names, goal)
            decision, notice = edit_decision(state.question.decision, command.edit, around)
            state = state.asking(decision=decision)
        case do.EditSubspace():
            state = _with_subspace(state, command, context)
        case do.EditGraph():
            state = _with_graph(state, command, context)
        case do.PickRow():
            state = _with_row(state, command, context)
        case do.UseCohort():
            state = _as_cohort(state, context)
        case do.AddCandidate() | do.RenameCandidate() | do.RemoveCandidate():
            state = _with_candidates(state, command, context)
        case do.SetValueFunction():
            state = with_value_function(state, command)
        case do.SetSettings():
            state = with_settings(state, command)
    return state, notice
