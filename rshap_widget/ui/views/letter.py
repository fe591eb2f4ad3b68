"""The letter of one explained row, as ``Explainer.notices`` writes it, and all of them as a zip."""

import base64
import io
import zipfile
from typing import Any

import numpy as np

from rshap_widget import limits
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.errors import InputError
from rshap_widget.notice.files import file_stems
from rshap_widget.notice.notices import Notices
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.session import commands as do
from rshap_widget.session.messages import on_screen
from rshap_widget.session.plan_goal import function_for_plans
from rshap_widget.session.session import Session
from rshap_widget.session.state import WorkbenchState
from rshap_widget.wording import counted, joined

_FLAGS_IN_WORDS = {
    "protected": "Protected, and given as a reason",
    "protected_negligible": "Protected, and counts against them too little to be a reason",
    "hidden": "The same throughout the comparison, and so never given as a reason",
    "unseen": "Has a level that the data lacks",
}


class LetterView(Frozen):
    row: int
    n_rows: int
    label: str
    why_none: str = ""
    is_refused: bool = False
    """Whether no letter can be written, as against none being due."""
    text: str = ""
    html: str = ""
    file: str = ""
    """The name to download it under, without a suffix."""
    flags: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()


def _notices(session: Session, state: WorkbenchState, rows: ExplainedRows) -> Notices:
    return session.explainer.notices(rows, state.planning.changes or None)


def _flags(notices: Notices) -> list[str]:
    record = notices.record
    label = record.rows.dataset.meanings.label
    flagged = record.flagged(0)
    flags = [
        f"{words}: {joined([label(name) for name in flagged[flag]])}."
        for flag, words in _FLAGS_IN_WORDS.items()
        if flagged[flag]
    ]
    return flags + [on_screen(note) for note in record.row_notes().distinct()]


def _left_aside(state: WorkbenchState, session: Session) -> list[str]:
    """What the Plan tab goes by, and a letter does not."""
    planning = state.planning
    parts = []
    if planning.goal not in (None, session.dataset.meanings.goal):
        parts.append("its own goal")
    if planning.max_changes is not None:
        parts.append("its limit on the number of changes")
    if function_for_plans(state) != MARGINAL:
        parts.append("effects downstream")
    return parts


def _remarks(notices: Notices, state: WorkbenchState, session: Session) -> list[str]:
    size = counted(notices.record.comparison.size, "row")
    remarks = [
        f"Whichever candidate is selected, reasons are against {notices.comparison}: {size}."
    ]
    left_aside = _left_aside(state, session)
    if not state.planning.changes:
        remarks.append("To add what would change the decision, tick features in the Plan tab.")
    elif left_aside:
        remarks.append(
            f"The letter takes the Plan tab’s changes, but not {joined(left_aside, 'or')}."
        )
    return [*remarks, "This is not legal advice."]


def _letter_view(session: Session, command: do.ShowLetter) -> LetterView:
    state = session.state
    explained = session.explained(state)
    row = min(command.row, len(explained) - 1)
    view = LetterView(row=row, n_rows=len(explained), label=str(explained.labels[row]))
    try:
        notices = _notices(session, state, explained.only(np.array([row])))
    except InputError as error:
        return view.replace(why_none=on_screen(error), is_refused=True)
    [notice] = notices
    if not notice:
        return view.replace(why_none=f"Row {view.label} meets the goal, so it gets no letter.")
    return view.replace(
        text=notice.text,
        html=notice.html,
        file=file_stems({row: notice.label})[row],
        flags=_flags(notices),
        remarks=_remarks(notices, state, session),
    )


def _zipped(session: Session) -> dict[str, Any]:
    """What ``save`` would write, in base64, and its summary."""
    state = session.state
    explained = session.explained(state)
    limits.ZIPPED_LETTERS.check(len(explained))
    notices = _notices(session, state, explained)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in notices.files().items():
            archive.writestr(name, content)
    return {"text": base64.b64encode(packed.getvalue()).decode(), "notice": notices.summary()}


def letter_reply(session: Session, command: do.ShowLetter | do.ZipLetters) -> dict[str, Any]:
    """The fields of the reply."""
    if isinstance(command, do.ZipLetters):
        return _zipped(session)
    return {"letter": _letter_view(session, command)}
