"""Undo and redo over immutable states."""

from collections import deque
from collections.abc import MutableSequence
from typing import Generic, Literal, TypeVar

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
        self.now = state
        self._gesture = gesture
        self._future.clear()

    def travel(self, way: Literal["undo", "redo"]) -> None:
        if way == "undo":
            self._step(source=self._past, target=self._future)
        else:
            self._step(source=self._future, target=self._past)

    def _step(self, source: MutableSequence[State], target: MutableSequence[State]) -> None:
        if source:
            target.append(self.now)
            self.now = source.pop()
            self._gesture = None
