"""The candidates' chips, and the conditions of the one that is selected."""

import numpy as np

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.candidates import bound_reference
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.question import CLASSICAL, Candidate
from rshap_widget.question.references import GivenRows, Subspace
from rshap_widget.session.reference_sizes import reference_sizes
from rshap_widget.session.session import Session
from rshap_widget.session.state import WorkbenchState
from rshap_widget.ui.views.cohort_counts import Sizes
from rshap_widget.ui.views.subspace import WEIGHTED, SubspaceView, subspace_view


class CandidateView(Frozen):
    name: str
    count: str
    """How many rows it has, ready to show."""
    editable: bool


def candidate_rows(
    session: Session, state: WorkbenchState, candidate: Candidate, own: Rows
) -> Rows:
    """The rows that a candidate's conditions are tested on."""
    if not isinstance(candidate.reference, Subspace):
        return session.profiles.data
    function = state.question.settings_for(candidate).value_function
    return session.explainer.engine.resolver.selector(candidate.reference, own, function).rows


def _cohort_sizes(
    session: Session, state: WorkbenchState, candidate: Candidate, explained: ExplainedRows
) -> Sizes | None:
    """``None`` where all explained rows share one reference, or the conditions are at fault."""
    reference = candidate.reference
    if len(explained) == 1 or not isinstance(reference, Subspace) or not reference.own_columns():
        return None
    function = state.question.settings_for(candidate).value_function
    resolver = session.explainer.engine.resolver
    try:
        counted = session.profiles.reference_sizes.get(
            (reference, explained, function),
            lambda: reference_sizes(reference, explained, resolver, function),
        )
    except InputError:
        return None
    return Sizes(counted, len(explained))


def _count(
    session: Session, state: WorkbenchState, candidate: Candidate, explained: ExplainedRows
) -> str:
    reference = candidate.reference
    if not isinstance(reference, Subspace):
        positions = bound_reference(candidate, session.given).positions
        if positions is None:
            return f"{reference.n:,}"
        return f"{len(session.dataset.take(positions).counted()):,}"
    sizes = _cohort_sizes(session, state, candidate, explained)
    if sizes is not None:
        return sizes.span("–")
    own = explained.take(slice(1))
    try:
        rows = candidate_rows(session, state, candidate, own)
        return f"{len(Selector(rows, session.profiles.data, own).members(reference)):,}"
    except InputError:
        return "?"


def _for_cohort(view: SubspaceView, sizes: Sizes | None, example: str) -> SubspaceView:
    """Leave out, or put a name to, all that is true of the first explained row alone."""
    cards = []
    for card in view.cards:
        histogram = None if card.histogram is None else card.histogram.replace(own=None)
        levels = [level.replace(own=False) for level in card.levels]
        cost = card.cost if sizes is None else None
        cards.append(card.replace(own="", histogram=histogram, levels=levels, cost=cost))
    if sizes is None:
        return view.replace(cards=cards)
    relax = None if sizes.counted.any() else view.relax
    weighting = WEIGHTED if view.weighting else ""
    cohort = sizes.view(example)
    return view.replace(cards=cards, relax=relax, cohort=cohort, share="", weighting=weighting)


def _conditions(
    session: Session, state: WorkbenchState, candidate: Candidate, explained: ExplainedRows
) -> SubspaceView | None:
    if candidate.name == CLASSICAL or isinstance(candidate.reference, GivenRows):
        return None
    own = explained.take(slice(1))
    try:
        rows = candidate_rows(session, state, candidate, own)
    except InputError:
        rows = None
    view = subspace_view(candidate.reference, session.profiles, own, rows)
    if len(explained) == 1:
        return view
    sizes = _cohort_sizes(session, state, candidate, explained)
    return _for_cohort(view, sizes, f"row {explained.labels[0]}")


def candidates_view(
    session: Session, state: WorkbenchState, selected: str
) -> tuple[list[CandidateView], SubspaceView | None]:
    try:
        explained = session.explained(state)
    except InputError:  # While the cohort is empty or too large, candidates can still be edited.
        explained = ExplainedRows.at(session.dataset, np.array([0]))
    subspace = _conditions(session, state, state.candidate(selected), explained)
    chips = []
    for candidate in state.question.contenders():
        if candidate.name == selected and subspace and not (subspace.cohort or subspace.problem):
            count = f"{subspace.count:,}"
        else:
            count = _count(session, state, candidate, explained)
        editable = candidate.name != CLASSICAL
        chips.append(CandidateView(name=candidate.name, count=count, editable=editable))
    return chips, subspace
