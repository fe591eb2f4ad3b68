"""Expected utilities, and choices that do not turn on rounding."""

from typing import Any

import numpy as np
from scipy.special import betaincinv

from rshap_widget.arrays import Floats, Ints
from rshap_widget.question.utilities import Utilities
from rshap_widget.results.appraisal import Appraisal


def first_best(rewards: Floats, margin: float) -> Any:
    """Along the last axis, the first index that is tied for the highest."""
    return np.argmax(rewards >= rewards.max(axis=-1, keepdims=True) - margin, axis=-1)


def best_first(rewards: Floats, margin: float) -> Ints:
    """Along the last axis, the indices from the highest down. Ties go to the first."""
    remaining = rewards.copy()
    order = np.empty(rewards.shape, np.int64)
    for rank in range(rewards.shape[-1]):
        order[..., rank] = first_best(remaining, margin)
        np.put_along_axis(remaining, order[..., rank : rank + 1], -np.inf, axis=-1)
    return order


def expected_of(chances: Floats, table: Utilities) -> Floats:
    """The last axis of ``chances`` holds each action's chance of the first of two outcomes."""
    if_so, if_not = np.array(table.values).T
    return np.asarray(if_not + chances * (if_so - if_not))


def jeffreys(share: float, count: float) -> tuple[float, float]:
    """A 95% interval for a share of ``count`` rows, which always includes that share."""
    low, high = betaincinv(share * count + 0.5, (1 - share) * count + 0.5, [0.025, 0.975])
    return min(float(low), share), max(float(high), share)


def appraisal_of(
    table: Utilities,
    credences: Floats,
    intervals: Floats | None = None,
    efforts: Floats | None = None,
) -> Appraisal:
    """The best action and its reward, from ``credences`` as actions by outcomes.

    ``intervals`` bounds each action's probability of the first of two outcomes, and
    ``efforts`` is what each action's expected utility falls by.
    """
    costs = np.zeros(len(credences)) if efforts is None else efforts
    expected = (credences * np.array(table.values)).sum(axis=1) - costs
    best = int(first_best(expected, table.tie_margin))
    ends = [expected[best]]
    if intervals is not None:
        low, high = intervals[best]
        if low < high:
            ends += list(expected_of(intervals.T, table)[:, best] - costs[best])
    return Appraisal(
        credences=credences.tolist(),
        chance_intervals=() if intervals is None else intervals.tolist(),
        efforts=() if efforts is None else efforts.tolist(),
        expected=expected.tolist(),
        action=table.actions[best],
        reward=expected[best],
        reward_interval=(min(ends), max(ends)),
    )


def turning_points(table: Utilities) -> list[float]:
    """The beliefs in the first of two outcomes at which the best action changes.

    Each action's expected utility is a straight line in the belief. This follows the highest.
    """
    if_so, if_not = np.array(table.values).T
    slopes = if_so - if_not
    current = max(range(len(slopes)), key=lambda action: (if_not[action], slopes[action]))
    points: list[float] = []
    while True:
        steeper = np.flatnonzero(slopes > slopes[current] + table.tie_margin)
        crossings = (if_not[current] - if_not[steeper]) / (slopes[steeper] - slopes[current])
        if not (crossings < 1).any():
            return points
        first = np.lexsort([-slopes[steeper], crossings])[0]
        points.append(float(crossings[first]))
        current = steeper[first]
