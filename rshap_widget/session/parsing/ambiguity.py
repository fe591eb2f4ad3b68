"""Input that can be read in several ways, between which only the user can choose."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Frozen

Meaning = TypeVar("Meaning")
Result = TypeVar("Result")
Preview: TypeAlias = tuple[tuple[str, ...], ...]

_MOST_ROWS_SHOWN = 10
_MOST_COLUMNS_SHOWN = 6


class Reading(Frozen):
    """One way to read a command."""

    label: str
    chosen: tuple[str, ...]
    """The ``chosen`` with which to send the command again, to have it read this way."""
    gives: Preview = ()
    """The table that it would give, with its names in the first row and the first column."""


class Ambiguous(InputError):  # noqa: N818
    """Nothing has changed, and the user is to pick one of ``readings``."""

    def __init__(self, question: str, readings: Iterable[Reading]) -> None:
        self.question = question
        self.readings = tuple(readings)
        labels = " or ".join(f'"{reading.label}"' for reading in self.readings)
        super().__init__(f"{question} Choose {labels}.")


@dataclass(frozen=True)
class Choices:
    """The labels of the readings that the user has picked so far."""

    chosen: tuple[str, ...] = ()

    def ask(self, question: str, options: Mapping[str, Meaning]) -> Meaning:
        """What the chosen label stands for. If none is chosen yet, this raises."""
        for label, meaning in options.items():
            if label in self.chosen:
                return meaning
        readings = [Reading(label=label, chosen=(*self.chosen, label)) for label in options]
        raise Ambiguous(question, readings)


def preview(header: Iterable[str], rows: Iterable[Iterable[str]]) -> Preview:
    """The corner of a table, which says how much of it is left out."""
    table = [tuple(header), *map(tuple, rows)]
    shown = [row[:_MOST_COLUMNS_SHOWN] for row in table[:_MOST_ROWS_SHOWN]]
    more_columns = len(table[0]) - _MOST_COLUMNS_SHOWN
    if more_columns > 0:
        shown[0] += (f"and {more_columns:,} more",)
    more_rows = len(table) - _MOST_ROWS_SHOWN
    if more_rows > 0:
        shown.append((f"and {more_rows:,} more",))
    return tuple(shown)


def _first_result(attempt: Callable[[Choices], Result], chosen: tuple[str, ...]) -> Result:
    """What comes of taking the first reading that works, at each further question."""
    try:
        return attempt(Choices(chosen))
    except Ambiguous as further:
        readings = further.readings
    refusals = []
    for reading in readings:
        try:
            return _first_result(attempt, reading.chosen)
        except InputError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def settled(
    attempt: Callable[[Choices], Result], chosen: tuple[str, ...], show: Callable[[Result], Preview]
) -> Result:
    """The result of ``attempt``, or else its first open question with what each reading gives.

    A reading that would be refused is not offered. One that is left alone is still a question,
    since the user may have meant the other.
    """
    try:
        return attempt(Choices(chosen))
    except Ambiguous as unsettled:
        question = unsettled.question
        readings = unsettled.readings
    offered = []
    refusals = []
    for reading in readings:
        try:
            offered.append(reading.replace(gives=show(_first_result(attempt, reading.chosen))))
        except InputError as refusal:
            refusals.append(refusal)
    if not offered:
        raise refusals[0]
    if len(offered) == 1 and refusals:
        question += f" Read any other way, it does not fit. {refusals[0]}"
    raise Ambiguous(question, offered)
