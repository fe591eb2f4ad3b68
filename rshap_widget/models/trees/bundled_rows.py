"""The values that bundles (``bundles.py``) give many rows.

A reference row costs a bundle one count, and an explained row one line of its table. Here the tree
of ``example.py`` is one bundle, and the values are players by rows:

>>> from rshap_widget.models.trees.bundles import bundle
>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> from rshap_widget.models.trees.lanes import LANES
>>> from rshap_widget.models.trees.schedule import schedule
>>> steps, values = schedule(NODES, PLAYERS).steps, np.zeros((2, LANES))
>>> bundled = Bundled(NODES, steps, PLAYERS, bundle(NODES, steps, 1000)[0])
>>> add_values(bundled, binned((1, 1), (0, 1)), binned((0, 0), (1, 0)), None, False, values)
>>> values[:, :2]
array([[ 4., -4.],
       [12.,  4.]])
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints, Records
from rshap_widget.compiled import kernel
from rshap_widget.models.trees.bundle_tables import (
    Desk,
    KeyCounts,
    add_key_counts,
    empty_counts,
    fill_table,
    new_desk,
)
from rshap_widget.models.trees.bundles import MOST_BITS
from rshap_widget.models.trees.cells import hand_out
from rshap_widget.models.trees.keys import weight_of
from rshap_widget.models.trees.lanes import aligned, whole_vectors
from rshap_widget.models.trees.layout import Nodes
from rshap_widget.models.trees.shares import Shares, pair_shares
from rshap_widget.models.trees.signatures import Narrow, narrowed, sign, signatures_before
from rshap_widget.work import batches

_ROWS_AT_ONCE = 1 << 15


class Bundled(NamedTuple):
    nodes: Nodes
    steps: Records
    players: Ints
    bundles: Records


@kernel
def _count(
    bundled: Bundled,
    bins: Narrow,
    weights: Floats | None,
    signatures: Narrow,
    counts: Any,
    keys: Bins,
    tally: KeyCounts,
) -> None:
    for bundle in bundled.bundles:
        sign(bundled.nodes, bundled.steps, bundle, bins, signatures)
        counts[: signatures_before(bundle, bundle["splits"])] = 0
        for row in range(len(signatures)):
            counts[signatures[row]] += weight_of(row, weights)
        add_key_counts(bundled.steps, bundle, counts, keys, tally)


def _counted(bundled: Bundled, reference: Bins, weights: Floats | None, desk: Desk) -> KeyCounts:
    tally = empty_counts(bundled.steps)
    counts = np.empty(1 << MOST_BITS, np.uint32 if weights is None else float)
    for part in batches(reference.shape[1], _ROWS_AT_ONCE):
        of_part = None if weights is None else weights[part]
        signatures = aligned((part.stop - part.start,), np.uint16)
        _count(bundled, narrowed(reference[:, part]), of_part, signatures, counts, desk.keys, tally)
    return tally


@kernel
def _explain(
    bundled: Bundled,
    tally: KeyCounts,
    shares: Shares,
    desk: Desk,
    bins: Narrow,
    signatures: Narrow,
    start: int,
    values: Floats,
) -> None:
    nodes, steps = bundled.nodes, bundled.steps
    for bundle in bundled.bundles:
        sign(nodes, steps, bundle, bins, signatures)
        columns = fill_table(nodes, steps, bundled.players, bundle, tally, shares, desk)
        targets = desk.targets[:columns]
        hand_out(desk.table, whole_vectors(columns), targets, signatures, start, values)


def add_values(
    bundled: Bundled,
    rows: Bins,
    reference: Bins,
    weights: Floats | None,
    by_pairs: bool,
    values: Floats,
) -> None:
    """``values`` is cells by rows, and has room for whole vectors of rows."""
    desk, shares = new_desk(len(values), by_pairs), pair_shares(by_pairs)
    tally = _counted(bundled, reference, weights, desk)
    for part in batches(rows.shape[1], _ROWS_AT_ONCE):
        signatures = aligned((whole_vectors(part.stop - part.start),), np.uint16)
        bins = narrowed(rows[:, part])
        _explain(bundled, tally, shares, desk, bins, signatures, part.start, values)
