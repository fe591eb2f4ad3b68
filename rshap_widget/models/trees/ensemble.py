"""Trees as importers describe them, and the ensemble built from those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Floats, Ints
from rshap_widget.models.core import Core, Features, UnreadableError
from rshap_widget.models.trees import few_rows
from rshap_widget.models.trees.layout import (
    FEATURE,
    LEFT,
    LOW,
    RIGHT,
    SET,
    SPAN,
    Nodes,
    add_leaves,
    depth_of,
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


class Ensemble(Core):
    name = "trees"

    def __init__(self, trees: Sequence[Tree], base: Floats, rounding: Rounding) -> None:
        self._base, self._rounding = np.asarray(base, dtype=float), rounding
        roots = np.cumsum([0, *(len(tree.left) for tree in trees)])
        left, right, feature, threshold, missing_left, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("left", "right", "feature", "threshold", "missing_left", "value")
        )
        splits, offsets = left >= 0, np.repeat(roots[:-1], np.diff(roots))
        if not splits.any():
            raise UnreadableError("its trees have no split")
        table = np.zeros((len(left), 6), np.uint32)
        table[:, LEFT] = np.where(splits, left + offsets, np.arange(len(left)))
        table[:, RIGHT] = np.where(splits, right + offsets, np.arange(len(left)))
        used, table[splits, FEATURE] = np.unique(feature[splits], return_inverse=True)
        self.used = used.astype(np.int64)
        members = {
            root + node: np.asarray(codes, dtype=float)
            for root, tree in zip(roots, trees, strict=False)
            for node, codes in tree.categories_left.items()
        }
        self._cuts: list[Floats] = []
        self._categorical = {int(table[node, FEATURE]) for node in members}
        sets, set_cells = [np.zeros(1, np.uint8)], 1
        for line in range(len(used)):
            own = np.flatnonzero(splits & (table[:, FEATURE] == line))
            if line not in self._categorical:
                cuts, places = np.unique(threshold[own].astype(float), return_inverse=True)
                table[own, LOW] = missing_left[own] == 0
                table[own, SPAN] = places + 1 - table[own, LOW]
            else:
                cuts = np.unique(np.concatenate([members[node] for node in own]))
                if set_cells + len(own) * len(cuts) > _MOST_SET_CELLS:
                    raise UnreadableError("it has too many splits on too many categories")
                for node in own:
                    flags = np.zeros(len(cuts) + 2, np.uint8)
                    flags[0], flags[2 + np.searchsorted(cuts, members[node])] = (
                        missing_left[node],
                        1,
                    )
                    sets.append(flags)
                    table[node, SET], set_cells = set_cells, set_cells + len(flags)
            self._cuts.append(cuts)
        self.nodes = Nodes(
            table,
            np.where(splits, 0.0, value).astype(float),
            np.concatenate(sets),
            roots,
            np.array([tree.output for tree in trees], dtype=np.int64),
            np.cumsum([0, *(len(cuts) + 2 for cuts in self._cuts)]),
            depth_of(table, roots),
        )

    def encode(self, inputs: Floats) -> Features:
        bins = np.empty(inputs.shape, np.uint32)
        for line, cuts in enumerate(self._cuts):
            values = self._rounding(inputs[line], self.used[line])
            if line in self._categorical:
                codes = np.trunc(values)
                places = cuts.searchsorted(codes)
                bins[line] = np.where(np.append(cuts, np.nan)[places] == codes, places + 2, 1)
            else:
                bins[line] = cuts.searchsorted(values) + 1
            bins[line, np.isnan(values)] = 0
        return bins

    def parameters(self) -> list[Any]:
        return [self._base, *self.nodes, *self._cuts]

    def margins(self, features: Features) -> Floats:
        parts = []
        for part in batches(features.shape[1], _TREE_ROWS_AT_ONCE // len(self.nodes.outputs)):
            parts.append(np.repeat(self._base[:, None], part.stop - part.start, axis=1))
            add_leaves(self.nodes, np.ascontiguousarray(features[:, part]), parts[-1])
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
