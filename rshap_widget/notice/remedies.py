"""What a letter says would change the decision: the cheapest plan, or why there is none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.rows import Rows
from rshap_widget.notice.limits import Limit, Limits
from rshap_widget.notice.values import InWords, OwnValues, Value, in_a_sentence
from rshap_widget.plan.catalogue import columns_of
from rshap_widget.plan.lever import Lever
from rshap_widget.plan.telling import direction_of
from rshap_widget.results.plan import Move
from rshap_widget.results.plans import Plans
from rshap_widget.table.table import same_value


def _instead(before: Value, after: Value) -> str:
    if before.missing:
        return f"{after.label}: {in_a_sentence(after)} (we had no information on this)"
    return f"{after.label}: {in_a_sentence(after)} instead of {in_a_sentence(before)}"


@dataclass(slots=True, repr=False)
class Consequence(InWords):
    """A column that a formula works out again."""

    feature: str
    label: str
    before: Value
    after: Value

    def __str__(self) -> str:
        return _instead(self.before, self.after)


@dataclass(slots=True, repr=False)
class Step(InWords):
    """One move of a plan. Its region takes far longer than the plan, so it waits to be read."""

    feature: str
    label: str
    before: Value
    after: Value
    direction: str | None
    unit: str | None
    _own: OwnValues
    _widened: Callable[[], Move]

    @property
    def ends(self) -> tuple[Value, ...] | None:
        """The lowest and the highest value that would do as well, if those form a range."""
        move = self._widened()
        if move.ends is None:
            return None
        return tuple(self._own.worded(self.feature, end, move.kind) for end in move.ends)

    @property
    def others(self) -> tuple[Value, ...]:
        """If they do not, the other values that would."""
        move = self._widened()
        return tuple(self._own.worded(self.feature, each, move.kind) for each in move.others)

    def __str__(self) -> str:
        return _instead(self.before, self.after)


@dataclass(slots=True, repr=False)
class Remedy(InWords):
    status: str
    _limits: tuple[Limits, ...]
    _row: int
    moves: tuple[Step, ...] = ()
    follows: tuple[Consequence, ...] = ()

    @property
    def considered(self) -> tuple[Limit, ...]:
        """All that might have changed, and how far."""
        return tuple(limits.of(self._row) for limits in self._limits)

    def __str__(self) -> str:
        if self.moves:
            return "; ".join(map(str, self.moves))
        considered = "; ".join(map(str, self.considered))
        if self.status == "impossible":
            return f"No change that we considered would have been enough ({considered})"
        return f"We found no change that was enough, although there may be one ({considered})"


def _widened(plans: Plans, row: int, feature: str) -> Move:
    return next(move for move in plans[row][0].moves if move.feature == feature)


class _Changes:
    """Read off the rows as the model scored them, which is quicker than asking for each plan."""

    def __init__(self, plans: Plans, rows: ExplainedRows, own: OwnValues) -> None:
        self._plans = plans
        self._before = rows.table
        self._after = plans.source.carried_out()
        self._own = own
        self._new = OwnValues(Rows(rows.model, self._after), rows.dataset)
        self.is_changed = ~same_value(self._before.values, self._after.values)

    def steps(self, lever: Lever) -> Iterator[tuple[int, Step]]:
        name, own = lever.axis.name, self._own
        old_places = lever.own_places(self._before).tolist()
        new_places = lever.own_places(self._after).tolist()
        for row in np.flatnonzero(self.is_changed[:, lever.positions].any(axis=1)).tolist():
            after = self._new.of_lever(name, row, apart_from=None)
            before = own.of_lever(name, row, [after.raw])
            direction = direction_of(lever, old_places[row], new_places[row])
            widened = partial(_widened, self._plans, row, name)
            yield row, Step(name, after.label, before, after, direction, after.unit, own, widened)

    def consequences(self, position: int) -> Iterator[tuple[int, Consequence]]:
        name = self._before.names[position]
        for row in np.flatnonzero(self.is_changed[:, position]).tolist():
            after = self._new.of_column(name, row, [self._own.of_column(name, row).raw])
            before = self._own.of_column(name, row, [after.raw])
            yield row, Consequence(name, after.label, before, after)


def remedies_by_row(
    plans: Plans, levers: tuple[Lever, ...], rows: ExplainedRows, own: OwnValues
) -> list[Remedy]:
    limits = tuple(Limits(lever, rows.table, own, rows.dataset.meanings) for lever in levers)
    remedies = [Remedy(status, limits, row) for row, status in enumerate(plans.status.tolist())]
    changes = _Changes(plans, rows, own)
    for lever in levers:
        for row, step in changes.steps(lever):
            remedies[row].moves += (step,)
    follows = changes.is_changed.any(axis=0) & ~columns_of(levers, len(rows.table.columns))
    for position in np.flatnonzero(follows).tolist():
        for row, consequence in changes.consequences(position):
            remedies[row].follows += (consequence,)
    return remedies
