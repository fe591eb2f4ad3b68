"""Tree values for many rows, in time that grows with rows plus reference rows.

The splits are visited in the order of ``schedule.py``. Rows that a leaf cannot tell apart are
counted together in the reference, and solved once among the explained. Neighbouring splits go
together where that pays (``bundled_rows.py``), and the others one by one (``loose_splits.py``).

In the tree of ``example.py``, the first two of these rows are alike to every leaf.
The last could reach the leaf of 8 only with the a of the reference row (1, 0), and its own b:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> from rshap_widget.models.trees.schedule import schedule
>>> rows, reference = binned((1, 1), (2, 3), (0, 1)), binned((0, 0), (1, 0))
>>> summed_values(NODES, schedule(NODES, PLAYERS), range(1), rows, reference, 2)
array([[ 4., 12.],
       [ 4., 12.],
       [-4.,  4.]])

The values are those of ``few_rows.py``, which names their source.
"""

import numpy as np

from rshap_widget.arrays import Bins, Floats
from rshap_widget.models.trees import bundled_rows, loose_splits
from rshap_widget.models.trees.bundled_rows import Bundled
from rshap_widget.models.trees.bundles import bundle
from rshap_widget.models.trees.cells import cell_count
from rshap_widget.models.trees.lanes import aligned, whole_vectors
from rshap_widget.models.trees.layout import Nodes
from rshap_widget.models.trees.schedule import Schedule, whole_trees
from rshap_widget.models.trees.set_weights import WORD

_FEW_ROWS = 12
_FEW_ROWS_TO_WEIGH = 4
_LARGE_REFERENCE = 512
_SPLITS_AT_ONCE = 1 << 13


def are_many(rows: int, weights: Floats | None) -> bool:
    """Whether ``few_rows.py`` is slower. It is sooner, if it must weigh a reference row by row."""
    if rows > _FEW_ROWS:
        return True
    if weights is None or rows <= _FEW_ROWS_TO_WEIGH or len(weights) < _LARGE_REFERENCE:
        return False
    return len(np.unique(weights)) * WORD > len(weights)


def summed_values(
    nodes: Nodes,
    plan: Schedule,
    trees: range,
    rows: Bins,
    reference: Bins,
    count: int,
    row_weights: Floats | None = None,
    *,
    by_pairs: bool = False,
) -> Floats:
    """Marginal values of some trees, summed over the reference, as rows by cells (``cells.py``)."""
    size = rows.shape[1]
    values = aligned((cell_count(count, by_pairs), whole_vectors(size)))
    values.fill(0.0)
    players = plan.players
    everything = plan.steps[plan.starts[trees.start] : plan.starts[trees.stop]]
    for steps in whole_trees(everything, np.full(len(everything), 1 / _SPLITS_AT_ONCE)):
        bundles, loose = bundle(nodes, steps, size + reference.shape[1])
        if len(bundles):
            bundled = Bundled(nodes, steps, players, bundles)
            bundled_rows.add_values(bundled, rows, reference, row_weights, by_pairs, values)
        loose_splits.add_values(
            nodes, loose, players, rows, reference, row_weights, by_pairs, values
        )
    return values[:, :size].T
