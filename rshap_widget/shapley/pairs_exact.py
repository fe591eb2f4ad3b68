"""Exact Shapley interaction values, of which each cell holds half of a pair's index.

The index is that of Grabisch and Roubens (1999): what two players add together beyond what each
adds alone, averaged over coalitions of the others.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.models.trees.interactions import summed_interactions
from rshap_widget.shapley.estimator import Estimate, Estimator
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.marginal_exact import FromWorth, TreeSums
from rshap_widget.work import checkpoint

_ROUNDING = 32 * np.finfo(float).eps


@dataclass(frozen=True, kw_only=True)
class PairEstimate(Estimate):
    """Shapley values, with the cells of their pairs. A plain ``Estimate`` says that all are 0."""

    cells: Floats
    """Rows by players by players. The diagonal is not read."""
    cell_errors: Floats | None = None
    """On the diagonal, those of the sum of a player's pairs."""
    converged: Mask | bool = True
    """By row: whether ``cell_errors`` met the tolerance."""


def without_rounding(cells: Floats, size: Floats | float) -> Floats:
    """What is left of cancelling terms of this ``size`` is 0."""
    return np.where(np.abs(cells) > _ROUNDING * size, cells, 0.0)


def cells_from(worth: Floats, count: int) -> Floats:
    """``worth`` is rows by coalitions, where bit j of a coalition's number stands for player j.

    >>> cells_from(np.array([[0.0, 1.0, 2.0, 7.0]]), 2)
    array([[[0., 2.],
            [2., 0.]]])
    """
    others = count - 2
    by_size = np.array([1 / ((count - 1) * math.comb(others, size)) for size in range(count - 1)])
    sizes = np.zeros(1, np.int64)
    for _ in range(others):
        sizes = np.concatenate([sizes, sizes + 1])
    halves = by_size[sizes] / 2
    cells = np.zeros((len(worth), count, count))
    for low, high in combinations(range(count), 2):
        checkpoint()
        by_bit = worth.reshape(len(worth), -1, 2, 1 << (high - low - 1), 2, 1 << low)
        beyond = np.diff(np.diff(by_bit, axis=2), axis=4)
        cells[:, low, high] = beyond.reshape(len(worth), -1) @ halves
        cells[:, high, low] = cells[:, low, high]
    return without_rounding(cells, np.abs(worth).max(axis=1)[:, None, None])


@dataclass
class EnumeratedPairs(Estimator):
    source: FromWorth

    def __post_init__(self) -> None:
        self.route = self.source.route

    def estimates(self, game: Game) -> Iterator[Estimate]:
        worth = self.source.worth(game)
        yield PairEstimate(game.values_from(worth), cells=cells_from(worth, game.count))


@dataclass
class TreePairs(Estimator):
    """What a share of the trees adds to the cells, in a game in which every feature plays."""

    route = TreeSums.route
    source: TreeSums

    def estimates(self, game: Game) -> Iterator[Estimate]:
        core = self.source.core
        cells = summed_interactions(
            core.nodes,
            game.model.tree_schedule,
            self.source.share.among(len(core.nodes.outputs)),
            game.rows.features,
            game.reference.features,
            game.players[core.owners],
            game.count,
            game.weights,
        )
        cells *= self.source.slope / len(game.reference)
        yield PairEstimate(cells.sum(axis=2), cells=cells)
