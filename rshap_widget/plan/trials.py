"""Run many rows' searches side by side, so that they share each call of the model.

A search is a generator. It yields plans to try, and is sent what came of them.
"""

from collections.abc import Generator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.plan.shortfall import Shortfall
from rshap_widget.work import batches

CELLS_AT_ONCE = 1 << 20
Result = TypeVar("Result")


class Outcomes(NamedTuple):
    works: Mask
    predictions: Floats
    """The first model's."""
    shortfalls: Floats
    """Infinite for a plan that cannot be carried out."""
    eased: Floats


Searching: TypeAlias = Generator[Ints, Outcomes, Result]


class Trials:
    def __init__(self, problem: PlanProblem, rows: Rows, shortfall: Shortfall) -> None:
        self._problem = problem
        self._rows = rows
        self._shortfall = shortfall

    def _outcomes(self, owners: Ints, choices: Ints) -> Outcomes:
        problem, rows = self._problem, self._rows
        table, is_sound = problem.carry_out(rows, owners, choices)
        is_possible = is_sound & problem.makes_no_odd_pair(rows, owners, choices)
        predictions = problem.predict(table)
        works = is_possible & problem.meets_goal(rows, owners, table, predictions)
        # A model's last digits can depend on the rest of its batch, and must not steer a search.
        guides = np.array(self._shortfall(owners, table, predictions), dtype=np.float32)
        shortfalls, eased = np.where(is_possible, guides.astype(float), np.inf)
        return Outcomes(works, predictions[0], shortfalls, eased)

    def _try_all(self, asked: dict[int, Ints]) -> dict[int, Outcomes]:
        counts = [len(choices) for choices in asked.values()]
        owners = np.repeat(list(asked), counts)
        choices = np.concatenate(list(asked.values()))
        at_once = CELLS_AT_ONCE // len(self._rows.table.columns)
        parts = [self._outcomes(owners[p], choices[p]) for p in batches(len(owners), at_once)]
        fields = [np.concatenate(field) for field in zip(*parts, strict=True)]
        stops = np.cumsum(counts).tolist()
        return {
            row: Outcomes(*(field[stop - count : stop] for field in fields))
            for row, count, stop in zip(asked, counts, stops, strict=True)
        }

    def run(self, searches: Sequence[Searching[None]]) -> None:
        """To the end. There is one search for each row, and none yields an empty batch."""
        asked = {}
        for row, search in enumerate(searches):
            first = next(search, None)
            if first is not None:
                asked[row] = first
        while asked:
            for row, outcomes in self._try_all(asked).items():
                try:
                    asked[row] = searches[row].send(outcomes)
                except StopIteration:
                    del asked[row]
