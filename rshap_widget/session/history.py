"""Undo and redo over immutable states."""

from collections import deque
from typing import Generic, TypeVar

State = TypeVar("State")
_STEPS_KEPT = 1000


class History(Generic[State]):
    def __init__(self, state: State) -> None:
        self.now = state
        self._past: deque[State] = deque(maxlen=_STEPS_KEPT)
        self._future: list[State] = []
        self._gesture: str | None = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def record(self, state: State, gesture: str | None = None) -> None:
        """Steps of one gesture, such as a drag, are undone together."""
        if state == self.now:
            return
        if gesture is None or gesture != self._gesture:
            self._past.append(self.now)
        self.now, self._gesture, self._future = state, gesture, []

    def travel(self, way: str) -> None:
        source, target = (self._past, self._future) if way == "undo" else (self._future, self._past)
        if source:
            target.append(self.now)
            self.now, self._gesture = source.pop(), None
