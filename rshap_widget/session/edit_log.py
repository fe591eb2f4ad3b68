"""Who changed what, in words."""

from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, TypeAlias

from rshap_widget.data.dataset import Dataset
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.references import Subspace
from rshap_widget.review.choices import heading_choices, question_choices, row_labels
from rshap_widget.session.chosen_rows import ChosenRows
from rshap_widget.session.edits.decision import kind_of
from rshap_widget.session.renames import renamed_between
from rshap_widget.session.state import WorkbenchState
from rshap_widget.session.viewer import Viewer

Place: TypeAlias = Literal[
    "", "candidates", "plan", "groups", "graph", "decision", "settings", "review"
]
"""The tab that shows an edit; blank for the header."""

UNNAMED = "somebody with no name"
_EDITS_KEPT = 1000
_CHANGES_TOLD = 3
_LONGEST_VALUE = 160


def _rows(state: WorkbenchState, dataset: Dataset, words: Meanings) -> dict[str, str]:
    if state.rows is None:
        return {"Rows explained": "those given from Python"}
    if isinstance(state.rows, Subspace):
        return {"Rows explained": "a cohort", "Cohort": words.in_words(state.rows)}
    return {"Rows explained": row_labels(dataset.index[list(state.rows)].tolist())}


def _choices(state: WorkbenchState, case: str, dataset: Dataset, words: Meanings) -> dict[str, str]:
    """Under the names that a review gives them."""
    listed = _rows(state, dataset, words) | {"Decision": kind_of(state.question.decision)}
    if state.graph.components:
        listed["Causal order"] = str(state.graph)
    notes = state.notes_on(case)
    listed |= heading_choices(notes.title, notes.purpose) | state.planning.choices(words)
    grouping = state.groups.asked(state.planning.changes)
    if grouping is not None:
        listed |= grouping.choices(words)
    return listed | question_choices(state.question, words)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _change(subject: str, old: str | None, new: str | None) -> str:
    if new is None:
        return f"{subject}: removed."
    if old is None:
        return f"{subject}: {_short(new)} (new)."
    return f"{subject}: now {_short(new)} (was {_short(old)})."


def in_words(before: WorkbenchState, after: WorkbenchState, case: str, dataset: Dataset) -> str:
    for old_name, new_name in renamed_between(before.names, after.names).items():
        if before.candidate(old_name).reference == after.candidate(new_name).reference:
            return f"Candidate {old_name!r}: now called {new_name!r}."
    old, new = (_choices(state, case, dataset, dataset.meanings) for state in (before, after))
    changes = [
        _change(subject, old.get(subject), new.get(subject))
        for subject in old | new
        if old.get(subject) != new.get(subject)
    ]
    if old["Decision"] != new["Decision"]:
        changes = [_change("Decision", old["Decision"], new["Decision"])]
    if len(changes) > _CHANGES_TOLD:
        changes[_CHANGES_TOLD:] = [f"And {len(changes) - _CHANGES_TOLD:,} more."]
    return " ".join(changes) or "A setting that the answer does not use."


def place_of(before: WorkbenchState, after: WorkbenchState) -> Place:
    old, new = before.question, after.question
    if before.rows != after.rows:
        return ""
    if before.graph != after.graph:
        return "graph"
    if old.candidates != new.candidates and old.decision == new.decision:
        return "candidates"
    if before.names != after.names:
        return "candidates"
    if old.decision != new.decision:
        return "decision"
    if before.groups != after.groups:
        return "groups"
    if before.notes != after.notes:
        return "review"
    return "plan" if before.planning != after.planning else "settings"


@dataclass(frozen=True, eq=False)
class LoggedEdit:
    viewer: Viewer
    author: str
    """Their name at the time."""
    at: str
    before: WorkbenchState
    after: WorkbenchState
    gesture: str | None
    case: str
    dataset: Dataset

    @cached_property
    def words(self) -> str:
        return in_words(self.before, self.after, self.case, self.dataset)

    @cached_property
    def changed(self) -> list[str]:
        old, new = (
            _choices(state, self.case, self.dataset, Meanings())
            for state in (self.before, self.after)
        )
        return [choice for choice in old | new if old.get(choice) != new.get(choice)]


class EditLog:
    def __init__(self, rows: ChosenRows) -> None:
        self._rows = rows
        self._edits: deque[LoggedEdit] = deque(maxlen=_EDITS_KEPT)

    def add(
        self, viewer: Viewer, before: WorkbenchState, after: WorkbenchState, gesture: str | None
    ) -> None:
        """The steps of one gesture are one edit."""
        if self._edits and gesture is not None and self._edits[-1].gesture == gesture:
            before = self._edits.pop().before
        if before == after:
            return
        at = datetime.now(UTC).isoformat(timespec="seconds")
        case, dataset = self._rows.case(after), self._rows.first.dataset
        self._edits.append(
            LoggedEdit(viewer, viewer.name, at, before, after, gesture, case, dataset)
        )

    def latest(self, count: int) -> list[LoggedEdit]:
        """Newest first."""
        return list(self._edits)[::-1][:count]

    def editors(self) -> dict[str, str]:
        """For each choice, who last changed it."""
        edits = list(self._edits)
        return {choice: edit.author or UNNAMED for edit in edits for choice in edit.changed}
