"""The E step: share each row among a mixture's parts, by how well they explain it.

Rows that miss the same scores are weighed together, in tiles. Missing scores are drawn from each
part. A lone part takes all of each row:

>>> from rshap_widget.samplers.mixture import one_gaussian
>>> scores = np.array([[-1.0], [1.0]])
>>> mixture, rows = one_gaussian(scores), LatentRows.of(scores, np.array([0]), np.ones(2))
>>> factors, gaps = empty_factors(mixture.covariances), Gaps.under(mixture, np.empty((0, 1)))
>>> moments = Moments.zeros(1, rows)
>>> _ = add_by_posterior(mixture, factors, gaps, rows, 0, 2, moments)
>>> moments.products
array([[2., 0., 2.]])
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask, Singles
from rshap_widget.compiled import inner, kernel
from rshap_widget.samplers.cholesky import GIVEN, Factors, empty_factors, factorise
from rshap_widget.samplers.mixture import Mixture, likely_parts
from rshap_widget.samplers.moments import LatentRows, Moments, add_row, multiply_out
from rshap_widget.samplers.precision import Precisions, draw_unknown, inverted, weigh_by_precision

_TILE = 256
_SHORT_TILE = 4
# A part that explains a row e^5 times worse than the best one does is given none of that row.
_NEGLIGIBLE_LOG_ODDS = -5.0


class Gaps(NamedTuple):
    """What drawing missing scores takes."""

    factors: Factors
    """On the scores that are missing."""
    precisions: Precisions
    normals: Floats
    """Rows by scores, or no rows if no score is missing."""

    @classmethod
    def under(cls, mixture: Mixture, normals: Floats) -> "Gaps":
        precisions = Precisions(mixture.covariances, mixture.log_weights)  # Never read.
        if len(normals):
            precisions = inverted(mixture.covariances, mixture.log_weights)
        return cls(empty_factors(mixture.covariances), precisions, normals)


class _Room(NamedTuple):
    """Scratch, since the steps of a hot loop may not allocate."""

    known: Mask
    missing: Mask
    tile: Singles
    whitened: Singles
    densities: Singles
    """Parts by the rows of the tile, as logarithms, and with the parts' weights counted in."""
    weights: Floats
    likely: Ints
    scores: Floats
    products: Floats
    scratch: Floats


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


@inner
def _weigh_tile(
    mixture: Mixture, factors: Factors, scores: Floats, start: int, end: int, room: _Room
) -> None:
    factorise(mixture.covariances, room.known, factors)
    _fill_tile(scores, factors, start, end, room.tile)
    for part in range(len(room.densities)):
        into = room.densities[part, : end - start]
        _log_densities(mixture, factors, part, room.tile, room.whitened, into)


@inner
def _weigh_rows(
    mixture: Mixture, gaps: Gaps, scores: Floats, start: int, end: int, room: _Room
) -> None:
    """For a few rows with a few gaps, a factor on all known scores would cost far more."""
    factors, precisions, _ = gaps
    for row in range(start, end):
        _copy_row(scores, row, room.scores)
        weigh_by_precision(
            mixture, factors, precisions, room.scores, room.known, room.scratch, room.weights
        )
        for part in range(len(room.weights)):
            room.densities[part, row - start] = room.weights[part]


@inner
def _copy_row(scores: Floats, row: int, into: Floats) -> None:
    for variable in range(len(into)):
        into[variable] = scores[variable, row]


@inner
def _share_row(
    mixture: Mixture, gaps: Gaps, rows: LatentRows, row: int, room: _Room, moments: Moments
) -> float:
    """Add a row to the parts by their log weights in ``room``. Returns its log density."""
    factors, precisions, normals = gaps
    scores, known, missing = room.scores, room.known, room.missing
    has_gaps = factors.counts[GIVEN] > 0
    count, log_density = likely_parts(room.weights, _NEGLIGIBLE_LOG_ODDS, room.likely)
    _copy_row(rows.scores, row, scores)
    for index in range(count):
        part = room.likely[index]
        if has_gaps:
            draw_unknown(
                mixture,
                factors,
                precisions,
                part,
                scores,
                known,
                missing,
                normals[row],
                room.scratch,
            )
        if has_gaps or index == 0:
            multiply_out(scores, room.products)
        share = rows.counts[row] * room.weights[index]
        add_row(moments, part, share, room.products, rows.slots[row])
    return log_density


@kernel
def add_by_posterior(
    mixture: Mixture,
    factors: Factors,
    gaps: Gaps,
    rows: LatentRows,
    start: int,
    stop: int,
    moments: Moments,
) -> float:
    """Share some rows among the parts, and return their log likelihood."""
    parts, width = mixture.means.shape
    room = _Room(
        known=np.empty(width, np.bool_),
        missing=np.empty(width, np.bool_),
        tile=np.empty((width, _TILE), np.float32),
        whitened=np.empty((width, _TILE), np.float32),
        densities=np.empty((parts, _TILE), np.float32),
        weights=np.empty(parts),
        likely=np.empty(parts, np.int64),
        scores=np.empty(width),
        products=np.empty(moments.products.shape[1]),
        scratch=np.empty((2, width)),
    )
    likelihood = 0.0
    while start < stop:
        end = _end_of_tile(rows.scores, start, stop, room.known)
        for variable in range(width):
            room.missing[variable] = not room.known[variable]
        factorise(gaps.precisions.matrices, room.missing, gaps.factors)
        if end - start < _SHORT_TILE and 0 < gaps.factors.counts[GIVEN] < width / 2:
            _weigh_rows(mixture, gaps, rows.scores, start, end, room)
        else:
            _weigh_tile(mixture, factors, rows.scores, start, end, room)
        for row in range(start, end):
            _log_weights(mixture, room.densities, row - start, rows.slots[row], room.weights)
            likelihood += rows.counts[row] * _share_row(mixture, gaps, rows, row, room, moments)
        start = end
    return likelihood
