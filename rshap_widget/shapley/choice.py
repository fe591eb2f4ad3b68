"""The one place that chooses estimators, and that cuts the work to suit them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.errors import InputError
from rshap_widget.models.linear import Linear
from rshap_widget.models.rbf import Rbf
from rshap_widget.models.structure import Structure
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.question.question import Settings, SettingsForMeans
from rshap_widget.question.value_functions import Marginal
from rshap_widget.shapley.bootstrap import WithRefits
from rshap_widget.shapley.conditional_exact import ExactConditional, exact_cost
from rshap_widget.shapley.conditional_many import SampledManyPlayers
from rshap_widget.shapley.conditional_sampled import SampledCoalitions
from rshap_widget.shapley.draws import Draws
from rshap_widget.shapley.estimator import Estimator, StoppingRule
from rshap_widget.shapley.game import Game, shared_structure
from rshap_widget.shapley.hybrids import has_trees
from rshap_widget.shapley.marginal_exact import (
    CoalitionMargins,
    Enumeration,
    KernelProducts,
    LinearTerms,
    TreeShare,
    TreeSums,
)
from rshap_widget.shapley.marginal_means import SampledForMeans
from rshap_widget.shapley.marginal_sampled import SampledMarginal
from rshap_widget.shapley.marginal_trees import SampledTrees
from rshap_widget.shapley.orderings import MOST_ENUMERATED, precedence_of
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.table import split_by

_USUAL_TOLERANCE = 0.01
_USUAL_EVALUATIONS = 1 << 20
_MOST_EVALUATIONS = 1 << 25
_OUTSIDE_THE_GAME = 2
"""A budget also pays for the row itself, and for one row that shows the model to be unchanged."""
_FEWEST_PAIRS = 4
_PREVIEW_EVALUATIONS_A_PLAYER = 128
_STRUCTURE_GAIN = 16
"""How many times cheaper than a model evaluation a coalition's margin is, built from structure."""
_COALITIONS_A_TREE_WALK = 512
"""Walking the trees costs as much as so many coalitions do, however few there are."""
_EVALUATIONS_A_TREE_VISIT = 16
"""What an order and its mirror cost through trees, however many players there are."""
_MOST_KERNEL_PLAYERS = 16
_TREE_SHARES = 12
_NODES_A_PLAYER = 200
"""A share of the trees has values of its own to add up, which takes about 40 nodes' time each."""
_SMALL_TREE_WORK = 1 << 21
_PAIRS_FOR_MEANS = 1 << 14
"""Shared out among all of the explained rows."""
_FEWEST_PAIRS_FOR_MEANS = 8
_FEWEST_PAIRS_A_GAME = 128
_EXACT_EVALUATIONS_FOR_MEANS = 1 << 24
"""For all rows together. Up to so many, means stay exact."""
_MARGINS_GAIN_FOR_MEANS = 4
"""Less than the gain from structure, which makes the walks cheaper too."""
_LEAST_TOLERANCE_FOR_MEANS = 0.001
_DRAWS_FOR_MEANS = 1 << 20
_FEWEST_DRAWS_A_PLAYER = 512
_FEWEST_REFIT_DRAWS_A_PLAYER = 32
_REFITS_A_BUDGET = 32


class Portion(NamedTuple):
    """A part of the work for rows that share a reference: some rows, or some trees."""

    rows: slice
    trees: TreeShare = TreeShare()


class Assignment(NamedTuple):
    """A game, and who is to estimate it. With no player, there is nothing to estimate."""

    positions: Ints
    """Of the game's rows, among those of the portion."""
    game: Game
    estimator: Estimator | None


class Chooser:
    def __init__(self, explained: Rows, settings: Settings, seed: int) -> None:
        self._explained = explained
        self._settings = settings
        self._seed = seed
        self._precedence = precedence_of(settings.order, explained.model.players)

    def _summed_core(self, structure: Structure | None) -> Ensemble | Linear | None:
        """The model's core, if the values are a plain sum over its trees or its terms."""
        if structure is None or not structure.additive:
            return None
        if not isinstance(self._settings.value_function, Marginal):
            return None
        if isinstance(structure.core, Ensemble) and self._settings.order is None:
            return structure.core
        return structure.core if isinstance(structure.core, Linear) else None

    def portions(self, rows: int, references: int) -> list[Portion]:
        """Cut the work for so many ``rows``, which have one of so many ``references``."""
        structure = shared_structure(self._explained)
        core = self._summed_core(structure)
        if isinstance(core, Ensemble):
            is_small = rows * len(core.nodes.table) < _SMALL_TREE_WORK
            shares = _tree_shares(core, len(self._explained.model.players))
            if is_small or references > 4 * _TREE_SHARES:
                shares = 1
            return [Portion(slice(None), TreeShare(share, shares)) for share in range(shares)]
        if isinstance(core, Linear):
            size = 1 << 16
        elif self._wants_means and not isinstance(self._settings.value_function, Marginal):
            size = 256  # Each portion fits its samplers again for the reference's errors.
        elif structure is not None:
            size = int(np.clip(np.ceil(rows / 8), 48, 256))
        else:
            size = int(np.clip(rows // 16, 4, 64))
        return [Portion(slice(start, start + size)) for start in range(0, rows, size)]

    def prepare(self) -> None:
        """Do once what every worker would otherwise do for itself."""
        if isinstance(self._summed_core(shared_structure(self._explained)), Ensemble):
            _ = self._explained.model.tree_schedule

    def assign(
        self, rows: Rows, reference: Rows, matched: Mask, draws: Draws | None, trees: TreeShare
    ) -> Iterator[Assignment]:
        """The games of one portion. ``matched`` marks the features that need not play."""
        game_among = partial(
            Game.among, reference=reference, precedence=self._precedence, seed=self._seed
        )
        structure = shared_structure(rows, reference)
        core = self._summed_core(structure)
        if structure is not None and isinstance(core, Ensemble):
            sums = TreeSums(core, structure.link.slope, trees, intervals=self._settings.intervals)
            game = game_among(np.arange(len(rows.model.players)), rows)
            yield Assignment(np.arange(len(rows)), game, sums)
        # Where the trees do not hold for this reference, their first share does all of the work.
        elif trees.number == 0:
            for alike in split_by(distinct_rows(matched.astype(float))[1]):
                game = game_among(np.flatnonzero(~matched[alike[0]]), rows.take(alike))
                yield Assignment(alike, game, self._estimator_of(game, draws))

    @property
    def _wants_means(self) -> bool:
        is_loose = self._settings.tolerance >= _LEAST_TOLERANCE_FOR_MEANS
        return isinstance(self._settings, SettingsForMeans) and is_loose

    def _estimator_of(self, game: Game, draws: Draws | None) -> Estimator | None:
        settings = self._settings
        if not self._wants_means or game.count < 2:
            return _estimator(game, draws, settings)
        if draws is None:
            return _marginal_means(game, settings, len(self._explained))
        return _conditional_means(game, draws, settings, len(self._explained))

    def exact_estimator(self, game: Game) -> Estimator | None:
        """For marginal values, if the settings afford one."""
        return _exact_marginal(game, self._settings)

    @property
    def stopping_rule(self) -> StoppingRule:
        return _stopping_rule(self._settings)

    def preview(self, assignment: Assignment, draws: Draws | None) -> Estimator | None:
        """Something quick to show before exact values, which have no early estimates."""
        game, estimator = assignment.game, assignment.estimator
        if estimator is None or not estimator.route.is_exact:
            return None
        if isinstance(estimator, TreeSums):
            return replace(estimator, intervals=False) if estimator.intervals else None
        budget = _PREVIEW_EVALUATIONS_A_PLAYER * len(game.model.players)
        if self._settings.budget is not None:
            budget = min(budget, self._settings.budget)
        quick = _estimator(game, draws, self._settings.replace(budget=budget, intervals=False))
        if quick is not None and quick.route.is_exact and not self._settings.intervals:
            return None
        return quick


def _tree_shares(core: Ensemble, players: int) -> int:
    worthwhile = len(core.nodes.table) // (_NODES_A_PLAYER * players)
    even = max(2, worthwhile - worthwhile % 2)
    return min(even, _TREE_SHARES, len(core.nodes.outputs))


def _estimator(game: Game, draws: Draws | None, settings: Settings) -> Estimator | None:
    if game.count == 0:
        return None
    if draws is None or game.count == 1:
        return _exact_marginal(game, settings) or _sampled_marginal(game, settings)
    estimator = _conditional(game, draws, settings)
    if not settings.intervals:
        return estimator
    if draws.has_random_fit:
        # A small reference's own error is far above the tolerance, and refits cost most.
        tolerance = max(settings.tolerance, 0.5 / np.sqrt(game.reference.effective_size))
        settings = settings.replace(tolerance=float(tolerance))
    return WithRefits(estimator, draws, partial(_conditional, settings=settings))


def _exact_marginal(game: Game, settings: Settings) -> Estimator | None:
    structure, intervals = game.structure, settings.intervals
    if structure is not None:
        core = structure.core
        is_marginal = isinstance(settings.value_function, Marginal)
        if isinstance(core, Linear) and structure.additive and is_marginal:
            return LinearTerms(structure, intervals=intervals)
        if isinstance(core, Rbf) and structure.additive and game.count <= _MOST_KERNEL_PLAYERS:
            return KernelProducts(core, structure.link.slope, intervals=intervals)
        if _affords_margins(game, structure, settings):
            return CoalitionMargins(structure, intervals=intervals)
    if _affords_enumeration(game, settings, _enumeration_cost(game)):
        return Enumeration(intervals=intervals)
    return None


def _sampled_marginal(game: Game, settings: Settings) -> Estimator:
    stopping = _stopping_rule(settings)
    pairs = _affordable_pairs(stopping, 2 * (game.count - 1), _enumeration_cost(game))
    if not has_trees(game):
        return SampledMarginal(stopping, pairs, intervals=settings.intervals)
    if settings.budget is None:
        pairs = stopping.evaluations // _EVALUATIONS_A_TREE_VISIT
    return SampledTrees(stopping, pairs, intervals=settings.intervals)


def _conditional_means(game: Game, draws: Draws, settings: Settings, n_rows: int) -> Estimator:
    """One budget is shared out among ``n_rows``, and each refit gets a small part of a row's."""
    wanted = _DRAWS_FOR_MEANS / n_rows * (_USUAL_TOLERANCE / settings.tolerance) ** 2
    budget = max(int(wanted), _FEWEST_DRAWS_A_PLAYER * game.count)
    if settings.budget is not None:
        budget = min(budget, settings.budget)
    estimator = _conditional(game, draws, settings.replace(budget=budget))
    if not settings.intervals:
        return estimator
    least = min(budget, _FEWEST_REFIT_DRAWS_A_PLAYER * game.count)
    quick = settings.replace(budget=max(budget // _REFITS_A_BUDGET, least))
    return WithRefits(estimator, draws, partial(_conditional, settings=quick), is_for_means=True)


def _marginal_means(game: Game, settings: Settings, n_rows: int) -> Estimator | None:
    """A few walks for each of ``n_rows``, unless the usual estimator is exact and cheap."""
    usual = _estimator(game, None, settings)
    if not isinstance(usual, SampledMarginal | SampledTrees | Enumeration | CoalitionMargins):
        return usual
    pair_cost = 2 * (game.count - 1)
    usual_pairs = _PAIRS_FOR_MEANS / n_rows * (_USUAL_TOLERANCE / settings.tolerance) ** 2
    wanted = max(usual_pairs, _FEWEST_PAIRS_FOR_MEANS, _FEWEST_PAIRS_A_GAME / len(game.rows))
    pairs = min(int(np.ceil(wanted)), _stopping_rule(settings).evaluations // pair_cost)
    cost_if_exact = float(_enumeration_cost(game))
    if isinstance(usual, CoalitionMargins):
        cost_if_exact = _margins_cost(game, usual.structure) / _MARGINS_GAIN_FOR_MEANS
    is_cheap = cost_if_exact <= max(pairs * pair_cost, _EXACT_EVALUATIONS_FOR_MEANS / n_rows)
    if pairs < _FEWEST_PAIRS or (usual.route.is_exact and is_cheap):
        return usual
    return SampledForMeans(pairs, intervals=settings.intervals)


def _conditional(game: Game, draws: Draws, settings: Settings) -> Estimator:
    cost = exact_cost(game, draws)
    if cost is not None and _affords_enumeration(game, settings, cost):
        return ExactConditional(draws)
    stopping = _stopping_rule(settings)
    by_coalitions = SampledCoalitions(draws, stopping)
    if by_coalitions.can_visit_all(game):
        return by_coalitions
    return SampledManyPlayers(draws, stopping, _affordable_pairs(stopping, 2 * game.count, cost))


def _worthwhile(settings: Settings) -> float:
    """The evaluations for one row past which exact values cost too much for this tolerance."""
    if settings.tolerance == 0:
        return np.inf
    return _USUAL_EVALUATIONS * max(1, _USUAL_TOLERANCE / max(settings.tolerance, 1e-9)) ** 2


def _stopping_rule(settings: Settings) -> StoppingRule:
    if settings.budget is not None:
        return StoppingRule(settings.tolerance, settings.budget - _OUTSIDE_THE_GAME)
    return StoppingRule(settings.tolerance, int(min(2 * _worthwhile(settings), _MOST_EVALUATIONS)))


def _enumeration_cost(game: Game) -> int:
    """The empty and the full coalition are known already."""
    return (game.orderings.coalition_count - 2) * len(game.reference)


def _affords_enumeration(game: Game, settings: Settings, cost: int) -> bool:
    if game.orderings.coalition_count > 1 << MOST_ENUMERATED:
        return False
    if settings.budget is None:
        return cost <= _worthwhile(settings)
    return cost <= settings.budget - _OUTSIDE_THE_GAME


def _affords_margins(game: Game, structure: Structure, settings: Settings) -> bool:
    if game.count > MOST_ENUMERATED:
        return False
    allowed = _worthwhile(settings)
    if settings.budget is not None:
        allowed = max(settings.budget, _USUAL_EVALUATIONS // 8)
    return _margins_cost(game, structure) <= _STRUCTURE_GAIN * allowed


def _margins_cost(game: Game, structure: Structure) -> int:
    coalitions = 1 << game.count
    if isinstance(structure.core, Ensemble):
        coalitions = max(coalitions, _COALITIONS_A_TREE_WALK)
    return len(game.reference) * coalitions


def _affordable_pairs(stopping: StoppingRule, pair_cost: int, cost_if_exact: int | None) -> int:
    """How many permutations, each with its mirror, the budget pays for."""
    least = _FEWEST_PAIRS * pair_cost
    if cost_if_exact:
        least = min(least, cost_if_exact)
    if stopping.evaluations < least:
        raise InputError(
            f"A budget of {stopping.evaluations + _OUTSIDE_THE_GAME:,} model evaluations is too "
            f"small for any estimate. The least that will do is {least + _OUTSIDE_THE_GAME}."
        )
    return stopping.evaluations // pair_cost
