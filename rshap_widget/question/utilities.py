"""What each action is worth under each outcome."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from rshap_widget import limits
from rshap_widget.errors import InputError, refuse_repeats
from rshap_widget.question.code import call
from rshap_widget.question.frozen import UserInput
from rshap_widget.wording import number


def _utility(cell: Any, action: str, outcome: str) -> float:
    where = f"for action {action!r} and outcome {outcome!r}"
    if pd.isna(cell) is True:
        raise InputError(f"The utility table is missing a number {where}.")
    try:
        value = float(cell)
    except (TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"The utility {where} is {cell!r}, not a finite number.")
    return value


def frame_code(
    rows: tuple[tuple[float, ...], ...],
    actions: tuple[str, ...] | None,
    outcomes: tuple[str, ...] | None,
) -> str:
    """The code for a DataFrame of actions by outcomes, with such labels as there are."""
    arguments = [repr([list(row) for row in rows])]
    if actions is not None:
        arguments.append(f"index={list(actions)!r}")
    if outcomes is not None:
        arguments.append(f"columns={list(outcomes)!r}")
    return call("pd.DataFrame", arguments)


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
        rows_are_full = all(len(row) == len(self.outcomes) for row in self.values)
        if len(self.values) != len(self.actions) or not rows_are_full:
            raise InputError("The utility table needs one number for each action and outcome.")
        return self

    @classmethod
    def read(cls, table: Any) -> "Utilities":
        if isinstance(table, Utilities):
            return table
        if isinstance(table, Mapping):
            table = pd.DataFrame(table)
        if not isinstance(table, pd.DataFrame):
            raise InputError("utility is a pandas DataFrame: actions as rows, outcomes as columns.")
        limits.ACTIONS.check(len(table.index))
        limits.OUTCOMES.check(len(table.columns))
        actions = tuple(map(str, table.index))
        outcomes = tuple(map(str, table.columns))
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

    def choices(self, action: str) -> dict[str, str]:
        """One action's utilities in words, for a report and a diff."""
        row = self.values[self.actions.index(action)]
        return {
            f"Utility of {action!r} if {outcome!r}": number(utility, 12)
            for outcome, utility in zip(self.outcomes, row, strict=True)
        }

    def frame(self, values: Any = None) -> pd.DataFrame:
        """The utilities, or other ``values`` under the same labels."""
        cells = self.values if values is None else values
        return pd.DataFrame(cells, index=list(self.actions), columns=list(self.outcomes))

    def __repr__(self) -> str:
        return frame_code(self.values, self.actions, self.outcomes)
