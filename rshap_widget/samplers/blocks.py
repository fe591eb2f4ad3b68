"""Split latent variables into sets that are independent of each other.

A small mixture for each set learns far faster than one over all of them.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, ndtr

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.table import weighted
from rshap_widget.table.table import split_by
from rshap_widget.work import checkpoint

_FALSE_PAIRS = 0.2
_FALSE_TRIPLES = 0.02
_FEW_LEVELS = 16
_TRIPLE_OPERATIONS = 1e10
_FEWEST_TRIPLE_ROWS = 500
_LIGHTEST = 1e-12


def _orthonormal(shapes: Floats, known: Mask, weights: Floats) -> Floats:
    """Centred and orthonormal columns. One that adds nothing to the earlier ones is zero.

    Each row is scaled by the root of its weight, so that products of two columns are weighted.
    """
    centre = np.average(shapes[known], axis=0, weights=weights[known]) if known.any() else 0
    centred = np.where(known[:, None], shapes - centre, 0)
    basis, triangle = np.linalg.qr(centred * np.sqrt(weights)[:, None])
    return np.asarray(basis * (np.abs(triangle.diagonal()) > 1e-9))


def _contrasts(values: Floats, levels: int, weights: Floats) -> Floats:
    """Functions of a variable: polynomials of a score, linear first, or flags of common levels."""
    if levels:
        common = np.argsort(-np.bincount(values.astype(np.int64), weights, levels), kind="stable")
        shapes = (values[:, None] == common[1:_FEW_LEVELS]).astype(float)
    else:
        shapes = np.polynomial.legendre.legvander(2 * ndtr(values) - 1, 4)[:, 1:]
        shapes[:, 0] = values
    return _orthonormal(shapes, ~np.isnan(values), weights)


def _unit_flags(values: Floats, weights: Floats) -> sparse.csr_array:
    """Levels by rows: a flag of length one for each level that occurs."""
    _, level = np.unique(values, return_inverse=True)
    lengths = np.sqrt(weights / np.bincount(level, weights)[level])
    return sparse.csr_array((lengths, (level, np.arange(len(values)))))


def _pair_p_values(
    latent: Floats, levels: Ints, contrasts: list[Floats], weights: Floats
) -> Floats:
    """Chi-squared tests of every two variables. One with many levels is tested on all of them."""
    count = weighted.effective_size(weights, len(latent))
    sizes = np.array([each.shape[1] for each in contrasts])
    starts, stacked = np.cumsum(sizes) - sizes, np.hstack(contrasts)
    squares = count * (stacked.T @ stacked) ** 2
    totals = np.add.reduceat(np.add.reduceat(squares, starts), starts, axis=1)
    in_any_shape = chdtrc(np.outer(sizes, sizes), totals)
    p_values = np.minimum(in_any_shape, chdtrc(1, squares[np.ix_(starts, starts)]))
    for variable in np.flatnonzero(levels > _FEW_LEVELS):
        flags = _unit_flags(latent[:, variable], weights)
        between = np.add.reduceat(count * ((flags @ stacked) ** 2).sum(axis=0), starts)
        by_level = chdtrc(max(1, flags.shape[0] - 1) * sizes, between)
        p_values[variable] = np.minimum(p_values[variable], by_level)
    return np.asarray(p_values)


def _linked_in_threes(contrasts: list[Floats], weights: Floats) -> Mask:
    """Link three variables whose product has a mean other than 0, as in an exclusive or.

    Each variable brings its first two contrasts. The product is set against its own spread, so
    that rare levels raise no alarm.
    """
    count = len(contrasts)
    # From the square root of each row's weight to the cube root, for a product of three.
    scales = np.maximum(weights, _LIGHTEST)[:, None] ** (-1 / 6)
    shapes = (np.hstack([each[:, :2] for each in contrasts]) * scales).astype(np.float32)
    owners = np.repeat(np.arange(count), [min(2, each.shape[1]) for each in contrasts])
    width = len(owners)
    affordable = max(_FEWEST_TRIPLE_ROWS, int(_TRIPLE_OPERATIONS / width**3))
    shapes = shapes[:: len(shapes) // affordable + 1] * np.float32(np.sqrt(len(shapes)))
    squares = shapes**2
    usual_spread = len(shapes) * float(np.mean(weights**2))
    linked = np.zeros((count, count), dtype=bool)
    # Hoeffding's bound for a sum over the root of its own sum of squares.
    least = 2 * np.log(2 * width**3 / 6 / _FALSE_TRIPLES)
    for first, variable in enumerate(owners.tolist()):
        checkpoint()
        later = owners > variable
        sums = (shapes[:, later] * shapes[:, [first]]).T @ shapes[:, later]
        spreads = (squares[:, later] * squares[:, [first]]).T @ squares[:, later]
        rows, columns = np.nonzero(sums**2 > least * np.maximum(spreads, usual_spread))
        second, third = owners[later][rows], owners[later][columns]
        linked[variable, second[second != third]] = True
    return linked


def independent_blocks(
    latent: Floats, levels: Ints, row_weights: Floats | None = None
) -> list[Ints]:
    """The variables of each set. ``levels`` counts each variable's levels, and is 0 for a score."""
    count = len(levels)
    weights = weighted.relative(row_weights, len(latent))
    contrasts = [_contrasts(latent[:, j], levels[j], weights) for j in range(count)]
    p_values = _pair_p_values(latent, levels, contrasts, weights)
    linked = p_values < _FALSE_PAIRS / max(1, count * (count - 1))
    block_count, labels = connected_components(linked, directed=False)
    if count > 2 and block_count > 1:
        linked |= _linked_in_threes(contrasts, weights)
        _, labels = connected_components(linked, directed=False)
    return split_by(labels)
