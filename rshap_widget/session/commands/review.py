"""Remarks on a review, and what is done with its file."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from rshap_widget.review.record import Anchor
from rshap_widget.session.commands.base import Command


class AddComment(Command):
    do: Literal["comment"]
    author: str
    text: str
    on: Anchor
    case: str = ""
    """The key of the case on the sender's screen, so that it cannot land on another person's."""


class ResolveComment(Command):
    do: Literal["resolve"]
    author: str
    id: str


class Sign(Command):
    do: Literal["sign"]
    author: str
    digest: str
    """Of the case on the signer's screen, so that nobody signs what they have not seen."""


Remark: TypeAlias = Annotated[AddComment | ResolveComment | Sign, Field(discriminator="do")]


class Save(Command):
    do: Literal["save"]
    path: str | None = None
    """By default the case's own file."""
    case: str = ""


class OpenFile(Command):
    """Go on with a saved review. It is an edit, which can be undone."""

    do: Literal["open"]
    path: str


class Describe(Command):
    do: Literal["describe"]
    title: str | None = None
    purpose: str | None = None
