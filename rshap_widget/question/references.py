"""The rows that a prediction is compared with."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from rshap_widget import limits
from rshap_widget.errors import InputError
from rshap_widget.question.code import call
from rshap_widget.question.conditions import Condition, Relative, Test, conjuncts
from rshap_widget.question.frozen import Frozen, PublicQuestion, Scalar, UserInput, scalar
from rshap_widget.wording import counted, joined, number

_UNIFORM_ROWS = 4096


class JustPassing(UserInput):
    cutoff: float
    above: bool
    n: int = Field(ge=1)

    def __str__(self) -> str:
        side = "at or above" if self.above else "at or below"
        return f"the {self.n:,} nearest {side} {number(self.cutoff, 7)}"


class Subspace(PublicQuestion):
    """The rows of the data that meet every condition."""

    kind: Literal["subspace"] = "subspace"
    conditions: tuple[Condition, ...] = ()
    held: tuple[str, ...] = ()
    nearest: JustPassing | None = None
    shuffle: bool = False

    _public_names = ("conditions", "held", "hold", "just_passing", "shuffled", "where")

    def __init__(self, *conditions: Condition) -> None:
        super().__init__(conditions=conjuncts(*conditions))

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        limits.CONDITIONS.check(sum(1 for _ in self.tests()))
        return self

    @classmethod
    def just_passing(cls, cutoff: float, *, above: bool = True, n: int = 100) -> Self:
        """The ``n`` rows nearest the cut-off on its passing side, after any conditions."""
        return cls().replace(nearest=JustPassing(cutoff=cutoff, above=above, n=n))

    def where(self, *conditions: Condition) -> Self:
        """Add conditions."""
        return self.replace(conditions=self.conditions + conjuncts(*conditions))

    def hold(self, *features: str | int) -> Self:
        """Give every row the explained row's ``features`` before the conditions are tested."""
        if not all(isinstance(feature, str | int) for feature in features):
            raise InputError("hold() takes feature names one by one: hold('age', 'gender').")
        return self.replace(held=tuple(dict.fromkeys([*self.held, *map(str, features)])))

    def shuffled(self) -> Self:
        """Shuffle each feature on its own, which breaks their dependence."""
        return self.replace(shuffle=True)

    def tests(self) -> Iterator[Test]:
        return (test for condition in self.conditions for test in condition.tests())

    def own_columns(self) -> tuple[str | None, ...]:
        """The explained row's values that decide which rows belong."""
        matched = [test.column for test in self.tests() if isinstance(test, Relative)]
        return tuple(dict.fromkeys([*matched, *self.held]))

    def __repr__(self) -> str:
        conditions = [repr(condition) for condition in self.conditions]
        if self.nearest is None:
            code = call("Subspace", conditions)
        else:
            cutoff, above, n = self.nearest.cutoff, self.nearest.above, self.nearest.n
            code = f"Subspace.just_passing({cutoff!r}, above={above}, n={n})"
            if conditions:
                code += call(".where", conditions)
        if self.held:
            code += call(".hold", map(repr, self.held))
        if self.shuffle:
            code += ".shuffled()"
        return code

    def __str__(self) -> str:
        parts = [f"({c})" if c.kind == "any" else str(c) for c in self.conditions]
        text = " and ".join(parts) or "all rows"
        if self.held:
            text += f", holding {joined(self.held)} at this row's"
        if self.nearest:
            text += f", {self.nearest}"
        return text + (", shuffled" if self.shuffle else "")


class Uniform(PublicQuestion):
    """Rows spread evenly over ``{column: (low, high)}``.

    A column that is not listed is spread over the range or the categories that the data has.
    """

    kind: Literal["uniform"] = "uniform"
    bounds: dict[str, tuple[Scalar, Scalar]] = {}
    n: int = Field(_UNIFORM_ROWS, ge=1, le=1 << 20)

    _public_names = ("bounds", "n")

    def __init__(self, bounds: Mapping[Any, Any] | None = None, *, n: int = _UNIFORM_ROWS) -> None:
        try:
            ranges = {str(k): (scalar(lo), scalar(hi)) for k, (lo, hi) in (bounds or {}).items()}
        except (AttributeError, TypeError, ValueError):
            raise InputError("Uniform takes bounds as {column: (low, high)}.") from None
        super().__init__(bounds=ranges, n=n)

    def __hash__(self) -> int:
        return hash((frozenset(self.bounds.items()), self.n))

    def __repr__(self) -> str:
        arguments = [repr(self.bounds)]
        if self.n != _UNIFORM_ROWS:
            arguments.append(f"n={self.n}")
        return call("Uniform", arguments)

    def __str__(self) -> str:
        ranges = [f"{name} from {low} to {high}" for name, (low, high) in self.bounds.items()]
        return f"uniform over {joined(ranges) or 'the range of the data'}"


class GivenRows(Frozen):
    """Stands for a mask or a table in a saved question, which never holds reference rows."""

    kind: Literal["given"] = "given"
    form: Literal["mask", "table"]
    n: int
    fingerprint: str

    def __str__(self) -> str:
        return f"{counted(self.n, 'row')} given as a {self.form} ({self.fingerprint[:8]})"


Reference: TypeAlias = Annotated[Subspace | Uniform | GivenRows, Field(discriminator="kind")]
