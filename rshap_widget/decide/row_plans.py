"""The columns of advice that give each row its plan."""

from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints, Mask
from rshap_widget.decide.problem import DecisionProblem
from rshap_widget.decide.trial import Trial
from rshap_widget.results.plan import instruction
from rshap_widget.results.plans import Plans, Status
from rshap_widget.results.recourse_sentences import nothing_reaches
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.table import Table, same_value
from rshap_widget.work import batches

NO_ACTION = -1
_UNTRIED = "no change"
_SENTENCES_AT_ONCE = 4096


class PlanColumns:
    """A row gets the plan of its best action, or else of the next best that has one."""

    def __init__(self, problem: DecisionProblem) -> None:
        explained = problem.explained
        count = len(explained)
        self._problem = problem
        self.actions = np.full(count, NO_ACTION)
        self._statuses = np.full(count, "impossible", dtype=object)
        self._texts = np.full(count, nothing_reaches(is_proved=True), dtype=object)
        self._costs = np.full(count, np.inf)
        self._predictions = np.full(count, np.nan)
        self._new_values: dict[int, Any] = {}

    def fill(self, rows: Ints, trials: list[Trial], order: Ints) -> None:
        """``order`` is rows by actions, best first."""
        for trial in trials:
            for position in trial.action.positions.tolist():
                self._new_column(position)
        is_pending = np.ones(len(rows), dtype=bool)
        for rank, actions in enumerate(order.T):
            for index, trial in enumerate(trials):
                asking = np.flatnonzero(is_pending & (actions == index))
                # To change nothing is advice only where it is the best action.
                if len(asking) and (trial.action.changes or rank == 0):
                    is_pending[asking] = ~self._try(rows[asking], index, trial)

    def _new_column(self, position: int) -> Any:
        if position not in self._new_values:
            self._new_values[position] = self._problem.explained.table.values[:, position].copy()
        return self._new_values[position]

    def _try(self, rows: Ints, action: int, trial: Trial) -> Mask:
        """Plan one action for some rows. Says which of them now have their advice."""
        problem = self._problem
        explained = problem.explained.only(rows)
        plans = problem.evaluator.plans(problem.engine, trial, explained)
        is_met = plans.statuses == Status.MET
        has_plan = np.isfinite(plans.costs) & ~is_met
        stays = is_met | (not trial.action.changes)
        unproved = rows[plans.statuses == Status.NOT_FOUND]
        self._statuses[unproved] = "not found"
        self._texts[unproved] = nothing_reaches(is_proved=False)

        if stays.any():
            staying = rows[stays]
            self._statuses[staying] = np.where(is_met[stays], "met", _UNTRIED)
            self._costs[staying] = 0
            self._predictions[staying] = explained.auto_predictions[stays]
            met_text = f"Nothing needs to change: {plans.meanings.outcome(met=True)}."
            missed_text = f"Change nothing: {plans.meanings.outcome(met=False)}."
            self._texts[staying] = np.where(is_met[stays], met_text, missed_text)
        if has_plan.any():
            self._take_plans(rows, explained.table, plans, np.flatnonzero(has_plan), trial)
        is_advised: Mask = stays | has_plan
        self.actions[rows[is_advised]] = action
        return is_advised

    def _take_plans(
        self, rows: Ints, before: Table, plans: Plans, planned: Ints, trial: Trial
    ) -> None:
        """``planned`` counts among ``rows``, as ``before`` and ``plans`` do."""
        advised = rows[planned]
        self._statuses[advised] = plans.status[planned]
        self._costs[advised] = plans.costs[planned]
        self._predictions[advised] = plans.all_predictions[planned, 0]
        old = before.values[planned]
        new = plans.source.carried_out().values[planned]
        is_changed = ~same_value(old, new)
        for position in np.flatnonzero(is_changed.any(axis=0)).tolist():
            self._new_column(position)[advised] = new[:, position]

        # Many rows are asked to do the very same, and that is written once.
        columns = trial.action.positions
        ends = np.where(is_changed[:, columns], [old[:, columns], new[:, columns]], np.nan)
        firsts, labels = distinct_rows(np.hstack(list(ends)))
        instructions = []
        for part in batches(len(firsts), _SENTENCES_AT_ONCE):
            for row in planned[firsts[part]].tolist():
                instructions.append(instruction(plans.source.bare_moves(row)[0]))
        outcome = plans.meanings.outcome(met=True)
        if trial.effects is not None:
            outcome += ", with what is expected to follow"
        for part in batches(len(advised), _SENTENCES_AT_ONCE):
            predictions = self._predictions[advised[part]].tolist()
            self._texts[advised[part]] = [
                f"{instructions[label]}: {outcome} ({plans.written(prediction)})."
                for label, prediction in zip(labels[part].tolist(), predictions, strict=True)
            ]

    def columns(self) -> dict[str, Any]:
        columns: dict[str, Any] = {
            "status": pd.Categorical(self._statuses),
            "plan": self._texts,
            "plan_cost": self._costs,
            "plan_prediction": self._predictions,
        }
        table = self._problem.explained.table
        positions = sorted(self._new_values)
        if positions:
            values = np.column_stack([self._new_values[j] for j in positions])
            new = Table(tuple(table.columns[j] for j in positions), values).frame()
            columns |= {f"new_{name}": new[name].array for name in new.columns}
        return columns
