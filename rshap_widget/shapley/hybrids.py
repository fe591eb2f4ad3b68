"""The model's outputs as reference rows turn into an explained row, one player at a time."""

from functools import cached_property

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.models.trees.orders import changes_along
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.permutations import coalitions_along, credits
from rshap_widget.work import batches

_FEWEST_ORDERS_A_WALK, _MOST_ORDERS_A_WALK = 16, 256
_VAST = 1e100
_MARGINS_A_WALK = 1 << 21


def has_trees(game: Game) -> bool:
    return game.structure is not None and isinstance(game.structure.core, Ensemble)


def scored_credits(game: Game, rows: Ints, others: Ints, ranks: Ints) -> Floats:
    """Orders by players: the mean credit along an order and its mirror, from predictions alone.

    Each order has its explained row in ``rows``, and its reference row in ``others``.
    """
    hybrids = np.where(
        game.present(coalitions_along(ranks)),
        game.rows.table.values[rows, None, None],
        game.reference.table.values[others, None, None],
    )
    starts = np.repeat(game.reference.predictions[others, None, None], 2, axis=1)
    path = np.concatenate([starts, game.score(hybrids)], axis=2)
    return np.asarray(credits(path, game.rows.predictions[rows, None], ranks).mean(axis=1))


def credits_along(paths: Floats, ranks: Ints) -> Floats:
    """Orders by players: the mean credit along two whole paths, an order's and its mirror's."""
    steps = np.diff(paths).reshape(-1)
    firsts = np.arange(0, len(steps), ranks.shape[2]).reshape(-1, 2, 1)
    credited = steps.take(ranks + firsts)
    return np.asarray((credited[:, 0] + credited[:, 1]) / 2)


class TreeHybrids:
    """For trees, whose margins along a whole order take one walk."""

    def __init__(self, game: Game) -> None:
        structure = game.structure
        assert structure is not None
        core = structure.core
        assert isinstance(core, Ensemble)
        self.game = game
        self.core = core
        self.link = structure.link
        self.players = game.players[core.owners]
        self._own_margins = core.margins(game.rows.features)
        margins_an_order = 2 * (game.count + 1) * len(core.base)
        affordable = _MARGINS_A_WALK // margins_an_order
        self.orders_at_once = int(np.clip(affordable, _FEWEST_ORDERS_A_WALK, _MOST_ORDERS_A_WALK))
        self.is_asked_about = np.isin(np.arange(game.count), self.players)
        """For each player, whether any tree splits on it."""

    @cached_property
    def reach(self) -> float:
        """No two hybrids' outputs are further apart than this."""
        lowest, highest = self.core.margin_bounds
        is_own = np.arange(len(lowest)) == self.link.index
        ends = np.column_stack(
            [np.where(is_own, highest, lowest), np.where(is_own, lowest, highest)]
        )
        return float(np.nan_to_num(np.ptp(self.link(ends)), nan=_VAST, posinf=_VAST))

    def paths(self, row: int, others: Ints, ranks: Ints) -> tuple[Floats, Floats]:
        """The margins and the outputs, as orders by 2 by steps. Margins have outputs first."""
        game = self.game
        own = game.rows.features[:, row].copy()
        theirs = game.reference.features.take(others, axis=1)
        outputs = len(self.core.base)
        margins = changes_along(self.core.nodes, self.players, own, theirs, ranks, outputs)
        margins += self._own_margins[:, row, None, None, None]
        predictions = self.link(margins)
        if not np.isfinite(predictions.sum()):
            # This meets the same output, and names the row that gave it.
            scored_credits(game, np.full(len(others), row), others, ranks)
        return margins, predictions

    def credits(self, row: int, others: Ints, ranks: Ints) -> Floats:
        """As ``scored_credits``, for one explained row."""
        credited = np.empty((len(others), self.game.count))
        for part in batches(len(others), self.orders_at_once):
            _, outputs = self.paths(row, others[part], ranks[part])
            credited[part] = credits_along(outputs, ranks[part])
        return credited
