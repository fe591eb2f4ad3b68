"""The rules that give the probability of each outcome."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field, PrivateAttr, model_validator

from rshap_widget.errors import InputError, refuse_repeats, unknown
from rshap_widget.question.conditions import AllOf, Condition, checked
from rshap_widget.question.frozen import Frozen, Scalar, UserInput, scalar
from rshap_widget.question.references import Subspace
from rshap_widget.wording import joined, number

_SUM_TOLERANCE = 1e-6


class Change(UserInput):
    """Move a feature toward a reference row's value, or set it ``to`` a value."""

    feature: str
    direction: Literal["up", "down"] | None
    at_most: Scalar | None
    to: Scalar | None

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
        if to is not None and (direction is not None or at_most is not None):
            raise InputError(f"A change that sets {feature!r} outright takes no direction or cap.")
        cap = None if at_most is None else scalar(at_most)
        if isinstance(cap, int | float) and cap < 0:
            raise InputError(f"at_most is the size of the move in {feature!r}, so not {cap}.")
        value = None if to is None else scalar(to)
        super().__init__(feature=str(feature), direction=direction, at_most=cap, to=value)

    def __str__(self) -> str:
        if self.to is not None:
            return f"set {self.feature} to {self.to}"
        verb = {"up": "raise", "down": "lower", None: "change"}[self.direction]
        cap = "" if self.at_most is None else f" by at most {self.at_most}"
        return f"{verb} {self.feature}{cap}"


class Recourse(UserInput):
    """The chance of an action is the share of reference rows whose values reach the goal."""

    kind: Literal["recourse"] = "recourse"
    goal: Condition
    actions: dict[str, tuple[Change, ...]]

    def __init__(
        self,
        goal: Condition | Subspace,
        actions: Mapping[str, Change | Iterable[Change]],
        **fields: Any,
    ) -> None:
        if isinstance(goal, Subspace) and goal == Subspace(*goal.conditions) and goal.conditions:
            goal = AllOf(parts=goal.conditions) if goal.conditions[1:] else goal.conditions[0]
        if not isinstance(actions, Mapping):
            raise InputError("Recourse takes its actions as {name: Change(...)}.")
        for name, action in actions.items():
            if not isinstance(action, Change | list | tuple):
                raise InputError(
                    f"The action {name!r} declares no change. Give a Change, a list of them, "
                    "or [] for doing nothing."
                )
        listed = {str(k): [v] if isinstance(v, Change) else v for k, v in actions.items()}
        super().__init__(
            goal=goal if isinstance(goal, dict) else checked(goal), actions=listed, **fields
        )

    @model_validator(mode="after")
    def _one_change_a_feature(self) -> Self:
        for name, changes in self.actions.items():
            refuse_repeats(f"feature of {name!r}", (change.feature for change in changes))
        return self

    def __str__(self) -> str:
        return f"recourse toward {self.goal}"


def _side(values: Any) -> tuple[Scalar, ...]:
    several = isinstance(values, Iterable) and not isinstance(values, str | Frozen)
    return tuple(map(scalar, values if several else [values]))


class Audit(UserInput):
    """The credence that the gap between ``group`` and ``versus`` exceeds ``materiality``.

    Each side is a value of ``feature``, or a list. ``versus`` defaults to all other values.
    """

    kind: Literal["audit"] = "audit"
    feature: str
    group: tuple[Scalar, ...] = Field(min_length=1)
    versus: tuple[Scalar, ...] | None
    materiality: float

    def __init__(
        self, feature: str | int, group: Any, versus: Any = None, *, materiality: float, **kind: Any
    ) -> None:
        super().__init__(
            feature=str(feature),
            group=_side(group),
            versus=None if versus is None else _side(versus),
            materiality=materiality,
            **kind,
        )
        if set(self.group) & set(self.versus or ()):
            raise InputError(f"The two sides of the audit of {self.feature!r} share a value.")

    def sides(self) -> tuple[str, str]:
        group, versus = (joined(list(map(str, s or ())), "or") for s in (self.group, self.versus))
        return group, versus or "the others"

    def __str__(self) -> str:
        group, versus = self.sides()
        size = number(self.materiality, 7)
        return f"audit of {self.feature}: {group} against {versus}, material past {size}"


class ProbabilityTable(Frozen):
    """Probabilities: one row for all actions or one for each, with labels where given."""

    rows: tuple[tuple[float, ...], ...]
    actions: tuple[str, ...] | None = None
    outcomes: tuple[str, ...] | None = None

    @classmethod
    def read(cls, given: Any, whose: str) -> "ProbabilityTable":
        if isinstance(given, ProbabilityTable):
            return given
        if isinstance(given, dict) and "rows" in given and given.keys() <= cls.model_fields.keys():
            return cls.model_validate(given)
        labels: dict[str, Any] = {}
        if isinstance(given, Mapping):
            flat = all(np.ndim(v) == 0 and not isinstance(v, Mapping) for v in given.values())
            given = pd.Series(given) if flat else pd.DataFrame(given)
        if isinstance(given, pd.Series | pd.DataFrame):
            for field, axis in zip(["outcomes", "actions"], given.axes[::-1], strict=False):
                if not isinstance(axis, pd.RangeIndex):
                    labels[field] = tuple(map(str, axis))
        try:
            table = np.atleast_2d(np.asarray(given, dtype=float))
        except (TypeError, ValueError):
            raise InputError(f"The probabilities {whose} are not all numbers.") from None
        if table.ndim > 2 or not np.isfinite(table).all():
            raise InputError(f"The probabilities {whose} must be a list or a table, with no gap.")
        return cls(rows=table.tolist(), **labels)

    def aligned(self, actions: tuple[str, ...], outcomes: tuple[str, ...], whose: str) -> Any:
        """An array of actions by outcomes, each row of which adds up to one."""
        table = np.array(self.rows)
        for axis, (what, given, wanted) in enumerate(
            [("action", self.actions, actions), ("outcome", self.outcomes, outcomes)]
        ):
            for name in given or ():
                if name not in wanted:
                    raise unknown(what, name, wanted)
            shared = axis == 0 and given is None and len(table) == 1
            if not shared and len(set(given) if given else table.swapaxes(0, axis)) != len(wanted):
                raise InputError(f"The probabilities {whose} need one entry for each {what}.")
            if given is not None:
                table = table.take([given.index(name) for name in wanted], axis=axis)
        if ((table < 0) | (table > 1)).any():
            raise InputError(f"The probabilities {whose} must lie between 0 and 1.")
        for total in table.sum(axis=1):
            if abs(total - 1) > _SUM_TOLERANCE:
                raise InputError(f"The probabilities {whose} add up to {total:.7g}, not 1.")
        table = table / table.sum(axis=1, keepdims=True)
        return np.broadcast_to(table, (len(actions), len(outcomes))).copy()


class Stated(UserInput):
    """Probabilities typed for each candidate: one per outcome, or a table like the utilities."""

    kind: Literal["stated"] = "stated"
    probabilities: dict[str, ProbabilityTable]

    def __init__(self, probabilities: Mapping[str, Any], **fields: Any) -> None:
        if not isinstance(probabilities, Mapping):
            raise InputError("Stated takes {candidate: probabilities}.")
        read = {str(k): ProbabilityTable.read(v, f"for {k!r}") for k, v in probabilities.items()}
        super().__init__(probabilities=read, **fields)

    def __str__(self) -> str:
        return "stated probabilities"


class Computed(Frozen):
    """A function from an explanation to probabilities. Only its name is ever saved."""

    kind: Literal["computed"] = "computed"
    name: str
    _function: Callable[[Any], Any] | None = PrivateAttr(None)

    @classmethod
    def of(cls, function: Callable[[Any], Any]) -> Self:
        computed = cls(name=getattr(function, "__name__", type(function).__name__))
        computed._function = function
        return computed

    @property
    def function(self) -> Callable[[Any], Any] | None:
        return self._function

    def __str__(self) -> str:
        return f"the function {self.name}"


Credence: TypeAlias = Annotated[Recourse | Audit | Stated | Computed, Field(discriminator="kind")]
