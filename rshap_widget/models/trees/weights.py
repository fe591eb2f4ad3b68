"""The Shapley weights of a leaf.

Take one explained row and one reference row. Their hybrid reaches a leaf only if some players are
present and some others absent, and the rest do not matter. A present player wins the leaf in the
permutations where it comes last of the present, and before all of the absent.

With two present and one absent, that is one permutation in six. The absent player loses the leaf
when it comes last of all, which is one in three:

>>> weights = leaf_weights(3)
>>> print(1 / weights[2, 1], 1 / weights[1, 2])
6.0 3.0

A pair's interaction index is what one player's share changes by, when the other is given from the
start and not withheld. So it is the share in a leaf that needs one player fewer. The two present
players above have an index of a half, and either has minus a half with the absent one:

>>> print(pair_weights(weights, 2, 1)[:2])
(0.5, -0.5)

See Laberge and Pequignot (2022), "Understanding Interventional TreeSHAP: How and Why it Works",
arXiv:2209.15123.
"""

from functools import lru_cache

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.compiled import inner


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


@inner
def pair_weights(weights: Floats, present: int, absent: int) -> tuple[float, float, float]:
    """A leaf's share in the index of two present players, of one of each kind, of two absent."""
    other_present = max(present - 1, 0)
    other_absent = max(absent - 1, 0)
    return (
        weights[other_present, absent],
        -weights[present, other_absent],
        weights[other_absent, present],
    )
