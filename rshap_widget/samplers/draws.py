"""Draw the absent variables of a latent row from a mixture, given the present ones.

A part is picked by its weight given those. All scores are drawn from it freely, and the draw is
then moved by the regression on how far it missed the given scores. That is Matheron's rule: see
Wilson et al. (2021), "Pathwise Conditioning of Gaussian Processes", JMLR 22.

Let two standard scores have a correlation of 0.5, and the first be given as 2. The free draw
(1, -1) misses that by 1, so its second score moves by 0.5:

>>> from rshap_widget.samplers.cholesky import empty_factors
>>> from rshap_widget.samplers.mixture import one_gaussian
>>> mixture = one_gaussian(np.array([[1.0, 1.0], [0.0, -1.0], [-1.0, 0.0]]))
>>> factors, given = empty_factors(mixture.covariances), np.array([True, False])
>>> factorise(mixture.covariances, given, factors)
>>> row, free = np.array([2.0, np.nan]), np.array([1.0, -1.0])
>>> condition_draw(mixture, factors, 0, free, ~given, row, np.empty(2), np.empty(2))
>>> row
array([ 2. , -0.5])

Which variables are given within a causal component follows Heskes et al. (2020), "Causal Shapley
Values: Exploiting Causal Knowledge to Explain Individual Predictions of Complex Models", NeurIPS.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import inner, kernel
from rshap_widget.samplers.cholesky import (
    DEPENDENT,
    GIVEN,
    RANK,
    Factors,
    factorise,
    project_onto_span,
    whiten,
)
from rshap_widget.samplers.mixture import Mixture, likely_parts, pick, weigh_parts

_UNDRAWN_LOG_ODDS = -12.0


class Component(NamedTuple):
    """A causal component, as masks of latent variables."""

    members: Mask
    parents: Mask
    confounded: bool


class Batch(NamedTuple):
    """Latent rows to complete in place. The first axis of each array counts coalitions."""

    rows: Floats
    """By rows by variables."""
    present: Mask
    noise: Floats
    """By rows, or by one for all rows, by variables. Normal for scores and uniform for levels."""
    choosers: Floats
    """Uniform noise that picks the part."""
    is_mirrored: bool = False
    """Whether there are two rows, and the second's noise mirrors the first's."""


@inner
def draw_freely(mixture: Mixture, roots: Floats, part: int, normals: Floats, free: Floats) -> None:
    """Draw all of a part's scores, with nothing given."""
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
    residuals: Floats,
    moved: Floats,
) -> None:
    """Fill a row's ``wanted`` scores from a free draw. The last two arrays are scratch."""
    order, size = factors.order, factors.counts[GIVEN]
    for i in range(size):
        residuals[i] = row[order[i]] - free[order[i]]
    if factors.counts[RANK] < size:
        project_onto_span(factors, residuals, moved)
    whiten(factors, part, residuals)
    for score in range(len(free)):
        moved[score] = free[score]
    # Solving with the factor's transpose gives one slope at a time, from the last.
    for i in range(size - 1, -1, -1):
        slope = residuals[i] * factors.inverse_pivots[part, i]
        for k in range(i):
            residuals[k] -= factors.lower[part, i, k] * slope
        along = mixture.covariances[part, order[i]]
        for score in range(len(free)):
            moved[score] += along[score] * slope
    for score in range(len(free)):
        if wanted[score]:
            row[score] = moved[score]


@inner
def mark_roles(component: Component, row: Floats, present: Mask, wanted: Mask, given: Mask) -> int:
    """Mark the variables to draw, and those to draw them given. Returns how many are to draw."""
    count = 0
    for variable in range(len(row)):
        member = component.members[variable]
        wanted[variable] = member & (np.isnan(row[variable]) | (not present[variable]))
        # Setting a variable says nothing about siblings that only share a confounder with it.
        informs = member & (not wanted[variable]) & (not component.confounded)
        given[variable] = component.parents[variable] | informs
        count += wanted[variable]
    return count


@inner
def draw_levels(mixture: Mixture, part: int, wanted: Mask, noise: Floats, row: Floats) -> None:
    width, starts = mixture.means.shape[1], mixture.level_starts
    for variable in range(width, len(row)):
        if wanted[variable]:
            chances = mixture.chances[part, starts[variable - width] : starts[variable - width + 1]]
            row[variable] = pick(chances, noise[variable])


@inner
def pick_part(log_weights: Floats, uniform: float, likely: Ints) -> int:
    """``likely`` is scratch."""
    count, _ = likely_parts(log_weights, _UNDRAWN_LOG_ODDS, likely)
    return int(likely[pick(log_weights[:count], uniform)])


@kernel
def draw_component(
    mixture: Mixture,
    factors: Factors,
    roots: Floats,
    component: Component,
    batch: Batch,
    coalitions: Ints,
) -> None:
    """Draw a causal component's absent variables, for some ``coalitions`` of a batch.

    ``roots`` turns noise into the members' variation around their parents.
    """
    rows, present, noise, choosers, is_mirrored = batch
    parts, width = mixture.means.shape
    given = np.empty_like(component.members)
    wanted = np.empty_like(component.members)
    residuals = np.empty(width)
    free = np.empty(width)
    moved = np.empty(width)
    weights = np.ones(parts)
    likely = np.empty(parts, np.int64)
    shared_noise = noise.shape[1] == 1
    for coalition in coalitions:
        drawn_from = -1
        for i in range(rows.shape[1]):
            row = rows[coalition, i]
            if not mark_roles(component, row, present[coalition], wanted, given):
                continue
            factorise(mixture.covariances, given, factors)
            own = 0 if shared_noise else i
            part = 0
            if parts > 1:
                weigh_parts(mixture, factors, row, given, residuals, weights)
                part = pick_part(weights, choosers[coalition, own], likely)
            if part == drawn_from and is_mirrored:
                for score in range(width):
                    free[score] = 2 * mixture.means[part, score] - free[score]
            elif part != drawn_from or not shared_noise:
                draw_freely(mixture, roots, part, noise[coalition, own], free)
                drawn_from = part
            condition_draw(mixture, factors, part, free, wanted, row, residuals, moved)
            draw_levels(mixture, part, wanted, noise[coalition, own], row)


def _square_roots(covariances: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariances)
    scaled = vectors * np.sqrt(np.where(values > DEPENDENT, values, 0))[:, None, :]
    return np.ascontiguousarray(scaled @ vectors.swapaxes(1, 2))


def residual_roots(mixture: Mixture, component: Component) -> Floats:
    """Square roots of the members' covariance given their parents, zero elsewhere."""
    width, whole = mixture.means.shape[1], mixture.covariances
    own = np.flatnonzero(component.members[:width])
    causes = np.flatnonzero(component.parents[:width])
    roots = np.zeros_like(whole)
    if len(own):
        residual = whole[:, own[:, None], own]
        cross = whole[:, own[:, None], causes]
        if len(causes):
            inverse = np.linalg.pinv(whole[:, causes[:, None], causes], DEPENDENT, hermitian=True)
            residual = residual - cross @ inverse @ cross.swapaxes(1, 2)
        roots[:, own[:, None], own] = _square_roots(residual)
    return roots
