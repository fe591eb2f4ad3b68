"""The workbench's snapshot of the case on screen, and of its file."""

from rshap_widget.question.frozen import Frozen
from rshap_widget.session.reviewing import own_path
from rshap_widget.session.session import Session
from rshap_widget.ui.views.review import ReviewView, review_view


class FileView(Frozen):
    case: str
    title: str
    purpose: str
    review: ReviewView | None
    problem: str
    """Why there is no review of what is on screen."""
    path: str
    trouble: str
    """What has become of the file since it was saved."""
    unsaved: bool


def file_view(session: Session, problem: str) -> FileView:
    state = session.state
    key = session.rows.case(state)
    notes = state.notes_on(key)
    file = session.tracker.files.get(key)
    outdated = bool(problem) or session.tracker.is_behind(state)
    return FileView(
        case=key,
        title=notes.title,
        purpose=notes.purpose,
        review=None if file is None else review_view(file.review, outdated=outdated),
        problem=problem,
        path=own_path(session),
        trouble="" if file is None else file.trouble,
        unsaved=file is None or not file.is_saved or outdated,
    )
