"""For interaction values: each estimator that ``choice.py`` picks has one for pairs to match."""

from collections.abc import Iterator

from rshap_widget import limits
from rshap_widget.arrays import Mask
from rshap_widget.data.rows import Rows
from rshap_widget.errors import InputError
from rshap_widget.models.linear import Linear
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.shapley.choice import Assignment, Chooser, Portion
from rshap_widget.shapley.draws import Draws
from rshap_widget.shapley.estimator import Estimator
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.marginal_exact import FromWorth, TreeShare, TreeSums
from rshap_widget.shapley.neighbours import BuiltNeighbours, Neighbours, ScoredNeighbours
from rshap_widget.shapley.pairs_exact import EnumeratedPairs, TreePairs
from rshap_widget.shapley.pairs_sampled import COALITIONS_A_POINT, SampledPairs

_CELLS_IN_A_TASK = 1 << 23
_USUAL_EVALUATIONS = 1 << 23
"""For one row's pairs, of which there are many more than there are values."""
_PARTS_OF_A_BUDGET = 4
"""One is for the Shapley values, and the others are for the pairs."""


def _neighbours(game: Game) -> Neighbours:
    structure = game.structure
    if structure is not None and isinstance(structure.core, Ensemble | Linear):
        return BuiltNeighbours(game, structure, structure.core)
    return ScoredNeighbours(game)


class PairChooser(Chooser):
    def portions(self, rows: int, references: int) -> list[Portion]:
        size = max(1, _CELLS_IN_A_TASK // len(self._explained.model.players) ** 2)
        portions = []
        for portion in super().portions(rows, references):
            first, last, _ = portion.rows.indices(rows)
            for start in range(first, last, size):
                portions.append(Portion(slice(start, min(start + size, last)), portion.trees))
        return portions

    def assign(
        self, rows: Rows, reference: Rows, matched: Mask, draws: Draws | None, trees: TreeShare
    ) -> Iterator[Assignment]:
        for assignment in super().assign(rows, reference, matched, draws, trees):
            if isinstance(assignment.estimator, TreeSums):
                yield assignment._replace(estimator=TreePairs(assignment.estimator))
            else:
                yield assignment

    def _estimator_of(self, game: Game, draws: Draws | None) -> Estimator | None:
        if game.count < 2:
            return super()._estimator_of(game, draws)
        exact = self.exact_estimator(game)
        if isinstance(exact, FromWorth):
            return EnumeratedPairs(exact)
        return exact or self._sampled(game)  # Linear terms have no pairs.

    def _sampled(self, game: Game) -> SampledPairs:
        limits.SAMPLED_PAIR_FEATURES.check(game.count)
        settings, neighbours = self._settings, _neighbours(game)
        point_cost = COALITIONS_A_POINT * neighbours.cost
        points = max(self.stopping_rule.evaluations, _USUAL_EVALUATIONS) // point_cost
        if settings.budget is not None:
            part = settings.budget // _PARTS_OF_A_BUDGET
            points = part * (_PARTS_OF_A_BUDGET - 1) // point_cost
            if not points:
                least = -(-point_cost // (_PARTS_OF_A_BUDGET - 1)) * _PARTS_OF_A_BUDGET
                raise InputError(
                    f"A budget of {settings.budget:,} model evaluations is too small to sample "
                    f"the pairs of {game.count} features. That takes at least {least:,}."
                )
            settings = settings.replace(budget=part)
        of_values = Chooser(self._explained, settings, self._seed)._estimator_of(game, None)
        assert of_values is not None
        return SampledPairs(of_values, neighbours, settings.tolerance, points)
