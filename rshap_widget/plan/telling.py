"""From what the searches found to what users hold. A plan is widened only when it is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from rshap_widget.arrays import Ints, Mask
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.plan.axes import Flags, Numbers, written_cell
from rshap_widget.plan.box_conditions import region_of
from rshap_widget.plan.catalogue import columns_of
from rshap_widget.plan.exact.problem import ExactProblem
from rshap_widget.plan.exact.region import proved_boxes
from rshap_widget.plan.job import Found, Job
from rshap_widget.plan.lever import STAY, Lever
from rshap_widget.plan.search.region import sampled_boxes
from rshap_widget.plan.widening import Box
from rshap_widget.question.feature import Feature
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.planning import PlanQuestion
from rshap_widget.question.question import Settings
from rshap_widget.question.references import Subspace
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.plan import Move, Plan
from rshap_widget.results.plans import Plans
from rshap_widget.shapley.engine import Engine
from rshap_widget.table.table import Table, same_value

_ROWS_WIDENED_AT_ONCE = 10
_ROWS_REMEMBERED = 4096


def direction_of(lever: Lever, own: float, new: float) -> Literal["up", "down"] | None:
    """Of a move between two places."""
    if not lever.is_ranked or np.isnan(own):
        return None
    return "up" if new > own else "down"


@dataclass(frozen=True, eq=False)
class Teller:
    engine: Engine
    job: Job
    rows: ExplainedRows
    found: Found
    asked: PlanQuestion
    terms: tuple[str, ...]
    _told: Cache[tuple[Plan, ...]] = field(default_factory=partial(Cache, _ROWS_REMEMBERED))

    def plans(self) -> Plans:
        found = self.found
        if len(self.rows) <= _ROWS_WIDENED_AT_ONCE:  # So that they outlast a refit of the model.
            for row in range(len(self.rows)):
                self.plans_of(row)
        return Plans(
            source=self,
            index=self.rows.labels,
            statuses=found.statuses,
            all_costs=found.costs,
            all_predictions=found.predictions,
            ran_out=found.ran_out,
            unproved_because=tuple(found.reasons),
            meanings=self._meanings,
            terms=self.terms,
            asked=self.asked,
        )

    @locked_cached_property
    def _meanings(self) -> Meanings:
        problem = self.job.problem
        return problem.dataset.meanings.toward(problem.goal, is_stricter=len(problem.models) > 1)

    def _meaning_of(self, name: str) -> Feature:
        """With a label that no other column has."""
        feature, label = self._meanings.of(name), self._meanings.label(name)
        return feature if feature.label in (None, label) else feature.replace(label=label)

    def _choices(self, row: int) -> Ints:
        return np.asarray(self.found.choices[row, np.isfinite(self.found.costs[row])], np.int64)

    @property
    def cut_offs(self) -> tuple[float, ...]:
        """Where the goal bounds the prediction."""
        return self.job.problem.cut_offs

    def own_prediction(self, row: int) -> float:
        return float(self.rows.auto_predictions[row])

    def _boxes(self, position: int, row: Rows, choices: Ints) -> list[Box]:
        exact = self.job.exact
        is_proved = isinstance(exact, ExactProblem) and not self.found.is_searched[position]
        if isinstance(exact, ExactProblem) and is_proved and exact.has_only_cells:
            return proved_boxes(exact, row, choices)
        for model in self.job.problem.models:
            model.require_same_state(frugal=True)
        return sampled_boxes(self.job.problem, row, choices, self.job.seed)

    def _move(self, lever: Lever, row: int, choice: int, side: Sequence[int]) -> Move:
        table, axis = self.rows.table, lever.axis
        own = table.values[row : row + 1]
        own_place = lever.own_places(table.holding(own))[0]
        is_range = isinstance(side, range) and (
            lever.is_continuous or not isinstance(axis, Numbers)
        )
        return Move(
            feature=axis.name,
            meaning=self._meaning_of(axis.name),
            kind=axis.kind,
            before=axis.cell(own[0, lever.positions], table),
            after=lever.cell(choice),
            direction=direction_of(lever, own_place, lever.places[choice]),
            ends=(lever.cell(side[0]), lever.cell(side[-1])) if is_range else None,
            others=() if is_range else [lever.cell(each) for each in side if each != choice],
            flags=axis.flipped(own[0], lever.values[choice]) if isinstance(axis, Flags) else {},
        )

    def bare_moves(self, row: int) -> list[list[Move]]:
        """Those of each plan, without the regions, which take longer."""
        levers = self.job.problem.levers
        return [
            [
                self._move(levers[index], row, plan[index], [plan[index]])
                for index in np.flatnonzero(np.array(plan) != STAY)
            ]
            for plan in self._choices(row).tolist()
        ]

    def _following(self, row: int, after: Table, rank: int, moved: Mask) -> list[Move]:
        before = self.rows.table.values[row]
        values = after.values[rank]
        return [
            Move(
                feature=after.names[j],
                meaning=self._meaning_of(after.names[j]),
                kind=after.columns[j].kind,
                before=written_cell(after.columns[j], before[j]),
                after=written_cell(after.columns[j], values[j]),
            )
            for j in np.flatnonzero(~same_value(values, before) & ~moved)
        ]

    def _supporters(self, row: Rows, region: Subspace) -> Ints:
        dataset = self.job.problem.dataset
        return np.asarray(
            Selector(dataset, dataset, row).members(region.where(self.job.problem.goal))
        )

    def plans_of(self, row: int) -> tuple[Plan, ...]:
        return self._told.get(row, lambda: tuple(self._tell(row)))

    def _tell(self, position: int) -> list[Plan]:
        problem, found, choices = self.job.problem, self.found, self._choices(position)
        if not len(choices):
            return []
        row, owners = self.rows.take(np.array([position])), np.zeros(len(choices), np.int64)
        boxes = self._boxes(position, row, choices)
        after, _ = problem.carry_out(row, owners, choices)
        alone = [None] * len(choices)
        if problem.effects is not None:
            direct, _ = problem.follow(
                row, owners, problem.chosen(row, owners, choices), effects=False
            )
            alone = problem.predict(direct)[0].tolist()
        plans = []
        for rank, box in enumerate(boxes):
            levers = {index: problem.levers[index] for index in box}
            region = region_of(problem.levers, box)
            moved = columns_of(list(levers.values()), len(after.columns))
            plan = Plan(
                moves=[self._move(levers[i], position, choices[rank, i], box[i]) for i in box],
                consequences=self._following(position, after, rank, moved),
                cost=found.costs[position, rank],
                prediction=found.predictions[position, rank],
                prediction_alone=alone[rank],
                region=region,
                support=len(self._supporters(row, region)),
                is_cheapest=bool(found.is_cheapest[position, rank]),
                outcome=self._meanings.outcome(met=True),
                cut_offs=self.cut_offs,
                in_points=self._meanings.in_points,
            )
            plans.append(plan)
        return plans

    def carried_out(self) -> Table:
        problem, rows = self.job.problem, self.rows
        table, _ = problem.carry_out(rows, np.arange(len(rows)), self.found.choices[:, 0])
        return table

    def applied(self) -> Any:
        return self.rows.model.predictor.as_given(self.carried_out(), self.rows.labels)

    def explain(self, row: int, region: Subspace) -> Explanation:
        self.rows.model.require_same_state()
        explained = self.rows.only(np.array([row]))
        bound = BoundReference.read(region.where(self.job.problem.goal), explained)
        return self.engine.explain(explained, bound, Settings())
