"""``col`` and ``prediction``: how conditions are written."""

from collections.abc import Iterable

import pandas as pd

from rshap_widget.errors import InputError
from rshap_widget.question.conditions import (
    Between,
    Bound,
    Compare,
    Condition,
    IsIn,
    IsNa,
    Operator,
    Quantile,
    Relative,
    subject_code,
)
from rshap_widget.question.frozen import scalar


def _bound(value: object) -> Bound:
    if isinstance(value, Term):
        raise InputError("Two columns cannot be compared. Use a mask, or add a context column.")
    return value if isinstance(value, Quantile) else scalar(value)


class Term:
    """A column, or the prediction, that conditions are made from."""

    # Makes NumPy leave ``np.float64(3) < term`` to the reflected comparison.
    __array_ufunc__ = None

    def __init__(self, column: str | None) -> None:
        self.column = column

    def __repr__(self) -> str:
        return subject_code(self.column)

    def __hash__(self) -> int:
        return hash(self.column)

    def _compare(self, operator: Operator, value: object) -> Compare:
        return Compare(column=self.column, operator=operator, value=_bound(value))

    def __lt__(self, value: object) -> Compare:
        return self._compare("<", value)

    def __le__(self, value: object) -> Compare:
        return self._compare("<=", value)

    def __gt__(self, value: object) -> Compare:
        return self._compare(">", value)

    def __ge__(self, value: object) -> Compare:
        return self._compare(">=", value)

    def __eq__(self, value: object) -> Compare:  # type: ignore[override]
        return self._compare("==", value)

    def __ne__(self, value: object) -> Compare:  # type: ignore[override]
        return self._compare("!=", value)

    def between(self, low: object, high: object) -> Between:
        """From ``low`` to ``high``, both included."""
        return Between(column=self.column, low=_bound(low), high=_bound(high))

    def isin(self, values: Iterable[object]) -> Condition:
        """Any of ``values``. ``None`` or NaN among them stands for a gap."""
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"isin() takes a list of values: write isin([{values!r}]).")
        listed = sorted(values, key=str) if isinstance(values, set | frozenset) else list(values)
        present = tuple(scalar(value) for value in listed if pd.isna(value) is not True)
        condition = IsIn(column=self.column, values=present)
        return condition if len(present) == len(listed) else condition | self.isna()

    def isna(self) -> IsNa:
        return IsNa(column=self.column)

    def quantile(self, q: float) -> Quantile:
        """A bound: this column's ``q`` quantile over all of the data."""
        return Quantile(column=self.column, q=q)

    def same(self) -> Relative:
        """Equal to the explained row's value. A gap matches a gap."""
        return Relative(column=self.column, relation="same")

    def within(self, width: object) -> Relative:
        """At most ``width`` from the explained row's value. Dates take a duration."""
        return Relative(column=self.column, relation="within", width=scalar(width))

    def at_least_own(self) -> Relative:
        return Relative(column=self.column, relation="at_least_own")

    def at_most_own(self) -> Relative:
        return Relative(column=self.column, relation="at_most_own")


def col(name: str | int) -> Term:
    """Name a column of the data or of its context."""
    return Term(str(name))


prediction = Term(None)
