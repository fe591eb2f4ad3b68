"""Snapshots of the question: the header, and the editors."""

from typing import Literal

from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Compare
from rshap_widget.question.credences import Recourse
from rshap_widget.question.decision import Decision
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.inquiry import CLASSICAL, Candidate
from rshap_widget.question.references import GivenRows, Subspace
from rshap_widget.question.value_functions import Empirical, Marginal, ValueFunction
from rshap_widget.session import commands as do
from rshap_widget.session.board import Board
from rshap_widget.session.board_edits import Scene, goal_subspace
from rshap_widget.session.session import Session
from rshap_widget.session.typed_numbers import written
from rshap_widget.table.facts import Facts
from rshap_widget.table.selection import Selector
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


def _question(session: Session, board: Board, scene: Scene) -> tuple[str, str]:
    try:
        subject = session.subject(board)
    except InputError:
        return "Cohort", "Which rows should be explained?"
    own, reference = subject.auto_predictions.mean(), board.candidate(scene.selected).reference
    other, digits = "what these other rows get", 3
    for condition in reference.conditions if isinstance(reference, Subspace) else ():
        if (
            isinstance(condition, Compare)
            and condition.column is None
            and condition.operator not in ("==", "!=")
        ):
            selector = Selector(scene.own, scene.profiles.data)
            cut = selector.bound(scene.own[None][0], condition.value)
            digits = next((n for n in range(3, 9) if number(own, n) != number(cut, n)), 3)
            form = {">=": "{} or more", ">": "over {}", "<=": "{} or less", "<": "under {}"}[
                condition.operator
            ]
            other = other if selector.meets(condition)[0] else form.format(number(cut, 4))
    other = "the average" if scene.selected == CLASSICAL else other
    if len(subject) == 1:
        return f"Row {subject.labels[0]}", f"Why {number(own, digits)}, and not {other}?"
    return counted(len(subject), "row"), f"Why {number(own, digits)} on average, and not {other}?"


def header_view(session: Session, board: Board) -> HeaderView:
    try:
        rows, question = _question(session, board, session.scene(board))
    except InputError:
        rows, question = "Rows", "Why this prediction?"
    return HeaderView(
        rows=rows,
        question=question,
        function=board.inquiry.settings.value_function.kind,
        can_undo=session.history.can_undo,
        can_redo=session.history.can_redo,
        picked=board.rows[:_PICKS_SENT] if isinstance(board.rows, tuple) else [],
        cohort=subspace_view(board.rows, session.profiles, None)
        if isinstance(board.rows, Subspace)
        else None,
    )


def candidate_rows(session: Session, board: Board, candidate: Candidate, own: Facts) -> Facts:
    """The rows that a candidate's conditions are tested on."""
    reference, function = candidate.reference, board.inquiry.settings_for(candidate).value_function
    if not isinstance(reference, Subspace):
        return session.profiles.data
    return session.explainer.engine.resolver.selector(reference, own, function).rows


def _count(session: Session, board: Board, candidate: Candidate, own: Facts) -> int | None:
    reference = candidate.reference
    if not isinstance(reference, Subspace):
        return reference.n
    try:
        return len(
            Selector(
                candidate_rows(session, board, candidate, own), session.profiles.data, own
            ).members(reference)
        )
    except InputError:
        return None


def editors_view(session: Session, board: Board) -> EditorsView:
    scene, settings, decision = session.scene(board), board.inquiry.settings, board.inquiry.decision
    chosen, players, profiles = (
        board.candidate(scene.selected),
        session.population.model.players,
        session.profiles,
    )
    subspace = None
    if chosen.name != CLASSICAL and not isinstance(chosen.reference, GivenRows):
        try:
            rows = candidate_rows(session, board, chosen, scene.own)
        except InputError:
            rows = None
        subspace = subspace_view(chosen.reference, profiles, scene.own, rows)
    credence = decision.credence if isinstance(decision, Decision) else None
    return EditorsView(
        candidates=[
            CandidateView(
                name=c.name,
                count=subspace.count
                if subspace and c == chosen
                else _count(session, board, c, scene.own),
                editable=c.name != CLASSICAL,
            )
            for c in board.inquiry.contenders()
        ],
        selected=scene.selected,
        lit=session.gaze.feature,
        subspace=subspace,
        description=(
            "Every row of the data, as SHAP compares. It always competes, and cannot be edited."
        )
        if chosen.name == CLASSICAL
        else f"From Python: {chosen.reference}.",
        own_function=_function(chosen.value_function),
        graph=graph_view(board.graph, players.names, players.groups),
        graph_in_use=settings.order is not None
        or board.inquiry.settings_for(chosen).value_function.kind == "causal",
        decision=decision_view(decision, profiles, board.names, scene.selected),
        goal=subspace_view(goal_subspace(credence.goal), profiles, scene.own, may_hold=False)
        if isinstance(credence, Recourse)
        else None,
        settings=SettingsView(
            function=_function(settings.value_function),
            tolerance=written(settings.tolerance),
            budget=written(settings.budget),
            min_rows=str(board.inquiry.min_rows),
            intervals=settings.intervals,
            asymmetric=settings.order is not None,
        ),
    )
