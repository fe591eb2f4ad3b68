"""Cholesky factors of several covariances, on a set of given scores that keeps changing.

A factor's first rows depend only on the first scores. So scores are kept in the order in which
they came, and one more score costs one more row, as happens all along a permutation.

Give the second score, whose variance is 4, and then both:

>>> covariances = np.array([[[2.0, 2.0], [2.0, 4.0]]])
>>> factors = empty_factors(covariances)
>>> factorise(covariances, np.array([False, True]), factors)
>>> factorise(covariances, np.array([True, True]), factors)
>>> factors.order.tolist(), factors.lower[0].tolist()
([1, 0], [[2.0, 0.0], [1.0, 1.0]])
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import inner

# A score with less variance than this, given the earlier ones, is a function of them.
DEPENDENT = 1e-9
GIVEN, RANK = range(2)


class Factors(NamedTuple):
    """Each part's Cholesky factor on the given scores. A zero pivot marks a dependent score."""

    order: Ints
    """The given scores, in the order of the factors' rows."""
    lower: Floats
    inverse_pivots: Floats
    log_pivots: Floats
    """Running totals along ``order``."""
    basis: Floats
    """Where scores are dependent, an orthonormal basis of the values that they can take."""
    counts: Ints
    """How many scores are ``GIVEN``, and their ``RANK``. An array, so that kernels can set them."""
    listed: Mask
    """Which scores are in ``order``."""


def empty_factors(covariances: Floats) -> Factors:
    parts, width, _ = covariances.shape
    return Factors(
        order=np.zeros(width, np.int64),
        lower=np.zeros((parts, width, width)),
        inverse_pivots=np.zeros((parts, width)),
        log_pivots=np.zeros((parts, width + 1)),
        basis=np.zeros((width, width)),
        counts=np.zeros(2, np.int64),
        listed=np.zeros(width, dtype=bool),
    )


@inner
def _orthonormalise(basis: Floats, last: int, size: int) -> None:
    """Gram-Schmidt: take the earlier vectors out of the last, and then scale it to length one."""
    for earlier in range(last + 1):
        overlap = 0.0
        for i in range(size):
            overlap += basis[earlier, i] * basis[last, i]
        share = overlap if earlier < last else 1 - overlap**-0.5
        for i in range(size):
            basis[last, i] -= share * basis[earlier, i]


@inner
def _find_span(factors: Factors) -> None:
    """Only a lone Gaussian can be singular, since fitted parts have a floor on their variance."""
    size = factors.counts[GIVEN]
    lower, inverse_pivots = factors.lower[0], factors.inverse_pivots[0]
    rank = 0
    for j in range(size):
        rank += inverse_pivots[j] != 0
    factors.counts[RANK] = rank
    if rank == size:
        return
    found = 0
    for j in range(size):
        if inverse_pivots[j] != 0:
            for i in range(size):
                factors.basis[found, i] = lower[i, j] if i >= j else 0.0
            _orthonormalise(factors.basis, found, size)
            found += 1


@inner
def _reorder(given: Mask, factors: Factors) -> tuple[int, int]:
    """List the given scores. Returns how many kept their position, and how many there are."""
    order, listed = factors.order, factors.listed
    kept = 0
    while kept < factors.counts[GIVEN] and given[order[kept]]:
        kept += 1
    for index in range(kept, factors.counts[GIVEN]):
        listed[order[index]] = False
    size = kept
    for score in range(len(order)):
        if given[score] and not listed[score]:
            order[size] = score
            listed[score] = True
            size += 1
    return kept, size


@inner
def _add_row(covariances: Floats, factors: Factors, part: int, i: int) -> None:
    order, lower = factors.order, factors.lower
    rest = 0.0
    for j in range(i + 1):
        rest = covariances[part, order[i], order[j]]
        for k in range(j):
            rest -= lower[part, i, k] * lower[part, j, k]
        lower[part, i, j] = rest * factors.inverse_pivots[part, j]
    # What was left at j = i is the score's variance given the earlier ones.
    pivot = inverse_pivot = log_pivot = 0.0
    if rest > DEPENDENT:
        pivot = np.sqrt(rest)
        inverse_pivot = 1 / pivot
        log_pivot = np.log(pivot)
    lower[part, i, i] = pivot
    factors.inverse_pivots[part, i] = inverse_pivot
    factors.log_pivots[part, i + 1] = factors.log_pivots[part, i] + log_pivot


@inner
def factorise(covariances: Floats, given: Mask, factors: Factors) -> None:
    """Bring the factors to the ``given`` scores, keeping as much of them as still applies."""
    kept, size = _reorder(given, factors)
    if size == kept == factors.counts[GIVEN]:
        return
    for part in range(len(covariances)):
        for i in range(kept, size):
            _add_row(covariances, factors, part, i)
    factors.counts[GIVEN] = size
    _find_span(factors)


@inner
def whiten(factors: Factors, part: int, residuals: Floats) -> float:
    """Solve with the lower factor in place, and return the squared length."""
    total = 0.0
    for i in range(factors.counts[GIVEN]):
        rest = residuals[i]
        for k in range(i):
            rest -= factors.lower[part, i, k] * residuals[k]
        residuals[i] = rest * factors.inverse_pivots[part, i]
        total += residuals[i] * residuals[i]
    return total


@inner
def project_onto_span(factors: Factors, residuals: Floats, spare: Floats) -> None:
    """Drop what dependent scores cannot do. Solving then gives the pseudo-inverse's answer."""
    size, rank = factors.counts[GIVEN], factors.counts[RANK]
    for k in range(rank):
        spare[k] = 0.0
        for i in range(size):
            spare[k] += factors.basis[k, i] * residuals[i]
    for i in range(size):
        residuals[i] = 0.0
        for k in range(rank):
            residuals[i] += factors.basis[k, i] * spare[k]
