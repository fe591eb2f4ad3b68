"""A mixture of Gaussians over scores, with independent levels inside each part.

Any conditional of it has a closed form. With one part it is the Gaussian sampler. A latent row
holds the scores, then the levels.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import inner, kernel

_DEPENDENT = 1e-9
_NEGLIGIBLE = 1e-4


class Mixture(NamedTuple):
    log_weights: Floats
    means: Floats
    covariances: Floats
    chances: Floats
    """Parts by the levels of all variables."""
    level_starts: Ints


class Factors(NamedTuple):
    """Each part's Cholesky factor on the given scores. A zero pivot marks a dependent score."""

    order: Ints
    lower: Floats
    inverse_pivots: Floats
    log_pivots: Floats
    """Running totals along ``order``."""
    basis: Floats
    """Where scores are dependent, an orthonormal basis of the values that they can take."""
    sizes: Ints
    """The number of given scores, and their rank."""
    listed: Mask


def empty_factors(mixture: Mixture) -> Factors:
    parts, width = mixture.means.shape
    return Factors(
        np.zeros(width, np.int64),
        np.zeros((parts, width, width)),
        np.zeros((parts, width)),
        np.zeros((parts, width + 1)),
        np.zeros((width, width)),
        np.zeros(2, np.int64),
        np.zeros(width, dtype=bool),
    )


@inner
def _span(factors: Factors) -> None:
    size, basis, rank = factors.sizes[0], factors.basis, 0
    for j in range(size):
        rank += factors.inverse_pivots[0, j] != 0
    factors.sizes[1] = rank
    if rank == size:
        return
    found = 0
    for j in range(size):
        if factors.inverse_pivots[0, j] != 0:
            for i in range(size):
                basis[found, i] = factors.lower[0, i, j] if i >= j else 0.0
            for earlier in range(found + 1):
                overlap = 0.0
                for i in range(size):
                    overlap += basis[earlier, i] * basis[found, i]
                share = overlap if earlier < found else 1 - overlap**-0.5
                for i in range(size):
                    basis[found, i] -= share * basis[earlier, i]
            found += 1


@inner
def _factorise(mixture: Mixture, given: Mask, factors: Factors) -> None:
    """Keep as much of the last factor as still applies: along a walk, that is all of it."""
    order, lower, inverse, listed = (
        factors.order,
        factors.lower,
        factors.inverse_pivots,
        factors.listed,
    )
    kept = 0
    while kept < factors.sizes[0] and given[order[kept]]:
        kept += 1
    for place in range(kept, factors.sizes[0]):
        listed[order[place]] = False
    size = kept
    for score in range(len(order)):
        if given[score] and not listed[score]:
            order[size], listed[score] = score, True
            size += 1
    if size == kept == factors.sizes[0]:
        return
    for part in range(len(lower)):
        for i in range(kept, size):
            for j in range(i + 1):
                rest = mixture.covariances[part, order[i], order[j]]
                for k in range(j):
                    rest -= lower[part, i, k] * lower[part, j, k]
                lower[part, i, j] = rest * inverse[part, j]
            pivot = np.sqrt(rest) if rest > _DEPENDENT else 0.0
            lower[part, i, i], inverse[part, i] = pivot, 1 / pivot if pivot else 0.0
            factors.log_pivots[part, i + 1] = factors.log_pivots[part, i] + (
                np.log(pivot) if pivot else 0.0
            )
    factors.sizes[0] = size
    _span(factors)


@inner
def _whiten(factors: Factors, part: int, gaps: Floats) -> float:
    """Solve with the lower factor in place, and return the squared length."""
    total = 0.0
    for i in range(factors.sizes[0]):
        rest = gaps[i]
        for k in range(i):
            rest -= factors.lower[part, i, k] * gaps[k]
        gaps[i] = rest * factors.inverse_pivots[part, i]
        total += gaps[i] * gaps[i]
    return total


@inner
def _weigh(
    mixture: Mixture,
    log_chances: Floats,
    factors: Factors,
    row: Floats,
    given: Mask,
    gaps: Floats,
    weights: Floats,
) -> float:
    """Each part's posterior weight given some of a row. Returns that row's log density."""
    width, size, best = len(factors.order), factors.sizes[0], -np.inf
    for part in range(len(weights)):
        for i in range(size):
            gaps[i] = row[factors.order[i]] - mixture.means[part, factors.order[i]]
        total = (
            mixture.log_weights[part]
            - factors.log_pivots[part, size]
            - _whiten(factors, part, gaps) / 2
        )
        for variable in range(width, len(row)):
            if given[variable]:
                total += log_chances[
                    part, mixture.level_starts[variable - width] + int(row[variable])
                ]
        weights[part], best = total, max(best, total)
    total = 0.0
    for part in range(len(weights)):
        weights[part] = np.exp(weights[part] - best) if weights[part] > best - 16 else 0.0
        total += weights[part]
    for part in range(len(weights)):
        weights[part] /= total
    return float(best + np.log(total))


@inner
def _jostle(mixture: Mixture, roots: Floats, part: int, normals: Floats, free: Floats) -> None:
    for i in range(len(free)):
        total = mixture.means[part, i]
        for k in range(len(free)):
            total += roots[part, i, k] * normals[k]
        free[i] = total


@inner
def _complete(
    mixture: Mixture,
    factors: Factors,
    part: int,
    free: Floats,
    wanted: Mask,
    row: Floats,
    gaps: Floats,
    spare: Floats,
) -> None:
    """Turn a free draw into a conditional one by regressing out its miss (Matheron's rule)."""
    order, size, rank = factors.order, factors.sizes[0], factors.sizes[1]
    for i in range(size):
        gaps[i] = row[order[i]] - free[order[i]]
    if rank < size:
        # Projecting first makes this the pseudo-inverse's answer.
        for k in range(rank):
            spare[k] = 0.0
            for i in range(size):
                spare[k] += factors.basis[k, i] * gaps[i]
        for i in range(size):
            gaps[i] = 0.0
            for k in range(rank):
                gaps[i] += factors.basis[k, i] * spare[k]
    _whiten(factors, part, gaps)
    for score in range(len(free)):
        spare[score] = free[score]
    for i in range(size - 1, -1, -1):
        slope = gaps[i] * factors.inverse_pivots[part, i]
        for k in range(i):
            gaps[k] -= factors.lower[part, i, k] * slope
        along = mixture.covariances[part, order[i]]
        for score in range(len(free)):
            spare[score] += along[score] * slope
    for score in range(len(free)):
        if wanted[score]:
            row[score] = spare[score]


@inner
def pick(chances: Floats, uniform: float) -> int:
    """The inverse of the cumulative distribution. It never lands on a chance of zero."""
    last = 0
    for place in range(len(chances)):
        if chances[place] > 0:
            last, uniform = place, uniform - chances[place]
            if uniform < 0:
                break
    return last


@kernel
def draw_component(
    mixture: Mixture,
    factors: Factors,
    roots: Floats,
    rows: Floats,
    present: Mask,
    members: Mask,
    parents: Mask,
    confounded: bool,
    noise: Floats,
    choosers: Floats,
) -> None:
    """Draw a causal component's absent variables into ``rows``: coalitions by rows by variables.

    ``noise`` is normal for scores and uniform for levels. ``roots`` turns it into the members'
    variation around their parents.
    """
    width, parts = len(factors.order), len(mixture.log_weights)
    given, wanted = np.empty_like(members), np.empty_like(members)
    gaps, free, spare = np.empty(width), np.empty(width), np.empty(width)
    weights, log_chances, starts = np.ones(parts), np.log(mixture.chances), mixture.level_starts
    for c in range(len(rows)):
        jostled = -1
        for i in range(rows.shape[1]):
            row, own, count = rows[c, i], min(i, noise.shape[1] - 1), 0
            for v in range(len(row)):
                wanted[v] = members[v] & (np.isnan(row[v]) | (not present[c, v]))
                given[v] = parents[v] | (members[v] & (not wanted[v]) & (not confounded))
                count += wanted[v]
            if count == 0:
                continue
            _factorise(mixture, given, factors)
            part = 0
            if parts > 1:
                _weigh(mixture, log_chances, factors, row, given, gaps, weights)
                part = pick(weights, choosers[c, own])
            if part != jostled or own:
                _jostle(mixture, roots, part, noise[c, own], free)
                jostled = part
            _complete(mixture, factors, part, free, wanted, row, gaps, spare)
            for v in range(width, len(row)):
                if wanted[v]:
                    chances = mixture.chances[part, starts[v - width] : starts[v - width + 1]]
                    row[v] = pick(chances, noise[c, own, v])


@kernel
def expected_totals(
    mixture: Mixture,
    factors: Factors,
    roots: Floats,
    rows: Floats,
    normals: Floats,
    totals: Mixture,
) -> float:
    """The E step: add each part's counts and moments to ``totals``. Returns the log likelihood."""
    width, likelihood = len(factors.order), 0.0
    given, wanted = np.empty(rows.shape[1], np.bool_), np.empty(rows.shape[1], np.bool_)
    gaps, free, spare = np.empty(width), np.empty(width), np.empty(width)
    weights, log_chances = np.empty(len(mixture.log_weights)), np.log(mixture.chances)
    row = np.empty(rows.shape[1])
    for i in range(len(rows)):
        missing = 0
        for v in range(len(row)):
            row[v], wanted[v] = rows[i, v], np.isnan(rows[i, v])
            given[v] = not wanted[v]
            missing += wanted[v]
        _factorise(mixture, given, factors)
        likelihood += _weigh(mixture, log_chances, factors, row, given, gaps, weights)
        for part, weight in enumerate(weights):
            if weight < _NEGLIGIBLE:
                continue
            if missing:
                _jostle(mixture, roots, part, normals[i], free)
                _complete(mixture, factors, part, free, wanted, row, gaps, spare)
            totals.log_weights[part] += weight
            for a in range(width):
                totals.means[part, a] += weight * row[a]
                for b in range(width):
                    totals.covariances[part, a, b] += weight * row[a] * row[b]
            for v in range(width, len(row)):
                totals.chances[part, mixture.level_starts[v - width] + int(row[v])] += weight
    return likelihood


def square_roots(covariances: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariances)
    scaled = vectors * np.sqrt(np.where(values > _DEPENDENT, values, 0))[:, None, :]
    return np.ascontiguousarray(scaled @ vectors.swapaxes(1, 2))


def residual_roots(mixture: Mixture, members: Mask, parents: Mask) -> Floats:
    """Square roots of the members' covariance given their parents, zero elsewhere."""
    width, whole = mixture.means.shape[1], mixture.covariances
    own, causes = np.flatnonzero(members[:width]), np.flatnonzero(parents[:width])
    roots = np.zeros_like(whole)
    if len(own):
        residual, cross = whole[:, own[:, None], own], whole[:, own[:, None], causes]
        if len(causes):
            inverse = np.linalg.pinv(whole[:, causes[:, None], causes], _DEPENDENT, hermitian=True)
            residual = residual - cross @ inverse @ cross.swapaxes(1, 2)
        roots[:, own[:, None], own] = square_roots(residual)
    return roots
