"""Snapshots of the question: the header, and the editors."""

from typing import Literal

from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Compare
from rshap_widget.question.credences import Recourse
from rshap_widget.question.decision import Decision
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.question import CLASSICAL, Candidate
from rshap_widget.question.references import GivenRows, Subspace
from rshap_widget.question.value_functions import Empirical, Marginal, ValueFunction
from rshap_widget.session import commands as do
from rshap_widget.session.edits.apply import EditContext
from rshap_widget.session.parsing.numbers import written
from rshap_widget.session.session import Session
from rshap_widget.session.state import WorkbenchState
from rshap_widget.ui.views.decision import DecisionView, decision_view
from rshap_widget.ui.views.graph import GraphView, graph_view
from rshap_widget.ui.views.subspace import SubspaceView, subspace_view
from rshap_widget.wording import counted, number

_PICKS_SENT = 200


class FunctionView(Frozen):
    kind: do.FunctionKind | Literal["shared"]
    samplers: list[str] = []
    sigma: str = ""
    eta: str = ""


class HeaderView(Frozen):
    rows: str
    question: str
    function: do.FunctionKind
    can_undo: bool
    can_redo: bool
    picked: list[int]
    cohort: SubspaceView | None


class CandidateView(Frozen):
    name: str
    count: int | None
    editable: bool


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


def _function(function: ValueFunction | None) -> FunctionView:
    if function is None or isinstance(function, Marginal):
        return FunctionView(kind="shared" if function is None else "marginal")
    tuned = next((each for each in function.samplers if isinstance(each, Empirical)), Empirical())
    names = ["empirical" if isinstance(each, Empirical) else each for each in function.samplers]
    return FunctionView(
        kind=function.kind, samplers=names, sigma=written(tuned.sigma), eta=written(tuned.eta)
    )


def _question(
    session: Session, state: WorkbenchState, edit_context: EditContext
) -> tuple[str, str]:
    try:
        explained = session.explained(state)
    except InputError:
        return "Cohort", "Which rows should be explained?"
    own, reference = (
        explained.auto_predictions.mean(),
        state.candidate(edit_context.selected).reference,
    )
    other, digits = "what these other rows get", 3
    for condition in reference.conditions if isinstance(reference, Subspace) else ():
        if (
            isinstance(condition, Compare)
            and condition.column is None
            and condition.operator not in ("==", "!=")
        ):
            selector = Selector(edit_context.own, edit_context.profiles.data)
            cut = selector.bound(edit_context.own[None][0], condition.value)
            digits = next((n for n in range(3, 9) if number(own, n) != number(cut, n)), 3)
            form = {">=": "{} or more", ">": "over {}", "<=": "{} or less", "<": "under {}"}[
                condition.operator
            ]
            other = other if selector.meets(condition)[0] else form.format(number(cut, 4))
    other = "the average" if edit_context.selected == CLASSICAL else other
    if len(explained) == 1:
        return f"Row {explained.labels[0]}", f"Why {number(own, digits)}, and not {other}?"
    return counted(len(explained), "row"), f"Why {number(own, digits)} on average, and not {other}?"


def header_view(session: Session, state: WorkbenchState) -> HeaderView:
    try:
        rows, question = _question(session, state, session.edit_context(state))
    except InputError:
        rows, question = "Rows", "Why this prediction?"
    return HeaderView(
        rows=rows,
        question=question,
        function=state.question.settings.value_function.kind,
        can_undo=session.history.can_undo,
        can_redo=session.history.can_redo,
        picked=state.rows[:_PICKS_SENT] if isinstance(state.rows, tuple) else [],
        cohort=subspace_view(state.rows, session.profiles, None)
        if isinstance(state.rows, Subspace)
        else None,
    )


def candidate_rows(
    session: Session, state: WorkbenchState, candidate: Candidate, own: Rows
) -> Rows:
    """The rows that a candidate's conditions are tested on."""
    reference, function = candidate.reference, state.question.settings_for(candidate).value_function
    if not isinstance(reference, Subspace):
        return session.profiles.data
    return session.explainer.engine.resolver.selector(reference, own, function).rows


def _count(session: Session, state: WorkbenchState, candidate: Candidate, own: Rows) -> int | None:
    reference = candidate.reference
    if not isinstance(reference, Subspace):
        return reference.n
    try:
        return len(
            Selector(
                candidate_rows(session, state, candidate, own), session.profiles.data, own
            ).members(reference)
        )
    except InputError:
        return None


def editors_view(session: Session, state: WorkbenchState) -> EditorsView:
    edit_context, settings, decision = (
        session.edit_context(state),
        state.question.settings,
        state.question.decision,
    )
    chosen, players, profiles = (
        state.candidate(edit_context.selected),
        session.dataset.model.players,
        session.profiles,
    )
    subspace = None
    if chosen.name != CLASSICAL and not isinstance(chosen.reference, GivenRows):
        try:
            rows = candidate_rows(session, state, chosen, edit_context.own)
        except InputError:
            rows = None
        subspace = subspace_view(chosen.reference, profiles, edit_context.own, rows)
    credence = decision.credence if isinstance(decision, Decision) else None
    return EditorsView(
        candidates=[
            CandidateView(
                name=c.name,
                count=subspace.count
                if subspace and c == chosen
                else _count(session, state, c, edit_context.own),
                editable=c.name != CLASSICAL,
            )
            for c in state.question.contenders()
        ],
        selected=edit_context.selected,
        lit=session.view_state.feature,
        subspace=subspace,
        description=(
            "Every row of the data, as SHAP compares. It always competes, and cannot be edited."
        )
        if chosen.name == CLASSICAL
        else f"From Python: {chosen.reference}.",
        own_function=_function(chosen.value_function),
        graph=graph_view(state.graph, players.names, players.groups),
        graph_in_use=settings.order is not None
        or state.question.settings_for(chosen).value_function.kind == "causal",
        decision=decision_view(decision, profiles, state.names, edit_context.selected),
        goal=subspace_view(Subspace(credence.goal), profiles, edit_context.own, may_hold=False)
        if isinstance(credence, Recourse)
        else None,
        settings=SettingsView(
            function=_function(settings.value_function),
            tolerance=written(settings.tolerance),
            budget=written(settings.budget),
            min_rows=str(state.question.min_rows),
            intervals=settings.intervals,
            asymmetric=settings.order is not None,
        ),
    )
