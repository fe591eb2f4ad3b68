"""The exact search for the cheapest plans. ``options.py`` says what it is asked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.models.core import Features
from rshap_widget.models.linear import Linear
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.plan.exact.branch_and_bound.models import Models
from rshap_widget.plan.exact.branch_and_bound.problem import (
    BLOCK,
    CONFLICT,
    PROGRESS,
    REQUIREMENT,
    Goal,
    Margins,
    Rules,
    Scratch,
    Stack,
    Valleys,
)
from rshap_widget.plan.exact.branch_and_bound.search import begin, explore
from rshap_widget.plan.exact.branch_and_bound.valleys import arrange
from rshap_widget.plan.exact.options import Block, Case, Requirement, Solution, Solutions
from rshap_widget.work import checkpoint

_WORK_BETWEEN_CHECKPOINTS = 100_000_000
# What a search with no plan yet may spend beyond the budget, as a share of it.
_GRACE = 0.02
_FIRST_STACK = 32
_NO_LIMIT = 1 << 30


class _Outcome(NamedTuple):
    options: Ints | None
    """Numbered through all blocks, if the search beat the cost that it was given."""
    cost: float
    work: int
    is_proved: bool


class _Search:
    """One case for one row. It serves each alternative in turn."""

    def __init__(self, valleys: Valleys, margins: Margins, goal: Goal) -> None:
        self._valleys, self._margins, self._goal = valleys, margins, goal
        self._scratch = Scratch.of(valleys, margins, goal)
        self._stack = Stack.of(valleys, margins, _FIRST_STACK)

    def run(self, rules: Rules, to_beat: float, budget: int, grace: int) -> _Outcome:
        problem = (self._valleys, self._margins, self._goal, rules)
        progress = np.array([(to_beat, 0, 0)], PROGRESS)
        begin(*problem, self._stack, self._scratch, progress)
        while True:
            checkpoint()
            cost, boxes, work = progress.item()
            allowed = budget if cost < np.inf else max(budget, grace)
            if not boxes or work >= allowed:
                break
            if boxes == len(self._stack.low):
                self._stack = Stack(*(np.concatenate([part, part]) for part in self._stack))
            until = min(allowed, work + _WORK_BETWEEN_CHECKPOINTS)
            explore(*problem, self._stack, self._scratch, progress, until)
        options = self._valleys.options[self._valleys.blocks["best"]] if cost < to_beat else None
        return _Outcome(options, cost, work, is_proved=not boxes)


class Solver:
    """Finds the cheapest choice of one option from each block. It keeps nothing between calls."""

    def __init__(
        self, cores: Sequence[Ensemble | Linear], blocks: Sequence[Block], conflicts: Ints
    ) -> None:
        self._starts = np.cumsum([0, *(len(block.moves) for block in blocks)])
        self._moves = np.concatenate([np.empty(0, np.int64), *(block.moves for block in blocks)])
        self._is_compound = np.array([(block.moves[1:] != 1).any() for block in blocks], bool)
        self._models = Models(cores, blocks, self._starts)
        pairs = np.asarray(conflicts, np.int64).reshape(-1, 2)
        owners = self._starts.searchsorted(pairs, side="right") - 1
        self._conflicts = np.empty(len(pairs), CONFLICT)
        self._conflicts["option"], self._conflicts["other"] = pairs.T
        self._conflicts["block"], self._conflicts["other_block"] = owners.T

    def cheapest(
        self,
        own: Sequence[Features],
        costs: Floats,
        cases: Sequence[Case],
        *,
        k: int,
        max_changes: int | None,
        budget: int,
    ) -> Solutions:
        """Up to ``k`` solutions, of which none makes all the changes of an earlier one.

        ``own`` has the row's features for each core. ``costs`` has one for each option: infinite
        to forbid it, and otherwise 0 to stay. ``budget`` is in the units of work.
        A linear model's terms must be finite at every option that is allowed.
        """
        searches, is_complete = self._prepare(own, costs, cases)
        limit = _NO_LIMIT if max_changes is None else int(max_changes)
        grace = int(_GRACE * budget)
        earlier = np.empty((0, len(self._is_compound)), np.int64)
        found: list[Solution] = []
        while len(found) < k:
            rules = Rules(self._moves, self._is_compound, self._conflicts, earlier, limit)
            best = None
            best_cost = np.inf
            for case, search in searches.items():
                outcome = search.run(rules, best_cost, budget, grace)
                budget -= outcome.work
                is_complete &= outcome.is_proved
                if outcome.options is not None:
                    best = case, outcome.options
                    best_cost = outcome.cost
            if best is None:
                break
            case, options = best
            found.append(Solution(options - self._starts[:-1], case, is_complete))
            earlier = np.concatenate([earlier, self._moves[options][None]])
        return Solutions(found if is_complete else self._in_order(found, costs), is_complete)

    def _prepare(
        self, own: Sequence[Features], costs: Floats, cases: Sequence[Case]
    ) -> tuple[dict[int, _Search], bool]:
        """A search for each case that has options, and whether none was too large to hold."""
        searches = {}
        is_complete = True
        own_ranks = self._models.own_ranks(own)
        for index, case in enumerate(cases):
            if any(requirement.least == np.inf for requirement in case.requirements):
                continue
            allowed = costs if case.allowed is None else np.where(case.allowed, costs, np.inf)
            valleys = self._arrange(np.ascontiguousarray(allowed, float), own_ranks)
            if valleys is None:
                continue
            wanted = {requirement.model for requirement in case.requirements}
            margins = self._models.margins(own, valleys, wanted)
            if margins is None:
                is_complete = False
            else:
                searches[index] = _Search(valleys, margins, self._goal(case.requirements))
        return searches, is_complete

    def _arrange(self, costs: Floats, own_ranks: Ints) -> Valleys | None:
        size = len(self._moves)
        room = Valleys(np.empty(len(own_ranks), BLOCK), np.empty(size, np.int64), np.empty(size))
        count = arrange(self._starts, costs, self._models.ranks, own_ranks, room)
        if count < 0:
            return None
        return Valleys(room.blocks, room.options[:count], room.costs[:count])

    def _goal(self, requirements: Sequence[Requirement]) -> Goal:
        scores = sum(len(requirement.weights) for requirement in requirements)
        weights = np.zeros((scores, self._models.output_count))
        table = np.empty(len(requirements), REQUIREMENT)
        start = 0
        for index, requirement in enumerate(requirements):
            stop = start + len(requirement.weights)
            weights[start:stop, self._models.outputs[requirement.model]] = requirement.weights
            table[index] = start, stop, requirement.sign, requirement.least
            start = stop
        return Goal(table, weights)

    def _in_order(self, found: list[Solution], costs: Floats) -> list[Solution]:
        """After a search is cut short, a later one can beat it, even with fewer changes."""
        firsts = self._starts[:-1]
        proved = [solution for solution in found if solution.is_cheapest]
        others = [solution for solution in found if not solution.is_cheapest]
        others.sort(key=lambda solution: costs[firsts + solution.options].sum())
        kept: list[Solution] = []
        for solution in proved + others:
            moves = self._moves[firsts + solution.options]
            if all((self._moves[firsts + other.options] & ~moves).any() for other in kept):
                kept.append(solution)
        return kept
