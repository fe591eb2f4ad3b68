"""Exact marginal interaction values of trees.

The walks are those of the values, and only a leaf is shared out otherwise: see ``weights.py``.

In the tree of ``example.py``, the row (1, 1) needs both a and b against (0, 0), so all 8 belong to
the pair. Against (1, 0), b earns 8 alone:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> row, reference = binned((1, 1)), binned((0, 0), (1, 0))
>>> summed_interactions(NODES, None, range(1), row, reference, PLAYERS, 2)[0]
array([[0., 4.],
       [4., 8.]])

The convention is that of Lundberg, Erion and Lee (2018), "Consistent Individualized Feature
Attribution for Tree Ensembles", arXiv:1802.03888.
"""

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints
from rshap_widget.models.trees import few_rows, many_rows
from rshap_widget.models.trees.layout import Nodes
from rshap_widget.models.trees.schedule import Schedule


def _as_matrices(cells: Floats, count: int) -> Floats:
    """Rows by the cells of pairs (``cells.py``), as rows by players by players."""
    later, earlier = np.tril_indices(count)
    cell_of = np.empty((count, count), np.int64)
    cell_of[later, earlier] = np.arange(len(later))
    cell_of[earlier, later] = np.arange(len(later))
    matrices = cells.take(cell_of, axis=1)
    each = np.arange(count)
    values = matrices[:, each, each]
    matrices[:, each, each] = 0.0
    matrices /= 2
    matrices[:, each, each] = values - matrices.sum(axis=2)
    return matrices


def summed_interactions(
    nodes: Nodes,
    plan: Schedule | None,
    trees: range,
    rows: Bins,
    reference: Bins,
    players: Ints,
    count: int,
    row_weights: Floats | None = None,
) -> Floats:
    """Interaction values of some trees, summed over the reference: rows by players by players.

    Each half of a pair's index is on one side of the diagonal, and a line sums to its player's
    value. ``plan`` must have been made for ``players``. No weight may be 0.
    """
    if plan is None or not many_rows.are_many(rows.shape[1], row_weights):
        cells = few_rows.summed_values(
            nodes, trees, rows, reference, players, count, row_weights, by_pairs=True
        )
    else:
        cells = many_rows.summed_values(
            nodes, plan, trees, rows, reference, count, row_weights, by_pairs=True
        )
    return _as_matrices(cells, count)
