"""The share of a reference's rows whose values reach the goal, with what is remembered of it."""

from collections.abc import Hashable

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.decide.action import Action
from rshap_widget.decide.smallest_change import smallest_change
from rshap_widget.decide.trial import Targets, Trial
from rshap_widget.question.change import Change
from rshap_widget.question.conditions import Condition
from rshap_widget.question.value_functions import Causal, ValueFunction
from rshap_widget.results.appraisal import SmallestChange
from rshap_widget.samplers.mechanisms import Mechanisms
from rshap_widget.work import batches

_OUTCOMES_AT_ONCE = 1 << 21


class RecourseEvaluator:
    """Tries actions for one explainer.

    Moves toward the data are remembered, so that the chance under any subspace is only a count.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._mechanisms = Mechanisms(dataset.model.data, dataset.model.players)
        self._trials: Cache[Trial] = Cache(32)
        self._targets: Cache[Targets] = Cache(16)
        self._reached: Cache[Mask] = Cache(32)
        self._smallest: Cache[SmallestChange] = Cache(64)

    def trial(
        self, goal: Condition, changes: tuple[Change, ...], value_function: ValueFunction
    ) -> Trial:
        causal = value_function if isinstance(value_function, Causal) else None

        def new_trial() -> Trial:
            action = Action.of(changes, self._dataset.model.players)
            return Trial(self._dataset, self._mechanisms, goal, action, causal)

        return self._trials.get((goal, changes, causal), new_trial)

    def _key(self, trial: Trial, own: Rows) -> Hashable:
        """The goal may test context, which the rows' table does not hold."""
        tested = []
        for test in trial.goal.tests():
            if test.column:
                _, values = own[test.column]
                tested.append(values.tobytes())
        return trial.key, own.table.identity(), *tested

    def data_targets(self, trial: Trial) -> Targets:
        return self._targets.get(trial.key, lambda: trial.targets(self._dataset))

    def _toward_data(self, trial: Trial, own: Rows) -> Mask:
        """Rows by the distinct targets of the data: whether the move reaches the goal."""
        targets = self.data_targets(trial)
        return self._reached.get(
            self._key(trial, own),
            lambda: trial.reached(own, own.table, targets.values, targets.noise),
        )

    def successes(self, trial: Trial, own: Rows) -> Ints:
        """For each distinct target of the data, how many of the rows it takes to the goal."""
        total = np.zeros(len(self.data_targets(trial).values), np.int64)
        for part in batches(len(own), _OUTCOMES_AT_ONCE // len(total)):
            total += self._toward_data(trial, own.take(part)).sum(axis=0)
        return total

    def chances(self, trial: Trial, own: Rows, reference: Rows, *, remember: bool) -> Floats:
        """For each of the rows, the share of the reference that takes it to the goal."""
        in_data = reference.source is self._dataset.model.data
        targets = self.data_targets(trial) if in_data else trial.targets(reference)
        labels = targets.labels
        if in_data and reference.positions is not None and trial.action.follows_reference:
            labels = labels[reference.positions]
        counts = np.bincount(labels, minlength=len(targets.values))
        if in_data and remember and len(own) * len(counts) <= _OUTCOMES_AT_ONCE:
            return np.asarray(self._toward_data(trial, own) @ counts / len(labels))
        used = np.flatnonzero(counts)
        like = own.table if in_data else reference.source
        successes = []
        for part in batches(len(own), _OUTCOMES_AT_ONCE // len(used)):
            reached = trial.reached(own.take(part), like, targets.values[used], targets.noise[used])
            successes.append(reached @ counts[used])
        return np.asarray(np.concatenate(successes) / len(labels))

    def smallest_change(self, trial: Trial, row: Rows) -> SmallestChange:
        def search() -> SmallestChange:
            (reached,) = self._toward_data(trial, row)
            return smallest_change(trial, row, self.data_targets(trial).values[reached])

        return self._smallest.get(self._key(trial, row), search)
