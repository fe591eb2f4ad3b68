"""Edits to the decision: its utility table, and its credence."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from rshap_widget.session.commands.base import Command

Axis: TypeAlias = Literal["action", "outcome"]
DecisionKind: TypeAlias = Literal["none", "recourse", "audit", "stated", "preference"]


class ChooseDecision(Command):
    do: Literal["choose_decision"]
    kind: DecisionKind


class SetUtility(Command):
    do: Literal["set_utility"]
    action: str
    outcome: str
    text: str


class PasteUtilities(Command):
    do: Literal["paste_utilities"]
    action: str
    outcome: str
    text: str = Field(max_length=1_000_000)


class EditLabel(Command):
    """Add an action or outcome (no ``old``), remove one (no ``new``), or rename one."""

    do: Literal["edit_label"]
    axis: Axis
    old: str | None = None
    new: str | None = None


class SetChange(Command):
    do: Literal["set_change"]
    action: str
    feature: str
    how: Literal["any", "up", "down", "set", "remove"] | None = None
    amount: str | None = None
    """The cap, or the value to set."""


class SetAudit(Command):
    do: Literal["set_audit"]
    feature: str | None = None
    group: str | None = None
    versus: str | None = None
    materiality: str | None = None


class SetProbability(Command):
    do: Literal["set_probability"]
    candidate: str
    action: str | None
    outcome: str
    text: str


class Prefer(Command):
    do: Literal["prefer"]
    candidate: str
    place: int
    """Its new position in the order of preference, from 0."""


DecisionEdit: TypeAlias = Annotated[
    ChooseDecision
    | SetUtility
    | PasteUtilities
    | EditLabel
    | SetChange
    | SetAudit
    | SetProbability
    | Prefer,
    Field(discriminator="do"),
]


class EditDecision(Command):
    do: Literal["edit_decision"]
    edit: DecisionEdit
