"""Conditions on rows. ``column`` is ``None`` where the subject is the prediction."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Annotated, Literal, Self, TypeAlias, cast

from pydantic import Field, model_validator

from rshap_widget import limits
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import LARGEST, Frozen, PublicQuestion, Scalar
from rshap_widget.question.words import OWN_WORDS, Words, value_in
from rshap_widget.wording import joined, number

Operator: TypeAlias = Literal["<", "<=", "==", "!=", ">=", ">"]
OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
OPPOSITES: dict[Operator, Operator] = {
    "<": ">=",
    "<=": ">",
    "==": "!=",
    "!=": "==",
    ">=": "<",
    ">": "<=",
}
_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}
_VALUES_SHOWN = 8


def subject_name(column: str | None, words: Words = OWN_WORDS) -> str:
    return "prediction" if column is None else words.label(column)


def subject_code(column: str | None) -> str:
    return "prediction" if column is None else f"col({column!r})"


class Quantile(PublicQuestion):
    """A bound at a quantile of a column, over all of the data.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> print(rs.col("age").quantile(0.2))
    the 20% quantile of age
    """

    column: str | None
    q: float = Field(ge=0, le=1)

    def __repr__(self) -> str:
        return f"{subject_code(self.column)}.quantile({self.q!r})"

    def written(self, words: Words) -> str:
        return f"the {number(100 * self.q)}% quantile of {subject_name(self.column, words)}"

    def __str__(self) -> str:
        return self.written(OWN_WORDS)


Bound: TypeAlias = Scalar | Quantile


def _plain(value: Scalar) -> str:
    return number(value, 7) if isinstance(value, float) else str(value)


class BaseCondition(PublicQuestion):
    """A condition on rows, written with ``col`` or ``prediction``.

    Combine conditions with ``&``, ``|`` and ``~``, each in brackets as in pandas.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> condition = (rs.col("age") < 30) | ~rs.col("job").isna()
    >>> condition
    (col('age') < 30) | (~col('job').isna())
    >>> print(condition)
    age < 30 or job is known
    """

    def __and__(self, other: Condition) -> AllOf:
        return AllOf(parts=_flattened(AllOf, self, other))

    def __or__(self, other: Condition) -> AnyOf:
        return AnyOf(parts=_flattened(AnyOf, self, other))

    def __invert__(self) -> Condition:
        if isinstance(self, Not):
            return self.part
        return Not(part=self)

    def __bool__(self) -> bool:
        raise TypeError(
            "A condition is neither true nor false yet. Combine conditions with &, | and ~, "
            "each in brackets, and write a range as col(name).between(low, high)."
        )

    def written(self, words: Words) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.written(OWN_WORDS)

    def children(self) -> tuple[Condition, ...]:
        return ()

    def tests(self) -> Iterator[Test]:
        """Yield the tests of single columns that this condition is made of."""
        if isinstance(self, Test):
            yield self
        for child in self.children():
            yield from child.tests()

    def depth(self) -> int:
        return 1 + max((child.depth() for child in self.children()), default=0)


class Test(BaseCondition):
    column: str | None

    @property
    def subject(self) -> str:
        return subject_name(self.column)

    def _bound_in(self, words: Words, bound: Bound) -> str:
        if isinstance(bound, Quantile):
            return bound.written(words)
        return value_in(words, self.column, bound, _plain(bound))


class Compare(Test):
    kind: Literal["compare"] = "compare"
    operator: Operator
    value: Bound

    def __repr__(self) -> str:
        return f"{subject_code(self.column)} {self.operator} {self.value!r}"

    def written(self, words: Words) -> str:
        sign = _SIGNS.get(self.operator, self.operator)
        return f"{subject_name(self.column, words)} {sign} {self._bound_in(words, self.value)}"


class Between(Test):
    kind: Literal["between"] = "between"
    low: Bound
    high: Bound

    def __repr__(self) -> str:
        return f"{subject_code(self.column)}.between({self.low!r}, {self.high!r})"

    def written(self, words: Words) -> str:
        low, high = self._bound_in(words, self.low), self._bound_in(words, self.high)
        return f"{low} ≤ {subject_name(self.column, words)} ≤ {high}"


class IsIn(Test):
    kind: Literal["isin"] = "isin"
    values: tuple[Scalar, ...]

    def __repr__(self) -> str:
        return f"{subject_code(self.column)}.isin({list(self.values)!r})"

    def written(self, words: Words) -> str:
        subject = subject_name(self.column, words)
        shown = [self._bound_in(words, value) for value in self.values[:_VALUES_SHOWN]]
        if len(self.values) > len(shown):
            shown.append(f"{len(self.values) - len(shown):,} more")
        if not shown:
            return f"{subject} is one of no values"
        return f"{subject} is {joined(shown, 'or')}"


class IsNa(Test):
    kind: Literal["isna"] = "isna"

    def __repr__(self) -> str:
        return f"{subject_code(self.column)}.isna()"

    def written(self, words: Words) -> str:
        return f"{subject_name(self.column, words)} is missing"


class Relative(Test):
    """A test against the explained row's own value.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> print(rs.col("age").within(5))
    age within 5 of this row's
    """

    kind: Literal["relative"] = "relative"
    relation: Literal["same", "within", "at_least_own", "at_most_own"]
    width: Scalar = 0

    def __repr__(self) -> str:
        width = repr(self.width) if self.relation == "within" else ""
        return f"{subject_code(self.column)}.{self.relation}({width})"

    def written(self, words: Words) -> str:
        width = _plain(self.width)
        if not isinstance(self.width, str):
            width = words.with_unit(self.column, width)
        phrase = {
            "same": "same as",
            "within": f"within {width} of",
            "at_least_own": "at least",
            "at_most_own": "at most",
        }
        return f"{subject_name(self.column, words)} {phrase[self.relation]} this row's"


def _operand(condition: Condition) -> str:
    """The code of a condition, fit to stand beside ``&``, ``|`` or ``~``."""
    is_method_call = isinstance(condition, Test) and not isinstance(condition, Compare)
    return repr(condition) if is_method_call else f"({condition!r})"


class _Compound(BaseCondition):
    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        limits.NESTING.check(self.depth())
        limits.CONDITIONS.check(sum(1 for _ in self.tests()))
        return self

    def _bracketed(self, words: Words) -> Iterator[str]:
        for child in self.children():
            text = child.written(words)
            yield f"({text})" if len(child.children()) > 1 else text


class _Junction(_Compound):
    parts: tuple[Condition, ...] = Field(min_length=1)

    def children(self) -> tuple[Condition, ...]:
        return self.parts


class AllOf(_Junction):
    kind: Literal["all"] = "all"

    def __repr__(self) -> str:
        return " & ".join(map(_operand, self.parts))

    def written(self, words: Words) -> str:
        return " and ".join(self._bracketed(words))


class AnyOf(_Junction):
    kind: Literal["any"] = "any"

    def __repr__(self) -> str:
        return " | ".join(map(_operand, self.parts))

    def written(self, words: Words) -> str:
        return " or ".join(self._bracketed(words))


class Not(_Compound):
    kind: Literal["not"] = "not"
    part: Condition

    def children(self) -> tuple[Condition, ...]:
        return (self.part,)

    def __repr__(self) -> str:
        return f"~{_operand(self.part)}"

    def written(self, words: Words) -> str:
        if isinstance(self.part, IsNa):
            return f"{subject_name(self.part.column, words)} is known"
        return f"not ({self.part.written(words)})"


Condition: TypeAlias = Annotated[
    Compare | Between | IsIn | IsNa | Relative | AllOf | AnyOf | Not, Field(discriminator="kind")
]


def named_bounds(test: Test) -> tuple[Bound, ...]:
    """The values at which a test can turn."""
    if isinstance(test, Compare):
        return (test.value,)
    if isinstance(test, Between):
        return test.low, test.high
    return test.values if isinstance(test, IsIn) else ()


def bounds_on_prediction(goal: Condition) -> list[Bound]:
    """Those that part higher predictions from lower ones. An infinite bound parts none."""
    tests = [test for test in goal.tests() if test.column is None and not isinstance(test, IsIn)]
    bounds = [bound for test in tests for bound in named_bounds(test)]
    return [bound for bound in bounds if bound not in (-LARGEST, LARGEST)]


def checked(condition: object) -> Condition:
    """Refuse what people pass for a condition by mistake, such as a pandas mask."""
    if not isinstance(condition, BaseCondition):
        given = type(condition).__name__
        hint = "" if isinstance(condition, Frozen) else " A mask can be a reference by itself."
        raise InputError(f"Expected a condition such as col('age') >= 30, not a {given}.{hint}")
    return cast(Condition, condition)


def _flattened(junction: type[_Junction], *sides: object) -> tuple[Condition, ...]:
    parts: list[Condition] = []
    for side in sides:
        if isinstance(side, junction):
            parts.extend(side.parts)
        else:
            parts.append(checked(side))
    return tuple(parts)


def conjuncts(*conditions: object) -> tuple[Condition, ...]:
    """Split conditions at their outermost ``&``."""
    return _flattened(AllOf, *conditions)


def _is_as_strict(first: Condition, second: Condition) -> bool:
    if not isinstance(first, Compare) or not isinstance(second, Compare) or first == second:
        return first == second
    if not isinstance(first.value, int | float) or not isinstance(second.value, int | float):
        return False
    operators = {first.operator, second.operator}
    if first.column is None and second.column is None and operators <= {">", ">="}:
        return (first.value, first.operator == ">") >= (second.value, second.operator == ">")
    if first.column is None and second.column is None and operators <= {"<", "<="}:
        return (first.value, first.operator == "<=") <= (second.value, second.operator == "<=")
    return False


def implies(first: Condition, second: Condition) -> bool:
    """Whether it is plain from their forms that to meet the first is to meet the second."""
    given = conjuncts(first)
    return all(any(_is_as_strict(each, part) for each in given) for part in conjuncts(second))
