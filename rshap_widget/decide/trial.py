"""Carry out an action on some rows, score the result with the model, and test the goal."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.action import Action
from rshap_widget.question.conditions import Condition
from rshap_widget.question.value_functions import Causal
from rshap_widget.samplers.mechanisms import Mechanisms
from rshap_widget.table.causes import Causes
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.table import Table
from rshap_widget.work import batches

NOISE_DRAWS = 255
"""How many evenly spread draws stand for the unknown noise of a category that responds."""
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
    """One action toward one goal."""

    dataset: Dataset
    mechanisms: Mechanisms
    goal: Condition
    action: Action
    causal: Causal | None

    @property
    def key(self) -> tuple[object, ...]:
        return self.goal, self.action.changes, self.causal

    @locked_cached_property
    def _changed(self) -> Mask:
        return np.isin(np.arange(len(self.dataset.model.data.columns)), self.action.positions)

    @locked_cached_property
    def _causes(self) -> Causes | None:
        """The graph, if anything in it lies downstream of the action."""
        if self.causal is None:
            return None
        causes = Causes.of(self.causal.graph, self.dataset.model.players)
        return causes if self._responding(causes).any() else None

    def _responding(self, causes: Causes) -> Mask:
        return causes.descendants(self._changed) & ~self._changed

    @locked_cached_property
    def _uniforms(self) -> Floats:
        """Draws of noise by columns. The first row is the middle of every range."""
        rng = np.random.default_rng(0)
        others = np.delete(np.arange(NOISE_DRAWS), NOISE_DRAWS // 2)
        orders = [[NOISE_DRAWS // 2, *rng.permutation(others)] for _ in self._changed]
        return np.asarray((np.array(orders).T + 0.5) / NOISE_DRAWS)

    @locked_cached_property
    def noise_draws(self) -> int:
        if self._causes is None:
            return 1
        responding = np.flatnonzero(self._responding(self._causes))
        return NOISE_DRAWS if any(self.mechanisms.is_drawn(j) for j in responding.tolist()) else 1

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
        if self._causes is None and all(test.column is None for test in self.goal.tests()):
            # Only the prediction matters, so values that the model cannot tell apart are one.
            keys = [self.dataset.model.steps_of(rows.table, rows.scores, j) for j in positions]
        firsts, labels = distinct_rows(np.column_stack([*keys, noise]))
        return Targets(values[firsts], noise[firsts], labels)

    def outcome(self, own: Rows, like: Table, moved: Floats, noise: Ints) -> tuple[Mask, Floats]:
        """Whether the goal is met, and the prediction. ``moved`` is rows by moves by columns."""
        count, moves = moved.shape[:2]
        values = np.repeat(own.table.values[:, None], moves, axis=1)
        values[:, :, self.action.positions] = moved
        if self._causes is not None and self.causal is not None:
            straight = self.causal.sampler == "gaussian"
            for before, after in zip(own.table.values, values, strict=True):
                self.mechanisms.carry(
                    before[None],
                    after,
                    self._changed,
                    self._causes,
                    self._uniforms[noise],
                    straight=straight,
                )
        table = like.holding(values.reshape(count * moves, -1))
        before = own.take(np.repeat(np.arange(count), moves))
        after = Rows(own.model, table, made_from=before)
        met = Selector(after, self.dataset, before).meets(self.goal)
        return met.reshape(count, moves), after.auto_predictions.reshape(count, moves)

    def reached(self, own: Rows, like: Table, values: Floats, noise: Ints) -> Mask:
        """Rows by targets: whether the move toward the target meets the goal."""
        reached = np.empty((len(own), len(values)), dtype=bool)
        action = self.action.over(like)
        rows_at_once = _CELLS // len(self._changed)
        for part in batches(len(values), rows_at_once):
            for some in batches(len(own), rows_at_once // (part.stop - part.start)):
                rows = own.take(some)
                moved = action.moved(rows.table.values[:, None, action.positions], values[part])
                met, _ = self.outcome(rows, like, moved, noise[part])
                reached[some, part] = met
        return reached
