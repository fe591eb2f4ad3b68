"""Plans for any model. The search proves nothing.

Where a row has few plans within reach, they are tried in order of cost. Otherwise there is a
descent for each of the ``k`` places on its shortlist, and then a polish.
"""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.data.rows import Rows
from rshap_widget.plan.lever import Reach
from rshap_widget.plan.problem import PlanProblem, RowPlans
from rshap_widget.plan.search.descent import Descent
from rshap_widget.plan.search.menu import Priced, RowSpace
from rshap_widget.plan.search.shortlist import Limits, Shortlist
from rshap_widget.plan.search.trials import Outcomes, Searching, SideBySide, Trials
from rshap_widget.table.distinct import row_hashes
from rshap_widget.work import reported_batches

_PLANS_TO_LIST, _MOST_PLANS_TO_LIST = 8192, 65_536
_FIRST_BATCH = 256
_DESCENTS_TOGETHER = 3
_MOST_ROWS_TOGETHER = 32
# A row's round holds a plan for each of some choices of each lever, so it grows as their square.
_LEVER_PAIRS_TOGETHER = 1 << 14


@dataclass(frozen=True, eq=False)
class _RowSearch:
    space: RowSpace
    shortlist: Shortlist
    effort: float
    room: float
    rng: np.random.Generator

    def _try(self, plans: Priced) -> Searching[Outcomes]:
        outcomes = yield plans
        self.shortlist.add(plans.take(outcomes.works))
        return outcomes

    def _try_in_order(self, plans: Priced) -> Searching[None]:
        size = _FIRST_BATCH
        while len(plans.costs) and len(self.shortlist) < self.shortlist.k:
            yield from self._try(plans.take(slice(size)))
            plans = plans.take(slice(size, None))
            plans = plans.take(self.shortlist.limits(len(self.shortlist)).allow(plans.choices))
            size *= 4

    def _places(self) -> dict[bytes, Limits]:
        """Each filled place of the shortlist and the next, known by the plans that it follows."""
        count = min(self.shortlist.k, len(self.shortlist) + 1)
        return {each.earlier.tobytes(): each for each in map(self.shortlist.limits, range(count))}

    def _descend(self) -> Searching[None]:
        """A better plan in one place can change what the later places must avoid."""
        descents: SideBySide[bytes] = SideBySide()
        started: set[bytes] = set()
        while True:
            places = self._places()
            for key in [key for key in descents.asked if key not in places]:
                descents.stop(key)
                started.remove(key)
            fresh = [key for key in places if key not in started]
            for key in fresh[: _DESCENTS_TOGETHER - len(descents.asked)]:
                descent = Descent(self.space, self.shortlist, places[key], self.rng)
                descents.start(key, descent.run(self.effort, self.room))
                started.add(key)
            if not descents.asked:
                return
            descents.tell((yield from self._try(descents.plans())))

    def _polish(self) -> Searching[None]:
        """Until no plan can drop a lever, or move one a step back."""
        polished: set[bytes] = set()
        while rough := [p for p in self.shortlist.plans.choices if p.tobytes() not in polished]:
            rough = rough[:_DESCENTS_TOGETHER]
            polished.update(plan.tobytes() for plan in rough)
            yield from self._try(Priced.joined(*map(self.space.retreats, rough)))

    def run(self) -> Searching[None]:
        every_plan = self.space.every_plan(min(_PLANS_TO_LIST * self.effort, _MOST_PLANS_TO_LIST))
        if every_plan is not None:
            yield from self._try_in_order(every_plan)
        else:
            yield from self._descend()
            yield from self._polish()


def _confirmed(problem: PlanProblem, rows: Rows, found: list[Ints]) -> list[RowPlans]:
    """The user's own models have the last word."""
    owners = np.repeat(np.arange(len(rows)), [len(plans) for plans in found])
    choices = np.concatenate(found)
    works, predictions = problem.judge(rows, owners, choices)
    kept = [works & (owners == row) for row in range(len(rows))]
    return [RowPlans(choices[own], predictions[0, own]) for own in kept]


def _search_together(
    problem: PlanProblem, rows: Rows, k: int, effort: float, seed: int
) -> list[RowPlans]:
    own = problem.own_places(rows)
    by_lever = [lever.reach(places) for lever, places in zip(problem.levers, own.T, strict=True)]
    reaches = np.moveaxis(np.array(by_lever), (0, -1), (-1, 0))
    trials = Trials(problem, rows)
    shortlists = [Shortlist(k, len(problem.levers), problem.max_changes) for _ in own]
    searches: SideBySide[int] = SideBySide()
    for row, key in enumerate(row_hashes(rows.table.values).tolist()):
        # Seeded by content, so that a row's plans do not depend on the rows beside it.
        rng = np.random.default_rng([seed, key])
        space = RowSpace(problem, own[row], Reach(*reaches[row]))
        row_search = _RowSearch(space, shortlists[row], effort, trials.shortfall.room, rng)
        searches.start(row, row_search.run())
    trials.run(searches)
    return _confirmed(problem, rows, [each.plans.choices for each in shortlists])


def search(problem: PlanProblem, rows: Rows, k: int, effort: float, seed: int) -> list[RowPlans]:
    """Up to ``k`` plans for each row, none of which meets the goal as it is."""
    together = min(_MOST_ROWS_TOGETHER, _LEVER_PAIRS_TOGETHER // len(problem.levers) ** 2)
    found = []
    for part in reported_batches(len(rows), together):
        found += _search_together(problem, rows.take(part), k, effort, seed)
    return found
