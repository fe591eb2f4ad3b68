"""Fit one mixture by expectation maximisation (Dempster, Laird and Rubin, 1977)."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask, Singles
from rshap_widget.compiled import inner, kernel
from rshap_widget.samplers.mixture import (
    Factors,
    Mixture,
    condition_draw,
    draw_freely,
    empty_factors,
    factorise,
    likely_parts,
)
from rshap_widget.work import batches, checkpoint

ROUNDS = 20
_TILE = 256
_LEVEL_MISMATCH = 2.0
# A part that explains a row e^5 times worse than the best one does is given none of that row.
_NEGLIGIBLE_LOG_ODDS = -5.0
_VARIANCE_FLOOR = 1e-4
_OPERATIONS_AT_ONCE = 1 << 26


class LatentRows(NamedTuple):
    """Rows to fit on. Those with the same missing scores stand together."""

    scores: Floats
    """Variables by rows, NaN where missing."""
    slots: Ints
    """Rows by variables: each level's place among the levels of all variables."""
    level_starts: Ints

    @classmethod
    def of(cls, latent: Floats, levels: Ints) -> "LatentRows":
        """``levels`` counts each variable's levels, and is 0 for the scores, which come first."""
        width = int((levels == 0).sum())
        missing = np.isnan(latent[:, :width])
        if missing.any():
            latent = latent[np.lexsort(missing.T[::-1])]
        starts = np.concatenate([[0], np.cumsum(levels[width:])]).astype(np.int64)
        slots = np.ascontiguousarray(latent[:, width:], dtype=np.int64) + starts[:-1]
        return cls(np.ascontiguousarray(latent[:, :width].T), slots, starts)

    def take(self, rows: Ints) -> "LatentRows":
        return LatentRows(self.scores.take(rows, axis=1), self.slots[rows], self.level_starts)

    def level_shares(self) -> Floats:
        """Each level's share of its variable. None is 0, so that any level can be given."""
        counts = np.bincount(self.slots.ravel(), minlength=self.level_starts[-1]) + 1e-3
        sizes = np.diff(self.level_starts)
        return np.asarray(counts / np.repeat(len(self.slots) + 1e-3 * sizes, sizes))


class _Moments(NamedTuple):
    """What the rows given to each part add up to."""

    products: Floats
    """For each part, the lower triangle of the sum of (1, scores) times itself, row by row."""
    level_counts: Floats
    """Levels by parts."""

    @classmethod
    def zeros(cls, parts: int, rows: LatentRows) -> "_Moments":
        size = len(rows.scores) + 1
        products = np.zeros((parts, size * (size + 1) // 2))
        return cls(products, np.zeros((rows.level_starts[-1], parts)))


@inner
def _multiply_out(scores: Floats, products: Floats) -> None:
    """Scores (a, b) give (1, a, aa, b, ba, bb)."""
    products[0] = 1.0
    place = np.uint64(1)
    for a in range(len(scores)):
        products[place] = scores[a]
        place += np.uint64(1)
        for b in range(a + 1):
            products[place] = scores[a] * scores[b]
            place += np.uint64(1)


@inner
def _add_row(moments: _Moments, part: int, weight: float, products: Floats, slots: Ints) -> None:
    for place in range(len(products)):
        moments.products[part, place] += weight * products[place]
    for slot in slots:
        moments.level_counts[np.uint64(slot), part] += weight


@kernel
def _add_to_nearest_seed(rows: LatentRows, uniforms: Floats, moments: _Moments) -> None:
    """Pick far-apart rows as k-means++ does, and give each row to the nearest of them."""
    count = len(rows.slots)
    scores = np.where(np.isnan(rows.scores), 0.0, rows.scores)
    slots = np.ascontiguousarray(rows.slots.T)
    nearest, distances = np.ones(count), np.empty(count)
    parts = np.zeros(count, np.int64)
    for part in range(len(uniforms)):
        seed, remaining = 0, uniforms[part] * nearest.sum()
        while seed < count - 1 and remaining >= nearest[seed]:
            remaining -= nearest[seed]
            seed += 1
        distances[:] = 0.0
        for variable in range(len(scores)):
            centre = scores[variable, seed]
            for row in range(count):
                distances[row] += (scores[variable, row] - centre) ** 2
        for variable in range(len(slots)):
            level = slots[variable, seed]
            for row in range(count):
                distances[row] += _LEVEL_MISMATCH if slots[variable, row] != level else 0.0
        for row in range(count):
            if part == 0 or distances[row] < nearest[row]:
                parts[row], nearest[row] = part, distances[row]
    by_row, products = np.ascontiguousarray(scores.T), np.empty(moments.products.shape[1])
    for row in range(count):
        _multiply_out(by_row[row], products)
        _add_row(moments, parts[row], 1.0, products, rows.slots[row])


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
    """A part's weight times its density at each row's known scores. All loops run along rows."""
    count, size = len(into), factors.sizes[0]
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


@kernel
def _add_by_posterior(
    mixture: Mixture,
    factors: Factors,
    roots: Floats,
    rows: LatentRows,
    normals: Floats,
    start: int,
    stop: int,
    moments: _Moments,
) -> float:
    """The E step, which returns the log likelihood. Missing scores are drawn, by ``normals``."""
    parts, width = mixture.means.shape
    known, missing = np.empty(width, np.bool_), np.empty(width, np.bool_)
    tile, whitened = np.empty((width, _TILE), np.float32), np.empty((width, _TILE), np.float32)
    densities, weights = np.empty((parts, _TILE), np.float32), np.empty(parts)
    scores, free = np.empty(width), np.empty(width)
    residuals, spare = np.empty(width), np.empty(width)
    products = np.empty(moments.products.shape[1])
    likely = np.empty(parts, np.int64)
    likelihood = 0.0
    while start < stop:
        end = _end_of_tile(rows.scores, start, stop, known)
        factorise(mixture, known, factors)
        for i in range(factors.sizes[0]):
            for row in range(start, end):
                tile[i, row - start] = rows.scores[factors.order[i], row]
        for part in range(parts):
            _log_densities(mixture, factors, part, tile, whitened, densities[part, : end - start])
        for row in range(start, end):
            for part in range(parts):
                weights[part] = densities[part, row - start]
            for variable in range(rows.slots.shape[1]):
                slot = np.uint64(rows.slots[row, variable])
                for part in range(parts):
                    weights[part] += mixture.log_chances[slot, part]
            count, log_density = likely_parts(weights, _NEGLIGIBLE_LOG_ODDS, likely)
            likelihood += log_density
            for variable in range(width):
                scores[variable] = rows.scores[variable, row]
                missing[variable] = not known[variable]
            _multiply_out(scores, products)
            for place in range(count):
                part = likely[place]
                if factors.sizes[0] < width:
                    draw_freely(mixture, roots, part, normals[row], free)
                    condition_draw(mixture, factors, part, free, missing, scores, residuals, spare)
                    _multiply_out(scores, products)
                _add_row(moments, part, weights[place], products, rows.slots[row])
        start = end
    return likelihood


@kernel
def _from_moments(moments: _Moments, rows: LatentRows, level_shares: Floats) -> Mixture:
    """The M step, with weak priors that keep small parts from collapsing."""
    all_counts, width = moments.products[:, 0], len(rows.scores)
    kept = np.flatnonzero(all_counts > min(1.0, all_counts.max() / 2))
    counts = all_counts[kept]
    means, covariances = np.empty((len(kept), width)), np.empty((len(kept), width, width))
    pooled = np.zeros(width)
    for part in range(len(kept)):
        products, place = moments.products[kept[part]], 1
        for a in range(width):
            means[part, a] = products[place] / counts[part]
            for b in range(a + 1):
                scatter = products[place + 1 + b] - products[place] * means[part, b]
                covariances[part, a, b] = covariances[part, b, a] = scatter
            pooled[a] += covariances[part, a, a] / counts.sum()
            place += a + 2
    prior_rows = 1 + width / 2
    chances = np.empty((len(kept), len(level_shares)))
    log_chances = np.empty((len(level_shares), len(kept)))
    for part in range(len(kept)):
        for a in range(width):
            covariances[part, a, a] += prior_rows * pooled[a]
            for b in range(width):
                covariances[part, a, b] /= counts[part] + prior_rows
            covariances[part, a, a] += _VARIANCE_FLOOR
        for slot in range(len(level_shares)):
            seen = moments.level_counts[slot, kept[part]]
            chances[part, slot] = (seen + level_shares[slot]) / (counts[part] + 1)
            log_chances[slot, part] = np.log(chances[part, slot])
    log_weights = np.log(counts / counts.sum())
    return Mixture(log_weights, means, covariances, chances, log_chances, rows.level_starts)


def fit_mixture(rows: LatentRows, parts: int, rng: np.random.Generator) -> tuple[Mixture, float]:
    """A mixture of at most ``parts``, from a random start, and its log likelihood."""
    width, count = rows.scores.shape
    shares = rows.level_shares()
    has_missing = bool(np.isnan(rows.scores).any())
    normals = rng.standard_normal((count if has_missing else 0, width))
    moments = _Moments.zeros(parts, rows)
    _add_to_nearest_seed(rows, rng.random(parts), moments)
    mixture = _from_moments(moments, rows, shares)
    likelihood = -np.inf
    for _ in range(ROUNDS):
        checkpoint()
        moments, factors = _Moments.zeros(len(mixture.means), rows), empty_factors(mixture)
        roots = mixture.covariances
        if has_missing:
            roots = np.asarray(np.linalg.cholesky(roots), dtype=float)
        before = likelihood
        likelihood = sum(
            _add_by_posterior(
                mixture, factors, roots, rows, normals, some.start, some.stop, moments
            )
            for some in batches(count, _OPERATIONS_AT_ONCE // (parts * (width + 3) ** 2))
        )
        mixture = _from_moments(moments, rows, shares)
        if likelihood - before < max(0.1, 2e-4 * count):
            break
    return mixture, likelihood
