"""Read one change from what is typed into its form."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from rshap_widget.errors import InputError
from rshap_widget.question.change import Change
from rshap_widget.question.frozen import Scalar
from rshap_widget.session.commands.change import ChangeFields
from rshap_widget.session.messages import on_screen
from rshap_widget.session.movables import Movable
from rshap_widget.session.parsing.numbers import read_distance, read_number, read_value
from rshap_widget.table import weighted
from rshap_widget.wording import without_unit


@contextmanager
def called_by_label(feature: Movable) -> Iterator[None]:
    """A refusal names the feature as its form does."""
    try:
        yield
    except InputError as error:
        if feature.label == feature.name:
            raise
        raise InputError(on_screen(error).replace(repr(feature.name), feature.label, 1)) from None


def read_cell(text: str, feature: Movable) -> Scalar:
    """A value of a feature, or the name of one."""
    levels = feature.levels
    if levels is not None:
        for names in (list(map(str, levels.cells)), levels.labels):
            if text in names:
                return levels.cells[names.index(text)]
    code = feature.meaning.code_of(text.strip())
    if feature.meaning.name_of(code) is not None:
        return code
    return read_value(without_unit(text, feature.meaning.unit), feature.column)


def _read_bound(text: str, feature: Movable) -> Scalar | None:
    return read_cell(text, feature) if text.strip() else None


def _read_cap(text: str, feature: Movable) -> Scalar | None:
    text = text.strip()
    if not text:
        return None
    if text.startswith("-"):
        raise InputError("Give the size of the move, without a sign.")
    if Change(feature.name, at_most=text).at_most_share is None:
        return read_distance(without_unit(text, feature.meaning.unit), feature.column)
    if not feature.axis.has_zero:
        raise InputError(f"A percentage of {feature.label} means nothing. Type a size.")
    return text


def _read_cost(text: str) -> float | None:
    if not text.strip():
        return None
    cost = read_number(text)
    if cost < 0:
        raise InputError("A cost cannot be below 0.")
    return cost


def _first_value(old: Change, feature: Movable) -> Scalar | None:
    """What a change sets until it is told: a level that it allowed, or else the median."""
    if old.among is not None:
        return old.among[0]
    known, counts = weighted.tally(feature.axis.places_in_data, feature.axis.weights)
    if not len(known):
        raise InputError(f"The data has no value of {feature.label}.")
    median = known[counts.cumsum().searchsorted(counts.sum() / 2, side="right")]
    if feature.levels is None:
        return feature.column.plain(median)
    return feature.levels.cells[int(np.argmax(feature.levels.places == median))]


def chosen_cell(index: int, feature: Movable) -> Scalar:
    if feature.levels is None:
        raise InputError(f"{feature.label} has no list of values. Type one.")
    return feature.levels.cell(index)


def _setting(old: Change, edit: ChangeFields, feature: Movable) -> Change:
    """The change that sets a value outright, which takes no other limit than a direction."""
    to: Scalar | None
    if edit.choose is not None:
        to = chosen_cell(edit.choose, feature)
    elif edit.amount is not None:
        to = read_cell(edit.amount, feature)
    elif old.to is not None:
        return old
    else:
        to = _first_value(old, feature)
    direction = None if old.to is None else old.direction
    return old.replace(to=to, direction=direction, at_most=None, among=None, between=None)


def _with_bounds(change: Change, edit: ChangeFields, feature: Movable) -> Change:
    low, high = change.between or (None, None)
    if edit.low is not None:
        low = _read_bound(edit.low, feature)
    if edit.high is not None:
        high = _read_bound(edit.high, feature)
    if low is None and high is None:
        return change.replace(between=None)
    place_of = feature.axis.place_of
    if low is not None and high is not None and place_of(low) > place_of(high):
        raise InputError("The lowest value is above the highest.")
    return change.replace(between=(low, high))


def _toggled(change: Change, index: int, feature: Movable, *, chosen: bool) -> Change:
    """With no level left, any is allowed again."""
    cell = chosen_cell(index, feature)
    among = [each for each in change.among or () if feature.index_of(each) != index]
    if chosen:
        among.append(cell)
    return change.replace(among=among or None)


def _limited(old: Change, edit: ChangeFields, feature: Movable) -> Change:
    change = old.replace(to=None)
    if edit.how is not None:
        change = change.replace(direction=None if edit.how == "any" else edit.how)
    if edit.amount is not None:
        change = change.replace(at_most=_read_cap(edit.amount, feature))
    if edit.low is not None or edit.high is not None:
        change = _with_bounds(change, edit, feature)
    if edit.choose is not None:
        change = _toggled(change, edit.choose, feature, chosen=True)
    if edit.unchoose is not None:
        change = _toggled(change, edit.unchoose, feature, chosen=False)
    if edit.clear == "levels":
        change = change.replace(among=None)
    return change


def read_change(old: Change, edit: ChangeFields, feature: Movable) -> Change:
    """Whatever the edit leaves out stays as it was. The caller checks it against the data."""
    if edit.clear == "all":
        old = Change(old.feature)
    if edit.cost is not None:
        old = old.replace(cost=_read_cost(edit.cost))
    if edit.how == "set" or (edit.how is None and old.to is not None):
        return _setting(old, edit, feature)
    return _limited(old, edit, feature)
