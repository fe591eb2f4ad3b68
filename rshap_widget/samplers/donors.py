"""The empirical sampler's kernels for many coalitions, each of which is met only once.

Reference rows are whitened by a Cholesky factor on the given axes. Mahalanobis distances are then
plain ones. From x = 1 to z = -1, 0 and 1, whose variance is 1:

>>> from rshap_widget.samplers.cholesky import empty_factors
>>> covariance, reference = np.ones((1, 1, 1)), np.array([[-1, 0, 1]], np.float32)
>>> own, given = np.ones((1, 1, 1)), np.array([[True]])
>>> distances_for_each(covariance, empty_factors(covariance), reference, own, given) + 1
array([[[4., 1., 0.]]], dtype=float32)

A uniform number then picks a donor by its weight:

>>> pick_donors(np.array([[0.25, 0, 0.75]]), np.array([[0.2, 0.3]]))
array([[0, 2]])
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask, Singles
from rshap_widget.compiled import inner, kernel
from rshap_widget.samplers.cholesky import (
    GIVEN,
    RANK,
    Factors,
    factorise,
    project_onto_span,
    whiten,
)
from rshap_widget.samplers.mixture import pick

_TILE = 256
_RUN = 64


@inner
def _take_out_four(slopes: Floats, whitened: Singles, first: int, into: Singles) -> None:
    """Four axes at a time, since storing each step would cost more than the arithmetic."""
    a, b = np.float32(slopes[first]), np.float32(slopes[first + 1])
    c, d = np.float32(slopes[first + 2]), np.float32(slopes[first + 3])
    for row in range(len(into)):
        front = a * whitened[first, row] + b * whitened[first + 1, row]
        into[row] -= front + c * whitened[first + 2, row] + d * whitened[first + 3, row]


@inner
def _whiten_tile(factors: Factors, reference: Singles, start: int, whitened: Singles) -> None:
    """``cholesky.whiten`` for the reference rows from ``start`` on, with each loop along rows."""
    for i in range(factors.counts[GIVEN]):
        positions = reference[factors.order[i], start : start + _TILE]
        into = whitened[i, : len(positions)]
        for row in range(len(into)):
            into[row] = positions[row]
        for k in range(0, i - i % 4, 4):
            _take_out_four(factors.lower[0, i], whitened, k, into)
        for k in range(i - i % 4, i):
            slope = np.float32(factors.lower[0, i, k])
            for row in range(len(into)):
                into[row] -= slope * whitened[k, row]
        inverse_pivot = np.float32(factors.inverse_pivots[0, i])
        for row in range(len(into)):
            into[row] *= inverse_pivot


@inner
def _whiten_point(factors: Factors, point: Floats, into: Floats, spare: Floats) -> None:
    for i in range(factors.counts[GIVEN]):
        into[i] = point[factors.order[i]]
    if factors.counts[RANK] < factors.counts[GIVEN]:
        project_onto_span(factors, into, spare)
    whiten(factors, 0, into)


@inner
def _add_distances(point: Floats, whitened: Singles, into: Singles) -> None:
    """Squared, less the point's own squared length: a far point would drown the differences."""
    for i in range(len(point)):
        twice = np.float32(2 * point[i])
        for row in range(len(into)):
            into[row] += whitened[i, row] * (whitened[i, row] - twice)


@kernel
def distances_for_each(
    covariance: Floats, factors: Factors, reference: Singles, points: Floats, given: Mask
) -> Singles:
    """Coalitions by points by reference rows: squared distances, less a constant for each point.

    ``reference`` is axes by rows, and ``points`` coalitions by points by axes. Both are centred.
    """
    coalitions, count, axes = points.shape
    distances = np.zeros((coalitions, count, reference.shape[1]), np.float32)
    whitened = np.empty((axes, _TILE), np.float32)
    own = np.empty((count, axes))
    spare = np.empty(axes)
    for coalition in range(coalitions):
        factorise(covariance, given[coalition], factors)
        size = factors.counts[GIVEN]
        for i in range(count):
            _whiten_point(factors, points[coalition, i], own[i], spare)
        for start in range(0, reference.shape[1], _TILE):
            _whiten_tile(factors, reference, start, whitened)
            for i in range(count):
                into = distances[coalition, i, start : start + _TILE]
                _add_distances(own[i, :size], whitened, into)
    return distances


@inner
def _total(weights: Floats) -> float:
    total = 0.0
    for row in range(len(weights)):
        total += weights[row]
    return total


@kernel
def pick_donors(weights: Floats, uniforms: Floats) -> Ints:
    """For each row of weights, a donor for each of its uniforms: first its run, then within it."""
    donors = np.empty(uniforms.shape, np.int64)
    totals = np.empty((weights.shape[1] + _RUN - 1) // _RUN)
    for i in range(len(weights)):
        for run in range(len(totals)):
            totals[run] = _total(weights[i, run * _RUN : (run + 1) * _RUN])
        for draw in range(uniforms.shape[1]):
            run = pick(totals, uniforms[i, draw])
            left = uniforms[i, draw] - _total(totals[:run])
            donors[i, draw] = run * _RUN + pick(weights[i, run * _RUN : (run + 1) * _RUN], left)
    return donors
