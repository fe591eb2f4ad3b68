"""A mixture of Gaussians over scores, with independent levels inside each part.

Any conditional of it has a closed form. With one part it is the Gaussian sampler. A latent row
holds the scores, then the levels.

Given some of a row, each part is weighed by how well it explains that. Of parts with the weights
1, 3 and next to nothing, the last is dropped, and a uniform number above 1/4 picks the second:

>>> weights, parts = np.log([1, 3, 1e-9]), np.empty(3, np.int64)
>>> count, _ = likely_parts(weights, -12.0, parts)
>>> weights[:count]
array([0.25, 0.75])
>>> pick(weights[:count], 0.2), pick(weights[:count], 0.3)
(0, 1)
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import inner
from rshap_widget.samplers.cholesky import GIVEN, Factors, whiten


class Mixture(NamedTuple):
    log_weights: Floats
    means: Floats
    covariances: Floats
    chances: Floats
    """Parts by the levels of all variables."""
    log_chances: Floats
    """The same as logarithms, and as levels by parts."""
    level_starts: Ints
    """Where each variable's levels start among those of all, and last where they all end."""


def one_gaussian(scores: Floats, counts: Floats | None = None) -> Mixture:
    """The mean and covariance of rows of scores, each ``counts`` times, as a mixture of one."""
    size = len(scores) if counts is None else counts.sum()
    covariance = np.cov(scores, rowvar=False, ddof=0, aweights=counts) * (size / (size - 1))
    return Mixture(
        log_weights=np.zeros(1),
        means=np.average(scores, axis=0, weights=counts)[None],
        covariances=np.atleast_2d(covariance)[None].copy(),
        chances=np.empty((1, 0)),
        log_chances=np.empty((0, 1)),
        level_starts=np.zeros(1, np.int64),
    )


@inner
def weigh_levels(mixture: Mixture, row: Floats, given: Mask, weights: Floats) -> None:
    """Add the log chances of a row's given levels to each part's log weight."""
    width = mixture.means.shape[1]
    for variable in range(width, len(row)):
        if given[variable]:
            slot = np.uint64(mixture.level_starts[variable - width] + int(row[variable]))
            for part in range(len(weights)):
                weights[part] += mixture.log_chances[slot, part]


@inner
def weigh_parts(
    mixture: Mixture, factors: Factors, row: Floats, given: Mask, residuals: Floats, weights: Floats
) -> None:
    """Write each part's log weight given some of a row. ``factors`` is on the given scores."""
    size = factors.counts[GIVEN]
    for part in range(len(weights)):
        for i in range(size):
            residuals[i] = row[factors.order[i]] - mixture.means[part, factors.order[i]]
        log_density = -factors.log_pivots[part, size] - whiten(factors, part, residuals) / 2
        weights[part] = mixture.log_weights[part] + log_density
    weigh_levels(mixture, row, given, weights)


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
        parts[count] = part
        weights[count] = log_odds
        count += np.uint64(log_odds > least_log_odds)
    total = 0.0
    for index in range(count):
        weights[index] = np.exp(weights[index])
        total += weights[index]
    for index in range(count):
        weights[index] /= total
    return int(count), float(best + np.log(total))


@inner
def pick(chances: Floats, uniform: float) -> int:
    """The inverse of the cumulative distribution. It never lands on a chance of zero."""
    last = 0
    for index in range(len(chances)):
        if chances[index] > 0:
            last = index
            uniform -= chances[index]
            if uniform < 0:
                break
    return last
