"""How a condition or a reference writes its columns and their values."""

from typing import Protocol

from rshap_widget.question.frozen import Scalar


class Words(Protocol):
    def label(self, name: str) -> str:
        """What a column or a group is called."""

    def value_name(self, name: str, value: Scalar) -> str | None:
        """What one of a column's codes is called, if anything."""

    def with_unit(self, name: str | None, figure: str) -> str:
        """A written number, in a column's unit. ``None`` names the prediction."""


class _OwnWords:
    def label(self, name: str) -> str:
        return name

    def value_name(self, name: str, value: Scalar) -> None:
        return None

    def with_unit(self, name: str | None, figure: str) -> str:
        return figure


OWN_WORDS: Words = _OwnWords()
"""The table's own names and codes."""


def value_in(words: Words, name: str | None, value: Scalar, plain: str) -> str:
    """A value by its name, or else ``plain``, with the unit if it is a number."""
    named = None if name is None else words.value_name(name, value)
    if named is not None:
        return named
    return plain if isinstance(value, bool | str) else words.with_unit(name, plain)
