"""Changes to a one-hot group, which moves as one category."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import InputError
from rshap_widget.plan.axes import Flags
from rshap_widget.plan.lever import Lever
from rshap_widget.question.change import Change
from rshap_widget.table.one_hot import NO_FLAG, OneHot


def _as_choice_of_levels(flags: list[Lever]) -> Change:
    """Changes of several flags of one group, as the levels that a plan may switch to."""
    axis = flags[0].axis
    assert isinstance(axis, Flags)
    changes = [lever.change for lever in flags]
    going_on = [each.feature for each in changes if each.to == 1 or each.direction == "up"]
    going_off = [each.feature for each in changes if each.to == 0 or each.direction == "down"]
    levels = going_on
    if not going_on and not going_off:
        levels = [each.feature for each in changes]
    elif not going_on:
        levels = [name for name in axis.columns if name not in going_off]
        if not axis.grid().any(axis=1).all():
            levels.append(NO_FLAG)
    costs = {each.feature: each.cost for each in changes if isinstance(each.cost, float)}
    if len(costs) == len(changes) and len(set(costs.values())) == 1:
        return Change(axis.name, among=levels, cost=costs[changes[0].feature])
    return Change(axis.name, among=levels, cost=costs or None)


def as_changes_of_groups(levers: Sequence[Lever]) -> list[Change]:
    """One change for each feature, since a plan moves a one-hot group as one category."""
    by_axis: dict[str, list[Lever]] = {}
    for lever in levers:
        by_axis.setdefault(lever.axis.name, []).append(lever)
    return [
        alike[0].change if len(alike) == 1 else _as_choice_of_levels(alike)
        for alike in by_axis.values()
    ]


def settled_flags(name: str, group: OneHot, given: Mapping[int, float]) -> Floats:
    """What each of the group's columns is set to, or NaN where the reference decides.

    ``given`` has the value to set, or NaN, for the position of each column that a change names.
    """
    flags = np.array([given.get(j, np.nan) for j in group.positions.tolist()])
    is_open = np.isnan(flags)
    if (flags == 1).any():
        flags[is_open] = 0
    elif is_open.sum() == 1 and not group.may_be_off:
        flags[is_open] = 1
    is_settled = ~np.isnan(flags)
    are_flags = np.isin(flags[is_settled], [0, 1]).all()
    if not are_flags or (is_settled.all() and not group.is_level(flags)):
        how_many = "at most" if group.may_be_off else "exactly"
        raise InputError(f"{name!r} is one category: {how_many} one of its columns is 1.")
    return flags


@dataclass(frozen=True, eq=False)
class Switch:
    """The part of an action that lies in one group."""

    group: OneHot
    indexes: Ints
    """Where the group's columns are among the action's."""
    named: Mask
    """Those that a change names. The others only make way for them."""

    def moved(self, own: Floats, targets: Floats, alone: Floats, to: Floats) -> Floats:
        """The group's flags after a move. ``alone`` is where each column would go on its own.

        A row takes its target's level if that is where the named columns are going.
        """
        own = own[..., self.indexes]
        targets = targets[..., self.indexes]
        alone = alone[..., self.indexes]
        to = to[self.indexes]
        if not np.isnan(to).any():
            return alone
        agrees = (alone == targets)[..., self.named].all(axis=-1)
        wanted = (alone != own)[..., self.named].any(axis=-1)
        switches = agrees & wanted & self.group.is_level(targets)
        if not self.group.may_be_off:
            return np.where(switches[..., None], targets, own)
        # A column that is set to 0 needs no other to take its place.
        switches &= (np.isnan(to) & self.named).any()
        return np.where(switches[..., None], targets, np.where(to == 0, 0, own))
