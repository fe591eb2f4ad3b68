"""Edits to the decision: its utility table, and its credence."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from rshap_widget.session.commands.base import Command
from rshap_widget.session.commands.change import ChangeFields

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
    text: str
    chosen: tuple[str, ...] = ()
    """The labels of the readings that were picked, where the text has several."""


class MarkOutcome(Command):
    """Say which outcome is that the goal is reached, or that the gap is material."""

    do: Literal["mark_outcome"]
    outcome: str


class EditLabel(Command):
    """Add an action or outcome (no ``old``), remove one (no ``new``), or rename one."""

    do: Literal["edit_label"]
    axis: Axis
    old: str | None = None
    new: str | None = None


class SetChange(ChangeFields):
    do: Literal["set_change"]
    action: str


class SetAudit(Command):
    do: Literal["set_audit"]
    feature: str | None = None
    group: str | None = None
    versus: str | None = None
    materiality: str | None = None
    direction: Literal["either", "higher", "lower"] | None = None


class SetProbability(Command):
    """With no ``action`` it holds for all, and then no ``text`` leaves the candidate blank."""

    do: Literal["set_probability"]
    candidate: str
    action: str | None
    outcome: str
    text: str


class PasteProbabilities(Command):
    do: Literal["paste_probabilities"]
    candidate: str
    action: str | None
    outcome: str
    text: str
    chosen: tuple[str, ...] = ()
    """The labels of the readings that were picked, where the text has several."""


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
    | MarkOutcome
    | SetChange
    | SetAudit
    | SetProbability
    | PasteProbabilities
    | Prefer,
    Field(discriminator="do"),
]


class EditDecision(Command):
    do: Literal["edit_decision"]
    edit: DecisionEdit
