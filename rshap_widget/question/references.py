"""The rows that a prediction is compared with."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from rshap_widget import limits
from rshap_widget.errors import InputError
from rshap_widget.question.code import call
from rshap_widget.question.conditions import AllOf, Condition, Relative, Test, checked, conjuncts
from rshap_widget.question.frozen import Frozen, PublicQuestion, Scalar, UserInput, scalar
from rshap_widget.question.words import OWN_WORDS, Words, value_in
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
    """The rows of the data that meet every condition.

    As a reference, it says whom a prediction is compared with: a row's values add up to its
    prediction less the mean prediction of these rows. Each method returns a new subspace.

    Parameters
    ----------
    *conditions : Condition
        Written with ``col`` and ``prediction``. With none, the subspace is all of the data.

    Attributes
    ----------
    conditions : tuple of Condition
        The conditions, split at their outermost ``&``.
    held : tuple of str
        The features given to ``hold``.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"age": [20, 30, 40, 50], "job": [0, 1, 1, 0]})
    >>> explainer = rs.Explainer(lambda X: X["age"] + 10 * X["job"], data)
    >>> higher = rs.Subspace(rs.prediction >= 50)
    >>> explainer(data.loc[[0]], higher).to_frame()
        age  job
    0 -25.0 -5.0
    """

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
        """Take the rows nearest a cut-off on its passing side, after any conditions.

        Parameters
        ----------
        cutoff : float
            A prediction, on the ``"auto"`` scale. A row right on it passes.
        above : bool, default True
            Whether the passing side is the higher one.
        n : int, default 100
            How many rows to take. A row counts as its weight, unless under a tenth as many real
            rows would then be taken.

        Returns
        -------
        Subspace
            Narrow it with ``where``.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.Subspace.just_passing(0.74, n=50).where(rs.col("age") < 30))
        age < 30, the 50 nearest at or above 0.74
        """
        return cls().replace(nearest=JustPassing(cutoff=cutoff, above=above, n=n))

    def where(self, *conditions: Condition) -> Self:
        """Add conditions.

        Parameters
        ----------
        *conditions : Condition
            Written with ``col`` and ``prediction``.

        Returns
        -------
        Subspace
            The rows that meet these too.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> rs.Subspace(rs.prediction >= 0.74).where(rs.col("job").same())
        Subspace(prediction >= 0.74, col('job').same())
        """
        return self.replace(conditions=self.conditions + conjuncts(*conditions))

    def hold(self, *features: str | int) -> Self:
        """Give every row the explained row's ``features`` before the conditions are tested.

        This is for when too few rows match by ``same()``. The other features respond as the value
        function says.

        Parameters
        ----------
        *features : str or int
            Names of features or of groups.

        Returns
        -------
        Subspace
            With these held too.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.Subspace(rs.prediction >= 0.74).hold("age", "job"))
        prediction ≥ 0.74, holding age and job at this row's
        """
        if not all(isinstance(feature, str | int) for feature in features):
            raise InputError("hold() takes feature names one by one: hold('age', 'gender').")
        return self.replace(held=tuple(dict.fromkeys([*self.held, *map(str, features)])))

    def shuffled(self) -> Self:
        """Shuffle each feature or group on its own, which breaks their dependence.

        Returns
        -------
        Subspace
            Its rows are shuffled by the explainer's seed.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.Subspace(rs.col("age") < 30).shuffled())
        age < 30, shuffled
        """
        return self.replace(shuffle=True)

    def tests(self) -> Iterator[Test]:
        for condition in self.conditions:
            yield from condition.tests()

    def own_columns(self) -> tuple[str | None, ...]:
        """The explained row's values that decide which rows belong."""
        matched = [test.column for test in self.tests() if isinstance(test, Relative)]
        return tuple(dict.fromkeys([*matched, *self.held]))

    def __repr__(self) -> str:
        conditions = [repr(condition) for condition in self.conditions]
        if self.nearest is None:
            code = call("Subspace", conditions)
        else:
            near = self.nearest
            code = f"Subspace.just_passing({near.cutoff!r}, above={near.above}, n={near.n})"
            if conditions:
                code += call(".where", conditions)
        if self.held:
            code += call(".hold", map(repr, self.held))
        if self.shuffle:
            code += ".shuffled()"
        return code

    def __str__(self) -> str:
        return self.written(OWN_WORDS)

    def written(self, words: Words) -> str:
        parts = []
        for condition in self.conditions:
            part = condition.written(words)
            parts.append(f"({part})" if condition.kind == "any" else part)
        text = " and ".join(parts) if parts else "all rows"
        if self.held:
            text += f", holding {joined([words.label(name) for name in self.held])} at this row's"
        if self.nearest:
            text += f", {self.nearest}"
        if self.shuffle:
            text += ", shuffled"
        return text


class Uniform(PublicQuestion):
    """Rows spread evenly over ``{column: (low, high)}``.

    A column that is not listed is spread over the range or the categories that the data has.

    Parameters
    ----------
    bounds : dict, optional
        From a column's name to its lowest and highest value.
    n : int, default 4096
        How many rows to make, up to 1,048,576.

    Attributes
    ----------
    bounds : dict of str to tuple
        The ranges, with dates as ISO text.
    n : int
        The number of rows.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> print(rs.Uniform({"age": (20, 60)}))
    uniform over age from 20 to 60
    """

    kind: Literal["uniform"] = "uniform"
    bounds: dict[str, tuple[Scalar, Scalar]] = {}
    n: int = Field(_UNIFORM_ROWS, ge=1, le=1 << 20)

    _public_names = ("bounds", "n")

    def __init__(self, bounds: Mapping[Any, Any] | None = None, *, n: int = _UNIFORM_ROWS) -> None:
        ranges = {}
        try:
            for name, (low, high) in (bounds or {}).items():
                ranges[str(name)] = (scalar(low), scalar(high))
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
        return self.written(OWN_WORDS)

    def written(self, words: Words) -> str:
        ranges = []
        for name, ends in self.bounds.items():
            low, high = (value_in(words, name, end, str(end)) for end in ends)
            ranges.append(f"{words.label(name)} from {low} to {high}")
        if not ranges:
            return "uniform over the range of the data"
        return f"uniform over {joined(ranges)}"


class GivenRows(Frozen):
    """Stands for a mask or a table in a saved question, which never holds reference rows."""

    kind: Literal["given"] = "given"
    form: Literal["mask", "table"]
    n: int
    fingerprint: str

    def __str__(self) -> str:
        return f"{counted(self.n, 'row')} given as a {self.form} ({self.fingerprint[:8]})"


Reference: TypeAlias = Annotated[Subspace | Uniform | GivenRows, Field(discriminator="kind")]


def read_goal(goal: Condition | Subspace) -> Condition:
    if isinstance(goal, int | float | str):
        raise InputError(
            f"Expected a condition as the goal, such as prediction >= 0.5, not {goal!r:.60}."
        )
    if not isinstance(goal, Subspace) or not goal.conditions or goal != Subspace(*goal.conditions):
        return checked(goal)
    if len(goal.conditions) == 1:
        return checked(goal.conditions[0])
    return checked(AllOf(parts=goal.conditions))
