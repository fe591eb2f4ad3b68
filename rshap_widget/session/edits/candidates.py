"""Apply edits to the list of candidates."""

from rshap_widget import limits
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Compare, Condition
from rshap_widget.question.question import Candidate
from rshap_widget.question.references import Subspace
from rshap_widget.session import commands as do
from rshap_widget.session.edits.context import EditContext
from rshap_widget.session.edits.utilities import unused_name
from rshap_widget.session.opening import first_candidate
from rshap_widget.session.state import WorkbenchState


def contrast_of(state: WorkbenchState, context: EditContext) -> Condition:
    """The selected candidate's condition on the prediction, or else this row's other side."""
    reference = state.candidate(context.selected).reference
    if isinstance(reference, Subspace):
        for condition in reference.conditions:
            if isinstance(condition, Compare) and condition.column is None:
                return condition
    _, contrast = first_candidate(context.dataset, context.own)
    return contrast


def with_new_candidate(
    state: WorkbenchState, candidate: Candidate, source: str = ""
) -> WorkbenchState:
    """Add a candidate under a free name. ``source`` names the one that it is a copy of."""
    limits.WORKBENCH_CANDIDATES.check(len(state.names))
    named = candidate.replace(name=unused_name(candidate.name, state.names))
    return state.with_candidates([*state.question.candidates, named], {named.name: source})


def edit_candidates(
    state: WorkbenchState,
    command: do.AddCandidate | do.RenameCandidate | do.RemoveCandidate,
    context: EditContext,
) -> WorkbenchState:
    match command:
        case do.AddCandidate(copy_of=str(source)):
            return with_new_candidate(state, state.candidate(source), source)
        case do.AddCandidate():
            fresh = Candidate(name="candidate", reference=Subspace(contrast_of(state, context)))
            return with_new_candidate(state, fresh)
        case do.RenameCandidate():
            if not command.new.strip():
                raise InputError("A candidate needs a name.")
            return state.changing(command.name, name=command.new.strip())
        case do.RemoveCandidate():
            kept = [each for each in state.question.candidates if each.name != command.name]
            return state.with_candidates(kept, {})
