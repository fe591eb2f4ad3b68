"""How far each change could go for one person. That nothing would do holds only so far."""

from dataclasses import dataclass, field

import numpy as np

from rshap_widget.notice.values import InWords, OwnValues, Value, in_a_sentence
from rshap_widget.plan.axes import Flags
from rshap_widget.plan.lever import Lever
from rshap_widget.table.table import Table
from rshap_widget.wording import abridged, joined

_OPTIONS_LISTED = 8
_MOVES = {"up": "an increase", "down": "a decrease", None: "a change"}


@dataclass(slots=True, repr=False)
class Limit(InWords):
    """The new values that were open: a range, a list of options, or neither if none was."""

    feature: str
    label: str
    direction: str | None
    lowest: Value | None = None
    highest: Value | None = None
    options: tuple[Value, ...] = ()
    _starts_at_own: bool = False
    """Whether the range runs from the person's own value, so that only its far end is news."""
    _text: str = field(default="", compare=False)

    def _extent(self) -> str:
        move = _MOVES[self.direction]
        if self.options:
            names = [in_a_sentence(each) for each in self.options]
            names = abridged(names, _OPTIONS_LISTED, "one of {} others")
            return f"{move} to {joined(names, 'or')}"
        if self.lowest is None or self.highest is None:
            return f"our limits left no room for {move}"
        if self._starts_at_own:
            end = self.highest if self.direction == "up" else self.lowest
            return f"{move}, as far as {in_a_sentence(end)}"
        return f"{move} to between {in_a_sentence(self.lowest)} and {in_a_sentence(self.highest)}"

    def __str__(self) -> str:
        if not self._text:
            self._text = f"{self.label}: {self._extent()}"
        return self._text


class Limits:
    """Of one lever, by row. People to whom the same values were open share one ``Limit``."""

    def __init__(self, lever: Lever, rows: Table, own: OwnValues, label: str) -> None:
        self._lever = lever
        self._own = own
        self._label = label
        places = lever.own_places(rows)
        reach = lever.reach(places)
        # To keep one's own value is no change.
        first = reach.first + (lever.places.take(reach.first, mode="clip") == places)
        last = reach.last - (lever.places.take(reach.last, mode="clip") == places)
        self._is_range = lever.is_ranked and lever.change.among is None
        kept = np.full(len(places), -1)
        if not self._is_range:
            is_a_choice = np.isin(places, lever.places)
            kept[is_a_choice] = lever.places.searchsorted(places[is_a_choice])
        self._spans = list(zip(first.tolist(), last.tolist(), kept.tolist(), strict=True))
        self._values: dict[int, Value] = {}
        self._made: dict[tuple[int, int, int], Limit] = {}

    def _value(self, choice: int) -> Value:
        if choice not in self._values:
            axis = self._lever.axis
            kind = "category" if isinstance(axis, Flags) else self._own.kind_of(axis.name)
            self._values[choice] = self._own.worded(axis.name, self._lever.cell(choice), kind)
        return self._values[choice]

    def _between(self, first: int, last: int, kept: int) -> Limit:
        change = self._lever.change
        limit = Limit(self._lever.axis.name, self._label, change.direction)
        if self._is_range and first < last:
            limit.lowest = self._value(first)
            limit.highest = self._value(last)
            limit._starts_at_own = change.direction is not None and change.between is None
        else:
            choices = [each for each in range(first, last + 1) if each != kept]
            limit.options = tuple(map(self._value, choices))
        return limit

    def of(self, row: int) -> Limit:
        span = self._spans[row]
        if span not in self._made:
            self._made[span] = self._between(*span)
        return self._made[span]
