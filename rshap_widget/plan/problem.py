"""What is asked of a search, and how any plan is carried out, priced and judged.

A plan is its *choices*: for each lever, an index into its values, or ``STAY``. Methods take many
plans at once, with ``owners`` giving each one's position among the rows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.goal import cut_offs_of
from rshap_widget.data.rows import Predicted, Rows
from rshap_widget.data.selection import Selector
from rshap_widget.models.model import Model
from rshap_widget.models.rbf import Rbf
from rshap_widget.plan.consequences import Effects
from rshap_widget.plan.lever import STAY, Lever
from rshap_widget.plan.pairs import PairRule
from rshap_widget.question.conditions import Condition
from rshap_widget.table.table import Table

_TIE_BREAK = 1e-9
_SMALLEST_DISTANCE = 1e-3


class CarriedOut(NamedTuple):
    table: Table
    is_sound: Mask
    """False where a formula has no result."""


@dataclass(frozen=True, eq=False)
class PlanProblem:
    dataset: Dataset
    models: tuple[Model, ...]
    """On the scale of the goal: the explainer's own, and then those of ``also``."""
    goal: Condition
    levers: tuple[Lever, ...]
    pair_rules: tuple[PairRule, ...]
    effects: Effects | None
    max_changes: int | None

    def own_places(self, rows: Rows) -> Floats:
        """Rows by levers."""
        places = np.empty((len(rows), len(self.levers)))
        for index, lever in enumerate(self.levers):
            places[:, index] = lever.own_places(rows.table)
        return places

    def chosen(self, rows: Rows, owners: Ints, choices: Ints) -> Table:
        """The rows with what the person does, and nothing that follows from it."""
        values = rows.table.values[owners]
        for lever, chosen in zip(self.levers, choices.T, strict=True):
            moving = np.flatnonzero(chosen != STAY)
            values[moving[:, None], lever.positions] = lever.values[chosen[moving]]
        return rows.table.holding(values)

    def follow(self, rows: Rows, owners: Ints, table: Table, *, effects: bool = True) -> CarriedOut:
        """Write into ``table`` what follows from the ways in which it differs from the rows."""
        formulas = self.dataset.formulas
        if not formulas.in_order and self.effects is None:
            return CarriedOut(table, np.ones(len(table), dtype=bool))
        before = rows.table.values[owners]
        is_sound = formulas.work_out(before, table)
        if effects and self.effects is not None and len(table):
            self.effects.carry(before, table, owners)
            is_sound &= formulas.work_out(before, table)
        return CarriedOut(table, is_sound)

    def carry_out(self, rows: Rows, owners: Ints, choices: Ints) -> CarriedOut:
        return self.follow(rows, owners, self.chosen(rows, owners, choices))

    def makes_no_odd_pair(self, rows: Rows, owners: Ints, choices: Ints) -> Mask:
        broken = np.zeros(len(choices), dtype=bool)
        for rule in self.pair_rules:
            broken |= rule.broken(rule.other.of_rows(rows)[owners], choices)
        return ~broken

    def predict(self, table: Table) -> Floats:
        """Models by rows, from the user's own models."""
        return np.array([model.predictor(table) for model in self.models])

    @locked_cached_property
    def cut_offs(self) -> tuple[float, ...]:
        """Where the goal bounds the prediction."""
        return cut_offs_of(self.goal, self.dataset)

    def _predict_quickly(self, model: Model, table: Table) -> Floats:
        structure = model.structure
        if structure is None or not isinstance(structure.core, Rbf):
            return model.predictor(table)
        predictions = model.predictor.finite(structure.predict(structure.features(table)), table)
        doubt = structure.tolerance * np.abs(predictions).max(initial=1)
        is_close = (np.abs(predictions[:, None] - self.cut_offs) <= doubt).any(axis=1)
        predictions[is_close] = model.predictor(table.take(is_close))
        return predictions

    def predict_quickly(self, table: Table) -> Floats:
        """For a search. A kernel machine's structure stands in, except next to a cut-off."""
        return np.array([self._predict_quickly(model, table) for model in self.models])

    def meets_goal(self, rows: Rows, owners: Ints, table: Table, predictions: Floats) -> Mask:
        """Under every model. ``table`` holds the rows as changed."""
        before = rows.take(owners)
        met = np.ones(len(table), dtype=bool)
        for of_model in predictions:
            after = Predicted(before, table, of_model)
            met &= Selector(after, self.dataset, before).meets(self.goal)
        return met

    def judge(self, rows: Rows, owners: Ints, choices: Ints) -> tuple[Mask, Floats]:
        """Whether each plan works, and its predictions, models by plans."""
        if not len(choices):
            return np.zeros(0, dtype=bool), np.zeros((len(self.models), 0))
        table, is_sound = self.carry_out(rows, owners, choices)
        predictions = self.predict(table)
        return is_sound & self.meets_goal(rows, owners, table, predictions), predictions

    def costs(self, own_places: Floats, choices: Ints) -> Floats:
        """Of whole plans. Both arguments are plans by levers."""
        total = np.zeros(len(choices))
        for lever, own, chosen in zip(self.levers, own_places.T, choices.T, strict=True):
            moving = np.flatnonzero(chosen != STAY)
            total[moving] += lever.costs(own[moving], chosen[moving])
        return total

    @locked_cached_property
    def _tie_break(self) -> float:
        return _TIE_BREAK * (max(lever.largest_cost for lever in self.levers) or 1)

    def search_costs(self, lever: Lever, own: Floats, choices: Ints) -> Floats:
        """A lever's costs, nudged so that of two equal plans the one that asks less is cheaper."""
        costs = lever.costs(own, choices)
        if not lever.is_ranked:
            return costs + self._tie_break * lever.rarities[choices]
        return costs + self._tie_break * (lever.distances(own, choices) + _SMALLEST_DISTANCE)


class RowPlans(NamedTuple):
    """What a search found for one row."""

    choices: Ints
    """Plans by levers, cheapest first."""
    predictions: Floats | None = None
    """For each plan, once the user's own models have confirmed it."""
    proved: int = 0
    """How many of the first plans are proved to be the cheapest."""
    is_impossible: bool = False
    ran_out: bool = False
    """Whether the budget cut the search short."""
