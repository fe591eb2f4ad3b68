"""The candidates' chips, and the conditions of the one that is selected."""

from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.question import CLASSICAL, Candidate
from rshap_widget.question.references import GivenRows, Subspace
from rshap_widget.session.session import Session
from rshap_widget.session.state import WorkbenchState
from rshap_widget.ui.views.subspace import SubspaceView, subspace_view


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


def _count(session: Session, state: WorkbenchState, candidate: Candidate, own: Rows) -> int | None:
    reference = candidate.reference
    if not isinstance(reference, Subspace):
        return reference.n
    try:
        rows = candidate_rows(session, state, candidate, own)
        return len(Selector(rows, session.profiles.data, own).members(reference))
    except InputError:
        return None


def _conditions(
    session: Session, state: WorkbenchState, candidate: Candidate, own: Rows
) -> SubspaceView | None:
    if candidate.name == CLASSICAL or isinstance(candidate.reference, GivenRows):
        return None
    try:
        rows = candidate_rows(session, state, candidate, own)
    except InputError:
        rows = None
    return subspace_view(candidate.reference, session.profiles, own, rows)


def candidates_view(
    session: Session, state: WorkbenchState, selected: str
) -> tuple[list[CandidateView], SubspaceView | None]:
    try:
        own = session.explained(state).take(slice(1))
    except InputError:  # A cohort that is empty or too large can still be edited.
        own = session.dataset.take(slice(1))
    subspace = _conditions(session, state, state.candidate(selected), own)
    chips = []
    for candidate in state.question.contenders():
        count = _count(session, state, candidate, own)
        text = "?" if count is None else f"{count:,}"
        chips.append(
            CandidateView(name=candidate.name, count=text, editable=candidate.name != CLASSICAL)
        )
    return chips, subspace
