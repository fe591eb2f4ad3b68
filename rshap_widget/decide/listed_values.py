"""Limits of a change that are read through its lever, just as a plan reads them."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.plan.axes import Levels, Numbers, OneFlag
from rshap_widget.plan.lever import Lever
from rshap_widget.question.change import Change
from rshap_widget.question.feature import Feature


def has_listed_values(lever: Lever, meaning: Feature) -> bool:
    """Whether a move must end on one of the lever's values, and cannot simply be cut short."""
    change = lever.change
    if change.to is not None:
        return change.direction is not None
    if change.among is not None:
        return True
    if isinstance(lever.axis, Numbers):
        return False
    if isinstance(lever.axis, Levels | OneFlag) and change.between is not None:
        return True
    return change.at_most_share is not None or (change.is_limited and meaning.order is not None)


def without_limits(change: Change) -> Change:
    return Change(change.feature, to=change.to)


@dataclass(frozen=True, eq=False)
class Listed:
    """Takes a free move back to what a lever allows. Staying is always allowed."""

    lever: Lever
    indexes: Ints
    """Where the lever's columns are among the action's."""

    def _places(self, values: Floats) -> Floats:
        flat = values.reshape(-1, values.shape[-1])
        return self.lever.axis.places(flat).reshape(values.shape[:-1])

    def limited(self, own: Floats, free: Floats) -> Floats:
        """Both have the lever's columns along their last axis, and ``own`` broadcasts."""
        lever = self.lever
        start = self._places(own)
        target = self._places(free)
        reach = lever.reach(start.ravel())
        first = reach.first.reshape(start.shape)
        last = reach.last.reshape(start.shape)
        can_move = (first <= last) & ~np.isnan(target)

        def allowed(indexes: Ints) -> Ints:
            return np.asarray(np.clip(indexes, first, last).clip(0, len(lever) - 1))

        not_below = lever.places.searchsorted(target)
        above = allowed(not_below)
        if not lever.is_ranked or lever.change.to is not None:
            is_listed = lever.places[above] == target
            return np.where((can_move & is_listed)[..., None], free, own)
        nearest, is_nearer = self._nearest(start, target, allowed(not_below - 1), above)
        return np.where((can_move & is_nearer)[..., None], lever.values[nearest], own)

    def _nearest(
        self, start: Floats, target: Floats, below: Ints, above: Ints
    ) -> tuple[Ints, Mask]:
        """The choice nearest the target, and whether staying is further. Ties move less."""
        places = self.lever.places
        target = np.clip(target, np.fmin(places[0], start), np.fmax(places[-1], start))
        with np.errstate(invalid="ignore"):
            miss_below = np.abs(places[below] - target)
            miss_above = np.abs(places[above] - target)
            miss_own = np.abs(start - target)
        is_above = np.where(miss_above == miss_below, start > target, miss_above < miss_below)
        is_nearer = np.minimum(miss_below, miss_above) < miss_own
        return np.where(is_above, above, below), is_nearer | np.isnan(start)
