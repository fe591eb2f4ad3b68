"""What people do with a session's review: remark on it, save it, and check its file."""

from pathlib import Path

from rshap_widget.decide.candidates import bound_reference
from rshap_widget.errors import InputError
from rshap_widget.review.review import Review
from rshap_widget.session import commands as do
from rshap_widget.session.case_file import CaseFile
from rshap_widget.session.session import Session
from rshap_widget.wording import joined

_CHANGES_LISTED = 5


def _require_case(session: Session, shown: str) -> None:
    if shown and shown != session.rows.case(session.state):
        raise InputError("Other rows have been picked just now. Go back to those, or try again.")


def path_for(typed: str, session: Session) -> Path:
    """A page served by Voilà has visitors who may not read or write wherever they like."""
    if not typed.strip():
        raise InputError("Give the file a name.")
    path = Path(typed.strip().removesuffix(".rshap") + ".rshap")
    for file in list(session.tracker.files.values()):
        if file.path is not None and path.resolve() == file.path.resolve():
            return file.path
    if not path.resolve().is_relative_to(Path.cwd().resolve()):
        raise InputError("Use the notebook's folder or one below it. Only Python reaches others.")
    return path


def own_path(session: Session) -> str:
    """That of the file of the case on screen, or the name that it would get."""
    state = session.state
    file = session.tracker.files.get(session.rows.case(state))
    return session.rows.file_name(state) if file is None or file.path is None else str(file.path)


def save(session: Session, command: do.Save, selected: str) -> str:
    file = session.settled_review()
    with session.tracker.lock:
        _require_case(session, command.case)
        file.select(selected)
        return file.save(
            path_for(own_path(session) if command.path is None else command.path, session)
        )


def remark(session: Session, command: do.Remark) -> None:
    """A comment need not wait for a new result, but a signature must."""
    if isinstance(command, do.AddComment):
        _require_case(session, command.case)
    is_signature = isinstance(command, do.Sign)
    if is_signature and (session.busy or not session.has_groups):
        raise InputError("The results are still being worked out. Sign once they are in.")
    file = session.tracker.files.get(session.rows.case(session.state))
    if file is None or is_signature or session.has_answer:
        file = session.settled_review()
    session.tracker.remark(file, command)


def _standing(stored: Review) -> str:
    signers = [each.author for each in stored.signatures if each.current]
    return f"signed by {joined(signers)}" if signers else "unsigned"


def _saved_file(session: Session) -> tuple[CaseFile, Review, Path]:
    file = session.tracker.files.get(session.rows.case(session.state))
    if file is None or file.path is None or file.saved is None:
        raise InputError("There is no saved file to check yet.")
    return file, file.saved, file.path


def verify(session: Session) -> str:
    """Check the file as it is now, and say which version that is."""
    file, saved, path = _saved_file(session)
    try:
        stored = Review.load(path)
    except FileNotFoundError:
        raise InputError(f"{path.name} is no longer there, so nothing was checked.") from None
    given = session.given
    references = {
        candidate.name: bound_reference(candidate, given)
        for candidate in stored.case.inquiry.candidates
        if candidate.reference.kind == "given" and candidate.reference.fingerprint in given
    }
    verification = stored.verify(session.explainer, references=references)
    if stored.digest != saved.digest:
        changes = list(saved.diff(stored))[:_CHANGES_LISTED]
        faults = [] if verification.ok else [str(verification)]
        opening = f"{path.name} has been changed since this workbench last saved or opened it."
        raise InputError("\n".join([opening, *changes, *faults]))
    lines = [f"Version {stored.version} in {path.name}, {_standing(stored)}.", str(verification)]
    if session.tracker.is_behind(session.state) or stored.digest != file.review.digest:
        lines.append("What is on screen is not that version, and was not checked.")
    return "\n".join(lines)
