"""Answer a browser's request to a workbench."""

from typing import Any

from rshap_widget.data.selection import Selector
from rshap_widget.decide.candidates import bound_reference
from rshap_widget.errors import InputError, unknown
from rshap_widget.question.references import Subspace
from rshap_widget.session import commands as do
from rshap_widget.session import reviewing
from rshap_widget.session.script import script
from rshap_widget.session.session import Session
from rshap_widget.session.viewer import Viewer
from rshap_widget.ui.tabs import TABS
from rshap_widget.ui.views.candidates import candidate_rows
from rshap_widget.ui.views.letter import letter_reply
from rshap_widget.ui.views.levels import find_levels
from rshap_widget.ui.views.plan_try import try_values
from rshap_widget.ui.views.rows import RowFinder, RowPage
from rshap_widget.ui.views.suggestions import suggestions_view
from rshap_widget.wording import number


def _rows(session: Session, finder: RowFinder, query: do.FindRows) -> RowPage:
    if query.candidate is None:
        return finder.page(query, session.profiles.data)
    state = session.state
    candidate = state.candidate(query.candidate)
    own = session.rows.explained_or_first(state).take(slice(1))
    rows = candidate_rows(session, state, candidate, own)
    members = bound_reference(candidate, session.given).positions
    if isinstance(candidate.reference, Subspace):
        members = Selector(rows, session.profiles.data, own).members(candidate.reference)
    if members is None:
        raise InputError("These rows are not from the data.")
    return finder.page(query, rows, members)


def _sampler_report(session: Session, viewer: Viewer) -> str:
    state, view, _ = session.seen_by(viewer)
    reference = bound_reference(state.candidate(view.candidate), session.given)
    table = session.explainer.compare_samplers(reference, row=session.explained(state))
    return "\n".join(f"{name}: {_sampler_score(row)}" for name, row in table.iterrows())


def _sampler_score(row: Any) -> str:
    if row.note:
        return str(row.note)
    score = f"{number(row.mse)} ± {number(row.standard_error, 2)}"
    return f"{score} (as good as any)" if row.as_good_as_best else score


def _fetch(session: Session, viewer: Viewer, what: str) -> str:
    if what == "code":
        return script(session, viewer)
    if what == "compare_samplers":
        return _sampler_report(session, viewer)
    if what == "verify":
        return reviewing.verify(session)
    file = session.settled_review()
    file.select(viewer.view.candidate)
    return file.review.to_html() if what == "report" else file.review.to_json()


def _check_tabs(look: do.Look) -> None:
    for tab, tabs in ((look.attribution, TABS["attribution"]), (look.reward, TABS["reward"])):
        if tab is not None and tab not in tabs:
            raise unknown("chart", tab, tabs)


def _on_review(
    session: Session, viewer: Viewer, command: do.Save | do.OpenFile | do.Restore | do.Remark
) -> str:
    notice = ""
    match command:
        case do.Save():
            notice = reviewing.save(session, command, viewer.view.candidate)
        case do.OpenFile():
            notice = session.open(reviewing.path_for(command.path, session), viewer)
        case do.Restore():
            notice = session.restore(command.kept, viewer)
        case _:
            reviewing.remark(session, command)
    session.on_review()
    return notice


def answer(
    session: Session, viewer: Viewer, finder: RowFinder, request: do.Request
) -> dict[str, Any]:
    """The fields of the reply."""
    command = session.renames.up_to_date(request.command)
    if isinstance(command, do.Look):
        _check_tabs(command)
    match command:
        case do.Join():
            return {}
        case do.FindRows():
            return {"rows": _rows(session, finder, command)}
        case do.FindLevels():
            return {"levels": find_levels(session.profiles[command.column], command.search)}
        case do.Suggest():
            return {"suggestions": suggestions_view(session.suggest(command, viewer))}
        case do.TryValues():
            state = session.state
            return {"tried": try_values(command, state, session.explained(state), session.profiles)}
        case do.ShowLetter() | do.ZipLetters():
            return letter_reply(session, command)
        case do.Fetch():
            return {"text": _fetch(session, viewer, command.do)}
        case (
            do.Save()
            | do.OpenFile()
            | do.Restore()
            | do.AddComment()
            | do.ResolveComment()
            | do.Sign()
        ):
            return {"notice": _on_review(session, viewer, command)}
        case _:
            return session.handle(command, viewer, request.gesture)
