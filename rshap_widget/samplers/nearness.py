"""The empirical sampler's kernels: how near reference rows are, and which of them are kept.

With a precision P, the squared distance from x to z is x'Px - 2 x'Pz + z'Pz. The first term is the
same for all z, and is left out. From x = 1 to z = 0, 1 and 3, that gives (x - z)^2 - 1:

>>> own = Points(axes=np.array([[0]]), positions=np.array([[1.0]]))
>>> others = Points(axes=np.array([[0, 0, 0]]), positions=np.array([[0.0, 1.0, 3.0]]))
>>> squared_distances(own, others, np.array([0]), np.array([True]), np.eye(1))
array([[ 0., -1.,  3.]])

The lightest rows are then dropped, for as long as the share ``eta`` of the weight remains:

>>> weights = np.array([[1, 1 / 6, 1 / 3]])
>>> drop_the_lightest(weights, np.ones(3), 0.8)
>>> weights
array([[0.75, 0.  , 0.25]])
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import inner, kernel

_HALVINGS = 8
"""Of the range in which rows must be sorted to tell which are dropped."""


class Points(NamedTuple):
    """Columns by rows. A cell lies on one axis only: its column's number, or one of its flags."""

    axes: Ints
    positions: Floats


@inner
def _add_squared_lengths(
    reference: Points, columns: Ints, plain: Mask, precision: Floats, lengths: Floats
) -> None:
    """Add z'Pz for each reference row z, one pair of columns at a time."""
    axes = reference.axes
    for index, a in enumerate(columns):
        for b in columns[: index + 1]:
            times = 1.0 if a == b else 2.0
            left, right = reference.positions[a], reference.positions[b]
            if plain[a] and plain[b]:
                factor = times * precision[axes[a, 0], axes[b, 0]]
                for z in range(len(lengths)):
                    lengths[z] += factor * left[z] * right[z]
            else:
                for z in range(len(lengths)):
                    product = times * left[z] * right[z]
                    lengths[z] += product * precision[np.uint64(axes[a, z]), np.uint64(axes[b, z])]


@kernel
def squared_distances(
    points: Points, reference: Points, columns: Ints, plain: Mask, precision: Floats
) -> Floats:
    """Mahalanobis distances, less a constant for each point. ``plain`` columns have one axis."""
    axes, positions = reference.axes, reference.positions
    lengths = np.zeros(axes.shape[1])
    _add_squared_lengths(reference, columns, plain, precision, lengths)
    distances = np.empty((points.axes.shape[1], len(lengths)))
    for i, row in enumerate(distances):
        pull = np.zeros(len(precision))  # -2 x'P
        for a in columns:
            for axis in range(len(pull)):
                pull[axis] -= 2 * precision[points.axes[a, i], axis] * points.positions[a, i]
        for z in range(len(lengths)):
            row[z] = lengths[z]
        for a in columns:
            for z in range(len(lengths)):
                row[z] += pull[np.uint64(axes[a, z])] * positions[a, z]
    return distances


@inner
def _weight_under(level: float, weights: Floats, counts: Floats) -> float:
    total = 0.0
    for other in range(len(weights)):
        total += (weights[other] if weights[other] < level else 0.0) * counts[other]
    return total


@inner
def _bracket(weights: Floats, counts: Floats, spare: float, size: float) -> tuple[float, float]:
    """All rows under the first weight are dropped, and none from the second on."""
    low = min(spare / size, 1.0)
    high = 2.0
    for _ in range(_HALVINGS):
        middle = np.sqrt(low * high)
        if middle <= 1 and _weight_under(middle, weights, counts) <= spare:
            low = middle
        else:
            high = middle
    return low, high


@inner
def _scale_to_one(weights: Floats) -> None:
    total = 0.0
    for other in range(len(weights)):
        total += weights[other]
    for other in range(len(weights)):
        weights[other] *= 1 / total


@kernel
def drop_the_lightest(weights: Floats, counts: Floats, eta: float) -> None:
    """Keep ``eta`` of each row of weights, and at least one weight. Then scale it to one.

    The largest weight of a row is 1. Each reference row stands for ``counts`` copies, which are
    dropped one by one.
    """
    size = counts.sum()
    doubtful = np.empty(len(counts) + 1, np.int64)
    for i in range(len(weights)):
        row = weights[i]  # Only a row that is taken by index is known to be contiguous.
        spare = (1 - eta) * _weight_under(np.inf, row, counts)
        low, high = _bracket(row, counts, spare, size)
        spare -= _weight_under(low, row, counts)
        count = 0
        for other in range(len(row)):
            doubtful[count] = other
            count += (row[other] >= low) & (row[other] < high)
        # Among rows of equal weight the earliest go first, as in shapr.
        own = row[doubtful[:count]]
        lightest_first = np.argsort(own.astype(np.float32), kind="mergesort")
        if high > 1:
            lightest_first = lightest_first[:-1]
        for other in range(len(row)):
            row[other] = (row[other] if row[other] >= low else 0.0) * counts[other]
        for index in lightest_first:
            other = doubtful[index]
            if spare < row[other]:
                row[other] -= own[index] * np.floor(max(spare, 0.0) / own[index])
                break
            spare -= row[other]
            row[other] = 0.0
        _scale_to_one(row)
