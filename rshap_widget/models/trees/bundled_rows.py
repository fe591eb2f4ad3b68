"""The values that bundles (``bundles.py``) give many rows.

A reference row costs a bundle one count, and an explained row one line of its table. Here the tree
of ``example.py`` is one bundle, and the values are players by rows:

>>> from rshap_widget.models.trees.bundles import bundle
>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> from rshap_widget.models.trees.schedule import schedule
>>> steps = schedule(NODES, PLAYERS).steps
>>> bundled = Bundled(NODES, steps, PLAYERS, bundle(steps, 1000)[0])
>>> tally = count_reference(bundled, binned((0, 0), (1, 0)), None)
>>> values = np.zeros((2, LANES))
>>> add_values(bundled, tally, binned((1, 1), (0, 1)), False, values)
>>> values[:, :2]
array([[ 4., -4.],
       [12.,  4.]])
"""

import os
from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints, Records
from rshap_widget.compiled import inner, kernel
from rshap_widget.models.trees.bundle_tables import (
    Desk,
    KeyCounts,
    add_key_counts,
    fill_table,
    list_columns,
    most_columns,
    new_desk,
)
from rshap_widget.models.trees.bundles import MOST_BITS
from rshap_widget.models.trees.keys import weight_of
from rshap_widget.models.trees.lanes import LANES, aligned, load, store, transposed, whole_vectors
from rshap_widget.models.trees.layout import Nodes
from rshap_widget.models.trees.shares import Shares, pair_shares
from rshap_widget.models.trees.signatures import (
    MOST_TESTS,
    TEST,
    Narrow,
    list_tests,
    sign,
    signatures_before,
)
from rshap_widget.work import batches

_REFERENCE_ROWS_AT_ONCE = 1 << 15
_ROWS_SIGNED_AT_ONCE = int(os.environ.get("SG", 1024))
_TABLE_CELLS_AT_ONCE = int(os.environ.get("TC", 1 << 16))
_TABLES_AT_ONCE = 32
_SOLVED = np.dtype([("tests", np.int64), ("columns", np.int64), ("start", np.int64)])


class Bundled(NamedTuple):
    nodes: Nodes
    steps: Records
    players: Ints
    bundles: Records


class _Tables(NamedTuple):
    """Bundles that are solved together, and that each stretch of rows then meets in turn."""

    solved: Records
    """How many tests and columns each has, and where its table starts in ``cells``."""
    tests: Records
    targets: Ints
    cells: Floats
    usual_cells: int


def fits_narrow_bins(nodes: Nodes) -> bool:
    return bool(np.diff(nodes.bin_starts).max() <= np.iinfo(np.uint16).max)


def _narrowed(bins: Bins, rows: int) -> Narrow:
    """With zeros for any ``rows`` beyond those that it has, which are then in the missing bin."""
    narrow = aligned((len(bins), rows), np.uint16)
    narrow[:, : bins.shape[1]] = bins
    narrow[:, bins.shape[1] :] = 0
    return narrow


@kernel
def _count(
    bundled: Bundled,
    bins: Narrow,
    size: int,
    weights: Floats | None,
    counts: Any,
    room: Narrow,
    tally: KeyCounts,
) -> None:
    nodes, steps = bundled.nodes, bundled.steps
    tests = np.empty(MOST_TESTS, TEST)
    keys = np.empty((MOST_BITS, 1 << MOST_BITS), np.uint32)
    for bundle in bundled.bundles:
        counts[: signatures_before(bundle, bundle["splits"])] = 0
        listed = tests[: list_tests(nodes, steps, bundle, tests)]
        _count_signatures(nodes, listed, bins, size, weights, room, counts)
        add_key_counts(steps, bundle, counts, keys, tally)


@inner
def _count_signatures(
    nodes: Nodes,
    tests: Records,
    bins: Narrow,
    size: int,
    weights: Floats | None,
    room: Narrow,
    counts: Any,
) -> None:
    for start in range(0, size, len(room)):
        signatures = room[: bins.shape[1] - start]
        sign(nodes, tests, bins, start, signatures)
        for row in range(min(len(room), size - start)):
            counts[signatures[row]] += weight_of(np.uint64(start + row), weights)


def count_reference(bundled: Bundled, reference: Bins, weights: Floats | None) -> KeyCounts:
    steps, bundles = bundled.steps, bundled.bundles
    is_small = (steps["has_leaf"] != 0) & (steps["slots"] <= 8)
    starts = np.append(0, np.cumsum(np.where(is_small, 2 << steps["slots"], 0)))
    tally = KeyCounts(np.zeros(starts[-1]), starts)
    counts = np.empty(1 << MOST_BITS, np.uint32 if weights is None else float)
    room = aligned((_ROWS_SIGNED_AT_ONCE,), np.uint16)
    for part in batches(reference.shape[1], _REFERENCE_ROWS_AT_ONCE):
        of_part = None if weights is None else weights[part]
        size = part.stop - part.start
        _count(
            bundled,
            _narrowed(reference[:, part], -(-size // 32) * 32),
            size,
            of_part,
            counts,
            room,
            tally,
        )
    return tally


@inner
def _solve_some(
    bundled: Bundled, first: int, tally: KeyCounts, shares: Shares, desk: Desk, tables: _Tables
) -> int:
    """Solve the bundles from ``first`` on, until their tables fill the cache. Returns how many."""
    nodes, steps = bundled.nodes, bundled.steps
    count = start = 0
    most = min(len(tables.solved), len(bundled.bundles) - first)
    while count < most and start < tables.usual_cells:
        bundle, solved = bundled.bundles[first + count], tables.solved[count]
        columns = list_columns(nodes, steps, bundled.players, bundle, desk, tables.targets[count])
        width = whole_vectors(columns)
        fill_table(nodes, steps, bundle, tally, shares, desk, width, tables.cells[start:])
        solved["tests"] = list_tests(nodes, steps, bundle, tables.tests[count])
        solved["columns"] = columns
        solved["start"] = start
        start += width * signatures_before(bundle, bundle["splits"])
        count += 1
    return count


@inner
def _hand_out(
    table: Floats, width: int, targets: Ints, signatures: Narrow, start: int, values: Floats
) -> None:
    """Add a table's first vector of columns to the rows from ``start`` on, eight at a time."""
    for row in range(0, len(signatures), LANES):
        eight = signatures[np.uint64(row) :]
        columns = transposed(
            (
                load(table, eight[0] * width),
                load(table, eight[1] * width),
                load(table, eight[2] * width),
                load(table, eight[3] * width),
                load(table, eight[4] * width),
                load(table, eight[5] * width),
                load(table, eight[6] * width),
                load(table, eight[7] * width),
            )
        )
        for lane in range(LANES):
            if lane < len(targets):
                cell = targets[lane] * values.shape[1] + start + row
                store(values, cell, load(values, cell) + columns[lane])


@kernel
def _explain(
    bundled: Bundled,
    tally: KeyCounts,
    shares: Shares,
    desk: Desk,
    tables: _Tables,
    bins: Narrow,
    room: Narrow,
    values: Floats,
) -> None:
    first = 0
    while first < len(bundled.bundles):
        count = _solve_some(bundled, first, tally, shares, desk, tables)
        _hand_all(bundled.nodes, tables, count, bins, room, values)
        first += count


@inner
def _hand_all(
    nodes: Nodes, tables: _Tables, count: int, bins: Narrow, room: Narrow, values: Floats
) -> None:
    for start in range(0, bins.shape[1], len(room)):
        signatures = room[: bins.shape[1] - start]
        for index in range(count):
            solved = tables.solved[index]
            sign(nodes, tables.tests[index, : solved["tests"]], bins, start, signatures)
            width = whole_vectors(solved["columns"])
            for column in range(0, width, LANES):
                table = tables.cells[solved["start"] + column :]
                targets = tables.targets[index, column : solved["columns"]]
                _hand_out(table, width, targets, signatures, start, values)


def add_values(
    bundled: Bundled, tally: KeyCounts, rows: Bins, by_pairs: bool, values: Floats
) -> None:
    """``values`` is cells by rows, and has room for whole vectors of rows."""
    columns = most_columns(by_pairs)
    tables = _Tables(
        solved=np.empty(_TABLES_AT_ONCE, _SOLVED),
        tests=np.empty((_TABLES_AT_ONCE, MOST_TESTS), TEST),
        targets=np.empty((_TABLES_AT_ONCE, columns), np.int64),
        cells=aligned((_TABLE_CELLS_AT_ONCE + (columns << MOST_BITS),)),
        usual_cells=_TABLE_CELLS_AT_ONCE,
    )
    desk, bins = new_desk(len(values), by_pairs), _narrowed(rows, values.shape[1])
    room = aligned((_ROWS_SIGNED_AT_ONCE,), np.uint16)
    _explain(bundled, tally, pair_shares(by_pairs), desk, tables, bins, room, values)
