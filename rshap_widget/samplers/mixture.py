"""A mixture of Gaussians over scores, with independent levels inside each part.

Any conditional of it has a closed form. With one part it is the Gaussian sampler. A latent row
holds the scores, then the levels.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import inner, kernel

_DEPENDENT = 1e-9
_UNDRAWN_LOG_ODDS = -12.0


class Mixture(NamedTuple):
    log_weights: Floats
    means: Floats
    covariances: Floats
    chances: Floats
    """Parts by the levels of all variables."""
    log_chances: Floats
    """The same as logarithms, and as levels by parts."""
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
def factorise(mixture: Mixture, given: Mask, factors: Factors) -> None:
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
def likely_parts(weights: Floats, least_log_odds: float, parts: Ints) -> tuple[int, float]:
    """List the parts whose log weight is near the best, and put their shares first in ``weights``.

    Returns how many there are, and the log of their total weight.
    """
    best = -np.inf
    for weight in weights:
        best = max(best, weight)
    count = np.uint64(0)
    for part in range(len(weights)):
        # With no branch here, since no processor could predict it.
        log_odds = weights[part] - best
        parts[count], weights[count] = part, log_odds
        count += np.uint64(log_odds > least_log_odds)
    total = 0.0
    for place in range(count):
        weights[place] = np.exp(weights[place])
        total += weights[place]
    for place in range(count):
        weights[place] /= total
    return int(count), float(best + np.log(total))


@inner
def _weigh(
    mixture: Mixture,
    factors: Factors,
    row: Floats,
    given: Mask,
    gaps: Floats,
    weights: Floats,
) -> None:
    """Each part's log weight given some of a row."""
    width, size = len(factors.order), factors.sizes[0]
    for part in range(len(weights)):
        for i in range(size):
            gaps[i] = row[factors.order[i]] - mixture.means[part, factors.order[i]]
        log_density = -factors.log_pivots[part, size] - _whiten(factors, part, gaps) / 2
        weights[part] = mixture.log_weights[part] + log_density
    for variable in range(width, len(row)):
        if given[variable]:
            slot = np.uint64(mixture.level_starts[variable - width] + int(row[variable]))
            for part in range(len(weights)):
                weights[part] += mixture.log_chances[slot, part]


@inner
def draw_freely(mixture: Mixture, roots: Floats, part: int, normals: Floats, free: Floats) -> None:
    for i in range(len(free)):
        total = mixture.means[part, i]
        for k in range(len(free)):
            total += roots[part, i, k] * normals[k]
        free[i] = total


@inner
def condition_draw(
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
    weights, starts = np.ones(parts), mixture.level_starts
    likely = np.empty(parts, np.int64)
    for c in range(len(rows)):
        drawn_from = -1
        for i in range(rows.shape[1]):
            row, own, count = rows[c, i], min(i, noise.shape[1] - 1), 0
            for v in range(len(row)):
                wanted[v] = members[v] & (np.isnan(row[v]) | (not present[c, v]))
                given[v] = parents[v] | (members[v] & (not wanted[v]) & (not confounded))
                count += wanted[v]
            if count == 0:
                continue
            factorise(mixture, given, factors)
            part = 0
            if parts > 1:
                _weigh(mixture, factors, row, given, gaps, weights)
                likely_count, _ = likely_parts(weights, _UNDRAWN_LOG_ODDS, likely)
                part = likely[pick(weights[:likely_count], choosers[c, own])]
            if part != drawn_from or own:
                draw_freely(mixture, roots, part, noise[c, own], free)
                drawn_from = part
            condition_draw(mixture, factors, part, free, wanted, row, gaps, spare)
            for v in range(width, len(row)):
                if wanted[v]:
                    chances = mixture.chances[part, starts[v - width] : starts[v - width + 1]]
                    row[v] = pick(chances, noise[c, own, v])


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
