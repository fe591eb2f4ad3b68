"""What an action does to one feature."""

from typing import Literal, Self

from pydantic import model_validator

from rshap_widget.errors import InputError, unknown
from rshap_widget.question.code import call
from rshap_widget.question.frozen import PublicQuestion, Scalar, scalar


class Change(PublicQuestion):
    """Move a feature toward a reference row's value, or set it ``to`` a value.

    Parameters
    ----------
    feature : str or int
        A column, or a group of columns.
    direction : {"up", "down"}, optional
        The only way in which the feature may move. A move the other way is no move.
    at_most : number or timedelta, optional
        The largest move, in the feature's own units.
    to : scalar, optional
        The value to set, whatever the reference holds. It takes no direction or cap.

    Attributes
    ----------
    feature, direction, at_most, to
        As given. Dates and durations are kept as ISO text.

    Raises
    ------
    InputError
        If ``at_most`` is negative, or ``to`` comes with a direction or a cap.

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

    _public_names = ("at_most", "direction", "feature", "to")

    def __init__(
        self,
        feature: str | int,
        direction: Literal["up", "down"] | None = None,
        *,
        at_most: object = None,
        to: object = None,
    ) -> None:
        if direction not in (None, "up", "down"):
            raise unknown("direction", direction, ["up", "down"])
        super().__init__(
            feature=str(feature),
            direction=direction,
            at_most=None if at_most is None else scalar(at_most),
            to=None if to is None else scalar(to),
        )

    @model_validator(mode="after")
    def _is_one_move(self) -> Self:
        if self.to is not None and self.is_limited:
            raise InputError(
                f"A change that sets {self.feature!r} outright takes no direction or cap."
            )
        if isinstance(self.at_most, int | float) and self.at_most < 0:
            raise InputError(
                f"at_most is the size of the move in {self.feature!r}, so not {self.at_most}."
            )
        return self

    @property
    def is_limited(self) -> bool:
        """Whether it has a direction or a cap."""
        return self.direction is not None or self.at_most is not None

    def __repr__(self) -> str:
        arguments = [repr(self.feature)]
        if self.direction is not None:
            arguments.append(repr(self.direction))
        if self.at_most is not None:
            arguments.append(f"at_most={self.at_most!r}")
        if self.to is not None:
            arguments.append(f"to={self.to!r}")
        return call("Change", arguments)

    def __str__(self) -> str:
        if self.to is not None:
            return f"set {self.feature} to {self.to}"
        verb = {"up": "raise", "down": "lower", None: "change"}[self.direction]
        cap = "" if self.at_most is None else f" by at most {self.at_most}"
        return f"{verb} {self.feature}{cap}"
