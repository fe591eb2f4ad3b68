"""Flatten a tree that a library stores as nested nodes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rshap_widget.models.trees.ensemble import Tree


class Split(NamedTuple):
    left: Any
    right: Any
    feature: int
    threshold: float
    missing_left: bool
    categories_left: Any = None


def flatten(root: Any, describe: Callable[[Any], Split | float], output: int) -> Tree:
    """``describe`` gives a node's split, or its value if it is a leaf."""
    nodes, sets = [root], {}
    rows: list[tuple[int, int, int, float, bool, float]] = []
    while len(rows) < len(nodes):
        found = describe(nodes[len(rows)])
        if not isinstance(found, Split):
            rows.append((-1, -1, 0, 0.0, False, found))
            continue
        if found.categories_left is not None:
            sets[len(rows)] = found.categories_left
        rows.append(
            (len(nodes), len(nodes) + 1, found.feature, found.threshold, found.missing_left, 0)
        )
        nodes += [found.left, found.right]
    left, right, feature, threshold, missing_left, value = map(np.array, zip(*rows, strict=True))
    return Tree(left, right, feature, threshold, missing_left, value, output, sets)
