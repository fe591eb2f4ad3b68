"""Probabilities of the outcomes, as a user states them or a function gives them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError, refuse_unknown
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.utilities import Utilities, frame_code

_SUM_TOLERANCE = 1e-6


def _as_pandas(given: Mapping[Any, Any]) -> Any:
    flat = all(np.ndim(each) == 0 and not isinstance(each, Mapping) for each in given.values())
    return pd.Series(given) if flat else pd.DataFrame(given)


def _labels(axis: pd.Index) -> tuple[str, ...] | None:
    return None if isinstance(axis, pd.RangeIndex) else tuple(map(str, axis))


def _positions(
    what: str, labels: tuple[str, ...] | None, count: int, wanted: tuple[str, ...], whose: str
) -> list[int]:
    """Where each of ``wanted`` is among ``count`` entries: by label, or else in order."""
    if labels:
        refuse_unknown(what, labels, wanted)
        count = len(set(labels))
    if count != len(wanted):
        raise InputError(f"The probabilities {whose} need one entry for each {what}.")
    if labels is None:
        return list(range(count))
    return [labels.index(name) for name in wanted]


def _now_called(
    old: tuple[str, ...], new: tuple[str, ...], renamed: Mapping[str, str]
) -> list[str]:
    return [name if name in new else renamed.get(name, name) for name in old]


class ProbabilityTable(Frozen):
    """Probabilities: one row for all actions or one for each, with labels where given."""

    rows: tuple[tuple[float, ...], ...]
    actions: tuple[str, ...] | None = None
    outcomes: tuple[str, ...] | None = None

    @classmethod
    def read(cls, given: Any, whose: str) -> "ProbabilityTable":
        """``whose`` completes "The probabilities ..." in an error."""
        if isinstance(given, ProbabilityTable):
            return given
        if isinstance(given, Mapping):
            given = _as_pandas(given)
        actions = outcomes = None
        if isinstance(given, pd.Series):
            outcomes = _labels(given.index)
        elif isinstance(given, pd.DataFrame):
            actions = _labels(given.index)
            outcomes = _labels(given.columns)
        try:
            table = np.atleast_2d(np.asarray(given, dtype=float))
        except (TypeError, ValueError):
            raise InputError(f"The probabilities {whose} are not all numbers.") from None
        if table.ndim > 2 or not np.isfinite(table).all():
            raise InputError(
                f"The probabilities {whose} must be a list or a table, with none missing."
            )
        return cls(rows=table.tolist(), actions=actions, outcomes=outcomes)

    @classmethod
    def even(cls, utilities: Utilities) -> "ProbabilityTable":
        count = len(utilities.outcomes)
        return cls(rows=[[1 / count] * count])

    def aligned(self, utilities: Utilities, whose: str = "") -> Floats:
        """An array of actions by outcomes, each row of which adds up to one."""
        table = np.array(self.rows)
        if self.actions is None and len(table) == 1:
            table = table.repeat(len(utilities.actions), axis=0)
        table = table[_positions("action", self.actions, len(table), utilities.actions, whose)]
        columns = _positions("outcome", self.outcomes, table.shape[1], utilities.outcomes, whose)
        table = table.take(columns, axis=1)
        if ((table < 0) | (table > 1)).any():
            raise InputError(f"The probabilities {whose} must lie between 0 and 1.")
        totals = table.sum(axis=1)
        for total in totals:
            if abs(total - 1) > _SUM_TOLERANCE:
                raise InputError(f"The probabilities {whose} add up to {total:.7g}, not 1.")
        return np.asarray(table / totals[:, None])

    @property
    def differs_by_action(self) -> bool:
        return len(set(self.rows)) > 1

    def for_table(
        self, old: Utilities, new: Utilities, renamed: Mapping[str, str]
    ) -> "ProbabilityTable | None":
        """The same odds for other actions or outcomes, or ``None`` where they do not carry over.

        A new outcome starts at 0, and a new action at the mean of the others.
        """
        frame = pd.DataFrame(
            self.aligned(old),
            index=_now_called(old.actions, new.actions, renamed),
            columns=_now_called(old.outcomes, new.outcomes, renamed),
        )
        has_new_outcomes = not set(new.outcomes) <= set(frame.columns)
        lost = frame.drop(columns=list(new.outcomes), errors="ignore")
        if has_new_outcomes and lost.to_numpy().any():
            return None
        frame = frame.reindex(columns=new.outcomes, fill_value=0.0)
        if self.differs_by_action:
            frame = frame.reindex(new.actions)
            frame = frame.fillna(frame.mean())
        else:
            frame = frame[:1]
        rows = frame.to_numpy()
        totals = rows.sum(axis=1, keepdims=True)
        if not (totals > 0).all():
            return None
        return ProbabilityTable(rows=(rows / totals).tolist())

    def __repr__(self) -> str:
        if self.actions is not None or self.outcomes is not None:
            return frame_code(self.rows, self.actions, self.outcomes)
        if len(self.rows) == 1:
            return repr(list(self.rows[0]))
        return repr([list(row) for row in self.rows])
