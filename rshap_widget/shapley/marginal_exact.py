"""Exact marginal values: by enumeration for any model, and by structure where there is one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.models.core import by_player
from rshap_widget.models.rbf import Rbf
from rshap_widget.models.structure import Structure
from rshap_widget.models.trees import few_rows, many_rows
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.shapley.game import RESAMPLES, Estimate, Game, from_shares, shares_of
from rshap_widget.work import batches

_FEW_ROWS = 12
_COSTLY_PASS = 1 << 26


def _structure(game: Game) -> Structure:
    assert game.structure is not None
    return game.structure


def _values(game: Game, worth: Floats) -> Floats:
    values = (worth - worth[:, :1]) @ game.orderings.enumerated[1]
    # What is left of cancelling terms is rounding: a feature that is never used gets exactly 0.
    rounding = 32 * np.finfo(float).eps * np.abs(worth).max(axis=1, keepdims=True)
    return np.where(np.abs(values) > rounding, values, 0.0)


def values_from_worth(game: Game, worth: Floats) -> Floats:
    """``worth`` is rows by the enumerated coalitions. Its two ends are filled in here."""
    worth[:, 0], worth[:, -1] = game.base, game.rows.predictions
    return _values(game, worth)


def _from_all_coalitions(game: Game, worth: Floats) -> Floats:
    if not game.orderings.symmetric:
        worth = worth[:, game.orderings.enumerated[0] @ (1 << np.arange(game.count))]
    return _values(game, worth)


def by_enumeration(game: Game) -> Floats:
    present = game.present(game.orderings.enumerated[0])
    rows, reference = game.rows.table.values, game.reference.table.values
    worth = np.zeros((len(rows), len(present)))
    for others in batches(len(reference), game.rows_at_once):
        room = game.rows_at_once // (others.stop - others.start)
        for some in batches(len(rows), room):
            for inner in batches(len(present) - 2, room // (some.stop - some.start)):
                chosen = slice(inner.start + 1, inner.stop + 1)
                hybrids = np.where(present[chosen, None], rows[some, None, None], reference[others])
                worth[some, chosen] += game.score(hybrids).sum(axis=2)
    return values_from_worth(game, worth / len(reference))


def by_margins(game: Game) -> Floats:
    """Build every coalition's margins from the core, and only then apply the link."""
    structure = _structure(game)
    core, worth = structure.core, np.zeros((len(game.rows), 1 << game.count))
    players = game.players[core.owners]
    for i, margins in core.coalition_margins(
        game.rows.features, game.reference.features, players, game.count
    ):
        worth[i] += structure.link(margins).sum(axis=1)
    if not np.isfinite(worth).all():
        return by_enumeration(game)  # It meets the same output, and names the row that gave it.
    return _from_all_coalitions(game, worth / len(game.reference))


def by_kernel_products(game: Game) -> Floats:
    structure = _structure(game)
    core = structure.core
    assert isinstance(core, Rbf)
    worth = core.worth(
        game.rows.features, game.reference.features, game.players[core.owners], game.count
    )
    return _from_all_coalitions(game, structure.link.slope * worth)


def by_linear_terms(game: Game) -> Floats:
    structure = _structure(game)
    gaps = game.rows.features - game.reference.features.mean(axis=1, keepdims=True)
    return (
        structure.link.slope
        * by_player(gaps, game.players[structure.core.owners], game.count)[:-1].T
    )


def by_trees(game: Game, part: int = 0, parts: int = 1) -> Floats:
    """The values of one of ``parts`` shares of the trees, for a game that keeps every player."""
    structure = _structure(game)
    core = structure.core
    assert isinstance(core, Ensemble)
    count = len(core.nodes.outputs)
    trees = range(count * part // parts, count * (part + 1) // parts)
    rows, reference = game.rows.features, game.reference.features
    plan = game.model.tree_schedule if len(game.rows) > _FEW_ROWS else None
    if plan is None:
        sums = few_rows.summed_values(
            core.nodes, trees, rows, reference, game.players[core.owners], game.count
        )
    else:
        sums = many_rows.summed_values(core.nodes, plan, trees, rows, reference, game.count)
    sums *= structure.link.slope / len(game.reference)
    return sums


def exactly(route: Callable[[Game], Floats], game: Game, *, intervals: bool) -> Estimate:
    if not intervals:
        return Estimate(route(game))
    core = game.structure.core if game.structure else None
    # Each share costs a whole pass of the rows over the trees, so large forests get fewer.
    costly = isinstance(core, Ensemble) and len(core.nodes.table) * len(game.rows) > _COSTLY_PASS
    shares = shares_of(len(game.reference), game.seed, RESAMPLES // 4 if costly else RESAMPLES)
    means = [route(replace(game, reference=game.reference.take(share))) for share in shares]
    return from_shares(np.stack(means, axis=1), np.array([len(share) for share in shares], float))
