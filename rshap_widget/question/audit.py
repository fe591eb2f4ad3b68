"""The question of an audit: which two groups, and how large a gap between them matters."""

from collections.abc import Iterable
from typing import Any, Literal, Self, TypeAlias, get_args

from pydantic import model_validator

from rshap_widget.errors import InputError, unknown
from rshap_widget.question.basis import BaseCredence, Winner
from rshap_widget.question.code import call
from rshap_widget.question.conditions import BaseCondition, Condition, IsIn, Relative, checked
from rshap_widget.question.frozen import Frozen, Scalar, scalar
from rshap_widget.question.utilities import Utilities
from rshap_widget.wording import joined, number

Direction: TypeAlias = Literal["higher", "lower"]
Side: TypeAlias = tuple[Scalar, ...] | Condition


def _read_side(given: Any) -> Side:
    if isinstance(given, Frozen):
        return checked(given)
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(scalar, given))
    return (scalar(given),)


def _side_code(side: Side) -> str:
    if not isinstance(side, tuple):
        return repr(side)
    return repr(side[0]) if len(side) == 1 else repr(list(side))


def _side_text(side: Side) -> str:
    return joined([str(value) for value in side], "or") if isinstance(side, tuple) else str(side)


def _check_condition(condition: Condition) -> None:
    for test in condition.tests():
        if test.column is None:
            raise InputError(
                "An audit's groups cannot be chosen by the prediction, whose gap it measures."
            )
        if isinstance(test, Relative):
            raise InputError(f"An audit's groups are the same for all rows, and '{test}' is not.")


class Audit(BaseCredence):
    """The credence that the gap between ``group`` and ``versus`` is past ``materiality``.

    Parameters
    ----------
    feature : str or int
        The column that is audited. For a feature, what is tested is the model's direct use of it:
        the gap in its mean Shapley value. For a context column, it is the whole gap in the mean
        prediction. The result gives the whole gap either way.
    group : scalar, list or condition
        A value of ``feature``, several, or a condition such as ``col("age") >= 62``.
    versus : scalar, list or condition, optional
        The other side. By default, all other rows in which the value is known.
    materiality : float
        The size of gap that matters, on the explained scale. Its sign is ignored. The first of the
        utility table's two outcomes is that the gap is past it.
    direction : {"higher", "lower"}, optional
        Count only a gap in which ``group`` is higher, or lower, than ``versus``. By default both
        count.

    Attributes
    ----------
    feature, group, versus, materiality, direction
        As given, with a side's values as a tuple.

    Raises
    ------
    InputError
        If the two sides share a value, or a condition reads the prediction.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"sex": [0, 1] * 20, "income": range(40)})
    >>> explainer = rs.Explainer(lambda x: x["income"] + 3 * x["sex"], data)
    >>> stakes = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "do not sue"])
    >>> audit = rs.Audit("sex", 1, materiality=2)
    >>> ranking = explainer.rank(data, {}, rs.Decision(stakes, audit))
    >>> ranking.finding, round(ranking.best.audit.gap, 6)
    ('material', 3.0)
    """

    kind: Literal["audit"] = "audit"
    feature: str
    group: Side
    versus: Side | None
    materiality: float
    direction: Direction | None = None
    is_format_1: bool = False

    first_of_two_outcomes = "the gap is material"
    _public_names = ("as_in_format_1", "direction", "feature", "group", "materiality", "versus")

    def __init__(
        self,
        feature: str | int,
        group: Any,
        versus: Any = None,
        *,
        materiality: float,
        direction: Direction | None = None,
    ) -> None:
        if direction is not None and direction not in get_args(Direction):
            raise unknown("direction", direction, get_args(Direction))
        super().__init__(
            feature=str(feature),
            group=_read_side(group),
            versus=None if versus is None else _read_side(versus),
            materiality=materiality,
            direction=direction,
        )

    @model_validator(mode="after")
    def _sides_differ(self) -> Self:
        group, versus = self.group, self.versus
        if group == ():
            raise InputError(f"The group of the audit of {self.feature!r} needs a value.")
        if isinstance(group, tuple) and isinstance(versus, tuple) and set(group) & set(versus):
            raise InputError(f"The two sides of the audit of {self.feature!r} share a value.")
        for condition in self.conditions():
            _check_condition(condition)
        if self.is_format_1 and (self.conditions() or self.direction is not None):
            raise InputError("An audit of format 1 has neither conditions nor a direction.")
        return self

    def as_in_format_1(self) -> Self:
        """Give the same audit with the figures that a review of format 1 holds.

        It looks one way, which is down if ``materiality`` is negative. It gives only the tested
        gap, and its interval is too narrow for a small, skewed group.

        Returns
        -------
        Audit
            A new one.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> rs.Audit("sex", 1, materiality=-2).as_in_format_1()
        Audit('sex', 1, materiality=-2.0).as_in_format_1()
        """
        return self.replace(is_format_1=True)

    @property
    def threshold(self) -> float:
        return abs(self.materiality)

    @property
    def tested_direction(self) -> Direction | None:
        if self.is_format_1:
            return "lower" if self.materiality < 0 else "higher"
        return self.direction

    def conditions(self) -> list[Condition]:
        """The sides that are not lists of values."""
        return [checked(s) for s in (self.group, self.versus) if isinstance(s, BaseCondition)]

    def as_condition(self, side: Side) -> Condition:
        return IsIn(column=self.feature, values=side) if isinstance(side, tuple) else side

    def columns_read(self) -> set[str | None]:
        tests = [test for condition in self.conditions() for test in condition.tests()]
        return {self.feature, *(test.column for test in tests)}

    def headline(self, winner: Winner) -> str:
        """That of format 1. ``results/audit_sentences.py`` has the present one."""
        label = winner.meanings.label(self.feature)
        return (
            f"The audit of {label} is {winner.finding}: against {winner.described}, {winner.audit}."
        )

    def hint(self, table: Utilities) -> str:
        return f"“{table.outcomes[0]}” stands for a material gap."

    def __repr__(self) -> str:
        arguments = [repr(self.feature), _side_code(self.group)]
        if self.versus is not None:
            arguments.append(_side_code(self.versus))
        arguments.append(f"materiality={self.materiality!r}")
        if self.direction is not None:
            arguments.append(f"direction={self.direction!r}")
        code = call("Audit", arguments)
        return f"{code}.as_in_format_1()" if self.is_format_1 else code

    def __str__(self) -> str:
        versus = "the others" if self.versus is None else _side_text(self.versus)
        opening = f"audit of {self.feature}: {_side_text(self.group)} against {versus}"
        if self.is_format_1:
            return f"{opening}, material past {number(self.materiality, 7)}"
        way = "either way" if self.direction is None else self.direction
        return f"{opening}, material past {number(self.threshold, 7)} {way}"
