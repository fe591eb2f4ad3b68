"""What the mean of a group may be, from rows that may be few and skewed."""

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.table import weighted

DRAWS = 4000
_MANY_ROWS = 2000


def draws_of_mean(
    values: Floats, weights: Floats | None, pool: Floats, rng: np.random.Generator
) -> Floats:
    """``DRAWS`` draws of a group's true mean, in random order. Their quantiles are its intervals.

    ``pool`` has the same figure for the rows of all groups, which shows what a small group's
    rows may have missed. Subtract two groups' draws for the gap between them.
    """
    mean = weighted.mean(values, weights)
    shares = weighted.shares(weights, len(values))
    size = weighted.effective_size(weights, len(values))
    if len(values) > _MANY_ROWS:
        return rng.normal(mean, np.linalg.norm(shares * (values - mean)), DRAWS)
    masses = rng.exponential(size=(DRAWS, len(values))) * shares
    unseen_mass = rng.exponential(size=DRAWS) / size
    unseen = rng.choice([pool.min(), pool.max()], DRAWS)
    return np.asarray((masses @ values + unseen_mass * unseen) / (masses.sum(axis=1) + unseen_mass))
