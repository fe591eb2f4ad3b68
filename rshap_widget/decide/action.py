"""An action's changes, laid over a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.dataset import Dataset
from rshap_widget.decide.listed_values import Listed, has_listed_values, without_limits
from rshap_widget.decide.reach import Reach
from rshap_widget.decide.switch import Switch, as_changes_of_groups, settled_flags
from rshap_widget.errors import refuse_repeats
from rshap_widget.plan.axes import Numbers, OneFlag
from rshap_widget.plan.catalogue import Catalogue
from rshap_widget.plan.lever import Lever
from rshap_widget.question.change import Change
from rshap_widget.table.column import Column
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table


def _values_to_set(lever: Lever, data: Table) -> dict[int, float]:
    """For each column that a lever's change names. NaN where it follows the reference."""
    change = lever.change
    if isinstance(lever.axis, OneFlag):
        position = data.position(change.feature)
        column = data.columns[position]
        return {position: np.nan if change.to is None else column.literal(change.to)}
    if change.to is None:
        return dict.fromkeys(lever.positions.tolist(), np.nan)
    return dict(zip(lever.positions.tolist(), lever.values[0].tolist(), strict=True))


def _switches(players: Players, to: dict[int, float]) -> tuple[Switch, ...]:
    """Also puts in ``to`` the flags that make way for those that are named."""
    switches = []
    for name, group in players.one_hot.items():
        members = group.positions.tolist()
        given = {j: to[j] for j in members if j in to}
        if given:
            to.update(zip(members, settled_flags(name, group, given).tolist(), strict=True))
            indexes = np.array([list(to).index(j) for j in members])
            switches.append(Switch(group, indexes, np.isin(members, list(given))))
    return tuple(switches)


@dataclass(frozen=True, eq=False)
class Action:
    """Each array has an entry for each column that may change. An ``index`` counts among those."""

    changes: tuple[Change, ...]
    levers: tuple[Lever, ...]
    """What a plan of this action may do, and what its moves cost."""
    positions: Ints
    """Where the columns are in the table."""
    columns: list[Column]
    reaches: tuple[Reach, ...]
    to: Floats
    """The value to set, or NaN where the column follows the reference."""
    switches: tuple[Switch, ...]
    listed: tuple[Listed, ...]

    @classmethod
    def of(cls, changes: Sequence[Change], dataset: Dataset, catalogue: Catalogue) -> "Action":
        data = dataset.model.data
        players = dataset.model.players
        # One at a time, since an action may say something else of each flag of a group.
        named = [lever for change in changes for lever in catalogue.levers([change])]
        listed = []
        to: dict[int, float] = {}
        reaches: dict[int, Reach] = {}
        for lever in named:
            change = lever.change
            if has_listed_values(lever, dataset.meanings.of(change.feature)):
                listed.append(lever)
                change = without_limits(change)
            values = _values_to_set(lever, data)
            refuse_repeats("changed feature", (data.names[j] for j in [*to, *values]))
            to |= values
            for j in values:
                whole = bool(catalogue.data.whole_columns[j])
                reaches[j] = Reach.of(change, data.columns[j], lever.axis, whole=whole)
        switches = _switches(players, to)
        positions = np.array(list(to), dtype=np.int64)
        return cls(
            changes=tuple(changes),
            levers=catalogue.levers(as_changes_of_groups(named)),
            positions=positions,
            columns=[data.columns[j] for j in to],
            reaches=tuple(reaches.get(j, Reach()) for j in to),
            to=np.array(list(to.values()), dtype=float),
            switches=switches,
            listed=tuple(Listed(lever, _indexes(positions, lever.positions)) for lever in listed),
        )

    def over(self, rows: Table) -> "Action":
        """The same action for rows that may have brought levels which the data lacks."""
        return replace(self, columns=[rows.columns[j] for j in self.positions])

    def indexes_of(self, positions: Ints) -> Ints:
        return _indexes(self.positions, positions)

    @property
    def follows_reference(self) -> bool:
        return bool(np.isnan(self.to).any())

    @property
    def keeps_order(self) -> bool:
        """Whether two targets on one step of the model always lead to one step."""
        has_bounds = any(reach.bounds is not None for reach in self.reaches)
        return not has_bounds and not self.listed

    @property
    def sliding_lever(self) -> Lever | None:
        """The lever of an amount that is cut short by its limits, if no other column follows."""
        following = self.positions[np.isnan(self.to)].tolist()
        for lever in self.levers:
            slides = isinstance(lever.axis, Numbers) and lever.change.among is None
            if slides and lever.positions.tolist() == following:
                return lever
        return None

    def moved(self, own: Floats, targets: Floats) -> Floats:
        """The action's columns after a move from ``own`` toward ``targets``; the two broadcast."""
        reached = np.empty(np.broadcast_shapes(own.shape, targets.shape))
        for index, column in enumerate(self.columns):
            if np.isnan(self.to[index]):
                reach = self.reaches[index]
                reached[..., index] = reach.moved(column, own[..., index], targets[..., index])
            else:
                reached[..., index] = self.to[index]
        for switch in self.switches:
            reached[..., switch.indexes] = switch.moved(own, targets, reached, self.to)
        for listed in self.listed:
            indexes = listed.indexes
            reached[..., indexes] = listed.limited(own[..., indexes], reached[..., indexes])
        return reached


def _indexes(positions: Ints, wanted: Ints) -> Ints:
    return np.array([positions.tolist().index(j) for j in wanted.tolist()], dtype=np.int64)
