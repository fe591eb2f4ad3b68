"""Fit one mixture by expectation maximisation.

Rows start in the part of the nearest of some far-apart seeds. Then two steps alternate: share each
row among the parts by how well they explain it (E, here), and estimate each part from its shares
(M, in ``moments.py``). Two parts find the two clusters of one score:

>>> scores = np.array([[-1.0], [0], [1], [9], [10], [11]])
>>> rows = LatentRows.of(scores, levels=np.array([0]), counts=np.ones(6))
>>> mixture, _ = fit_mixture(rows, 2, np.random.default_rng(0))
>>> sorted(mixture.means.ravel().tolist())
[0.0, 10.0]

See Dempster, Laird and Rubin (1977), "Maximum Likelihood from Incomplete Data via the EM
Algorithm", JRSS B 39; and for the seeds, Arthur and Vassilvitskii (2007), "k-means++: The
Advantages of Careful Seeding", SODA.
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask, Singles
from rshap_widget.compiled import inner, kernel
from rshap_widget.samplers.cholesky import GIVEN, Factors, empty_factors, factorise
from rshap_widget.samplers.draws import condition_draw, draw_freely
from rshap_widget.samplers.mixture import Mixture, likely_parts
from rshap_widget.samplers.moments import LatentRows, Moments, add_row, mixture_from, multiply_out
from rshap_widget.work import batches, checkpoint

ROUNDS = 20
_TILE = 256
_LEVEL_MISMATCH = 2.0
# A part that explains a row e^5 times worse than the best one does is given none of that row.
_NEGLIGIBLE_LOG_ODDS = -5.0
_OPERATIONS_AT_ONCE = 1 << 26


@inner
def _distances_to(seed: int, scores: Floats, slots: Ints, distances: Floats) -> None:
    """Every row's squared distance to one of them. Both tables are variables by rows."""
    for row in range(len(distances)):
        distances[row] = 0.0
    for variable in range(len(scores)):
        centre = scores[variable, seed]
        for row in range(len(distances)):
            distances[row] += (scores[variable, row] - centre) ** 2
    for variable in range(len(slots)):
        level = slots[variable, seed]
        for row in range(len(distances)):
            distances[row] += _LEVEL_MISMATCH if slots[variable, row] != level else 0.0


@kernel
def _add_to_nearest_seed(rows: LatentRows, uniforms: Floats, moments: Moments) -> None:
    """Pick far-apart rows as k-means++ does, and give each row to the nearest of them."""
    count = len(rows.slots)
    scores = np.where(np.isnan(rows.scores), 0.0, rows.scores)
    slots = np.ascontiguousarray(rows.slots.T)
    nearest = np.ones(count)
    distances = np.empty(count)
    parts = np.zeros(count, np.int64)
    for part in range(len(uniforms)):
        seed = 0
        odds = nearest * rows.counts
        remaining = uniforms[part] * odds.sum()
        while seed < count - 1 and remaining >= odds[seed]:
            remaining -= odds[seed]
            seed += 1
        _distances_to(seed, scores, slots, distances)
        for row in range(count):
            if part == 0 or distances[row] < nearest[row]:
                parts[row] = part
                nearest[row] = distances[row]
    by_row = np.ascontiguousarray(scores.T)
    products = np.empty(moments.products.shape[1])
    for row in range(count):
        multiply_out(by_row[row], products)
        add_row(moments, parts[row], rows.counts[row], products, rows.slots[row])


@inner
def _end_of_tile(scores: Floats, start: int, stop: int, known: Mask) -> int:
    """The end of the rows from ``start`` that miss the same scores. Marks those that they know."""
    end = min(stop, start + _TILE)
    for variable in range(len(scores)):
        known[variable] = not np.isnan(scores[variable, start])
        for row in range(start + 1, end):
            if np.isnan(scores[variable, row]) == known[variable]:
                end = row
                break
    return end


@inner
def _log_densities(
    mixture: Mixture, factors: Factors, part: int, tile: Singles, whitened: Singles, into: Singles
) -> None:
    """The log of a part's weight times its density, at each row's known scores.

    This is ``mixture.weigh_parts`` with every loop running along rows, so that it vectorises.
    """
    count, size = len(into), factors.counts[GIVEN]
    constant = np.float32(mixture.log_weights[part] - factors.log_pivots[part, size])
    for row in range(count):
        into[row] = constant
    for i in range(size):
        mean = np.float32(mixture.means[part, factors.order[i]])
        for row in range(count):
            whitened[i, row] = tile[i, row] - mean
        for k in range(i):
            slope = np.float32(factors.lower[part, i, k])
            for row in range(count):
                whitened[i, row] -= slope * whitened[k, row]
        inverse_pivot = np.float32(factors.inverse_pivots[part, i])
        for row in range(count):
            whitened[i, row] *= inverse_pivot
            into[row] -= np.float32(0.5) * whitened[i, row] * whitened[i, row]


@inner
def _fill_tile(scores: Floats, factors: Factors, start: int, end: int, tile: Singles) -> None:
    """Copy some rows' known scores, in the order of the factors."""
    for i in range(factors.counts[GIVEN]):
        for row in range(start, end):
            tile[i, row - start] = scores[factors.order[i], row]


@inner
def _log_weights(
    mixture: Mixture, densities: Singles, index: int, slots: Ints, weights: Floats
) -> None:
    """Each part's log weight for the row at ``index`` in the tile, with its levels counted in."""
    for part in range(len(weights)):
        weights[part] = densities[part, index]
    for variable in range(len(slots)):
        slot = np.uint64(slots[variable])
        for part in range(len(weights)):
            weights[part] += mixture.log_chances[slot, part]


@kernel
def _add_by_posterior(
    mixture: Mixture,
    factors: Factors,
    roots: Floats,
    rows: LatentRows,
    normals: Floats,
    start: int,
    stop: int,
    moments: Moments,
) -> float:
    """The E step, which returns the log likelihood. Missing scores are drawn, by ``normals``."""
    parts, width = mixture.means.shape
    known = np.empty(width, np.bool_)
    missing = np.empty(width, np.bool_)
    tile = np.empty((width, _TILE), np.float32)
    whitened = np.empty((width, _TILE), np.float32)
    densities = np.empty((parts, _TILE), np.float32)
    weights = np.empty(parts)
    likely = np.empty(parts, np.int64)
    scores = np.empty(width)
    free = np.empty(width)
    residuals = np.empty(width)
    moved = np.empty(width)
    products = np.empty(moments.products.shape[1])
    likelihood = 0.0
    while start < stop:
        end = _end_of_tile(rows.scores, start, stop, known)
        factorise(mixture.covariances, known, factors)
        _fill_tile(rows.scores, factors, start, end, tile)
        for part in range(parts):
            _log_densities(mixture, factors, part, tile, whitened, densities[part, : end - start])
        for row in range(start, end):
            _log_weights(mixture, densities, row - start, rows.slots[row], weights)
            count, log_density = likely_parts(weights, _NEGLIGIBLE_LOG_ODDS, likely)
            likelihood += rows.counts[row] * log_density
            for variable in range(width):
                scores[variable] = rows.scores[variable, row]
                missing[variable] = not known[variable]
            multiply_out(scores, products)
            for index in range(count):
                part = likely[index]
                if factors.counts[GIVEN] < width:
                    draw_freely(mixture, roots, part, normals[row], free)
                    condition_draw(mixture, factors, part, free, missing, scores, residuals, moved)
                    multiply_out(scores, products)
                add_row(moments, part, rows.counts[row] * weights[index], products, rows.slots[row])
        start = end
    return likelihood


def fit_mixture(rows: LatentRows, parts: int, rng: np.random.Generator) -> tuple[Mixture, float]:
    """A mixture of at most ``parts``, from a random start, and its log likelihood."""
    width, count = rows.scores.shape
    shares = rows.level_shares()
    has_missing = bool(np.isnan(rows.scores).any())
    normals = rng.standard_normal((count if has_missing else 0, width))
    moments = Moments.zeros(parts, rows)
    _add_to_nearest_seed(rows, rng.random(parts), moments)
    mixture = mixture_from(moments, rows, shares)
    likelihood = -np.inf
    for _ in range(ROUNDS):
        checkpoint()
        moments = Moments.zeros(len(mixture.means), rows)
        factors = empty_factors(mixture.covariances)
        roots = mixture.covariances  # Never read, unless scores are missing.
        if has_missing:
            roots = np.asarray(np.linalg.cholesky(roots), dtype=float)
        before = likelihood
        likelihood = sum(
            _add_by_posterior(
                mixture, factors, roots, rows, normals, some.start, some.stop, moments
            )
            for some in batches(count, _OPERATIONS_AT_ONCE // (parts * (width + 3) ** 2))
        )
        mixture = mixture_from(moments, rows, shares)
        if likelihood - before < max(0.1, 2e-4 * rows.counts.sum()):
            break
    return mixture, likelihood
