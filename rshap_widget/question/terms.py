"""``col`` and ``prediction``: how conditions are written."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rshap_widget.errors import InputError
from rshap_widget.public import PublicNames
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


def _is_at(bound: object, infinity: float) -> bool:
    return isinstance(bound, float | np.floating) and bool(bound == infinity)


class Term(PublicNames):
    """A column, or the prediction, that conditions are made from.

    Compare it with a value by ``<``, ``<=``, ``==``, ``!=``, ``>=`` or ``>``, or call a method.
    A missing value fails every comparison but ``!=``. ``prediction`` is always on the ``"auto"``
    scale, so 0.74 is a probability even when values are in log-odds.

    Parameters
    ----------
    column : str or None
        The column's name, or ``None`` for the prediction.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> print((rs.prediction >= 0.74) & rs.col("job").same())
    prediction ≥ 0.74 and job same as this row's
    """

    _public_names = (
        "at_least_own",
        "at_most_own",
        "between",
        "isin",
        "isna",
        "quantile",
        "same",
        "within",
    )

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

    def between(self, low: object, high: object) -> Condition:
        """Test for a value from ``low`` to ``high``, both included.

        Parameters
        ----------
        low, high : scalar or quantile
            The ends of the range. Dates can be ISO text. With one infinite end, this is a
            comparison with the other.

        Returns
        -------
        Condition
            False where the value is missing.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.col("age").between(30, 40))
        30 ≤ age ≤ 40
        """
        if _is_at(high, math.inf) and not _is_at(low, -math.inf):
            return self >= low
        if _is_at(low, -math.inf) and not _is_at(high, math.inf):
            return self <= high
        return Between(column=self.column, low=_bound(low), high=_bound(high))

    def isin(self, values: Iterable[object]) -> Condition:
        """Test for any of some values.

        Parameters
        ----------
        values : iterable of scalars
            ``None`` or NaN among them stands for a missing value.

        Returns
        -------
        Condition
            False for every row if there are no values.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.col("job").isin([2, 3, None]))
        job is 2 or 3 or job is missing
        """
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"isin() takes a list of values: write isin([{values!r}]).")
        listed = sorted(values, key=str) if isinstance(values, set | frozenset) else list(values)
        present = tuple(scalar(value) for value in listed if pd.isna(value) is not True)
        condition = IsIn(column=self.column, values=present)
        if len(present) < len(listed):
            return condition | self.isna()
        return condition

    def isna(self) -> IsNa:
        """Test for a missing value: ``None``, NaN, ``pd.NA`` or ``NaT``.

        Returns
        -------
        Condition
            Put ``~`` before it to test for a known value.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(~rs.col("income").isna())
        income is known
        """
        return IsNa(column=self.column)

    def quantile(self, q: float) -> Quantile:
        """Make a bound at this column's quantile, over all of the data.

        Parameters
        ----------
        q : float
            From 0 to 1.

        Returns
        -------
        Quantile
            Stands wherever a comparison or ``between`` takes a value.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.prediction >= rs.prediction.quantile(0.75))
        prediction ≥ the 75% quantile of prediction
        """
        return Quantile(column=self.column, q=q)

    def same(self) -> Relative:
        """Test for the explained row's own value. Two missing values match.

        Returns
        -------
        Condition
            Relative to the explained row, so each row gets its own reference.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.col("age").same())
        age same as this row's
        """
        return Relative(column=self.column, relation="same")

    def within(self, width: object) -> Relative:
        """Test for a value at most ``width`` from the explained row's.

        Parameters
        ----------
        width : number or duration
            In the column's units. Dates take a duration or a number of days, and ordered text
            takes a number of levels.

        Returns
        -------
        Condition
            Relative to the explained row, so each row gets its own reference.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.col("age").within(5))
        age within 5 of this row's
        """
        return Relative(column=self.column, relation="within", width=scalar(width))

    def at_least_own(self) -> Relative:
        """Test for a value at or above the explained row's.

        Returns
        -------
        Condition
            Relative to the explained row, so each row gets its own reference.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.col("age").at_least_own())
        age at least this row's
        """
        return Relative(column=self.column, relation="at_least_own")

    def at_most_own(self) -> Relative:
        """Test for a value at or below the explained row's.

        Returns
        -------
        Condition
            Relative to the explained row, so each row gets its own reference.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.col("age").at_most_own())
        age at most this row's
        """
        return Relative(column=self.column, relation="at_most_own")


def col(name: str | int) -> Term:
    """Name a column of the data or of its context, to write a condition on it.

    Parameters
    ----------
    name : str or int
        The column's name, or its position where the data has no names.

    Returns
    -------
    Term
        Compare it with a value, or call ``between``, ``isin``, ``isna``, ``same``, ``within``,
        ``at_least_own`` or ``at_most_own``.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> print((rs.col("age") >= 30) & rs.col("job").isin([2, 3]))
    age ≥ 30 and job is 2 or 3
    """
    return Term(str(name))


prediction = Term(None)
