"""Edits to one change, whether it is a plan's or an action's."""

from typing import Literal, TypeAlias

from rshap_widget.session.commands.base import Command

How: TypeAlias = Literal["any", "up", "down", "set"]


class ChangeFields(Command):
    """Whatever is left out stays as it was. Blank text lifts a limit."""

    feature: str
    how: How | Literal["remove"] | None = None
    amount: str | None = None
    """The cap, or the value to set."""
    low: str | None = None
    high: str | None = None
    cost: str | None = None
    choose: int | None = None
    unchoose: int | None = None
    """Like ``choose``, the index of a level."""
    clear: Literal["levels", "all"] | None = None
    """Allow every level again, or lift every limit and the cost."""
