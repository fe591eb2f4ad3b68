"""What a person could do, and what each outcome is worth to them."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from rshap_widget import limits
from rshap_widget.errors import InputError, quoted, refuse_repeats, unknown
from rshap_widget.question.conditions import Condition
from rshap_widget.question.credences import Audit, Computed, Credence, Recourse, Stated
from rshap_widget.question.frozen import UserInput


def _utility(cell: Any, action: str, outcome: str) -> float:
    place = f"for action {action!r} and outcome {outcome!r}"
    if pd.isna(cell) is True:
        raise InputError(f"The utility table has a gap {place}.")
    try:
        value = float(cell)
    except (TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"The utility {place} is {cell!r}, not a finite number.")
    return value


class Utilities(UserInput):
    actions: tuple[str, ...]
    outcomes: tuple[str, ...]
    values: tuple[tuple[float, ...], ...]

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        limits.ACTIONS.check(len(self.actions))
        limits.OUTCOMES.check(len(self.outcomes))
        refuse_repeats("action", self.actions)
        refuse_repeats("outcome", self.outcomes)
        if not self.actions or not self.outcomes:
            raise InputError("The utility table needs at least one action and one outcome.")
        if [len(row) for row in self.values] != [len(self.outcomes)] * len(self.actions):
            raise InputError("The utility table needs one number for each action and outcome.")
        return self

    @classmethod
    def read(cls, table: Any) -> "Utilities":
        if isinstance(table, Mapping):
            table = pd.DataFrame(table)
        if not isinstance(table, pd.DataFrame):
            raise InputError("utility is a pandas DataFrame: actions as rows, outcomes as columns.")
        limits.ACTIONS.check(len(table))
        limits.OUTCOMES.check(table.shape[1])
        actions, outcomes = (tuple(map(str, axis)) for axis in table.axes)
        values = [
            [_utility(cell, action, outcome) for cell, outcome in zip(row, outcomes, strict=True)]
            for row, action in zip(table.to_numpy(dtype=object), actions, strict=True)
        ]
        return cls(actions=actions, outcomes=outcomes, values=values)

    @property
    def tie_margin(self) -> float:
        """Rewards this close are tied, so that rescaling the utilities changes no choice."""
        utilities = np.array(self.values)
        return float(1e-9 * np.ptp(utilities) + 8 * np.finfo(float).eps * np.abs(utilities).max())

    def frame(self, values: Any = None) -> pd.DataFrame:
        """The utilities, or other ``values`` under the same labels."""
        cells = self.values if values is None else values
        return pd.DataFrame(cells, index=list(self.actions), columns=list(self.outcomes))


class Decision(UserInput):
    """A table of utilities, actions by outcomes, and a rule for the outcomes' probabilities."""

    kind: Literal["decision"] = "decision"
    table: Utilities
    credence: Credence

    def __init__(self, utility: Any = None, credence: Any = None, **fields: Any) -> None:
        if "table" not in fields:
            fields["table"] = Utilities.read(utility)
        if callable(credence) and not isinstance(credence, type):
            credence = Computed.of(credence)
        if not isinstance(credence, Recourse | Audit | Stated | Computed | dict):
            raise InputError("credence is a Recourse, an Audit, a Stated or a function.")
        super().__init__(credence=credence, **fields)

    @model_validator(mode="after")
    def _credence_fits_table(self) -> Self:
        table, credence = self.table, self.credence
        if isinstance(credence, Recourse | Audit) and len(table.outcomes) != 2:
            first = "the goal is reached" if isinstance(credence, Recourse) else "biased"
            raise InputError(
                f"{type(credence).__name__} needs two outcomes ({first}, or not), "
                f"but the utility table has {quoted(table.outcomes)}."
            )
        if isinstance(credence, Recourse):
            for action in table.actions:
                if action not in credence.actions:
                    raise InputError(
                        f"The action {action!r} declares no change. Recourse has "
                        f"{quoted(credence.actions) or 'none'}: add it, with [] for doing nothing."
                    )
            for action in credence.actions:
                if action not in table.actions:
                    raise unknown("action, with no row of utilities,", action, table.actions)
        if isinstance(credence, Stated):
            for name, chances in credence.probabilities.items():
                chances.aligned(table.actions, table.outcomes, f"for {name!r}")
        return self

    @property
    def utility(self) -> pd.DataFrame:
        return self.table.frame()


class Preference(UserInput):
    """Candidates in order, best first, for when there are no numbers."""

    kind: Literal["preference"] = "preference"
    names: tuple[str, ...] = Field(min_length=1)

    def __init__(self, names: Iterable[str], **fields: Any) -> None:
        super().__init__(names=(names,) if isinstance(names, str) else tuple(names), **fields)
        refuse_repeats("candidate", self.names)


def goal_of(decision: Decision | Preference | None) -> Condition | None:
    """What the person hopes to meet, where the decision says."""
    if isinstance(decision, Decision) and isinstance(decision.credence, Recourse):
        return decision.credence.goal
    return None


Choice: TypeAlias = Annotated[Decision | Preference, Field(discriminator="kind")]
