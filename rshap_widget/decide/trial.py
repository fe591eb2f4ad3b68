"""Carry out an action on some rows, score the result with the model, and test the goal."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import once
from rshap_widget.decide.action import Action
from rshap_widget.models.model import Scored
from rshap_widget.question.conditions import Condition
from rshap_widget.question.value_functions import Causal
from rshap_widget.samplers.mechanisms import Mechanisms
from rshap_widget.shapley.population import Population
from rshap_widget.table.causes import Causes
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.facts import Facts
from rshap_widget.table.selection import Selector
from rshap_widget.table.table import Table
from rshap_widget.work import spans

LUCKS = 255
"""How many evenly spread draws stand for the unknown noise of a category that responds."""
_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class Targets:
    """The distinct moves that some reference rows stand for."""

    values: Floats
    lucks: Ints
    labels: Ints
    """For each reference row, its place among them."""


@dataclass(frozen=True, eq=False)
class Trial:
    population: Population
    mechanisms: Mechanisms
    goal: Condition
    action: Action
    causal: Causal | None

    @property
    def key(self) -> tuple[object, ...]:
        return self.goal, self.action.changes, self.causal

    @once
    def _changed(self) -> Mask:
        return np.isin(np.arange(len(self.population.model.data.columns)), self.action.positions)

    @once
    def _causes(self) -> Causes | None:
        """The graph, if anything in it lies downstream of the action."""
        causes = self.causal and Causes.of(self.causal.graph, self.population.model.players)
        return (
            causes
            if causes and (causes.descendants(self._changed) & ~self._changed).any()
            else None
        )

    @once
    def _uniforms(self) -> Floats:
        """Lucks by columns. The first line is the middle of every range."""
        random = np.random.default_rng(0)
        others = np.delete(np.arange(LUCKS), LUCKS // 2)
        orders = [[LUCKS // 2, *random.permutation(others)] for _ in self._changed]
        return np.asarray((np.array(orders).T + 0.5) / LUCKS)

    @once
    def lucks(self) -> int:
        if self._causes is None:
            return 1
        responding = np.flatnonzero(self._causes.descendants(self._changed) & ~self._changed)
        return LUCKS if any(self.mechanisms.is_drawn(j) for j in responding.tolist()) else 1

    def targets(self, rows: Scored) -> Targets:
        positions = self.action.positions
        if not self.action.follows_reference:
            return Targets(
                np.zeros((self.lucks, len(positions))), np.arange(self.lucks), np.arange(self.lucks)
            )
        lucks, values = np.arange(len(rows)) % self.lucks, rows.table.values[:, positions]
        keys = list(values.T)
        if self._causes is None and all(test.column is None for test in self.goal.tests()):
            keys = [self.population.model.steps_of(rows, j) for j in positions]
        firsts, labels = distinct_rows(np.column_stack([*keys, lucks]))
        return Targets(values[firsts], lucks[firsts], labels)

    def outcome(self, own: Facts, like: Table, moved: Floats, lucks: Ints) -> tuple[Mask, Floats]:
        """Whether the goal is met, and the prediction. ``moved`` is rows by moves by columns."""
        count, moves = moved.shape[:2]
        values = np.repeat(own.table.values[:, None], moves, axis=1)
        values[:, :, self.action.positions] = moved
        if self._causes is not None and self.causal is not None:
            for before, after in zip(own.table.values, values, strict=True):
                straight = self.causal.sampler == "gaussian"
                self.mechanisms.carry(
                    before[None],
                    after,
                    self._changed,
                    self._causes,
                    self._uniforms[lucks],
                    straight=straight,
                )
        table = like.holding(values.reshape(count * moves, -1))
        predictions = self.population.model.predict_auto(table)
        before = own.take(np.repeat(np.arange(count), moves))
        after = Facts(table, lambda: predictions, before.context, before.context_names)
        met = Selector(after, self.population.facts, before).meets(self.goal)
        return met.reshape(count, moves), predictions.reshape(count, moves)

    def reached(self, own: Facts, like: Table, values: Floats, lucks: Ints) -> Mask:
        """Rows by targets: whether the move toward the target meets the goal."""
        reached, room = np.empty((len(own), len(values)), dtype=bool), _CELLS // len(self._changed)
        for part in spans(len(values), room):
            for some in spans(len(own), room // (part.stop - part.start)):
                rows = own.take(some)
                moved = self.action.over(like).moved(
                    rows.table.values[:, None, self.action.positions], values[part]
                )
                reached[some, part] = self.outcome(rows, like, moved, lucks[part])[0]
        return reached
