"""Edits to the groups that are compared."""

from typing import Literal

from rshap_widget.session.commands.base import Command


class SetGroups(Command):
    do: Literal["set_groups"]
    add: str | None = None
    """A column to divide the data by, as well as by those that are chosen."""
    remove: str | None = None
    versus: str | None = None
    """The name of the comparison group. Blank gives the best off."""
    with_changes: bool | None = None
    """Whether to plan, with what the Plan tab allows."""
