"""The one function through which every edit reaches a state."""

from rshap_widget.data.rows import Rows
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import AllOf
from rshap_widget.question.credences import Recourse
from rshap_widget.question.decision import Choice, Decision
from rshap_widget.question.planning import Planning
from rshap_widget.question.references import GivenRows, Subspace
from rshap_widget.question.value_functions import Marginal
from rshap_widget.session import commands as do
from rshap_widget.session.edits.candidates import contrast_of, edit_candidates
from rshap_widget.session.edits.context import EditContext
from rshap_widget.session.edits.decision import DecisionContext, edit_decision, kind_of
from rshap_widget.session.edits.graph import edit_graph
from rshap_widget.session.edits.groups import edit_groups
from rshap_widget.session.edits.plan import edit_plan
from rshap_widget.session.edits.settings import with_settings, with_value_function
from rshap_widget.session.edits.subspace import edit_reference, edit_subspace
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.state import WorkbenchState
from rshap_widget.table.causes import Causes


def _with_goal(
    decision: Choice | None, edit: do.SubspaceEdit, profiles: Profiles, own: Rows | None
) -> Decision:
    if not isinstance(decision, Decision) or not isinstance(decision.credence, Recourse):
        raise InputError("The decision has changed, and has no goal now.")
    goal = edit_subspace(Subspace(decision.credence.required_goal()), edit, profiles, own)
    if not goal.conditions or goal.held or goal.nearest or goal.shuffle:
        raise InputError("A goal is one or more conditions.")
    whole = AllOf(parts=goal.conditions) if len(goal.conditions) > 1 else goal.conditions[0]
    return decision.replace(credence=decision.credence.replace(goal=whole))


def _with_subspace(
    state: WorkbenchState, command: do.EditSubspace, context: EditContext
) -> WorkbenchState:
    if command.target == "goal":
        decision = _with_goal(state.question.decision, command.edit, context.profiles, context.own)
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
    graph = edit_graph(state.graph, command.edit, players.names, context.dataset.meanings)
    state = state.with_graph(graph)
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


def _as_cohort(state: WorkbenchState) -> WorkbenchState:
    """Start from all of the data. Rows that were chosen by their prediction would hide gaps."""
    return state if isinstance(state.rows, Subspace) else state.with_rows(Subspace())


def _with_rows_to_audit(
    state: WorkbenchState, edit: do.DecisionEdit, context: EditContext
) -> WorkbenchState:
    """An audit needs two groups, which one row cannot be."""
    chooses_audit = isinstance(edit, do.ChooseDecision) and edit.kind == "audit"
    return _as_cohort(state) if chooses_audit and context.n_explained == 1 else state


def _with_decision(
    state: WorkbenchState, edit: do.DecisionEdit, context: EditContext
) -> tuple[WorkbenchState, str]:
    """A decision that gives way to another kind is shelved, and comes back as it was."""
    old = state.question.decision
    if isinstance(edit, do.ChooseDecision):
        if edit.kind == kind_of(old):
            return state, ""
        for shelved in state.shelved:
            if kind_of(shelved) == edit.kind:
                return state.deciding(shelved), ""
    goal = context.dataset.meanings.goal
    if goal is None:
        goal = contrast_of(state, context)
    around = DecisionContext(context.profiles, state.names, goal)
    decision, notice = edit_decision(old, edit, around)
    if isinstance(edit, do.ChooseDecision):
        return state.deciding(decision), notice
    edited = state.asking(decision=decision)
    # The Plan tab follows the actions for as long as it says just what they do.
    if state.planning == Planning.of(state.question):
        edited = edited.replace(planning=Planning.of(edited.question))
    return edited, notice


def _with_function(state: WorkbenchState, command: do.SetValueFunction) -> WorkbenchState:
    """The shared samplers are kept while Marginal, which has none, is in use."""
    if command.candidate is not None:
        return with_value_function(state, command)
    old = state.question.settings.value_function
    if not isinstance(old, Marginal):
        state = with_value_function(state, command)
        is_marginal = isinstance(state.question.settings.value_function, Marginal)
        return state.replace(shelved_function=old if is_marginal else None)
    if state.shelved_function is not None and command.kind in ("conditional", "causal"):
        settings = state.question.settings.replace(value_function=state.shelved_function)
        state = state.asking(settings=settings).replace(shelved_function=None)
    return with_value_function(state, command)


def _with_method(
    state: WorkbenchState, command: do.SetValueFunction | do.SetSettings
) -> WorkbenchState:
    if isinstance(command, do.SetSettings):
        return with_settings(state, command)
    return _with_function(state, command)


def apply(
    state: WorkbenchState, command: do.Edit, context: EditContext
) -> tuple[WorkbenchState, str]:
    """The state after an edit, and anything that the user should be told about it."""
    match command:
        case do.EditDecision():
            state = _with_rows_to_audit(state, command.edit, context)
            return _with_decision(state, command.edit, context)
        case do.EditPlan():
            return edit_plan(state, command, context)
        case do.SetGroups():
            state = edit_groups(state, command, context.dataset)
        case do.EditSubspace():
            state = _with_subspace(state, command, context)
        case do.EditGraph():
            state = _with_graph(state, command, context)
        case do.PickRow():
            state = _with_row(state, command, context)
        case do.UseCohort():
            state = _as_cohort(state)
        case do.AddCandidate() | do.RenameCandidate() | do.RemoveCandidate():
            state = edit_candidates(state, command, context)
        case do.SetValueFunction() | do.SetSettings():
            state = _with_method(state, command)
    return state, ""
