"""Snapshots of the question: the header, and the editors."""

from typing import Literal

from rshap_widget.data.cohort_sample import sample_size
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.goal import standing_of, written_points
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.audit import Audit
from rshap_widget.question.conditions import OPERATORS
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.question import CLASSICAL, Candidate, Question
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import Empirical, Marginal, ValueFunction
from rshap_widget.session import commands as do
from rshap_widget.session.edit_log import LoggedEdit
from rshap_widget.session.edits.context import EditContext
from rshap_widget.session.edits.settings import empirical_among
from rshap_widget.session.opening import cut_offs_in
from rshap_widget.session.parsing.numbers import written
from rshap_widget.session.session import Session
from rshap_widget.session.state import WorkbenchState
from rshap_widget.session.viewer import Viewer, ViewState
from rshap_widget.table import weighted
from rshap_widget.ui.views.candidates import CandidateView, candidates_view
from rshap_widget.ui.views.decision import DecisionView, decision_view
from rshap_widget.ui.views.graph import GraphView, graph_view
from rshap_widget.ui.views.subspace import SubspaceView, subspace_view
from rshap_widget.ui.views.suggestions import Suggestions, suggestions_view
from rshap_widget.wording import counted, number

_PICKS_SENT = 200
_SIDES = {">=": "{} or more", ">": "over {}", "<=": "{} or less", "<": "under {}"}
_DIGITS = 3
_EDITS_LISTED = 20


class FunctionView(Frozen):
    kind: do.FunctionKind | Literal["shared"]
    samplers: list[str] = []
    sigma: str = ""
    eta: str = ""


class LoggedEditView(Frozen):
    author: str
    at: str
    words: str


class HeaderView(Frozen):
    rows: str
    question: str
    function: do.FunctionKind
    """That of the values on screen."""
    function_of: str | None
    """The selected candidate, if the value function is its own and not the shared one."""
    asymmetric: bool
    others_edit: LoggedEditView | None
    """The last edit, if somebody else made it."""
    can_undo: bool
    can_redo: bool
    picked: list[int]
    cohort: SubspaceView | None
    cohort_rule: str = ""
    """Which of the rows that meet the cohort's conditions are explained."""


class SettingsView(Frozen):
    function: FunctionView
    tolerance: str
    budget: str
    min_rows: str
    intervals: bool
    asymmetric: bool


class EditorsView(Frozen):
    candidates: list[CandidateView]
    selected: str
    selected_key: str
    """Stays the same when the candidate is renamed."""
    suggestions: Suggestions | None
    lit: str
    subspace: SubspaceView | None
    description: str
    """Of the selected candidate, where it has no conditions to edit."""
    own_function: FunctionView
    graph: GraphView
    graph_in_use: bool
    decision: DecisionView
    goal: SubspaceView | None
    settings: SettingsView
    edits: list[LoggedEditView]
    """The latest, newest first."""


def _function(function: ValueFunction | None) -> FunctionView:
    if function is None:
        return FunctionView(kind="shared")
    if isinstance(function, Marginal):
        return FunctionView(kind="marginal")
    tuned = empirical_among(function.samplers)
    names = ["empirical" if isinstance(each, Empirical) else each for each in function.samplers]
    return FunctionView(
        kind=function.kind, samplers=names, sigma=written(tuned.sigma), eta=written(tuned.eta)
    )


def _digits_to_tell_apart(first: float, second: float) -> int:
    for digits in range(_DIGITS, 9):
        if number(first, digits) != number(second, digits):
            return digits
    return _DIGITS


def _outcome(explained: ExplainedRows) -> str:
    """The user's word for what became of one row, in brackets."""
    meanings = explained.dataset.meanings
    if meanings.outcomes is None or len(explained) > 1:
        return ""
    meets_goal = standing_of(explained, explained.dataset).meets_goal
    return "" if meets_goal is None else f" ({meanings.outcome(met=meets_goal[0])})"


def _why(explained: ExplainedRows, candidate: Candidate, context: EditContext) -> str:
    own = weighted.mean(explained.auto_predictions, explained.weights)
    other = "the average" if candidate.name == CLASSICAL else "what these other rows get"
    digits = _DIGITS
    cuts = []
    selector = Selector(context.own, context.profiles.data)
    for condition in cut_offs_in(candidate):
        prediction_column, _ = context.own[None]
        cut = selector.bound(prediction_column, condition.value)
        cuts.append(cut)
        digits = _digits_to_tell_apart(own, cut)
        is_met = selector.meets(condition).all()
        if len(explained) > 1:
            is_met = OPERATORS[condition.operator](own, cut)
        if not is_met:
            other = _SIDES[condition.operator].format(number(cut, 4))
    average = "" if len(explained) == 1 else " on average"
    figure = number(own, digits)
    if explained.dataset.meanings.in_points:
        figure = written_points(own, explained.dataset, cuts)
    return f"Why {figure}{average}{_outcome(explained)}, and not {other}?"


def _heading(session: Session, state: WorkbenchState, selected: str) -> tuple[str, str]:
    """Which rows are explained, and the question about them."""
    try:
        explained = session.explained(state)
    except InputError:
        return "Cohort", "Which rows should be explained?"
    rows = f"Row {explained.labels[0]}" if len(explained) == 1 else counted(len(explained), "row")
    if isinstance(state.rows, Subspace) and sample_size(session.dataset, state.rows):
        rows += " at random"
    basis = state.question.basis
    if isinstance(basis, Audit) and len(explained) > 1:
        label = session.dataset.meanings.label(basis.feature)
        return rows, f"Do the predictions differ by {label}, and why?"
    if selected == CLASSICAL and len(explained) > 1:
        # Their mean may be the average itself.
        return rows, "What puts each of them above or below the average?"
    try:
        return rows, _why(
            explained, state.candidate(selected), session.edit_context(state, selected)
        )
    except InputError:
        return rows, "Why this prediction?"


def title(session: Session, state: WorkbenchState, selected: str) -> str:
    return ": ".join(_heading(session, state, selected))


def _logged(edit: LoggedEdit) -> LoggedEditView:
    return LoggedEditView(author=edit.author or "Somebody", at=edit.at, words=edit.words)


def _cohort_rule(n_sampled: int | None) -> str:
    if n_sampled is None:
        return "Every row that meets these conditions is explained."
    return f"The data is too large to explain whole, so {n_sampled:,} rows are drawn at random."


def header_view(
    session: Session, state: WorkbenchState, view: ViewState, viewer: Viewer
) -> HeaderView:
    rows, question = _heading(session, state, view.candidate)
    selected = state.candidate(view.candidate)
    settings = state.question.settings_for(selected)
    last = session.log.latest(1)
    cohort = None
    cohort_rule = ""
    if isinstance(state.rows, Subspace):
        cohort = subspace_view(state.rows, session.profiles, None)
        cohort_rule = _cohort_rule(sample_size(session.dataset, state.rows))
    return HeaderView(
        rows=rows,
        question=question,
        function=settings.value_function.kind,
        function_of=None if selected.value_function is None else selected.name,
        asymmetric=settings.order is not None,
        others_edit=_logged(last[0]) if last and last[0].viewer is not viewer else None,
        can_undo=viewer.history.can_undo,
        can_redo=viewer.history.can_redo,
        picked=state.rows[:_PICKS_SENT] if isinstance(state.rows, tuple) else [],
        cohort=cohort,
        cohort_rule=cohort_rule,
    )


def _description(candidate: Candidate) -> str:
    if candidate.name == CLASSICAL:
        return "Every row of the data, as SHAP compares. It always competes, and cannot be edited."
    return f"From Python: {candidate.reference}."


def _goal(question: Question, context: EditContext) -> SubspaceView | None:
    goal = question.basis.goal_condition()
    if goal is None:
        return None
    return subspace_view(Subspace(goal), context.profiles, context.own, may_hold=False)


def _settings(question: Question) -> SettingsView:
    settings = question.settings
    return SettingsView(
        function=_function(settings.value_function),
        tolerance=written(settings.tolerance),
        budget=written(settings.budget),
        min_rows=str(question.min_rows),
        intervals=settings.intervals,
        asymmetric=settings.order is not None,
    )


def editors_view(
    session: Session, state: WorkbenchState, view: ViewState, viewer: Viewer
) -> EditorsView:
    context = session.edit_context(state, view.candidate)
    suggestions = viewer.suggestions(state)
    question = state.question
    selected = state.candidate(context.selected)
    candidates, subspace = candidates_view(session, state, selected.name)
    players = session.dataset.model.players
    settings = question.settings_for(selected)
    return EditorsView(
        candidates=candidates,
        selected=selected.name,
        selected_key=session.renames.key(selected.name),
        suggestions=None if suggestions is None else suggestions_view(suggestions),
        lit=view.feature,
        subspace=subspace,
        description=_description(selected),
        own_function=_function(selected.value_function),
        graph=graph_view(state.graph, players.names, players.groups, session.dataset.meanings),
        graph_in_use=settings.order is not None or settings.value_function.kind == "causal",
        decision=decision_view(question.decision, session.profiles, state.names),
        goal=_goal(question, context),
        settings=_settings(question),
        edits=[_logged(edit) for edit in session.log.latest(_EDITS_LISTED)],
    )
