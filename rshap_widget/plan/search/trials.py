"""Run searches side by side, so that they share each call of the model.

A search is a generator. It yields some plans to try, and is sent what came of them.
"""

from collections.abc import Generator, Hashable
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.plan.search.menu import Priced
from rshap_widget.plan.search.shortfall import Shortfall
from rshap_widget.work import batches

CELLS_AT_ONCE = 1 << 20
Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")


class Outcomes(NamedTuple):
    works: Mask
    shortfalls: Floats
    """Infinite for a plan that cannot be carried out."""
    eased: Floats

    def take(self, part: slice) -> "Outcomes":
        return Outcomes(self.works[part], self.shortfalls[part], self.eased[part])


Searching: TypeAlias = Generator[Priced, Outcomes, Result]


class SideBySide(Generic[Key]):
    def __init__(self) -> None:
        self._searches: dict[Key, Searching[None]] = {}
        self.asked: dict[Key, Priced] = {}
        """What each unfinished search is waiting to hear about."""

    def start(self, key: Key, search: Searching[None]) -> None:
        first = next(search, None)
        if first is not None:
            self._searches[key] = search
            self.asked[key] = first

    def stop(self, key: Key) -> None:
        del self._searches[key], self.asked[key]

    def plans(self) -> Priced:
        return Priced.joined(*self.asked.values())

    def tell(self, outcomes: Outcomes) -> None:
        """Of ``plans``."""
        start = 0
        for key, plans in list(self.asked.items()):
            part = slice(start, start + len(plans.costs))
            start = part.stop
            try:
                self.asked[key] = self._searches[key].send(outcomes.take(part))
            except StopIteration:
                self.stop(key)


class Trials:
    """Of plans for some rows."""

    def __init__(self, problem: PlanProblem, rows: Rows) -> None:
        self._problem = problem
        self._rows = rows
        self.shortfall = Shortfall(problem, rows)

    def _outcomes(self, owners: Ints, choices: Ints) -> Outcomes:
        problem, rows = self._problem, self._rows
        table, is_sound = problem.carry_out(rows, owners, choices)
        is_possible = is_sound & problem.makes_no_odd_pair(rows, owners, choices)
        predictions = problem.predict_quickly(table)
        works = is_possible & problem.meets_goal(rows, owners, table, predictions)
        # A model's last digits can depend on the rest of its batch, and should not steer a search.
        guides = np.array(self.shortfall(owners, table, predictions), dtype=np.float32)
        shortfalls, eased = np.where(is_possible, guides.astype(float), np.inf)
        return Outcomes(works, shortfalls, eased)

    def run(self, searches: SideBySide[int]) -> None:
        """To the end. Each search's key is the position of its row."""
        at_once = CELLS_AT_ONCE // len(self._rows.table.columns)
        while searches.asked:
            counts = [len(plans.costs) for plans in searches.asked.values()]
            owners = np.repeat(list(searches.asked), counts)
            choices = searches.plans().choices
            parts = [self._outcomes(owners[p], choices[p]) for p in batches(len(owners), at_once)]
            searches.tell(Outcomes(*map(np.concatenate, zip(*parts, strict=True))))
