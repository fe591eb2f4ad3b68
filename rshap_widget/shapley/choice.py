"""The one place that chooses an estimator for a game."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.models.linear import Linear
from rshap_widget.models.rbf import Rbf
from rshap_widget.models.structure import Structure
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import Marginal
from rshap_widget.shapley import conditional, conditional_sampled, marginal_exact, marginal_sampled
from rshap_widget.shapley.conditional import Draws
from rshap_widget.shapley.game import Estimate, Game, StoppingRule
from rshap_widget.shapley.orderings import MOST_ENUMERATED
from rshap_widget.shapley.permutations import affordable_pairs

_USUAL_TOLERANCE = 0.01
_USUAL_EVALUATIONS = 1 << 20
_MOST_EVALUATIONS = 1 << 25
# How many times cheaper than a model evaluation a coalition's margin is, built from structure.
_STRUCTURE_GAIN = 16
_MOST_KERNEL_PLAYERS = 16


def adds_up_by_tree(structure: Structure | None, settings: Settings) -> bool:
    """Whether values are a sum over trees, which can then be shared out between workers."""
    plain = isinstance(settings.value_function, Marginal) and settings.order is None
    return (
        plain
        and structure is not None
        and structure.additive
        and isinstance(structure.core, Ensemble)
    )


def adds_up_by_term(structure: Structure | None, settings: Settings) -> bool:
    marginal = isinstance(settings.value_function, Marginal)
    return (
        marginal
        and structure is not None
        and structure.additive
        and isinstance(structure.core, Linear)
    )


def _worthwhile(settings: Settings) -> float:
    """The evaluations for one row past which exact values cost too much for this tolerance."""
    if settings.tolerance == 0:
        return np.inf
    return _USUAL_EVALUATIONS * max(1, _USUAL_TOLERANCE / max(settings.tolerance, 1e-9)) ** 2


def _effort(settings: Settings) -> StoppingRule:
    if settings.budget is not None:
        return StoppingRule(settings.tolerance, settings.budget - 2)
    return StoppingRule(settings.tolerance, int(min(2 * _worthwhile(settings), _MOST_EVALUATIONS)))


def _affords(game: Game, settings: Settings, cost: int | None) -> bool:
    allowed = _worthwhile(settings) if settings.budget is None else settings.budget - 2
    return (
        cost is not None
        and cost <= allowed
        and game.orderings.coalition_count <= 1 << MOST_ENUMERATED
    )


def _exact_marginal_route(
    game: Game, settings: Settings
) -> tuple[str, Callable[[Game], Floats]] | None:
    structure, size = game.structure, len(game.reference)
    if adds_up_by_term(structure, settings):
        return "linear terms", marginal_exact.by_linear_terms
    if structure is not None and game.count <= MOST_ENUMERATED:
        worthwhile = _STRUCTURE_GAIN * _worthwhile(settings)
        if settings.budget is not None:
            worthwhile = _STRUCTURE_GAIN * max(settings.budget, _USUAL_EVALUATIONS // 8)
        if (
            isinstance(structure.core, Rbf)
            and structure.additive
            and game.count <= _MOST_KERNEL_PLAYERS
        ):
            return "RBF products", marginal_exact.by_kernel_products
        # For trees the walk, not the number of coalitions, is most of the cost of a small game.
        if size * max(1 << game.count, 512 * isinstance(structure.core, Ensemble)) <= worthwhile:
            return f"{structure.core.name}, every coalition", marginal_exact.by_margins
    if _affords(game, settings, (game.orderings.coalition_count - 2) * size):
        return "enumeration", marginal_exact.by_enumeration
    return None


def _marginal(game: Game, settings: Settings) -> tuple[str, Estimate]:
    if route := _exact_marginal_route(game, settings):
        return f"exact ({route[0]})", marginal_exact.exactly(
            route[1], game, intervals=settings.intervals
        )
    stopping, exact_cost = (
        _effort(settings),
        (game.orderings.coalition_count - 2) * len(game.reference),
    )
    pairs = affordable_pairs(stopping.evaluations, 2 * (game.count - 1), exact_cost)
    return "sampled (walks)", marginal_sampled.by_walks(
        game, stopping, pairs, intervals=settings.intervals
    )


def _drawn(game: Game, draws: Draws, settings: Settings) -> Estimate:
    cost = draws.exact_cost(game)
    if _affords(game, settings, cost):
        return draws.exactly(game)
    stopping = _effort(settings)
    if conditional_sampled.can_visit_every_coalition(game, draws, stopping):
        return conditional_sampled.by_coalitions(game, draws, stopping)
    return conditional_sampled.by_walks(
        game, draws, stopping, affordable_pairs(stopping.evaluations, 2 * game.count, cost)
    )


def estimate(game: Game, settings: Settings, draws: Draws | None) -> tuple[str, Estimate]:
    """The name of the route taken, and its estimate."""
    if game.count == 0:
        return "", Estimate(np.zeros((len(game.rows), 0)))
    if draws is None or game.count == 1:
        return _marginal(game, settings)
    result = _drawn(game, draws, settings)
    if settings.intervals:
        if draws.random_fit:
            # A small reference's own error is far above the tolerance, and refits cost most.
            tolerance = max(settings.tolerance, 0.5 / np.sqrt(len(game.reference)))
            settings = settings.replace(tolerance=float(tolerance))
        result.deviations = conditional.refitted_deviations(
            game, draws, partial(_drawn, settings=settings)
        )
    return "exact (every coalition)" if result.errors is None else "sampled (Sobol points)", result
