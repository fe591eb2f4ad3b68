"""Edits to the causal graph."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from rshap_widget.session.commands.base import Command


class PlaceFeatures(Command):
    do: Literal["place_features"]
    features: tuple[str, ...]
    where: Literal["beside", "last", "apart", "out"]
    """``last`` makes a component that all others cause, and ``apart`` one with no arrows."""
    beside: str | None = None


class SetArrow(Command):
    do: Literal["set_arrow"]
    cause: str
    effect: str
    present: bool


class SetConfounded(Command):
    do: Literal["set_confounded"]
    member: str
    confounded: bool


GraphEdit: TypeAlias = Annotated[
    PlaceFeatures | SetArrow | SetConfounded, Field(discriminator="do")
]


class EditGraph(Command):
    do: Literal["edit_graph"]
    edit: GraphEdit
