"""Edits to what may change, and what is done with the plans."""

from typing import Literal

from rshap_widget.session.commands.base import Command


class EditPlan(Command):
    do: Literal["edit_plan"]


class TryValues(Command):
    do: Literal["try_values"]
