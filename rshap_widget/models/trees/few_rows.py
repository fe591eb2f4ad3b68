"""Walk trees for one explained row against all reference rows at once.

Sets of reference rows are bits (``row_sets.py``), and ``walk.py`` takes them down each tree.

Explain (1, 1) in the tree of ``example.py``. Against (0, 0), the leaf of 8 needs both a and b, and
each gets 4. The row (1, 0) agrees on a, so there b gets all 8:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> row, reference = binned((1, 1)), binned((0, 0), (1, 0))
>>> summed_values(NODES, range(1), row, reference, PLAYERS, 2)
array([[ 4., 12.]])

Give the first of those a weight of 3, and it counts three times:

>>> summed_values(NODES, range(1), row, reference, PLAYERS, 2, np.array([3.0, 1.0]))
array([[12., 20.]])

The same walk gives each reference row's margins, for the coalitions {}, {a}, {b} and {a, b}:

>>> [(_, margins)] = coalition_margins(NODES, np.zeros(1), row, reference, PLAYERS, 2)
>>> margins[0].T
array([[0., 0., 0., 8.],
       [0., 0., 8., 8.]])

This is the interventional Tree SHAP of Lundberg et al. (2020), "From local explanations to global
understanding with explainable AI for trees", Nature Machine Intelligence 2, with a set of
reference rows where that has one.
"""

from collections.abc import Iterator

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints
from rshap_widget.models.trees.cells import cell_count
from rshap_widget.models.trees.chains import sum_subsets
from rshap_widget.models.trees.layout import Nodes
from rshap_widget.models.trees.row_sets import RowSets, row_sets, rows_at_once
from rshap_widget.models.trees.set_weights import SetWeights, ordered_by_weight
from rshap_widget.models.trees.walk import Totals, walk_trees
from rshap_widget.models.trees.walk_memory import Memory, memory_for, most_parts
from rshap_widget.models.trees.weights import leaf_weights
from rshap_widget.work import batches, checkpoint

_MARGIN_CELLS = 1 << 18
_NODES_AT_ONCE = 1 << 19
_MOST_WALK_BITS = 1 << 28


def _rows_in_a_walk(nodes: Nodes) -> int:
    """Deep trees cut the reference into many parts, so they take fewer of its rows at a time."""
    rows = rows_at_once(nodes)
    while rows > 512 and most_parts(nodes.depth, rows) * rows > _MOST_WALK_BITS:
        rows //= 2
    return rows


def _walk_in_batches(
    nodes: Nodes,
    trees: range,
    players: Ints,
    own: Bins,
    reference: RowSets,
    weights: SetWeights | None,
    memory: Memory,
    totals: Totals,
) -> None:
    """A kernel cannot be interrupted, so each call of it gets a bounded number of nodes."""
    own = own.copy()
    trees_at_once = _NODES_AT_ONCE * len(nodes.outputs) // len(nodes.table)
    for batch in batches(len(trees), trees_at_once):
        some = trees[batch]
        walk_trees(nodes, some.start, some.stop, players, own, reference, weights, memory, totals)


def summed_values(
    nodes: Nodes,
    trees: range,
    rows: Bins,
    reference: Bins,
    players: Ints,
    count: int,
    row_weights: Floats | None = None,
    *,
    by_pairs: bool = False,
) -> Floats:
    """Marginal values of some trees, summed over the reference, as rows by cells (``cells.py``)."""
    weights = leaf_weights(min(nodes.depth, len(players)) + 1)
    values = np.zeros((rows.shape[1], cell_count(count, by_pairs)))
    for part in batches(reference.shape[1], _rows_in_a_walk(nodes)):
        others, set_weights = reference[:, part], None
        if row_weights is not None:
            order, set_weights = ordered_by_weight(row_weights[part])
            others = others.take(order, axis=1)
        sets = row_sets(nodes, others)
        memory = memory_for(nodes, sets)
        for own, cells in zip(rows.T, values, strict=True):
            totals = Totals(count, weights, cells, by_pairs, terms=np.empty((0, 0, 0)))
            _walk_in_batches(nodes, trees, players, own, sets, set_weights, memory, totals)
    return values


def coalition_margins(
    nodes: Nodes, base: Floats, rows: Bins, reference: Bins, players: Ints, count: int
) -> Iterator[tuple[int, Floats]]:
    """See ``Core.coalition_margins``."""
    trees = range(len(nodes.outputs))
    coalitions = 1 << count
    step = min(max(16, _MARGIN_CELLS // (coalitions * len(base))), _rows_in_a_walk(nodes))
    for part in batches(reference.shape[1], step):
        sets = row_sets(nodes, reference[:, part])
        memory = memory_for(nodes, sets)
        for i, own in enumerate(rows.T):
            checkpoint()
            terms = np.zeros((len(base), coalitions, sets.size))
            terms[:, 0] = base[:, None]
            totals = Totals(count, np.empty((0, 0)), np.zeros(count), by_pairs=False, terms=terms)
            _walk_in_batches(nodes, trees, players, own, sets, None, memory, totals)
            sum_subsets(terms.reshape(-1, sets.size), coalitions)
            yield i, terms
