"""One person's undo and redo. They take back that person's edits, and keep everybody else's."""

from collections import deque
from typing import Literal, NamedTuple

from rshap_widget.errors import InputError
from rshap_widget.session.merging import MergeError, merged
from rshap_widget.session.state import WorkbenchState

_STEPS_KEPT = 1000


class _Step(NamedTuple):
    before: WorkbenchState
    after: WorkbenchState
    gesture: str | None = None


class History:
    def __init__(self) -> None:
        self._past: deque[_Step] = deque(maxlen=_STEPS_KEPT)
        self._future: deque[_Step] = deque()

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def record(self, before: WorkbenchState, after: WorkbenchState, gesture: str | None) -> None:
        """Steps of one gesture, such as a drag, are undone together."""
        last = self._past[-1] if self._past else None
        if last and gesture is not None and last.gesture == gesture and last.after is before:
            before = self._past.pop().before
        if before != after:  # A drag that was cancelled leaves nothing to undo.
            self._past.append(_Step(before, after, gesture))
        self._future.clear()

    def travel(self, way: Literal["undo", "redo"], now: WorkbenchState) -> WorkbenchState:
        """The state with the last step taken back. One that cannot be is passed over."""
        source, target = (self._past, self._future) if way == "undo" else (self._future, self._past)
        if not source:
            return now
        step = source.pop()
        try:
            state = merged(step.after, step.before, now)
            state.question.check_names()
        except (MergeError, InputError):
            raise InputError(
                f"Somebody else has since changed the same thing, so there is nothing to {way}."
            ) from None
        target.append(_Step(now, state))
        return state
