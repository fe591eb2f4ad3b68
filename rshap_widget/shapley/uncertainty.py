"""Errors from few samples, and the error that comes from the reference being a sample."""

import numpy as np
from scipy.special import stdtrit

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.estimator import Estimate

RESAMPLES = 64
_LEAST_VARIANCE_LEFT = 1e-12


def widened(variances: Floats, freedom: Floats | float) -> Floats:
    """Standard errors for which 1.96 of them hold 95%, however few the samples."""
    student_over_normal = stdtrit(np.maximum(freedom, 1), 0.975) / 1.96
    return np.asarray(np.sqrt(np.maximum(variances, 0)) * student_over_normal)


def random_shares(size: int, seed: int, most: int) -> list[Ints]:
    """Deal reference rows into at ``most`` so many random shares."""
    order = np.random.default_rng(seed).permutation(size)
    return [np.sort(order[share::most]) for share in range(min(size, most))]


def variance_left(own_shares: Floats, squared_shares: float) -> Floats:
    """How much of a row's variance is left in its distance from a mean that it has a share in.

    ``squared_shares`` is summed over all rows. A heavy row pulls the mean to itself, and so hides
    its own error.
    """
    return np.maximum(1 - 2 * own_shares + squared_shares, _LEAST_VARIANCE_LEFT)


def pooled_shares(means: Floats, members: list[Ints], row_weights: Floats | None) -> Estimate:
    """Pool marginal values (rows by shares by players), which are means over reference rows."""
    rows, shares, players = means.shape
    sizes = np.array(
        [len(each) if row_weights is None else row_weights[each].sum() for each in members], float
    )
    weights = sizes[:, None] / sizes.sum()
    values = (means * weights).sum(axis=1)
    # One row shows no spread. It is a baseline, and no sample of anything.
    unbiased = np.sqrt(shares / max(1, shares - 1))
    if row_weights is not None:
        unbiased = variance_left(weights, (weights**2).sum()) ** -0.5
    deviations = np.zeros((rows, RESAMPLES, players))
    deviations[:, :shares] = (means - values[:, None]) * weights * unbiased
    return Estimate(values, deviations=deviations)
