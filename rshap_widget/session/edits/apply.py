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
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.question import Candidate
from rshap_widget.question.references import GivenRows, Subspace
from rshap_widget.question.value_functions import (
    MARGINAL,
    Causal,
    Conditional,
    Empirical,
    Marginal,
    ValueFunction,
)
from rshap_widget.session import commands as do
from rshap_widget.session.edits.decision import DecisionContext, edit_decision
from rshap_widget.session.edits.graph import edit_graph
from rshap_widget.session.edits.subspace import edit_reference, edit_subspace
from rshap_widget.session.edits.utilities import unused_name
from rshap_widget.session.opening import other_side
from rshap_widget.session.parsing.numbers import read_number, read_whole
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.state import WorkbenchState
from rshap_widget.table.causes import Causes


@dataclass(frozen=True)
class EditContext:
    """What an edit is made against."""

    dataset: Dataset
    profiles: Profiles
    own: Rows
    """The first explained row."""
    selected: str


def goal_subspace(goal: Condition) -> Subspace:
    return Subspace(goal)


def edit_goal(
    decision: Any, edit: do.SubspaceEdit, profiles: Profiles, own: Rows | None
) -> Decision:
    if not isinstance(decision, Decision) or not isinstance(decision.credence, Recourse):
        raise InputError("The decision has changed, and has no goal now.")
    goal = edit_subspace(goal_subspace(decision.credence.goal), edit, profiles, own)
    if not goal.conditions or goal.held or goal.nearest or goal.shuffle:
        raise InputError("A goal is one or more conditions.")
    whole = AllOf(parts=goal.conditions) if goal.conditions[1:] else goal.conditions[0]
    return decision.replace(credence=decision.credence.replace(goal=whole))


def _contrast(state: WorkbenchState, edit_context: EditContext) -> Condition:
    """The selected candidate's condition on the prediction, or else this row's other side."""
    reference = state.candidate(edit_context.selected).reference
    conditions = reference.conditions if isinstance(reference, Subspace) else ()
    on_prediction = (c for c in conditions if isinstance(c, Compare) and c.column is None)
    return next(
        on_prediction, other_side(edit_context.dataset, edit_context.own.auto_predictions[0])[1]
    )


def _with_subspace(
    state: WorkbenchState, command: do.EditSubspace, edit_context: EditContext
) -> WorkbenchState:
    if command.target == "goal":
        return state.asking(
            decision=edit_goal(
                state.question.decision, command.edit, edit_context.profiles, edit_context.own
            )
        )
    if command.target == "cohort":
        if not isinstance(state.rows, Subspace):
            raise InputError("The rows are no longer a cohort.")
        return state.model_copy(
            update={"rows": edit_subspace(state.rows, command.edit, edit_context.profiles, None)}
        )
    reference = state.candidate(command.name).reference
    if isinstance(reference, GivenRows):
        raise InputError("These rows were given from Python, and have no conditions to edit.")
    return state.changing(
        command.name,
        reference=edit_reference(reference, command.edit, edit_context.profiles, edit_context.own),
    )


def _value_function(
    old: ValueFunction, command: do.SetValueFunction, graph: CausalGraph
) -> ValueFunction | None:
    kind = command.kind or old.kind
    if kind in ("shared", "marginal"):
        return None if kind == "shared" else MARGINAL
    before = ("auto",) if isinstance(old, Marginal) else old.samplers
    tuned = next((each for each in before if isinstance(each, Empirical)), Empirical())
    tuned = tuned.replace(
        **{
            name: read_number(text)
            for name, text in (("sigma", command.sigma), ("eta", command.eta))
            if text is not None
        }
    )
    samplers: list[Any] = [
        tuned
        if tuned != Empirical() and (each == "empirical" or isinstance(each, Empirical))
        else "empirical"
        if isinstance(each, Empirical)
        else each
        for each in command.samplers or before
    ]
    if kind == "causal":
        return Causal(old.graph if isinstance(old, Causal) else graph, samplers[-1])
    return Conditional(samplers if samplers[1:] else samplers[0])


def _with_value_function(state: WorkbenchState, command: do.SetValueFunction) -> WorkbenchState:
    settings = state.question.settings
    if command.candidate is None:
        return state.asking(
            settings=settings.replace(
                value_function=_value_function(settings.value_function, command, state.graph)
                or MARGINAL
            )
        )
    old = state.question.settings_for(state.candidate(command.candidate)).value_function
    return state.changing(
        command.candidate, value_function=_value_function(old, command, state.graph)
    )


def _with_settings(state: WorkbenchState, command: do.SetSettings) -> WorkbenchState:
    changes: dict[str, Any] = command.model_dump(include={"intervals"}, exclude_none=True)
    if command.tolerance is not None:
        changes["tolerance"] = read_number(command.tolerance)
    if command.budget is not None:
        changes["budget"] = read_whole(command.budget) if command.budget.strip() else None
    if command.asymmetric is not None:
        changes["order"] = state.graph if command.asymmetric else None
    min_rows = state.question.min_rows if command.min_rows is None else read_whole(command.min_rows)
    return state.asking(settings=state.question.settings.replace(**changes), min_rows=min_rows)


def _with_row(
    state: WorkbenchState, command: do.PickRow, edit_context: EditContext
) -> WorkbenchState:
    if command.position >= len(edit_context.dataset.index):
        raise InputError(f"The data has no row at position {command.position}.")
    picked = set(state.rows) if command.add and isinstance(state.rows, tuple) else set()
    return state.model_copy(
        update={"rows": tuple(sorted(picked ^ {command.position})) or (command.position,)}
    )


def _as_cohort(state: WorkbenchState, edit_context: EditContext) -> WorkbenchState:
    """Start from the rows whose predictions are nearest to this row's."""
    if isinstance(state.rows, Subspace):
        return state
    scores, own = edit_context.dataset.auto_predictions, edit_context.own.auto_predictions[0]
    nearest = scores[abs(scores - own).argsort()[: min(100, max(2, len(scores) // 10))]]
    profile = edit_context.profiles[None]
    margin = (profile.span[1] - profile.span[0]) / 200
    ends = [float(f"{end:.4g}") for end in (nearest.min() - margin, nearest.max() + margin)]
    return state.model_copy(
        update={"rows": Subspace(Between(column=None, low=ends[0], high=ends[1]))}
    )


def with_new_candidate(
    state: WorkbenchState, candidate: Candidate, source: str = ""
) -> WorkbenchState:
    limits.WORKBENCH_CANDIDATES.check(len(state.names))
    named = candidate.replace(name=unused_name(candidate.name, state.names))
    return state.with_candidates([*state.question.candidates, named], {named.name: source})


def apply(
    state: WorkbenchState, command: do.Edit, edit_context: EditContext
) -> tuple[WorkbenchState, str]:
    """The state after an edit, and anything that the user should be told about it."""
    players = edit_context.dataset.model.players
    match command:
        case do.EditDecision():
            around = DecisionContext(
                edit_context.profiles, players, state.names, _contrast(state, edit_context)
            )
            decision, notice = edit_decision(state.question.decision, command.edit, around)
            return state.asking(decision=decision), notice
        case do.EditSubspace():
            state = _with_subspace(state, command, edit_context)
        case do.EditGraph():
            state = state.with_graph(edit_graph(state.graph, command.edit, players.names))
            Causes.of(state.graph, players)
        case do.PickRow():
            state = _with_row(state, command, edit_context)
        case do.UseCohort():
            state = _as_cohort(state, edit_context)
        case do.AddCandidate(copy_of=str(source)):
            state = with_new_candidate(state, state.candidate(source), source)
        case do.AddCandidate():
            state = with_new_candidate(
                state,
                Candidate(name="candidate", reference=Subspace(_contrast(state, edit_context))),
            )
        case do.RenameCandidate():
            if not command.new.strip():
                raise InputError("A candidate needs a name.")
            state = state.changing(command.name, name=command.new.strip())
        case do.RemoveCandidate():
            state = state.with_candidates(
                [each for each in state.question.candidates if each.name != command.name], {}
            )
        case do.SetValueFunction():
            state = _with_value_function(state, command)
        case do.SetSettings():
            state = _with_settings(state, command)
    return state, ""
