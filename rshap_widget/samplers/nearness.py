"""The empirical sampler's kernels: how near reference rows are, and which of them are kept.

With a precision P, the squared distance from x to z is x'Px - 2 x'Pz + z'Pz. The first term is the
same for all z, and is left out. From x = 1 to z = 0, 1 and 3, that gives (x - z)^2 - 1:

>>> own = Points(axes=np.array([[0]]), positions=np.array([[1.0]]))
>>> others = Points(axes=np.array([[0, 0, 0]]), positions=np.array([[0.0, 1.0, 3.0]]))
>>> squared_distances(own, others, np.array([0]), np.array([True]), np.eye(1))
array([[ 0., -1.,  3.]])

The lightest rows are then dropped, for as long as the share ``eta`` of the weight remains:

>>> weights = np.array([[6.0, 1.0, 2.0]])
>>> drop_the_lightest(weights, np.ones(3), 0.8)
>>> weights
array([[0.75, 0.  , 0.25]])
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import inner, kernel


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


@kernel
def drop_the_lightest(weights: Floats, counts: Floats, eta: float) -> None:
    """Keep ``eta`` of each row of weights, and at least one weight. Then scale it to one.

    Each reference row stands for ``counts`` copies, which are dropped one by one.
    """
    size = counts.sum()
    for row in weights:
        kept = row * counts
        spare = (1 - eta) * kept.sum()
        # Rows under this weight are dropped whatever their order, so they need no sorting.
        lightest_sorted = spare / size
        for other in range(len(row)):
            dropped = kept[other] if row[other] < lightest_sorted else 0.0
            spare -= dropped
            kept[other] -= dropped
        heavy = np.flatnonzero(kept)
        # Among rows of equal weight the earliest go first, as in shapr.
        lightest_first = heavy[np.argsort(row[heavy].astype(np.float32), kind="mergesort")]
        for other in lightest_first[:-1]:
            if spare < kept[other]:
                kept[other] -= row[other] * np.floor(max(spare, 0.0) / row[other])
                break
            spare -= kept[other]
            kept[other] = 0.0
        total = kept.sum()
        for other in range(len(row)):
            row[other] = kept[other] / total
