"""Intervals for the ratios of groups' rates, which hold for all of the groups at once.

Each rate gets exact binomial limits (Clopper and Pearson, 1934), at its effective size where rows
have weights (Korn and Graubard, 1998). Two rates' limits give those of their ratio by the method of
variance estimates recovery (Donner and Zou, 2012). Bonferroni's rule shares the risk out.

Groups are taken to be independent. Shared rows only make two rates move together, so the
intervals of groups that overlap are wider than they need to be.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from rshap_widget.arrays import Floats, Mask
from rshap_widget.table import weighted

RISK = 0.05
"""The chance that any interval of a table misses."""


class Rates(NamedTuple):
    """By group."""

    rates: Floats
    sizes: Floats
    """How many rows of equal weight would give as steady a rate."""


def size_for_rate(meets: Mask, weights: Floats | None) -> float:
    """Kish's size, or less where the heavy rows are those with the rarer outcome."""
    size = weighted.effective_size(weights, len(meets))
    if weights is None or meets.all() or not meets.any():
        return size
    rate = weighted.mean(meets, weights)
    variance = np.square(weighted.shares(weights, len(meets)) * (meets - rate)).sum()
    if variance * size <= rate * (1 - rate):
        return size
    return max(1.0, float(rate * (1 - rate) / variance))


def comparisons(groups: int, *, picked: bool) -> int:
    """A comparison group that was picked by its rate could have been any, so every pair counts.

    >>> comparisons(12, picked=True), comparisons(12, picked=False)
    (66, 11)
    """
    return groups * (groups - 1) // 2 if picked else groups - 1


def _lowest_rates(rates: Floats, sizes: Floats, tail: float) -> Floats:
    some = rates > 0
    lowest = np.zeros(len(rates))
    met = (rates * sizes)[some]
    lowest[some] = betaincinv(met, sizes[some] - met + 1, tail)
    return lowest


def lowest_ratios(groups: Rates, n_comparisons: int) -> Floats:
    """At ``[i, j]``, the lower limit of group i's rate over group j's.

    The upper limit is the reciprocal of ``[j, i]``.

    >>> lowest = lowest_ratios(Rates(np.array([0.3, 0.6]), np.array([100.0, 100.0])), 1)
    >>> round(float(lowest[0, 1]), 2), round(float(1 / lowest[1, 0]), 2)
    (0.34, 0.71)
    """
    rates, sizes = groups
    tail = RISK / (2 * n_comparisons)
    low = _lowest_rates(rates, sizes, tail)
    high = 1 - _lowest_rates(1 - rates, sizes, tail)
    # The limit r solves (p_i - r p_j)² = (p_i - low_i)² + r² (high_j - p_j)².
    constant = (low * (2 * rates - low))[:, None]
    quadratic = high * (2 * rates - high)
    product = np.outer(rates, rates)
    divisor = product + np.sqrt(np.maximum(product**2 - constant * quadratic, 0))
    lowest = np.divide(constant, divisor, out=np.zeros_like(divisor), where=divisor > 0)
    np.fill_diagonal(lowest, 1)
    return lowest


def best_off(groups: Rates, lowest: Floats, doubtful: Mask) -> int:
    """The group with the highest rate. A ``doubtful`` one must be shown to be ahead of the rest.

    A handful of rows often has the highest rate by luck, and nothing can be shown against it.
    """
    rates, sizes = groups
    best_first = np.lexsort((-sizes, -rates))
    sound = [group for group in best_first if not doubtful[group] and rates[group] > 0]
    if not sound:
        return int(best_first[0])
    return int(next(each for each in best_first if each == sound[0] or lowest[each, sound[0]] > 1))
