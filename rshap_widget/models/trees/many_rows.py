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
from rshap_widget.models.trees.bundled_rows import Bundled, count_reference
from rshap_widget.models.trees.bundles import bundle
from rshap_widget.models.trees.cells import cell_count
from rshap_widget.models.trees.lanes import aligned
from rshap_widget.models.trees.layout import Nodes
from rshap_widget.models.trees.loose_splits import ROWS_AT_ONCE
from rshap_widget.models.trees.schedule import Schedule
from rshap_widget.work import batches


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
    cells = cell_count(count, by_pairs)
    blocks = list(batches(rows.shape[1], ROWS_AT_ONCE))
    values = [aligned((cells, -(-(block.stop - block.start) // 32) * 32)) for block in blocks]
    for v in values:
        v.fill(0)
    steps = plan.steps[plan.starts[trees.start] : plan.starts[trees.stop]]
    bundles, loose = bundle(steps, rows.shape[1] + reference.shape[1])
    bundled = Bundled(nodes, steps, plan.players, bundles)
    tally = count_reference(bundled, reference, row_weights)
    for block, into in zip(blocks, values):
        bundled_rows.add_values(bundled, tally, rows[:, block], by_pairs, into)
    loose_splits.add_values(
        nodes, loose, plan.players, rows, reference, row_weights, by_pairs, values
    )
    return np.concatenate(values, axis=1)[:, : rows.shape[1]].T
