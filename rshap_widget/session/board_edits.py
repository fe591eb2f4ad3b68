"""The one function through which every edit reaches a board."""

from dataclasses import dataclass
from typing import Any

from rshap_widget import limits
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import AllOf, Between, Compare, Condition
from rshap_widget.question.credences import Recourse
from rshap_widget.question.decision import Decision
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.inquiry import Candidate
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
from rshap_widget.session.board import Board
from rshap_widget.session.decision_edits import Surroundings, edit_decision
from rshap_widget.session.graph_edits import edit_graph
from rshap_widget.session.opening import other_side
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.subspace_edits import edit_reference, edit_subspace
from rshap_widget.session.table_edits import unused_name
from rshap_widget.session.typed_numbers import read_number, read_whole
from rshap_widget.shapley.population import Population
from rshap_widget.table.causes import Causes
from rshap_widget.table.facts import Facts


@dataclass(frozen=True)
class Scene:
    """What an edit is made against."""

    population: Population
    profiles: Profiles
    own: Facts
    """The first explained row."""
    selected: str


def goal_subspace(goal: Condition) -> Subspace:
    return Subspace(conditions=goal.parts if isinstance(goal, AllOf) else (goal,))


def edit_goal(
    decision: Any, edit: do.SubspaceEdit, profiles: Profiles, own: Facts | None
) -> Decision:
    if not isinstance(decision, Decision) or not isinstance(decision.credence, Recourse):
        raise InputError("The decision has changed, and has no goal now.")
    goal = edit_subspace(goal_subspace(decision.credence.goal), edit, profiles, own)
    if not goal.conditions or goal.held or goal.nearest or goal.shuffle:
        raise InputError("A goal is one or more conditions.")
    whole = AllOf(parts=goal.conditions) if goal.conditions[1:] else goal.conditions[0]
    return decision.replace(credence=decision.credence.replace(goal=whole))


def _contrast(board: Board, scene: Scene) -> Condition:
    """The selected candidate's condition on the prediction, or else this row's other side."""
    reference = board.candidate(scene.selected).reference
    conditions = reference.conditions if isinstance(reference, Subspace) else ()
    on_prediction = (c for c in conditions if isinstance(c, Compare) and c.column is None)
    return next(on_prediction, other_side(scene.population, scene.own.predictions()[0])[1])


def _with_subspace(board: Board, command: do.EditSubspace, scene: Scene) -> Board:
    if command.target == "goal":
        return board.asking(
            decision=edit_goal(board.inquiry.decision, command.edit, scene.profiles, scene.own)
        )
    if command.target == "cohort":
        if not isinstance(board.rows, Subspace):
            raise InputError("The rows are no longer a cohort.")
        return board.model_copy(
            update={"rows": edit_subspace(board.rows, command.edit, scene.profiles, None)}
        )
    reference = board.candidate(command.name).reference
    if isinstance(reference, GivenRows):
        raise InputError("These rows were given from Python, and have no conditions to edit.")
    return board.changing(
        command.name, reference=edit_reference(reference, command.edit, scene.profiles, scene.own)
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


def _with_value_function(board: Board, command: do.SetValueFunction) -> Board:
    settings = board.inquiry.settings
    if command.candidate is None:
        return board.asking(
            settings=settings.replace(
                value_function=_value_function(settings.value_function, command, board.graph)
                or MARGINAL
            )
        )
    old = board.inquiry.settings_for(board.candidate(command.candidate)).value_function
    return board.changing(
        command.candidate, value_function=_value_function(old, command, board.graph)
    )


def _with_settings(board: Board, command: do.SetSettings) -> Board:
    changes: dict[str, Any] = command.model_dump(include={"intervals"}, exclude_none=True)
    if command.tolerance is not None:
        changes["tolerance"] = read_number(command.tolerance)
    if command.budget is not None:
        changes["budget"] = read_whole(command.budget) if command.budget.strip() else None
    if command.asymmetric is not None:
        changes["order"] = board.graph if command.asymmetric else None
    min_rows = board.inquiry.min_rows if command.min_rows is None else read_whole(command.min_rows)
    return board.asking(settings=board.inquiry.settings.replace(**changes), min_rows=min_rows)


def _with_row(board: Board, command: do.PickRow, scene: Scene) -> Board:
    if command.position >= len(scene.population.index):
        raise InputError(f"The data has no row at position {command.position}.")
    picked = set(board.rows) if command.add and isinstance(board.rows, tuple) else set()
    return board.model_copy(
        update={"rows": tuple(sorted(picked ^ {command.position})) or (command.position,)}
    )


def _as_cohort(board: Board, scene: Scene) -> Board:
    """Start from the rows whose predictions are nearest to this row's."""
    if isinstance(board.rows, Subspace):
        return board
    scores, own = scene.population.facts.predictions(), scene.own.predictions()[0]
    nearest = scores[abs(scores - own).argsort()[: min(100, max(2, len(scores) // 10))]]
    profile = scene.profiles[None]
    margin = (profile.span[1] - profile.span[0]) / 200
    ends = [float(f"{end:.4g}") for end in (nearest.min() - margin, nearest.max() + margin)]
    return board.model_copy(
        update={"rows": Subspace(Between(column=None, low=ends[0], high=ends[1]))}
    )


def with_new_candidate(board: Board, candidate: Candidate, source: str = "") -> Board:
    limits.WORKBENCH_CANDIDATES.check(len(board.names))
    named = candidate.replace(name=unused_name(candidate.name, board.names))
    return board.with_candidates([*board.inquiry.candidates, named], {named.name: source})


def apply(board: Board, command: do.Edit, scene: Scene) -> tuple[Board, str]:
    """The board after an edit, and anything that the user should be told about it."""
    players = scene.population.model.players
    match command:
        case do.EditDecision():
            around = Surroundings(scene.profiles, players, board.names, _contrast(board, scene))
            decision, notice = edit_decision(board.inquiry.decision, command.edit, around)
            return board.asking(decision=decision), notice
        case do.EditSubspace():
            board = _with_subspace(board, command, scene)
        case do.EditGraph():
            board = board.with_graph(edit_graph(board.graph, command.edit, players.names))
            Causes.of(board.graph, players)
        case do.PickRow():
            board = _with_row(board, command, scene)
        case do.UseCohort():
            board = _as_cohort(board, scene)
        case do.AddCandidate(copy_of=str(source)):
            board = with_new_candidate(board, board.candidate(source), source)
        case do.AddCandidate():
            board = with_new_candidate(
                board, Candidate(name="candidate", reference=Subspace(_contrast(board, scene)))
            )
        case do.RenameCandidate():
            if not command.new.strip():
                raise InputError("A candidate needs a name.")
            board = board.changing(command.name, name=command.new.strip())
        case do.RemoveCandidate():
            board = board.with_candidates(
                [each for each in board.inquiry.candidates if each.name != command.name], {}
            )
        case do.SetValueFunction():
            board = _with_value_function(board, command)
        case do.SetSettings():
            board = _with_settings(board, command)
    return board, ""
