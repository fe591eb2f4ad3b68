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
    path: str
