"""How many rows each explained row is compared with, where conditions are relative to it.

Testing every row of the data for every row of a cohort would take minutes. So the data is sorted
by the columns that must be the same, and then by one that must be near, above or below. Each
explained row's reference is then one run of that order, and is found by bisection. Any further
relative conditions are tested within the runs.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Ints, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.references import BoundReference, ReferenceResolver
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.question.conditions import Condition, Relative
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import ValueFunction
from rshap_widget.table.distinct import distinct_rows

# Past these, only some of the explained rows are counted for, and the screen says so.
_MOST_PAIRS_TESTED = 4_000_000
_MOST_ROWS_HELD = 20_000
_MOST_TABLES_HELD = 12


class _Runs(NamedTuple):
    """For each explained row, a stretch of the data's positions in ``order``."""

    order: Ints
    starts: Ints
    stops: Ints


def _is_relative(condition: Condition) -> bool:
    return any(isinstance(test, Relative) for test in condition.tests())


def _labels(names: list[str | None], tables: list[Rows]) -> list[Ints]:
    """For the rows of each table, numbers that are equal where the named columns are."""
    lengths = [len(rows) for rows in tables]
    keys = np.zeros((sum(lengths), 1 + len(names)))
    for j, name in enumerate(names):
        columns = [rows[name] for rows in tables]
        keys[:, j] = np.concatenate([column.missing_as_nan(values) for column, values in columns])
    # Rows are told apart by their bits, so zero and NaN may have only one form each.
    _, labels = distinct_rows(np.where(np.isnan(keys), np.nan, keys + 0.0))
    return np.split(labels, np.cumsum(lengths)[:-1])


def _first_failure(holds: Callable[[Ints], Mask], starts: Ints, stops: Ints) -> Ints:
    """In each stretch, the first index at which something that holds at first no longer does."""
    while (is_open := starts < stops).any():
        middles = np.where(is_open, (starts + stops) // 2, 0)
        held = holds(middles)
        starts = np.where(is_open & held, middles + 1, starts)
        stops = np.where(is_open & ~held, middles, stops)
    return starts


def _narrowed(runs: _Runs, test: Relative, data: Dataset, own: Rows) -> _Runs:
    """The part of each run that meets ``test``, by whose column the runs are sorted."""
    is_below = test.replace(relation="at_most_own") & ~test.replace(relation="at_least_own")

    def meeting(condition: Condition) -> Callable[[Ints], Mask]:
        return lambda indexes: Selector(data.take(runs.order[indexes]), data, own).meets(condition)

    centres = _first_failure(meeting(is_below), runs.starts, runs.stops)
    starts = _first_failure(meeting(~test), runs.starts, centres)
    stops = _first_failure(meeting(test), centres, runs.stops)
    return _Runs(runs.order, starts, stops)


def _runs(
    pool: Ints, same: list[Relative], ordered: Relative | None, data: Dataset, own: Rows
) -> _Runs:
    if ordered is not None:
        column, values = data.ordered(ordered.column)
        pool = pool[np.argsort(column.in_order(values[pool]))]
    labels, own_labels = _labels([test.column for test in same], [data.take(pool), own])
    by_label = np.argsort(labels, kind="stable")
    labels = labels[by_label]
    runs = _Runs(
        pool[by_label],
        labels.searchsorted(own_labels, "left"),
        labels.searchsorted(own_labels, "right"),
    )
    return runs if ordered is None else _narrowed(runs, ordered, data, own)


def _tested_in_runs(
    runs: _Runs, conditions: list[Condition], data: Dataset, own: Rows
) -> dict[int, int]:
    lengths = runs.stops - runs.starts
    every = max(1, math.ceil(lengths.sum() / _MOST_PAIRS_TESTED))
    chosen = np.arange(0, len(own), every)
    lengths = lengths[chosen]
    owners = np.repeat(chosen, lengths)
    shifts = runs.starts[chosen] - (lengths.cumsum() - lengths)
    others = runs.order[np.arange(len(owners)) + np.repeat(shifts, lengths)]
    for condition in conditions:
        if len(owners):
            met = Selector(data.take(others), data, own.take(owners)).meets(condition)
            owners = owners[met]
            others = others[met]
    counts = np.bincount(owners, minlength=len(own))
    return dict(zip(chosen.tolist(), counts[chosen].tolist(), strict=True))


def _sizes_in_the_data(subspace: Subspace, data: Dataset, own: Rows) -> dict[int, int]:
    fixed = [each for each in subspace.conditions if not _is_relative(each)]
    masks = Selector(data, data).masks(subspace.replace(conditions=fixed))
    if data.weights is not None:
        masks.append(data.weights > 0)
    pool = np.flatnonzero(np.logical_and.reduce([np.ones(len(data), dtype=bool), *masks]))
    if not len(pool):
        return dict.fromkeys(range(len(own)), 0)
    simple = [each for each in subspace.conditions if isinstance(each, Relative)]
    same = [test for test in simple if test.relation == "same"]
    ordered = next((test for test in simple if test.relation != "same"), None)
    runs = _runs(pool, same, ordered, data, own)
    rest = [each for each in subspace.conditions if each not in [*fixed, *same, ordered]]
    if rest:
        return _tested_in_runs(runs, rest, data, own)
    return dict(enumerate((runs.stops - runs.starts).tolist()))


def _sizes_one_by_one(
    subspace: Subspace, resolver: ReferenceResolver, own: Rows, function: ValueFunction
) -> dict[int, int]:
    """Where features are held, each row has a table of its own for the model to score."""
    n_rows = len(resolver.dataset)
    if not subspace.conditions and subspace.nearest is None:
        return dict.fromkeys(range(len(own)), len(resolver.dataset.counted()))
    affordable = int(np.clip(_MOST_ROWS_HELD // n_rows, 2, _MOST_TABLES_HELD))
    sizes = {}
    for row in range(0, len(own), math.ceil(len(own) / affordable)):
        selector = resolver.selector(subspace, own.take(np.array([row])), function)
        sizes[row] = len(selector.members(subspace))
    return sizes


def reference_sizes(
    subspace: Subspace, explained: Rows, resolver: ReferenceResolver, function: ValueFunction
) -> Ints:
    """The size of each explained row's reference; of only some, where all would take too long."""
    data = resolver.dataset
    # Any condition that the data cannot take is refused here, as it is for a single row.
    Selector(data.take(slice(1)), data, explained.take(slice(1))).masks(subspace)
    (labels,) = _labels(BoundReference(subspace).own_columns(data), [explained])
    _, firsts, n_alike = np.unique(labels, return_index=True, return_counts=True)
    own = explained.take(firsts)
    # With weights, the nearest so many are not a fixed number of real rows.
    is_cut_by_weight = subspace.nearest is not None and data.weights is not None
    if subspace.held or is_cut_by_weight:
        by_row = _sizes_one_by_one(subspace, resolver, own, function)
    else:
        by_row = _sizes_in_the_data(subspace, data, own)
    sizes: Ints = np.repeat(list(by_row.values()), n_alike[list(by_row)])
    if subspace.nearest is None or is_cut_by_weight:
        return sizes
    return np.minimum(sizes, subspace.nearest.n)
