"""Input that can be read in several ways, between which only the user can choose."""

from collections.abc import Iterable

from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Frozen


class Reading(Frozen):
    """One way to read a command."""

    label: str
    chosen: tuple[str, ...]
    """The ``chosen`` with which to send the command again, to have it read this way."""
    gives: tuple[tuple[str, ...], ...] = ()
    """The table that it would give, with its names in the first row and the first column."""


class Ambiguous(InputError):  # noqa: N818
    """Nothing has changed, and ``readings`` are the answers to ``question``."""

    def __init__(self, question: str, readings: Iterable[Reading]) -> None:
        self.question = question
        self.readings = tuple(readings)
        labels = "; or ".join(reading.label for reading in self.readings)
        super().__init__(f"{question} {labels}.")
