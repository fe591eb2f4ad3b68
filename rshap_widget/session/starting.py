"""Start a session from a workbench's arguments, or from a saved review."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.decide.candidates import read_candidates
from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.planning import Planning
from rshap_widget.question.question import Question, Settings
from rshap_widget.question.value_functions import MARGINAL, checked
from rshap_widget.review.anchors import graphs_in
from rshap_widget.review.recording import explained_rows_of
from rshap_widget.review.review import Review
from rshap_widget.session.cases import first_shown, opening_state
from rshap_widget.session.chosen_rows import ChosenRows, positions_of
from rshap_widget.session.edits.graph import EMPTY
from rshap_widget.session.opening import first_candidate, first_row, implied_goal
from rshap_widget.session.plan_goal import stated_goal
from rshap_widget.session.session import Session
from rshap_widget.session.state import WorkbenchState


def _require_explainer(explainer: object) -> None:
    if not isinstance(explainer, Explainer):
        raise InputError("A workbench takes an Explainer: rs.Workbench(rs.Explainer(model, data)).")


def start(
    explainer: Explainer,
    rows: Any = None,
    candidates: Any = None,
    decision: Any = None,
    value_function: Any = None,
) -> Session:
    _require_explainer(explainer)
    dataset = explainer.engine.dataset
    if rows is None:
        dataset.model.require_unchanged()
        explained = ExplainedRows.at(dataset, np.array([first_row(dataset)]))
    else:
        explained = ExplainedRows.read(dataset, rows)
    settings = Settings(value_function=checked(value_function or MARGINAL))
    question = Question(settings=settings, decision=decision).with_goal(dataset.meanings.goal)
    has_own_candidates = candidates is not None
    if not has_own_candidates:
        name, contrast = first_candidate(dataset, explained)
        goal = question.basis.goal_condition()
        candidates = {name: contrast} if goal is None else {"at the goal": goal}
    listed, given = read_candidates(candidates, explained)
    question = question.replace(candidates=listed)
    state = WorkbenchState(
        rows=positions_of(explained),
        question=question,
        graph=next(iter(graphs_in(question)), EMPTY),
        planning=Planning.of(question),
    )
    if has_own_candidates and listed and stated_goal(state, dataset.meanings) is None:
        goal = implied_goal(dataset, explained, listed[0])
        state = state.replace(planning=state.planning.replace(goal=goal))
    return Session(explainer, ChosenRows(explained), state, given)


def resume(path: Path, explainer: Explainer, references: Any = None) -> Session:
    """The seed is the file's, and so are the meanings unless the explainer has its own."""
    _require_explainer(explainer)
    review = Review.load(path)
    case = review.case
    explainer = explainer.seeded(case.setup.seed)
    is_told = explainer.engine.dataset.meanings.is_blank and case.wording is not None
    if is_told:
        explainer = explainer.told(case.meanings)
    rows = ChosenRows(explained_rows_of(case, explainer.engine.dataset))
    _, given = read_candidates(references or {}, rows.first)
    session = Session(explainer, rows, opening_state(case, rows), given)
    session.from_file = "seed and meanings" if is_told else "seed"
    session.tracker.open(rows.case(session.state), review, path)
    session.active.view = replace(session.active.view, candidate=first_shown(review, session.state))
    return session
