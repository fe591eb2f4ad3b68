"""Commands for the letters of the explained rows. Neither is an edit."""

from typing import Literal

from pydantic import Field

from rshap_widget.session.commands.base import Command


class ShowLetter(Command):
    do: Literal["letter"]
    row: int = Field(0, ge=0)
    """Among the explained rows. Past their end, it means the last."""


class ZipLetters(Command):
    do: Literal["zip_letters"]
