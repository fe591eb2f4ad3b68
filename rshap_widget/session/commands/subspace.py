"""Edits to the conditions of a candidate, a cohort or a goal."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from rshap_widget.session.commands.base import Command

Mode: TypeAlias = Literal[
    "range", "values", "same", "within", "at_least_own", "at_most_own", "hold", "expression"
]
MissingRows: TypeAlias = Literal["out", "in", "only"]


class AddCondition(Command):
    do: Literal["add_condition"]
    column: str | None


class WriteCondition(Command):
    do: Literal["write_condition"]
    text: str
    key: str | None = None


class ChangeCondition(Command):
    do: Literal["change_condition"]
    key: str
    mode: Mode | None = None
    low: str | None = None
    high: str | None = None
    brush: tuple[float | None, float | None] | None = None
    """The two ends of a drag, as shares of the histogram's width; ``None`` for one left alone."""
    low_strict: bool | None = None
    high_strict: bool | None = None
    width: str | None = None
    choose: int | None = None
    unchoose: int | None = None
    """Like ``choose``, the index of a level."""
    negated: bool | None = None
    gaps: MissingRows | None = None
    """Whether rows with a missing value are left out, let in, or the only ones."""


class RemoveCondition(Command):
    do: Literal["remove_condition"]
    key: str


class ChangeSampling(Command):
    do: Literal["change_sampling"]
    shuffle: bool | None = None
    uniform: bool | None = None
    cutoff: str | None = None
    """The cut-off of "just passing"; blank turns that off."""
    above: bool | None = None
    nearest: str | None = None


SubspaceEdit: TypeAlias = Annotated[
    AddCondition | WriteCondition | ChangeCondition | RemoveCondition | ChangeSampling,
    Field(discriminator="do"),
]


class EditSubspace(Command):
    do: Literal["edit_subspace"]
    target: Literal["candidate", "cohort", "goal"]
    name: str = ""
    edit: SubspaceEdit
