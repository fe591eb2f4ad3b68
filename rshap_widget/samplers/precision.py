"""Draw from a mixture when most variables are given, by factorising on the few that are not.

With P the inverse of a part's covariance, the unknown scores u have the precision P[u, u], and
their mean lies -P[u, u]^-1 P[u, g] (x[g] - mean[g]) from the part's. See Rue and Held (2005),
"Gaussian Markov Random Fields", chapter 2. The draws have the distribution of those in
``draws.py``, but the same noise does not give alike draws for alike coalitions.

Let two standard scores have a correlation of 0.5, and the first be given as 2. The second then has
the mean 1 and the variance 0.75:

>>> from rshap_widget.samplers.cholesky import empty_factors
>>> from rshap_widget.samplers.mixture import one_gaussian
>>> mixture = one_gaussian(np.array([[1.0, 1.0], [0.0, -1.0], [-1.0, 0.0]]))
>>> both = Component(np.array([True, True]), np.array([False, False]), confounded=False)
>>> rows, noise = np.full((1, 2, 2), 2.0), np.array([[[0.0, 0.0], [0.0, 0.75**-0.5]]])
>>> draw_by_precision(
...     mixture, empty_factors(mixture.covariances), precisions_of(mixture, both), both,
...     Batch(rows, np.array([[True, False]]), noise, np.zeros((1, 2))), np.array([0]),
... )
>>> rows[0].round(9)
array([[2., 1.],
       [2., 2.]])
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import inner, kernel
from rshap_widget.samplers.cholesky import GIVEN, Factors, factorise, whiten
from rshap_widget.samplers.draws import Batch, Component, draw_levels, mark_roles, pick_part
from rshap_widget.samplers.mixture import Mixture, weigh_levels

_LEAST_VARIANCE = 1e-6
"""A covariance with less in some direction is too near to singular to be inverted."""


class Precisions(NamedTuple):
    matrices: Floats
    """Each part's, of a component's members and parents, and zero elsewhere."""
    log_weights: Floats
    """Each part's, over the root of its covariance's determinant."""


def inverted(covariances: Floats, log_weights: Floats) -> Precisions:
    _, log_determinants = np.linalg.slogdet(covariances)
    matrices = np.ascontiguousarray(np.linalg.inv(covariances), dtype=float)
    return Precisions(matrices, log_weights - log_determinants / 2)


def precisions_of(mixture: Mixture, component: Component) -> Precisions | None:
    width = mixture.means.shape[1]
    own = np.flatnonzero((component.members | component.parents)[:width])
    covariances = mixture.covariances[:, own[:, None], own]
    # Only a lone Gaussian can be singular, since fitted parts have a floor on their variance.
    if len(covariances) == 1 and (np.linalg.eigvalsh(covariances) < _LEAST_VARIANCE).any():
        return None
    of_own = inverted(covariances, mixture.log_weights)
    matrices = np.zeros_like(mixture.covariances)
    matrices[:, own[:, None], own] = of_own.matrices
    return Precisions(matrices, of_own.log_weights)


@inner
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@inner
def _find_offsets(means: Floats, row: Floats, given: Mask, offsets: Floats) -> None:
    """How far each given score is from a part's mean. The others get 0."""
    for score in range(len(means)):
        offsets[score] = row[score] - means[score] if given[score] else 0.0


@inner
def _find_pulls(
    matrix: Floats, factors: Factors, part: int, offsets: Floats, pulls: Floats
) -> float:
    """The whitened pull of the given scores on the unknown ones. Returns its squared length."""
    for i in range(factors.counts[GIVEN]):
        pulls[i] = -_dot(matrix[factors.order[i]], offsets)
    return whiten(factors, part, pulls)


@inner
def weigh_by_precision(
    mixture: Mixture,
    factors: Factors,
    precisions: Precisions,
    row: Floats,
    given: Mask,
    scratch: Floats,
    weights: Floats,
) -> None:
    """Write each part's log weight given some scores. ``factors`` is on the unknown ones."""
    offsets, pulls = scratch[0], scratch[1]
    for part in range(len(weights)):
        matrix = precisions.matrices[part]
        _find_offsets(mixture.means[part], row, given, offsets)
        distance = -_find_pulls(matrix, factors, part, offsets, pulls)
        for score in range(len(offsets)):
            if given[score]:
                distance += offsets[score] * _dot(matrix[score], offsets)
        of_unknown = factors.log_pivots[part, factors.counts[GIVEN]]
        weights[part] = precisions.log_weights[part] - of_unknown - distance / 2


@inner
def draw_unknown(
    mixture: Mixture,
    factors: Factors,
    precisions: Precisions,
    part: int,
    row: Floats,
    given: Mask,
    wanted: Mask,
    normals: Floats,
    scratch: Floats,
) -> None:
    """Fill a row's ``wanted`` scores from one part. ``scratch`` is 2 by scores."""
    offsets, pulls, means = scratch[0], scratch[1], mixture.means[part]
    _find_offsets(means, row, given, offsets)
    _find_pulls(precisions.matrices[part], factors, part, offsets, pulls)
    # Solving with the factor's transpose gives one score at a time, from the last.
    for i in range(factors.counts[GIVEN] - 1, -1, -1):
        score = factors.order[i]
        offset = (pulls[i] + normals[score]) * factors.inverse_pivots[part, i]
        for k in range(i):
            pulls[k] -= factors.lower[part, i, k] * offset
        if wanted[score]:
            row[score] = means[score] + offset


@kernel
def draw_by_precision(
    mixture: Mixture,
    factors: Factors,
    precisions: Precisions,
    component: Component,
    batch: Batch,
    coalitions: Ints,
) -> None:
    """As ``draw_component``, with noise for each row. ``factors`` are on the unknown scores."""
    parts, width = mixture.means.shape
    given = np.empty_like(component.members)
    wanted = np.empty_like(component.members)
    unknown = np.empty_like(component.members)
    scratch = np.empty((2, width))
    weights = np.ones(parts)
    likely = np.empty(parts, np.int64)
    for coalition in coalitions:
        for i in range(batch.rows.shape[1]):
            row, noise = batch.rows[coalition, i], batch.noise[coalition, i]
            if not mark_roles(component, row, batch.present[coalition], wanted, given):
                continue
            for score in range(width):
                unknown[score] = component.members[score] & (not given[score])
            factorise(precisions.matrices, unknown, factors)
            part = 0
            if parts > 1:
                weigh_by_precision(mixture, factors, precisions, row, given, scratch, weights)
                weigh_levels(mixture, row, given, weights)
                part = pick_part(weights, batch.choosers[coalition, i], likely)
            draw_unknown(mixture, factors, precisions, part, row, given, wanted, noise, scratch)
            draw_levels(mixture, part, wanted, noise, row)
