"""The Shapley weights of a leaf."""

from functools import lru_cache

import numpy as np

from rshap_widget.arrays import Floats


@lru_cache(maxsize=8)
def leaf_weights(most: int) -> Floats:
    """``[a, b]``: the share of a leaf won by each of ``a`` players that must be present to reach
    it, while ``b`` others must be absent. That is (a - 1)! b! / (a + b)!, and each of the ``b``
    loses ``[b, a]``.
    """
    weights = np.zeros((most + 1, most + 1))
    present = np.arange(1, most + 1)
    weights[1:, 0] = 1 / present
    for absent in range(1, most + 1):
        weights[1:, absent] = weights[1:, absent - 1] * absent / (present + absent)
    return weights
