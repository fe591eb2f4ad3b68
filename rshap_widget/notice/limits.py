"""How far each change could go for one person. That nothing would do holds only so far."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rshap_widget.notice.values import InWords, OwnValues, Value, in_a_sentence
from rshap_widget.plan.axes import Flags, Numbers
from rshap_widget.plan.lever import Lever
from rshap_widget.question.meanings import Meanings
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
    step: Value | None = None
    """Where a range was tried only in stated steps."""
    missing: bool = False
    """Whether the person's own value is missing."""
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
            if self.missing:
                return f"we had no information on this, so we could not try {move}"
            return f"our limits left no room for {move}"
        if self._starts_at_own:
            end = self.highest if self.direction == "up" else self.lowest
            return f"{move}, as far as {in_a_sentence(end)}"
        return f"{move} to between {in_a_sentence(self.lowest)} and {in_a_sentence(self.highest)}"

    def __str__(self) -> str:
        if not self._text:
            steps = "" if self.step is None else f", in steps of {self.step}"
            self._text = f"{self.label}: {self._extent()}{steps}"
        return self._text


def _step_of(lever: Lever, meanings: Meanings) -> Value | None:
    step, axis = meanings.step_of(lever.change), lever.axis
    if step is None or not isinstance(axis, Numbers) or not lever.is_continuous:
        return None
    if axis.column.is_numeric:
        return Value(step, unit=meanings.of(axis.name).unit)
    return Value(str(pd.Timedelta(microseconds=axis.distance(step))), kind="duration")


class Limits:
    """Of one lever, by row. People to whom the same values were open share one ``Limit``."""

    def __init__(self, lever: Lever, rows: Table, own: OwnValues, meanings: Meanings) -> None:
        self._lever = lever
        self._own = own
        self._label = meanings.label(lever.axis.name)
        self._step = _step_of(lever, meanings)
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
        parts = (first, last, kept, np.isnan(places))
        self._spans = list(zip(*(each.tolist() for each in parts), strict=True))
        self._values: dict[int, Value] = {}
        self._made: dict[tuple[int, int, int, bool], Limit] = {}

    def _value(self, choice: int) -> Value:
        if choice not in self._values:
            axis = self._lever.axis
            kind = "category" if isinstance(axis, Flags) else self._own.kind_of(axis.name)
            self._values[choice] = self._own.worded(axis.name, self._lever.cell(choice), kind)
        return self._values[choice]

    def _between(self, first: int, last: int, kept: int, missing: bool) -> Limit:
        change = self._lever.change
        limit = Limit(self._lever.axis.name, self._label, change.direction, missing=missing)
        if self._is_range and first < last:
            limit.lowest = self._value(first)
            limit.highest = self._value(last)
            limit.step = self._step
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
