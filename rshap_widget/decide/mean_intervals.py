"""What the mean of a group may be, from rows that may be few and skewed.

A few rows from a skewed group usually miss its far values, and so look both milder and steadier
than the group is. Each end of an interval therefore allows for one more row, far out on that side.
With a known bound for that row, this is the idea of Learned-Miller and Thomas (2019). A bound is
seldom known or near, so the row is placed by the group's own extremes and by those of a larger
pool. Neither end is ever nearer than Student's t would put it.

``benchmarks/audits.py`` measures how often the intervals miss.
"""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri, stdtrit

from rshap_widget.arrays import Floats
from rshap_widget.table import weighted

Bounds = tuple[float, float]
UNBOUNDED = (-np.inf, np.inf)
DRAWS = 4000
_UPPER_LEVELS = (np.arange(DRAWS // 2, DRAWS) + 0.5) / DRAWS
_NORMAL_QUANTILES = ndtri(_UPPER_LEVELS)
_ROUNDING = 1e-9
_STRETCH_ROWS = 12
"""With so few rows, an unseen one may lie twice as far out as any that was seen."""
_MOST_LOPSIDED = 1.5
_RARITY = 4
"""The pool's far values are those that a group so many times as large would show once."""


def draws_of_mean(
    values: Floats,
    weights: Floats | None,
    pool: Floats,
    rng: np.random.Generator,
    bounds: Bounds = UNBOUNDED,
) -> Floats:
    """``DRAWS`` draws of a group's true mean, in random order. Their quantiles are its intervals.

    ``pool`` has the same figure for more rows, which shows what a small group's rows may have
    missed. No row can lie outside ``bounds``. Subtract two groups' draws for the gap between them.
    It takes two rows or more.

    >>> rng, seen = np.random.default_rng(0), np.zeros(10)
    >>> draws = draws_of_mean(seen, None, np.append(np.zeros(30), 1.0), rng)
    >>> np.quantile(draws, [0.025, 0.975]).round(1)
    array([0. , 0.3])
    """
    mean = weighted.mean(values, weights)
    size = weighted.effective_size(weights, len(values))
    # What each row adds to the error of a weighted mean, as if all rows counted alike.
    residuals = (values - mean) * weighted.relative(weights, len(values))
    # An unseen row is as heavy as the row behind an average unit of weight.
    heaviness = len(values) / size
    pooled = (pool - mean) * heaviness
    lowest, highest = bounds
    above = _distances_above(residuals, pooled, size, (highest - mean) * heaviness)
    below = _distances_above(-residuals, -pooled, size, (mean - lowest) * heaviness)
    draws = np.concatenate([mean - below, mean + above])
    return np.asarray(rng.permutation(draws.clip(lowest, highest)))


def _distances_above(residuals: Floats, pooled: Floats, size: float, room: float) -> Floats:
    """How far above the rows' mean the true one may be, at each of the upper levels."""
    count = len(residuals)
    error = np.sqrt(residuals @ residuals / (count * max(count - 1, 1)))
    by_student = error * _student_quantiles(max(int(size + _ROUNDING) - 1, 1))
    unseen = max(_beyond_own(residuals, size), _far_in(pooled, count))
    unseen = min(unseen, room)
    by_bootstrap = _bootstrap_quantiles(np.append(residuals, unseen))
    return np.asarray(np.maximum(by_student, by_bootstrap))


@lru_cache(maxsize=128)
def _student_quantiles(freedom: int) -> Floats:
    return np.asarray(stdtrit(freedom, _UPPER_LEVELS))


def _beyond_own(residuals: Floats, size: float) -> float:
    """Past the highest row: further for fewer rows, and on the side to which they lean."""
    highest = residuals.max()
    lowest = residuals.min()
    if highest <= 0 or lowest >= 0:
        return 0.0
    lopsided = min(highest / -lowest, _MOST_LOPSIDED)
    return float(highest * (1 + lopsided * _STRETCH_ROWS / size))


def _far_in(pooled: Floats, count: int) -> float:
    n_far = max(1, len(pooled) // (_RARITY * count))
    return float(np.partition(pooled, -n_far)[-n_far:].mean())


def _bootstrap_quantiles(values: Floats) -> Floats:
    """Of the Bayesian bootstrap of a mean, from its first three moments (Wilson and Hilferty)."""
    count = len(values)
    mean = values.mean()
    spread = values.std()
    if spread == 0:
        return np.full(len(_UPPER_LEVELS), mean)
    skew = 2 * np.mean(((values - mean) / spread) ** 3) * np.sqrt(count + 1) / (count + 2)
    step = _NORMAL_QUANTILES / 6 - skew / 36
    standard = step * (6 + skew * step * (6 + 2 * skew * step))
    return np.asarray(mean + standard * spread / np.sqrt(count + 1))
