"""Changes to a one-hot group, which moves as one category."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import InputError, unknown
from rshap_widget.question.change import Change
from rshap_widget.table.one_hot import OneHot


def member_changes(change: Change, members: list[str]) -> list[Change]:
    """A change that names a one-hot group, as changes of its columns."""
    if change.is_limited:
        raise InputError(
            f"{change.feature!r} is one category with no order: its change takes no direction or "
            "cap. To move toward or away from one level, name that column."
        )
    if change.to is None:
        return [Change(member) for member in members]
    if change.to == 0:
        return [Change(member, to=0) for member in members]
    for name in (change.to, f"{change.feature}_{change.to}"):
        if name in members:
            return [Change(name, to=1)]
    raise unknown(f"{change.feature!r} value", change.to, members)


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
