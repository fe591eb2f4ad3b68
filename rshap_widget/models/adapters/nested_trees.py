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


class _Node(NamedTuple):
    """One entry of each of a ``Tree``'s arrays. The defaults are a leaf's."""

    left: int = -1
    right: int = -1
    feature: int = 0
    threshold: float = 0.0
    missing_left: bool = False
    value: float = 0.0


def flatten(root: Any, describe: Callable[[Any], Split | float], output: int) -> Tree:
    """``describe`` gives a node's split, or its value if it is a leaf."""
    nodes = [root]
    categories_left = {}
    flat: list[_Node] = []
    for index, node in enumerate(nodes):  # The list grows as children are found.
        found = describe(node)
        if not isinstance(found, Split):
            flat.append(_Node(value=found))
            continue
        if found.categories_left is not None:
            categories_left[index] = found.categories_left
        flat.append(
            _Node(len(nodes), len(nodes) + 1, found.feature, found.threshold, found.missing_left)
        )
        nodes += [found.left, found.right]
    arrays = dict(zip(_Node._fields, map(np.array, zip(*flat, strict=True)), strict=True))
    return Tree(**arrays, output=output, categories_left=categories_left)
