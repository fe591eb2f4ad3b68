"""Set up the exact search: for trees, and for linear and additive models."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.models.core import Features
from rshap_widget.models.linear import Linear
from rshap_widget.models.model import Model
from rshap_widget.models.structure import Structure
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.plan.exact.cases import (
    Alternative,
    Bound,
    Rule,
    TooIntricateError,
    ways_to_meet,
    ways_to_miss,
)
from rshap_widget.plan.exact.cells import Cells, Options, Reader
from rshap_widget.plan.exact.compounds import Compound, tied_levers
from rshap_widget.plan.exact.options import Case, Requirement
from rshap_widget.plan.exact.requirements import Threshold, threshold_of
from rshap_widget.plan.lever import STAY
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.question.conditions import Relative, Test
from rshap_widget.work import batches

if TYPE_CHECKING:
    from rshap_widget.plan.exact.solver import Solver

_COSTS_AT_ONCE = 1 << 19
_NO_CONFLICTS = np.empty((0, 2), np.int64)


def _structure_of(model: Model) -> Structure:
    structure = model.structure
    if structure is None or not isinstance(structure.core, Ensemble | Linear):
        why = "" if structure or not model.why_unreadable else f" ({model.why_unreadable})"
        raise TooIntricateError(f"the model cannot be read as trees or as a sum of terms{why}")
    return structure


def _features_of(model: Model, rows: Rows) -> Features:
    scores = rows.scores if model is rows.model else model.score(rows.table)
    if scores.features is None:
        raise TooIntricateError("the model's structure failed on these rows")
    return scores.features


@dataclass(frozen=True, eq=False)
class RowChoices:
    """One row's problem, in the solver's terms."""

    solver: Solver
    own: list[Features]
    """For each model."""
    blocks: Sequence[Options]
    choices: list[Ints]
    """For each block, its options after the first by its levers."""
    costs: Floats
    own_truths: dict[Test, bool]

    @locked_cached_property
    def starts(self) -> Ints:
        return np.cumsum([0, *(len(block) + 1 for block in self.blocks)])

    def plan_of(self, options: Ints) -> Ints:
        plan = np.full(sum(len(block.levers) for block in self.blocks), STAY)
        for index in np.flatnonzero(options).tolist():
            plan[list(self.blocks[index].levers)] = self.choices[index][options[index] - 1]
        return plan

    def features_of(self, options: Ints, model: int) -> Features:
        """As a table of one row."""
        features = self.own[model].copy()
        for index in np.flatnonzero(options).tolist():
            encoded = self.blocks[index].block.encoded[model]
            features[encoded.features] = encoded.values[:, options[index] - 1]
        return features[:, None]

    def case(self, way: Alternative, requirements: Mapping[Bound, Requirement]) -> Case | None:
        """``None`` if this row has no chance of that way."""
        needed = [requirements[part] for part in way if isinstance(part, Bound)]
        if any(requirement.least == np.inf for requirement in needed):
            return None
        allowed = None
        for rule in (part for part in way if isinstance(part, Rule)):
            passing = self._passing(rule)
            if passing is None:
                return None
            allowed = passing if allowed is None else allowed & passing
        return Case(tuple(each for each in needed if each.least > -np.inf), allowed)

    def _passing(self, rule: Rule) -> Mask | None:
        passing = np.ones(len(self.costs), dtype=bool)
        own_passes = self.own_truths[rule.test] == rule.wanted
        for block, start in zip(self.blocks, self.starts.tolist(), strict=False):
            if rule.test in block.truths:
                passing[start] = own_passes
                passing[start + 1 : start + 1 + len(block)] = block.truths[rule.test] == rule.wanted
                return passing
        return passing if own_passes else None


class ExactProblem:
    """What is the same for every row. ``TooIntricateError`` says why there can be no proof."""

    def __init__(self, problem: PlanProblem, known_cells: Cache[Cells]) -> None:
        self.problem = problem
        self.structures = [_structure_of(model) for model in problem.models]
        if problem.effects is not None:
            raise TooIntricateError("other features respond to the changes")
        self.ways_to_meet = ways_to_meet(problem.goal, len(problem.models), problem.dataset)
        self._tests = [test for test in problem.goal.tests() if test.column is not None]
        self.blocks: list[Cells | tuple[tuple[int, ...], Reader]] = []
        """Cells, or else what it takes to work out a compound for each row."""
        for levers, columns in tied_levers(problem):
            self.blocks.append(self._block(levers, np.flatnonzero(columns), known_cells))
        self._thresholds: Cache[Threshold] = Cache(1024)

    def _block(
        self, levers: tuple[int, ...], positions: Ints, known_cells: Cache[Cells]
    ) -> Cells | tuple[tuple[int, ...], Reader]:
        problem, data = self.problem, self.problem.dataset.model.data
        tests = tuple(test for test in self._tests if data.find(str(test.column)) in positions)
        reader = Reader(problem.dataset, self.structures, tests, positions)
        lever = problem.levers[levers[0]]
        is_relative = any(isinstance(test, Relative) for test in tests)
        has_pair_rules = any(rule.lever in levers for rule in problem.pair_rules)
        if len(positions) == len(lever.positions) and not is_relative:
            as_levels = has_pair_rules or not lever.is_continuous
            key = (lever.values_key, tests, problem.models, as_levels)
            new_cells = partial(Cells.of, lever, reader, as_levels=as_levels)
            return known_cells.get(key, new_cells).at(levers[0])
        if has_pair_rules:
            raise TooIntricateError("a formula reads a feature that rules out levels of another")
        return levers, reader

    @locked_cached_property
    def ways_to_miss(self) -> list[Alternative]:
        return ways_to_miss(self.problem.goal, len(self.structures), self.problem.dataset)

    @property
    def has_only_cells(self) -> bool:
        return all(isinstance(block, Cells) for block in self.blocks)

    def thresholds(self, ways: Sequence[Alternative]) -> dict[Bound, Threshold]:
        bounds = [part for way in ways for part in way if isinstance(part, Bound)]
        models = self.problem.models
        return {
            bound: self._thresholds.get(bound, partial(threshold_of, bound, models[bound.model]))
            for bound in bounds
        }

    def _new_solver(self, blocks: Sequence[Options], conflicts: Ints) -> Solver:
        # Loading its kernels takes time that a program with no plans should not spend.
        from rshap_widget.plan.exact.solver import Solver

        cores = [each.core for each in self.structures if isinstance(each.core, Ensemble | Linear)]
        return Solver(cores, [each.block for each in blocks], conflicts)

    @locked_cached_property
    def shared_solver(self) -> Solver:
        """For rows with no compound, and no pair to keep apart."""
        return self._new_solver(
            [each for each in self.blocks if isinstance(each, Cells)], _NO_CONFLICTS
        )

    def achieved(self, row: RowChoices, options: Ints, requirement: Requirement) -> float:
        features = row.features_of(options, requirement.model)
        margins = self.structures[requirement.model].core.margins(features)
        return requirement.achieved(margins[:, 0])

    def _priced(self, cells: Cells, rows: Rows) -> tuple[Ints, Floats]:
        """Rows by cells: the best choice in each, and its cost."""
        (index,) = cells.levers
        lever = self.problem.levers[index]
        own = lever.own_places(rows.table)
        choices, allowed = cells.nearest_choices(lever.reach(own))
        for rule in self.problem.pair_rules:
            if rule.lever == index and rule.other_lever is None:
                allowed &= ~rule.ruled_out[choices, rule.other.of_rows(rows)[:, None]]
        costs = self.problem.search_costs(lever, own[:, None], choices)
        return choices, np.where(allowed, costs, np.inf)

    def _conflicts(self, blocks: Sequence[Options], row: Rows) -> Ints:
        """Between two levers with levels, each of whose choices is a cell."""
        starts = np.cumsum([0, *(len(block) + 1 for block in blocks)])
        start_of = {block.levers[0]: start for block, start in zip(blocks, starts, strict=False)}
        conflicts = [_NO_CONFLICTS]
        for rule in self.problem.pair_rules:
            if rule.other_lever is not None and rule.other_levels is not None:
                levels = np.append(rule.other.of_rows(row), rule.other_levels)
                firsts = [start_of[rule.lever] + 1, start_of[rule.other_lever]]
                conflicts.append(np.argwhere(rule.ruled_out[:, levels]) + firsts)
        return np.concatenate(conflicts)

    def for_rows(self, rows: Rows) -> Iterator[RowChoices | TooIntricateError]:
        width = sum(len(block) for block in self.blocks if isinstance(block, Cells))
        for part in batches(len(rows), _COSTS_AT_ONCE // max(1, width)):
            yield from self._for_batch(rows.take(part))

    def _for_batch(self, rows: Rows) -> Iterator[RowChoices | TooIntricateError]:
        features = [_features_of(model, rows).T.copy() for model in self.problem.models]
        selector = Selector(rows, self.problem.dataset, rows)
        truths = {test: selector.meets(test) for test in self._tests}  # type: ignore[arg-type]
        priced = {each: self._priced(each, rows) for each in self.blocks if isinstance(each, Cells)}
        for i in range(len(rows)):
            try:
                yield self._for_row(
                    rows.take(np.array([i])),
                    own=[of_model[i] for of_model in features],
                    own_truths={test: bool(passes[i]) for test, passes in truths.items()},
                    priced={cells: (both[0][i], both[1][i]) for cells, both in priced.items()},
                )
            except TooIntricateError as reason:
                yield reason

    def _for_row(
        self,
        row: Rows,
        own: list[Features],
        own_truths: dict[Test, bool],
        priced: Mapping[Cells, tuple[Ints, Floats]],
    ) -> RowChoices:
        blocks: list[Options] = []
        choices, costs = [], []
        staying = np.zeros(1)
        for block in self.blocks:
            if isinstance(block, Cells):
                blocks.append(block)
                choices.append(priced[block][0])
                costs += [staying, priced[block][1]]
            else:
                compound = Compound.of(self.problem, *block, row)
                blocks.append(compound)
                choices.append(compound.choices)
                costs += [staying, compound.costs]
        conflicts = self._conflicts(blocks, row) if self.problem.pair_rules else _NO_CONFLICTS
        if self.has_only_cells and not len(conflicts):
            solver = self.shared_solver
        else:
            solver = self._new_solver(blocks, conflicts)
        return RowChoices(solver, own, blocks, choices, np.concatenate(costs), own_truths)
