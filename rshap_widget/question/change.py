"""What a plan or an action may do to one feature."""

import math
import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any, Literal, Self

from pydantic import model_validator

from rshap_widget.errors import InputError, Worded, unknown
from rshap_widget.question.code import call
from rshap_widget.question.feature import listed
from rshap_widget.question.frozen import PublicQuestion, Scalar, scalar
from rshap_widget.question.words import OWN_WORDS, Words, value_in
from rshap_widget.wording import every_digit, joined, number

_PERCENTAGE = re.compile(r"\s*([-+]?(?:\d+(?:[.,]\d{1,2}(?!\d)|\.\d*)?|\.\d+))\s*[%\uff05]\s*")


def _read_bound(bound: object) -> Scalar | None:
    if bound is None or (isinstance(bound, float) and math.isinf(bound)):
        return None
    return scalar(bound)


def _read_bounds(between: Any) -> tuple[Scalar | None, ...]:
    is_collection = isinstance(between, Iterable) and not isinstance(between, str | Mapping)
    bounds = list(between) if is_collection else []
    if len(bounds) != 2:
        raise InputError(f"between is (lowest, highest), with None for no bound, not {between!r}.")
    return tuple(map(_read_bound, bounds))


def _read_price(cost: object) -> float:
    if not isinstance(cost, Real) or not 0 <= float(cost) < math.inf:
        raise InputError(f"A cost is a finite number from 0, not {cost!r:.60}.")
    return float(cost)


def _read_cost(cost: object) -> float | tuple[tuple[Scalar, float], ...]:
    if hasattr(cost, "items"):
        return tuple((scalar(level), _read_price(price)) for level, price in cost.items())
    return _read_price(cost)


def _figure(words: Words, value: Scalar) -> str:
    """The table's own words get no separators, since they cannot tell a year from an amount."""
    if words is OWN_WORDS or isinstance(value, bool | str):
        return str(value)
    return every_digit(value)


class Change(PublicQuestion):
    """Let a feature change, within limits and at a cost.

    A plan picks its best value. An action moves it toward a reference row's value.

    Parameters
    ----------
    feature : str or int
        A column, or a group of columns.
    direction : {"up", "down"}, optional
        The only way in which the feature may move.
    at_most : number, timedelta or str, optional
        The largest move: in the feature's own units, in levels for ordered text, or as a share of
        the row's own value, such as ``"25%"``.
    to : scalar, optional
        The one value to set. With a direction, a row that is already past it stays.
    among : list, optional
        The only values or levels that it may be given.
    between : tuple of (lowest, highest), optional
        Bounds on the new value, both included. ``None`` is no bound.
    cost : float or dict, optional
        For one unit of a number, one day of a date, or one switch of a category; or for a switch
        to each level. By default a move costs the share of the data that it passes, and a switch
        a half.

    Attributes
    ----------
    feature, direction, at_most, to, among, between, cost
        As given. Dates and durations are kept as ISO text, and a dict as pairs.

    Raises
    ------
    InputError
        If ``at_most`` or a cost is negative, the bounds or the list exclude everything, or ``to``
        comes with another limit than a direction.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> print(rs.Change("duration", "down", at_most=12))
    lower duration by at most 12
    >>> print(rs.Change("savings", to=1000))
    set savings to 1000
    """

    feature: str
    direction: Literal["up", "down"] | None
    at_most: Scalar | None
    to: Scalar | None
    among: tuple[Scalar, ...] | None = None
    between: tuple[Scalar | None, Scalar | None] | None = None
    cost: float | tuple[tuple[Scalar, float], ...] | None = None

    _public_names = ("among", "at_most", "between", "cost", "direction", "feature", "to")

    def __init__(
        self,
        feature: str | int,
        direction: Literal["up", "down"] | None = None,
        *,
        at_most: object = None,
        to: object = None,
        among: Iterable[object] | None = None,
        between: tuple[object, object] | None = None,
        cost: float | Mapping[Any, float] | None = None,
    ) -> None:
        if direction not in (None, "up", "down"):
            raise unknown("direction", direction, ["up", "down"])
        super().__init__(
            feature=str(feature),
            direction=direction,
            at_most=None if at_most is None else scalar(at_most),
            to=None if to is None else scalar(to),
            among=None if among is None else listed(among, "among"),
            between=None if between is None else _read_bounds(between),
            cost=None if cost is None else _read_cost(cost),
        )

    @model_validator(mode="after")
    def _is_one_move(self) -> Self:
        limits = (self.at_most, self.among, self.between)
        if self.to is not None and any(limit is not None for limit in limits):
            raise InputError(
                f"A change that sets {self.feature!r} outright takes no cap, bounds or levels."
            )
        if self.among == ():
            raise InputError(
                Worded(
                    f"among=[] excludes every value of {self.feature!r}.",
                    f"Allow at least one value of {self.feature!r}.",
                )
            )
        low, high = self.between or (None, None)
        if isinstance(low, int | float) and isinstance(high, int | float) and low > high:
            raise InputError(
                f"The bounds {self.between} exclude every value of {self.feature!r}. "
                "Give the lowest first."
            )
        size = self.at_most if self.at_most_share is None else self.at_most_share
        if isinstance(size, int | float) and size < 0:
            raise InputError(
                Worded(
                    f"at_most is the size of the move in {self.feature!r}, so not {self.at_most}.",
                    f"A cap is the size of the move in {self.feature!r}, so it cannot be negative.",
                )
            )
        return self

    @property
    def is_limited(self) -> bool:
        """Whether it has a direction or a cap."""
        return self.direction is not None or self.at_most is not None

    @property
    def at_most_share(self) -> float | None:
        """The cap as a share of the row's own value, if it is a percentage."""
        match = _PERCENTAGE.fullmatch(self.at_most) if isinstance(self.at_most, str) else None
        return None if match is None else float(match[1].replace(",", ".")) / 100

    def __repr__(self) -> str:
        arguments = [repr(self.feature)]
        if self.direction is not None:
            arguments.append(repr(self.direction))
        options = {
            "at_most": self.at_most,
            "to": self.to,
            "among": None if self.among is None else list(self.among),
            "between": self.between,
            "cost": dict(self.cost) if isinstance(self.cost, tuple) else self.cost,
        }
        arguments += [f"{name}={value!r}" for name, value in options.items() if value is not None]
        return call("Change", arguments)

    def _value_in(self, words: Words, value: Scalar) -> str:
        return value_in(words, self.feature, value, _figure(words, value))

    def _limits_in(self, words: Words) -> str:
        text = ""
        if isinstance(self.at_most, str):
            text += f" by at most {self.at_most}"
        elif self.at_most is not None:
            text += f" by at most {words.with_unit(self.feature, _figure(words, self.at_most))}"
        if self.among is not None:
            text += f" to {joined([self._value_in(words, each) for each in self.among], 'or')}"
        low, high = self.between or (None, None)
        if low is not None:
            text += f", not below {self._value_in(words, low)}"
        if high is not None:
            text += f", not above {self._value_in(words, high)}"
        return text

    def _cost_in(self, words: Words) -> str:
        if self.cost is None:
            return ""
        if not isinstance(self.cost, tuple):
            return f" (cost {number(self.cost, 7)})"
        prices = [f"{number(cost, 7)} for {self._value_in(words, to)}" for to, cost in self.cost]
        return f" (cost {joined(prices)})"

    def written(self, words: Words) -> str:
        """With the labels, names of codes and units of ``words``, such as a ``Meanings``."""
        verb = {"up": "raise", "down": "lower", None: "change"}[self.direction]
        if self.to is None:
            how = self._limits_in(words)
        else:
            how = f" to {self._value_in(words, self.to)}"
            verb = verb if self.direction else "set"
        return f"{verb} {words.label(self.feature)}{how}{self._cost_in(words)}"

    def __str__(self) -> str:
        return self.written(OWN_WORDS)


def read_changes(changes: object) -> tuple[Change, ...]:
    """Each a ``Change`` or a bare name, alone or in a list."""
    if isinstance(changes, Mapping):
        raise InputError("changes is a list, such as ['savings', Change('amount', 'down')].")
    is_one = isinstance(changes, str | Change) or not isinstance(changes, Iterable)
    given: Any = [changes] if is_one else changes
    if isinstance(given, set | frozenset):
        given = sorted(given, key=str)
    read = []
    for change in given:
        if not isinstance(change, Change | str | Integral):
            kind = type(change).__name__
            raise InputError(f"Each change is a Change or a feature's name, not a {kind}.")
        read.append(change if isinstance(change, Change) else Change(str(change)))
    return tuple(read)


def read_some_changes(changes: object) -> tuple[Change, ...]:
    """As ``read_changes``, where there must be at least one."""
    read = read_changes(changes)
    if not read:
        raise InputError("changes is empty. Name at least one feature that may change.")
    return read
