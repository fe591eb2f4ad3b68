"""Options that must be worked out for each row: those of levers that a formula reads."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.plan.catalogue import columns_of
from rshap_widget.plan.exact.cases import TooIntricateError
from rshap_widget.plan.exact.cells import Options, Reader, taken
from rshap_widget.plan.exact.options import Block
from rshap_widget.plan.lever import STAY
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.table.distinct import distinct_rows

MOST_COMBINATIONS = 1 << 18


def tied_levers(problem: PlanProblem) -> list[tuple[tuple[int, ...], Mask]]:
    """The levers of each block, and the columns that they write or that follow from them."""
    width = len(problem.dataset.model.data.columns)
    own_columns = [columns_of([lever], width) for lever in problem.levers]
    written = np.array([own | problem.dataset.formulas.downstream(own) for own in own_columns])
    count, labels = connected_components(written @ written.T, directed=False)
    blocks = [np.flatnonzero(labels == label) for label in range(count)]
    return [(tuple(levers.tolist()), np.asarray(written[levers].any(axis=0))) for levers in blocks]


@dataclass(frozen=True, eq=False)
class Compound(Options):
    """For one row, the cheapest of each kind of combination of some levers' choices."""

    choices: Ints
    """Options by the block's levers."""
    costs: Floats

    @classmethod
    def of(
        cls, problem: PlanProblem, levers: tuple[int, ...], reader: Reader, row: Rows
    ) -> "Compound":
        choices, costs = _combinations(problem, levers, row)
        whole = np.full((len(choices), len(problem.levers)), STAY)
        whole[:, levers] = choices
        after, is_sound = problem.carry_out(row, np.zeros(len(choices), np.int64), whole)
        # Staying is kept for now, so that there is always something to encode.
        by_cost = np.argsort(costs, kind="stable")
        by_cost = by_cost[is_sound[by_cost]]
        values = after.values[by_cost[:, None], reader.positions]
        encoded, truths = reader.encode(row.table, values), reader.truths(row.table, values, row)
        moves = (choices[by_cost] != STAY) @ (1 << np.arange(len(levers)))
        marks = np.vstack([*(each.values for each in encoded), *truths.values(), moves])
        firsts, _ = distinct_rows(np.ascontiguousarray(marks.T, dtype=float))
        kept = np.sort(firsts[moves[firsts] > 0])
        return cls(
            levers=levers,
            block=Block(taken(encoded, kept), np.append(0, moves[kept])),
            truths={test: passes[kept] for test, passes in truths.items()},
            choices=choices[by_cost[kept]],
            costs=costs[by_cost[kept]],
        )


def _combinations(problem: PlanProblem, levers: tuple[int, ...], row: Rows) -> tuple[Ints, Floats]:
    """Every way to set the levers, staying included, and its cost."""
    choices, costs = [], []
    for index in levers:
        lever = problem.levers[index]
        own = lever.own_places(row.table)
        reach = lever.reach(own)
        in_reach = np.arange(reach.first[0], reach.last[0] + 1)
        their_costs = problem.search_costs(lever, own, in_reach)
        is_move = np.isfinite(their_costs)
        choices.append(np.append(STAY, in_reach[is_move]))
        costs.append(np.append(0, their_costs[is_move]))
    if math.prod(map(len, choices)) > MOST_COMBINATIONS:
        raise TooIntricateError("the features of a formula have too many combinations")
    combined = np.column_stack([each.ravel() for each in np.meshgrid(*choices, indexing="ij")])
    return combined, np.sum(np.meshgrid(*costs, indexing="ij"), axis=0).ravel()
