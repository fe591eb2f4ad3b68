"""The Shapley weights of a leaf.

Take one explained row and one reference row. Their hybrid reaches a leaf only if some players are
present and some others absent, and the rest do not matter. A present player wins the leaf in the
permutations where it comes last of the present, and before all of the absent.

With two present and one absent, that is one permutation in six. The absent player loses the leaf
when it comes last of all, which is one in three:

>>> weights = leaf_weights(3)
>>> print(1 / weights[2, 1], 1 / weights[1, 2])
6.0 3.0

See Laberge and Pequignot (2022), "Understanding Interventional TreeSHAP: How and Why it Works",
arXiv:2209.15123.
"""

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
