"""Carry out an action on some rows, score the result with the model, and test the goal."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.action import Action
from rshap_widget.decide.odd_pairs import OddPairs
from rshap_widget.plan.consequences import Effects
from rshap_widget.question.conditions import Condition
from rshap_widget.question.value_functions import ValueFunction
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.formulas import Formulas
from rshap_widget.table.table import Table
from rshap_widget.work import batches

NOISE_DRAWS = 255
"""How many evenly spread draws stand for the unknown noise of a category that responds."""
OUTCOMES_AT_ONCE = 1 << 21
_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class Targets:
    """The distinct moves that some reference rows stand for."""

    values: Floats
    noise: Ints
    labels: Ints
    """For each reference row, its index among them."""


@dataclass(frozen=True, eq=False)
class Trial:
    """One action toward one goal. What it measures of a move is whether that reaches the goal."""

    dataset: Dataset
    goal: Condition
    action: Action
    value_function: ValueFunction
    effects: Effects | None
    formulas: Formulas
    odd_pairs: OddPairs

    most_remembered = OUTCOMES_AT_ONCE

    @locked_cached_property
    def _changed(self) -> Mask:
        return np.isin(np.arange(len(self.dataset.model.data.columns)), self.action.positions)

    @locked_cached_property
    def _derived(self) -> Mask:
        return self.formulas.downstream(self._changed)

    @locked_cached_property
    def _uniforms(self) -> Floats:
        """Draws of noise by columns. The first row is the middle of every range."""
        rng = np.random.default_rng(0)
        others = np.delete(np.arange(NOISE_DRAWS), NOISE_DRAWS // 2)
        orders = [[NOISE_DRAWS // 2, *rng.permutation(others)] for _ in self._changed]
        return np.asarray((np.array(orders).T + 0.5) / NOISE_DRAWS)

    @locked_cached_property
    def noise_draws(self) -> int:
        effects = self.effects
        if effects is None:
            return 1
        downstream = effects.causes.descendants(self._changed | self._derived)
        responding = np.flatnonzero(downstream & ~self._changed & ~effects.unmoved).tolist()
        return NOISE_DRAWS if any(map(effects.mechanisms.is_drawn, responding)) else 1

    @property
    def _only_steps_matter(self) -> bool:
        """Whether targets that the model cannot tell apart have one outcome."""
        has_consequences = self.effects is not None or self._derived.any()
        if has_consequences or self.odd_pairs.rules or not self.action.keeps_order:
            return False
        return all(test.column is None for test in self.goal.tests())

    def targets(self, rows: Rows) -> Targets:
        positions = self.action.positions
        if not self.action.follows_reference:
            return Targets(
                np.zeros((self.noise_draws, len(positions))),
                np.arange(self.noise_draws),
                np.arange(self.noise_draws),
            )
        noise = np.arange(len(rows)) % self.noise_draws
        values = rows.table.values[:, positions]
        keys = list(values.T)
        if self._only_steps_matter:
            keys = [self.dataset.model.steps_of(rows.table, rows.scores, j) for j in positions]
        firsts, labels = distinct_rows(np.column_stack([*keys, noise]))
        return Targets(values[firsts], noise[firsts], labels)

    def moved(self, own: Rows, like: Table, targets: Floats) -> Floats:
        """Rows by targets by the action's columns: what the person does."""
        start = own.table.values[:, None, self.action.positions]
        moved = self.action.over(like).moved(start, targets)
        self.odd_pairs.undo(own, start, moved)
        return moved

    def _respond(self, own: Rows, table: Table, noise: Ints) -> None:
        effects = self.effects
        assert effects is not None
        fixed = self._changed | effects.unmoved
        uniforms = self._uniforms[noise]
        by_row = np.split(table.values, len(own))
        for before, after in zip(own.table.values, by_row, strict=True):
            effects.mechanisms.carry(
                before[None], after, fixed, effects.causes, uniforms, straight=effects.straight
            )

    def outcome(self, own: Rows, like: Table, moved: Floats, noise: Ints) -> tuple[Mask, Floats]:
        """Whether the goal is met, and the prediction. ``moved`` is rows by moves by columns."""
        count, moves = moved.shape[:2]
        values = np.repeat(own.table.values[:, None], moves, axis=1)
        values[:, :, self.action.positions] = moved
        table = like.holding(values.reshape(count * moves, -1))
        before = own.take(np.repeat(np.arange(count), moves))
        is_sound = self._work_out(before, table)
        if self.effects is not None:
            self._respond(own, table, noise)
            is_sound &= self._work_out(before, table)
        after = Rows(own.model, table, made_from=before)
        met = is_sound & Selector(after, self.dataset, before).meets(self.goal)
        return met.reshape(count, moves), after.auto_predictions.reshape(count, moves)

    def _work_out(self, before: Rows, table: Table) -> Mask:
        if not self.formulas.in_order:  # This spares a copy of the rows.
            return np.ones(len(table), dtype=bool)
        return self.formulas.work_out(before.table.values, table)

    def blocks(self, n_rows: int, n_targets: int) -> Iterator[tuple[slice, slice]]:
        """Rows and targets, few enough at a time to be held together."""
        at_once = _CELLS // len(self._changed)
        for part in batches(n_targets, at_once):
            for some in batches(n_rows, at_once // (part.stop - part.start)):
                yield some, part

    def measured(self, own: Rows, like: Table, values: Floats, noise: Ints) -> Mask:
        """Rows by targets: whether the move toward the target meets the goal."""
        reached = np.empty((len(own), len(values)), dtype=bool)
        for some, part in self.blocks(len(own), len(values)):
            rows = own.take(some)
            moved = self.moved(rows, like, values[part])
            reached[some, part], _ = self.outcome(rows, like, moved, noise[part])
        return reached

    def totals(self, own: Rows, like: Table, values: Floats, noise: Ints, counts: Ints) -> Floats:
        """For each row, how many of the targets take it to the goal, each ``counts`` times."""
        parts = batches(len(own), OUTCOMES_AT_ONCE // len(values))
        totals = [self.measured(own.take(part), like, values, noise) @ counts for part in parts]
        return np.concatenate(totals).astype(float)
