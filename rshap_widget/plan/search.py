"""Plans for any model. The search proves nothing."""

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.plan.descent import Descent
from rshap_widget.plan.lever import STAY, Reach
from rshap_widget.plan.menu import Priced, RowSpace
from rshap_widget.plan.problem import PlanProblem, RowPlans
from rshap_widget.plan.proposals import Limits
from rshap_widget.plan.shortfall import Shortfall
from rshap_widget.plan.trials import Outcomes, Searching, Trials
from rshap_widget.table.distinct import row_hashes
from rshap_widget.work import batches

_PLANS_TO_LIST, _MOST_PLANS_TO_LIST = 8192, 131_072
_FIRST_BATCH = 256
_MOST_ROWS_TOGETHER = 32
_LEVER_PAIRS_TOGETHER = 1 << 15
"""A row's round holds a plan for each of some choices of each lever, so it grows as the square."""


class _RowSearch:
    def __init__(self, space: RowSpace, k: int, effort: float, room: float, rng: np.random.Generator) -> None:
        self._room = room
        self._space = space
        self._k = k
        self._effort = effort
        self._rng = rng
        levers = len(space.sizes)
        self._most_changes = space.problem.max_changes or levers
        self._kept = Priced(np.zeros((0, levers), np.int64), np.zeros(0))
        """The best plans so far, as they would be returned."""
        self._predictions: Floats = np.zeros(0)
        self._polished: set[bytes] = set()

    def result(self) -> RowPlans:
        return RowPlans(self._kept.choices, self._predictions)

    def _keep(self, plans: Priced, predictions: Floats) -> None:
        plans = Priced.joined(self._kept, plans)
        moved = plans.choices != STAY
        counts = moved.sum(axis=1)
        costs = np.where((counts > 0) & (counts <= self._most_changes), plans.costs, np.inf)
        best: list[int] = []
        while len(best) < self._k and np.isfinite(costs.min()):
            best.append(int(costs.argmin()))
            costs[moved[:, moved[best[-1]]].all(axis=1)] = np.inf
        self._kept = plans.take(best)
        self._predictions = np.concatenate([self._predictions, predictions])[best]

    def _attempt(self, plans: Priced) -> Searching[Outcomes]:
        outcomes = yield plans.choices
        if outcomes.works.any():
            self._keep(plans.take(outcomes.works), outcomes.predictions[outcomes.works])
        return outcomes

    def _try_in_order(self, plans: Priced) -> Searching[None]:
        size = _FIRST_BATCH
        while len(plans.costs) and len(self._kept.costs) < self._k:
            yield from self._attempt(plans.take(slice(size)))
            plans = plans.take(slice(size, None))
            plans = plans.take(self._limits(self._kept.choices != STAY).allow(plans.choices))
            size *= 4

    def _limits(self, earlier: Mask) -> Limits:
        return Limits(self._most_changes, earlier)

    def _descend(self, rank: int) -> Searching[None]:
        """Look for a better plan to follow the first ``rank``."""
        limits = self._limits(self._kept.choices[:rank] != STAY)
        eased = self._descent(limits, np.inf)
        yield from eased.run(self._effort, eased.plan)
        if eased.is_overshot:
            yield from self._descent(limits, self._room).run(self._effort, eased.plan)

    def _descent(self, limits: Limits, room: float) -> Descent:
        descent = Descent(self._space, limits, self._attempt, self._rng, room)
        known = self._kept.take(limits.allow(self._kept.choices))
        if len(known.costs):
            descent.start_from(known.choices[0], known.costs[0])
        return descent

    def _polish(self) -> Searching[None]:
        """Until no plan can drop a lever, or move one a step back."""
        while rough := [p for p in self._kept.choices if p.tobytes() not in self._polished]:
            self._polished.update(plan.tobytes() for plan in rough)
            retreats = [self._space.retreats(plan).around_centre()[-1] for plan in rough]
            yield from self._attempt(Priced.joined(*retreats))

    def _first_unsearched(self, searched: set[bytes]) -> int | None:
        """A better plan at one rank can change which plans the later ranks must avoid."""
        for rank in range(min(self._k, len(self._kept.costs) + 1)):
            earlier = (self._kept.choices[:rank] != STAY).tobytes()
            if earlier not in searched:
                searched.add(earlier)
                return rank
        return None

    def run(self) -> Searching[None]:
        every_plan = self._space.every_plan(
            int(min(_PLANS_TO_LIST * self._effort, _MOST_PLANS_TO_LIST)) + 1
        )
        if every_plan is not None:
            yield from self._try_in_order(every_plan)
            return
        searched: set[bytes] = set()
        while len(searched) < 2 * self._k:
            rank = self._first_unsearched(searched)
            if rank is None:
                break
            yield from self._descend(rank)
        yield from self._polish()


def _search_together(
    problem: PlanProblem, rows: Rows, k: int, effort: float, seed: int
) -> list[RowPlans]:
    own = problem.own_places(rows)
    by_lever = [lever.reach(places) for lever, places in zip(problem.levers, own.T, strict=True)]
    reaches = np.array(by_lever).transpose(2, 1, 0)
    shortfall = Shortfall(problem, rows)
    searches = []
    # Seeded by content, so that a row's plans do not depend on the rows beside it.
    for row, key in enumerate(row_hashes(rows.table.values).tolist()):
        space = RowSpace(problem, own[row], Reach(*reaches[row]))
        rng = np.random.default_rng([seed, key])
        searches.append(_RowSearch(space, k, effort, shortfall.room, rng))
    Trials(problem, rows, shortfall).run([each.run() for each in searches])
    return [each.result() for each in searches]


def search(problem: PlanProblem, rows: Rows, k: int, effort: float, seed: int) -> list[RowPlans]:
    """Up to ``k`` plans for each row, none of which meets the goal as it is."""
    together = min(_MOST_ROWS_TOGETHER, _LEVER_PAIRS_TOGETHER // len(problem.levers) ** 2)
    found = []
    for part in batches(len(rows), together):
        found += _search_together(problem, rows.take(part), k, effort, seed)
    return found
