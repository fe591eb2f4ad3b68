"""The chance that each action reaches the goal, with a reference's values as its targets."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.data.rows import Rows
from rshap_widget.decide.action import Action
from rshap_widget.decide.rewards import appraise, jeffreys
from rshap_widget.decide.smallest_change import smallest_change
from rshap_widget.decide.trial import Targets, Trial
from rshap_widget.errors import EmptyReferenceError
from rshap_widget.question.credences import Recourse
from rshap_widget.question.decision import Utilities
from rshap_widget.question.value_functions import Causal, ValueFunction
from rshap_widget.results.appraisal import Appraisal, SmallestChange
from rshap_widget.samplers.mechanisms import Mechanisms
from rshap_widget.shapley.engine import Engine
from rshap_widget.work import batches, parallel_map

_REMEMBERED_OUTCOMES = 1 << 21
_ROWS_A_TASK = 2048


@dataclass(frozen=True, eq=False)
class RecourseRates:
    shares: Floats
    """Rows by actions; NaN where a row's reference is empty."""
    sizes: Ints
    typical: list[Floats]
    """For each action, each row's ``Action.typical_targets``."""
    failures: dict[int, str]


class RecourseEvaluator:
    """Tries actions for one explainer. Moves toward the data are remembered, so that the chance
    under any subspace is only a count.
    """

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._mechanisms = Mechanisms(engine.dataset.model.data, engine.dataset.model.players)
        self._trials: Cache[Trial] = Cache(32)
        self._targets: Cache[Targets] = Cache(16)
        self._reached: Cache[Mask] = Cache(32)
        self._smallest: Cache[SmallestChange] = Cache(64)

    def of(
        self, recourse: Recourse, table: Utilities, value_function: ValueFunction
    ) -> list[Trial]:
        dataset = self.engine.dataset
        causal = value_function if isinstance(value_function, Causal) else None

        def trial(changes: Any) -> Trial:
            return self._trials.get(
                (recourse.goal, changes, causal),
                lambda: Trial(
                    dataset,
                    self._mechanisms,
                    recourse.goal,
                    Action.of(changes, dataset.model.players),
                    causal,
                ),
            )

        return [trial(recourse.actions[name]) for name in table.actions]

    def _key(self, trial: Trial, own: Rows) -> Hashable:
        tested = [own[test.column][1].tobytes() for test in trial.goal.tests() if test.column]
        return trial.key, own.table.identity(), *tested

    def data_targets(self, trial: Trial) -> Targets:
        return self._targets.get(trial.key, lambda: trial.targets(self.engine.dataset))

    def toward_data(self, trial: Trial, own: Rows) -> Mask:
        """Rows by the distinct targets of the data."""
        targets = self.data_targets(trial)
        return self._reached.get(
            self._key(trial, own),
            lambda: trial.reached(own, own.table, targets.values, targets.noise),
        )

    def shares(self, trial: Trial, own: Rows, reference: Rows, *, remember: bool) -> Floats:
        in_data = reference.source is self.engine.dataset.model.data
        targets = self.data_targets(trial) if in_data else trial.targets(reference)
        labels = targets.labels
        if in_data and reference.positions is not None and trial.action.follows_reference:
            labels = labels[reference.positions]
        counts = np.bincount(labels, minlength=len(targets.values))
        if in_data and remember and len(own) * len(counts) <= _REMEMBERED_OUTCOMES:
            return np.asarray(self.toward_data(trial, own) @ counts / len(labels))
        used, like = np.flatnonzero(counts), own.table if in_data else reference.source
        shares = [
            trial.reached(own.take(some), like, targets.values[used], targets.noise[used])
            @ counts[used]
            for some in batches(len(own), _REMEMBERED_OUTCOMES // len(used))
        ]
        return np.asarray(np.concatenate(shares) / len(labels))

    def chances(
        self,
        trials: list[Trial],
        explained: ExplainedRows,
        bound: BoundReference,
        value_function: ValueFunction,
    ) -> RecourseRates:
        count = len(explained)
        typical = [np.full((count, 2, len(trial.action.columns)), np.nan) for trial in trials]
        result = RecourseRates(
            np.full((count, len(trials)), np.nan), np.zeros(count, np.int64), typical, {}
        )
        tasks = [
            rows[part]
            for rows in bound.sharing(explained)
            for part in batches(len(rows), _ROWS_A_TASK)
        ]
        job = _Job(self, trials, explained, bound, value_function)
        for rows, done in zip(
            tasks,
            parallel_map(_Job.perform, job, tasks, self.engine.n_jobs, "Trying actions"),
            strict=True,
        ):
            if isinstance(done, str):
                result.failures.update(dict.fromkeys(rows.tolist(), done))
                continue
            result.shares[rows], result.sizes[rows], targets = done
            for into, middle in zip(typical, targets, strict=True):
                into[rows] = middle
        return result

    def appraise(
        self,
        recourse: Recourse,
        table: Utilities,
        explained: ExplainedRows,
        bound: BoundReference,
        value_function: ValueFunction,
    ) -> Appraisal:
        trials = self.of(recourse, table, value_function)
        chances = self.chances(trials, explained, bound, value_function)
        done, own = chances.sizes > 0, explained
        if not done.any():
            raise EmptyReferenceError(chances.failures[0])
        shares, size = chances.shares[done].mean(axis=0), chances.sizes[done].mean()
        intervals = [
            jeffreys(share, size) if trial.action.follows_reference else (share, share)
            for trial, share in zip(trials, shares.tolist(), strict=True)
        ]
        appraisal = appraise(table, np.column_stack([shares, 1 - shares]), np.array(intervals))
        like = bound.widest(own.table)
        medians = {
            name: trial.action.over(like).median_moves(
                own.table.values[done][:, trial.action.positions], typical[done]
            )
            for name, trial, typical in zip(table.actions, trials, chances.typical, strict=True)
        }
        smallest = None
        if len(explained) == 1:
            best = trials[table.actions.index(str(appraisal.action))]
            smallest = self._smallest.get(
                self._key(best, own),
                lambda: smallest_change(
                    best, own, self.data_targets(best).values[self.toward_data(best, own)[0]]
                ),
            )
        return appraisal.model_copy(update={"median_changes": medians, "smallest_change": smallest})


@dataclass(frozen=True, eq=False)
class _Job:
    memory: RecourseEvaluator
    trials: list[Trial]
    explained: ExplainedRows
    bound: BoundReference
    value_function: ValueFunction

    def perform(self, rows: Ints) -> tuple[Floats, int, list[Floats]] | str:
        own = self.explained.take(rows)
        try:
            reference = self.memory.engine.resolver.rows(
                self.bound, own.take(slice(1)), self.value_function
            )
        except EmptyReferenceError as error:
            return str(error)
        remember = len(rows) == len(self.explained)
        shares = [
            self.memory.shares(trial, own, reference, remember=remember) for trial in self.trials
        ]
        typical = [
            trial.action.typical_targets(reference.columns(trial.action.positions))
            for trial in self.trials
        ]
        return np.array(shares).reshape(-1, len(rows)).T, len(reference), typical
