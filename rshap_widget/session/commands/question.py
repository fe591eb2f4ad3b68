"""Edits to the rows, the list of candidates, and how values are computed."""

from typing import Literal, TypeAlias

from pydantic import Field

from rshap_widget.session.commands.base import Command

FunctionKind: TypeAlias = Literal["marginal", "conditional", "causal"]


class PickRow(Command):
    do: Literal["pick_row"]
    position: int = Field(ge=0)
    add: bool = False
    """Add the row to those picked, or take it out again."""


class UseCohort(Command):
    do: Literal["use_cohort"]


class AddCandidate(Command):
    do: Literal["add_candidate"]
    copy_of: str | None = None


class RenameCandidate(Command):
    do: Literal["rename_candidate"]
    name: str
    new: str


class RemoveCandidate(Command):
    do: Literal["remove_candidate"]
    name: str


class SetValueFunction(Command):
    do: Literal["set_value_function"]
    candidate: str | None = None
    kind: FunctionKind | Literal["shared"] | None = None
    samplers: tuple[str, ...] | None = None
    sigma: str | None = None
    eta: str | None = None


class SetSettings(Command):
    do: Literal["set_settings"]
    tolerance: str | None = None
    budget: str | None = None
    min_rows: str | None = None
    intervals: bool | None = None
    asymmetric: bool | None = None
