"""Exact marginal values: by enumeration for any model, and by structure where there is one."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rshap_widget import progress
from rshap_widget.arrays import Floats
from rshap_widget.models.core import by_player
from rshap_widget.models.rbf import Rbf
from rshap_widget.models.structure import Structure
from rshap_widget.models.trees import few_rows, many_rows
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.shapley.estimator import Estimate, Estimator, Route
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.uncertainty import RESAMPLES, pooled_shares, random_shares
from rshap_widget.table import weighted
from rshap_widget.work import batches

_COSTLY_PASS = 1 << 26


@dataclass(kw_only=True)
class ExactMarginal(Estimator):
    intervals: bool

    @abstractmethod
    def values(self, game: Game) -> Floats:
        """Rows by players."""

    def estimates(self, game: Game) -> Iterator[Estimate]:
        if not self.intervals:
            yield Estimate(self.values(game))
            return
        shares = random_shares(len(game.reference), game.seed, _share_count(game))
        means = []
        for share in shares:
            with progress.part(1 / len(shares)):
                means.append(self.values(game.against(share)))
        yield pooled_shares(np.stack(means, axis=1), shares, game.weights)


def _share_count(game: Game) -> int:
    """Each share costs a whole pass of the rows over the trees, so large forests get fewer."""
    core = game.structure.core if game.structure else None
    if isinstance(core, Ensemble) and len(core.nodes.table) * len(game.rows) > _COSTLY_PASS:
        return RESAMPLES // 4
    return RESAMPLES


class FromWorth(ExactMarginal):
    """A route that works out what each coalition is worth."""

    @abstractmethod
    def worth(self, game: Game) -> Floats:
        """Rows by the game's enumerated coalitions."""

    def values(self, game: Game) -> Floats:
        return game.values_from(self.worth(game))


def _of_enumerated(game: Game, worth: Floats) -> Floats:
    """``worth`` has coalition c at index c, where bit j stands for player j."""
    if game.orderings.symmetric:
        return worth
    return worth[:, game.orderings.enumerated.coalitions @ (1 << np.arange(game.count))]


@dataclass
class Enumeration(FromWorth):
    """Scores each hybrid of a row and a reference row. It needs nothing but predictions."""

    route = Route("enumeration", is_exact=True)

    def worth(self, game: Game) -> Floats:
        present = game.present(game.orderings.enumerated.coalitions[1:-1])
        rows, reference = game.rows.table.values, game.reference.table.values
        totals = np.zeros((len(rows), len(present)))
        scored = 0
        for others in batches(len(reference), game.rows_at_once):
            weights = weighted.take(game.weights, others)
            room = game.rows_at_once // (others.stop - others.start)
            for some in batches(len(rows), room):
                for part in batches(len(present), room // (some.stop - some.start)):
                    hybrids = np.where(
                        present[part, None], rows[some, None, None], reference[others]
                    )
                    totals[some, part] += weighted.total(game.score(hybrids), weights)
                    scored += hybrids[..., 0].size
                    progress.report(scored / (totals.size * len(reference)))
        worth = game.worth_at_the_ends()
        worth[:, 1:-1] = totals / len(reference)
        return worth


@dataclass
class CoalitionMargins(FromWorth):
    """Builds every coalition's margins from the model's core, and only then applies the link."""

    structure: Structure

    def __post_init__(self) -> None:
        self.route = Route(f"{self.structure.core.name}, every coalition", is_exact=True)

    def worth(self, game: Game) -> Floats:
        core, totals = self.structure.core, np.zeros((len(game.rows), 1 << game.count))
        done = np.zeros(len(game.rows), np.int64)
        for row, margins in core.coalition_margins(
            game.rows.features, game.reference.features, game.players[core.owners], game.count
        ):
            others = slice(done[row], done[row] + margins.shape[-1])
            weights = weighted.take(game.weights, others)
            totals[row] += weighted.total(self.structure.link(margins), weights)
            done[row] = others.stop
            progress.report(done.sum() / (len(done) * len(game.reference)))
        if not np.isfinite(totals).all():
            # It meets the same output, and names the row that gave it.
            return Enumeration(intervals=False).worth(game)
        return _of_enumerated(game, totals / len(game.reference))


@dataclass
class KernelProducts(FromWorth):
    route = Route("RBF products", is_exact=True)
    core: Rbf
    slope: float

    def worth(self, game: Game) -> Floats:
        players = game.players[self.core.owners]
        rows, reference = game.rows.features, game.reference.features
        worth = self.core.worth(rows, reference, players, game.count, game.weights)
        return _of_enumerated(game, self.slope * worth)


@dataclass
class LinearTerms(ExactMarginal):
    route = Route("linear terms", is_exact=True)
    structure: Structure

    def values(self, game: Game) -> Floats:
        means = weighted.mean(game.reference.features, game.weights, axis=1)
        differences = game.rows.features - means[:, None]
        totals = by_player(differences, game.players[self.structure.core.owners], game.count)
        return self.structure.link.slope * totals[: game.count].T


class TreeShare(NamedTuple):
    """One of ``total`` equal shares of a model's trees."""

    number: int = 0
    total: int = 1

    def among(self, trees: int) -> range:
        return range(trees * self.number // self.total, trees * (self.number + 1) // self.total)


@dataclass
class TreeSums(ExactMarginal):
    """What a share of the trees adds to the values, in a game in which every feature plays."""

    route = Route("trees", is_exact=True)
    core: Ensemble
    slope: float
    share: TreeShare

    def values(self, game: Game) -> Floats:
        nodes = self.core.nodes
        trees = self.share.among(len(nodes.outputs))
        rows, reference = game.rows.features, game.reference.features
        is_many = many_rows.are_many(len(game.rows), game.weights)
        schedule = game.model.tree_schedule if is_many else None
        if schedule is None:
            players = game.players[self.core.owners]
            sums = few_rows.summed_values(
                nodes, trees, rows, reference, players, game.count, game.weights
            )
        else:
            sums = many_rows.summed_values(
                nodes, schedule, trees, rows, reference, game.count, game.weights
            )
        sums *= self.slope / len(game.reference)
        return sums
