"""A command sent just after a rename still has the old name. It means the same thing."""

from collections.abc import Sequence
from itertools import count
from typing import Any, TypeVar

from rshap_widget.session import commands as do
from rshap_widget.session.commands.base import Command
from rshap_widget.session.state import WorkbenchState

SomeCommand = TypeVar("SomeCommand", bound=Command)
_NAMED_BY = {
    "name": "candidate",
    "candidate": "candidate",
    "copy_of": "candidate",
    "within": "candidate",
    "action": "action",
    "outcome": "outcome",
}


def renamed_between(before: Sequence[str], after: Sequence[str]) -> dict[str, str]:
    """The old name and the new, if the lists differ in exactly one place."""
    if len(before) != len(after):
        return {}
    differing = {old: new for old, new in zip(before, after, strict=True) if old != new}
    return differing if len(differing) == 1 else {}


def _names_in(state: WorkbenchState) -> dict[str, tuple[str, ...]]:
    table = state.question.utilities
    return {
        "candidate": state.names,
        "action": state.question.actions,
        "outcome": () if table is None else table.outcomes,
    }


class Renames:
    def __init__(self) -> None:
        self._now_called: dict[tuple[str, str], str] = {}
        self._keys: dict[str, str] = {}
        self._numbers = count()

    def note(self, before: WorkbenchState, after: WorkbenchState) -> None:
        earlier = _names_in(before)
        for kind, names in _names_in(after).items():
            for old, new in renamed_between(earlier[kind], names).items():
                self._now_called[kind, old] = new
            for name in names:
                self._now_called.pop((kind, name), None)
        for name in set(after.names) - set(before.names):
            self._keys[name] = str(next(self._numbers))
        for old, new in renamed_between(before.names, after.names).items():
            self._keys[new] = self.key(old)

    def key(self, candidate: str) -> str:
        """Its own, and the same after a rename, so that the browser keeps what is being typed."""
        return self._keys.get(candidate, repr(candidate))

    def up_to_date(self, command: SomeCommand) -> SomeCommand:
        if isinstance(command, do.Adopt):
            return command  # Its name is a suggestion's, which no edit renames.
        changes: dict[str, Any] = {}
        for field, value in command:
            kind = _NAMED_BY.get(field, "")
            if isinstance(command, do.EditLabel) and field == "old":
                kind = command.axis
            if isinstance(value, Command):
                changes[field] = self.up_to_date(value)
            elif isinstance(value, str):
                changes[field] = self._now_called.get((kind, value), value)
        return command.model_copy(update=changes)
