"""A scorecard's points: log-odds, stretched and shifted."""

import math
from decimal import Decimal
from numbers import Real
from typing import Self

import numpy as np
from pydantic import model_validator

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import PublicQuestion
from rshap_widget.wording import number

_DECIMALS_OF_A_CUT_OFF = 4
_ROUNDING_IN_LOG_ODDS = 1e-10


def _finite(given: object, argument: str) -> float:
    if isinstance(given, Real | Decimal) and not isinstance(given, bool) and math.isfinite(given):
        return float(given)
    raise InputError(f"{argument} is a finite number, not {given!r:.60}.")


class Points(PublicQuestion):
    """A ``scale``: a scorecard's points, as exact and as fast as log-odds.

    Points are ``score + doubling / ln 2 * (log-odds of the target - ln odds)``. Conditions on
    ``prediction``, cut-offs and plans are in points too.

    Parameters
    ----------
    score : float
        The points at ``odds`` to 1.
    odds : float
        The odds of the explainer's ``target`` at ``score`` points. Above 0.
    doubling : float
        The points that twice the odds add. Below 0, points fall as the odds rise.

    Attributes
    ----------
    score, odds, doubling
        As given.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"odds": [25, 50, 100]})
    >>> explainer = rs.Explainer(
    ...     lambda x: x["odds"] / (x["odds"] + 1), data, scale=rs.Points(600, 50, 20)
    ... )
    >>> explainer(data).predictions
    array([580., 600., 620.])
    """

    score: float
    odds: float
    doubling: float

    _public_names = ("doubling", "odds", "score")

    def __init__(self, score: float, odds: float, doubling: float) -> None:
        super().__init__(
            score=_finite(score, "score"),
            odds=_finite(odds, "odds"),
            doubling=_finite(doubling, "doubling"),
        )

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.odds <= 0:
            raise InputError(f"odds must be above 0, such as 50 for 50 to 1, not {self.odds:g}.")
        if self.doubling == 0:
            raise InputError("doubling cannot be 0: every row would get the same points.")
        return self

    @property
    def factor(self) -> float:
        """The points for one unit of log-odds."""
        return self.doubling / math.log(2)

    @property
    def offset(self) -> float:
        """The points at even odds."""
        return self.score - self.factor * math.log(self.odds)

    def from_log_odds(self, log_odds: Floats) -> Floats:
        """Points that only the arithmetic parts from a round number are that number.

        Otherwise a row at exactly the stated odds could miss a cut-off at the stated score.
        """
        points = self.offset + self.factor * log_odds
        rounded = points.round(_DECIMALS_OF_A_CUT_OFF)
        with np.errstate(invalid="ignore"):
            is_round = np.abs(points - rounded) <= _ROUNDING_IN_LOG_ODDS * abs(self.factor)
        return np.where(is_round, rounded, points)

    def to_log_odds(self, points: Floats) -> Floats:
        """The inverse of ``from_log_odds``."""
        return (points - self.offset) / self.factor

    def in_words(self) -> str:
        """The scale, for a list of choices."""
        way = "more" if self.doubling > 0 else "fewer"
        return (
            f"{number(self.score, 10)} points at odds of {number(self.odds, 10)} to 1, "
            f"and {number(abs(self.doubling), 10)} {way} for twice the odds"
        )

    def __repr__(self) -> str:
        arguments = [f"{name}={value!r}".removesuffix(".0") for name, value in self]
        return f"Points({', '.join(arguments)})"

    def __str__(self) -> str:
        return repr(self)
