"""The tree that the worked examples of this package share.

::

    node 0: is a <= 0.5?
        yes: node 1, a leaf of 0
        no:  node 2: is b <= 0.5?
            yes: node 3, a leaf of 0
            no:  node 4, a leaf of 8
"""

import numpy as np

from rshap_widget.arrays import Bins
from rshap_widget.models.trees.ensemble import Ensemble, Rounding, Tree

_TREE = Tree(
    left=np.array([1, -1, 3, -1, -1]),
    right=np.array([2, -1, 4, -1, -1]),
    feature=np.array([0, -1, 1, -1, -1]),
    threshold=np.full(5, 0.5),
    missing_left=np.ones(5, dtype=bool),
    value=np.array([0, 0, 0, 0, 8]),
)
ENSEMBLE = Ensemble([_TREE], np.zeros(1), Rounding())
NODES = ENSEMBLE.nodes
PLAYERS = np.array([0, 1])


def binned(*rows: tuple[float, float]) -> Bins:
    """Rows of (a, b) as the kernels take them."""
    return ENSEMBLE.encode(np.array(rows, dtype=float).T)
