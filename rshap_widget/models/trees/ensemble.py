"""Trees as importers describe them, and the ensemble built from those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Bins, Floats, Ints
from rshap_widget.models.core import Core, Features, UnreadableError
from rshap_widget.models.trees import few_rows
from rshap_widget.models.trees.layout import (
    FEATURE,
    FIRST_BIN,
    FIRST_CATEGORY_BIN,
    LEFT,
    LOW,
    MISSING_BIN,
    NODE_FIELDS,
    OTHER_CATEGORY_BIN,
    RIGHT,
    SET,
    SPAN,
    Nodes,
    add_leaves,
    depth_of,
    find_bins,
)
from rshap_widget.work import batches

_MOST_SET_CELLS = 1 << 28
_TREE_ROWS_AT_ONCE = 1 << 21


@dataclass
class Tree:
    """Node arrays with the root first. A row goes left if its value is at most the threshold."""

    left: NDArray[Any]
    """Negative at a leaf."""
    right: NDArray[Any]
    feature: NDArray[Any]
    threshold: NDArray[Any]
    missing_left: NDArray[Any]
    value: NDArray[Any]
    output: int = 0
    categories_left: dict[int, Any] = field(default_factory=dict)
    """For a node that splits on categories, the codes that go left."""


@dataclass(frozen=True)
class Rounding:
    """What a library does to a value before it compares it."""

    single: bool = False
    zero_below: float = 0.0
    missing_value: float = np.nan
    zero_is_missing: frozenset[int] = frozenset()

    def __call__(self, values: Floats, position: int) -> Floats:
        if self.single:
            with np.errstate(over="ignore"):
                values = values.astype(np.float32).astype(float)
        if self.zero_below:
            values = np.where(np.abs(values) <= self.zero_below, 0.0, values)
        missing = 0.0 if position in self.zero_is_missing else self.missing_value
        return values if np.isnan(missing) else np.where(values == missing, np.nan, values)


def _joined(trees: Sequence[Tree], roots: Ints) -> Tree:
    """All the trees' nodes in one set of arrays, renumbered. A leaf keeps a negative ``left``."""
    offsets = np.repeat(roots[:-1], np.diff(roots))
    left = np.concatenate([tree.left for tree in trees])
    return Tree(
        left=np.where(left >= 0, left + offsets, -1),
        right=np.concatenate([tree.right for tree in trees]) + offsets,
        feature=np.concatenate([tree.feature for tree in trees]),
        threshold=np.concatenate([tree.threshold for tree in trees]),
        missing_left=np.concatenate([tree.missing_left for tree in trees]),
        value=np.concatenate([tree.value for tree in trees]),
        categories_left={
            root + node: np.asarray(codes, dtype=float)
            for root, tree in zip(roots[:-1], trees, strict=True)
            for node, codes in tree.categories_left.items()
        },
    )


def _bin_thresholds(forest: Tree, splits: Ints, table: Bins) -> Floats:
    """Write the range of bins that each split on one feature sends left. Returns the cuts."""
    cuts, ranks = np.unique(forest.threshold[splits].astype(float), return_inverse=True)
    table[splits, LOW] = np.where(forest.missing_left[splits], MISSING_BIN, FIRST_BIN)
    table[splits, SPAN] = FIRST_BIN + ranks - table[splits, LOW]
    return cuts


def _bin_categories(forest: Tree, splits: Ints, table: Bins, sets: bytearray) -> Floats:
    """Add to ``sets`` the bins that each split on one feature sends left. Returns the codes."""
    codes: Floats = np.unique(np.concatenate([forest.categories_left[node] for node in splits]))
    if len(sets) + len(splits) * len(codes) > _MOST_SET_CELLS:
        raise UnreadableError("it has too many splits on too many categories")
    for node in splits:
        flags = np.zeros(FIRST_CATEGORY_BIN + len(codes), np.uint8)
        flags[MISSING_BIN] = forest.missing_left[node]
        flags[FIRST_CATEGORY_BIN + np.searchsorted(codes, forest.categories_left[node])] = 1
        table[node, SET] = len(sets)
        sets.extend(flags.tobytes())
    return codes


class Ensemble(Core):
    """A sum of trees. Its features are bins, as ``layout.py`` describes."""

    name = "trees"

    def __init__(self, trees: Sequence[Tree], base: Floats, rounding: Rounding) -> None:
        self._base = np.asarray(base, dtype=float)
        self._rounding = rounding
        roots = np.cumsum([0, *(len(tree.left) for tree in trees)])
        forest = _joined(trees, roots)
        is_split = forest.left >= 0
        if not is_split.any():
            raise UnreadableError("its trees have no split")
        used, features = np.unique(forest.feature[is_split], return_inverse=True)
        self.used = used.astype(np.int64)
        itself = np.arange(len(is_split))
        table = np.zeros((len(is_split), NODE_FIELDS), np.uint32)
        table[:, LEFT] = np.where(is_split, forest.left, itself)
        table[:, RIGHT] = np.where(is_split, forest.right, itself)
        table[is_split, FEATURE] = features
        self._categorical = {int(table[node, FEATURE]) for node in forest.categories_left}
        self._cuts: list[Floats] = []
        sets = bytearray(1)  # An offset of 0 means that a split has no set.
        for feature in range(len(used)):
            splits = np.flatnonzero(is_split & (table[:, FEATURE] == feature))
            if feature in self._categorical:
                self._cuts.append(_bin_categories(forest, splits, table, sets))
            else:
                self._cuts.append(_bin_thresholds(forest, splits, table))
        self.nodes = Nodes(
            table=table,
            values=np.where(is_split, 0.0, forest.value).astype(float),
            sets=np.array(sets, np.uint8),
            roots=roots,
            outputs=np.array([tree.output for tree in trees], dtype=np.int64),
            # Either kind of feature has two bins more than it has cuts.
            bin_starts=np.cumsum([0, *(len(cuts) + 2 for cuts in self._cuts)]),
            depth=depth_of(table, roots),
        )

    @property
    def base(self) -> Floats:
        """Each output's margin before any tree."""
        return self._base

    @cached_property
    def margin_bounds(self) -> tuple[Floats, Floats]:
        """For each output, margins that no row can go below, and above."""
        nodes, count = self.nodes, len(self._base)
        lowest = np.minimum.reduceat(nodes.values, nodes.roots[:-1])
        highest = np.maximum.reduceat(nodes.values, nodes.roots[:-1])
        return (
            self._base + np.bincount(nodes.outputs, lowest, count),
            self._base + np.bincount(nodes.outputs, highest, count),
        )

    def encode(self, inputs: Floats) -> Features:
        bins = np.empty(inputs.shape, np.uint32)
        for feature, cuts in enumerate(self._cuts):
            values = self._rounding(inputs[feature], self.used[feature])
            if feature in self._categorical:
                codes = np.trunc(values)
                ranks = cuts.searchsorted(codes)
                is_named = np.append(cuts, np.nan)[ranks] == codes
                bins[feature] = np.where(is_named, FIRST_CATEGORY_BIN + ranks, OTHER_CATEGORY_BIN)
                bins[feature, np.isnan(values)] = MISSING_BIN
            else:
                find_bins(cuts, np.ascontiguousarray(values), bins[feature])
        return bins

    def parameters(self) -> list[Any]:
        return [self._base, *self.nodes, *self._cuts]

    def margins(self, features: Features) -> Floats:
        parts = []
        for part in batches(features.shape[1], _TREE_ROWS_AT_ONCE // len(self.nodes.outputs)):
            margins = np.repeat(self._base[:, None], part.stop - part.start, axis=1)
            add_leaves(self.nodes, np.ascontiguousarray(features[:, part]), margins)
            parts.append(margins)
        return np.concatenate(parts, axis=1)

    def coalition_margins(
        self, rows: Features, reference: Features, players: Ints, count: int
    ) -> Iterator[tuple[int, Floats]]:
        return few_rows.coalition_margins(self.nodes, self._base, rows, reference, players, count)

    def is_stepwise(self, feature: int) -> bool:
        return feature not in self._categorical

    def edge_values(self, feature: int) -> Floats:
        cuts = self._cuts[feature]
        cuts = cuts[np.abs(cuts) < 1e30]
        if feature in self._categorical:
            return cuts
        single = cuts.astype(np.float32)
        beside = [np.nextafter(single, np.float32(way)) for way in (-np.inf, np.inf)]
        return np.concatenate([cuts, np.nextafter(cuts, np.inf), single, *beside])
