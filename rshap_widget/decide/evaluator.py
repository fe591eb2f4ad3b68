"""What an action does toward a reference's rows, and its plan, with what is remembered of both."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import Cache
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.rows import Rows
from rshap_widget.decide.action import Action
from rshap_widget.decide.effort import Effort
from rshap_widget.decide.odd_pairs import OddPairs
from rshap_widget.decide.trial import Targets, Trial
from rshap_widget.plan.catalogue import columns_of
from rshap_widget.plan.consequences import Effects
from rshap_widget.plan.planner import Planner
from rshap_widget.plan.request import PlanRequest
from rshap_widget.question.credences import Recourse
from rshap_widget.question.value_functions import MARGINAL, Causal, ValueFunction
from rshap_widget.results.plans import Plans
from rshap_widget.shapley.engine import Engine
from rshap_widget.table import weighted
from rshap_widget.table.formulas import Formulas
from rshap_widget.work import batches

Measure = Trial | Effort
"""Gives a figure for each move of a row toward a target: whether it works, or what it costs."""
_BITS_OF_WEIGHT = 50


class RecourseEvaluator:
    """Tries actions for one explainer.

    Moves toward the data are remembered, so that a mean over any subspace is only a count.
    """

    def __init__(self, dataset: Dataset, planner: Planner) -> None:
        self._dataset = dataset
        self._planner = planner
        self._trials: Cache[Trial] = Cache(32)
        self._targets: Cache[Targets] = Cache(32)
        self._measured: Cache[Any] = Cache(64)
        self._plans: Cache[Plans] = Cache(64)

    def trial(self, recourse: Recourse, name: str, value_function: ValueFunction) -> Trial:
        """Of the action with this name."""
        dataset = self._dataset
        planner = self._planner
        goal = recourse.required_goal()
        changes = recourse.actions[name]
        function = value_function if isinstance(value_function, Causal) else MARGINAL

        def new_trial() -> Trial:
            action = Action.of(changes, dataset, planner.catalogue)
            moving = columns_of(action.levers, len(dataset.model.data.columns))
            effects = Effects.under(function, dataset, planner.mechanisms, moving)
            if recourse.is_format_1:
                return Trial(dataset, goal, action, function, effects, Formulas(), OddPairs())
            odd_pairs = OddPairs.of(action, planner.pair_rules)
            return Trial(dataset, goal, action, function, effects, dataset.formulas, odd_pairs)

        return self._trials.get((goal, changes, function, recourse.is_format_1), new_trial)

    def _key(self, trial: Trial, own: Rows) -> Hashable:
        """The goal and the pairs of levels may read context, which the rows' table lacks."""
        read: list[Any] = trial.odd_pairs.levels_read(own)
        for test in trial.goal.tests():
            if test.column:
                _, values = own[test.column]
                read.append(values)
        return own.table.identity(), *(values.tobytes() for values in read)

    def data_targets(self, measure: Measure) -> Targets:
        return self._targets.get(measure, lambda: measure.targets(self._dataset))

    def _toward_data(self, measure: Measure, own: Rows) -> Any:
        """Rows by the distinct targets of the data."""
        targets = self.data_targets(measure)
        return self._measured.get(
            (measure, self._key(_trial_of(measure), own)),
            lambda: measure.measured(own, own.table, targets.values, targets.noise),
        )

    def totals_by_target(self, measure: Measure, own: Rows) -> Floats:
        """For each distinct target of the data, the sum over the rows, of mean weight 1."""
        total = np.zeros(len(self.data_targets(measure).values))
        relative = weighted.relative(own.weights, len(own))
        for part in batches(len(own), measure.most_remembered // len(total)):
            measured = self._toward_data(measure, own.take(part))
            total += measured.sum(axis=0) if own.weights is None else relative[part] @ measured
        return total

    def means(self, measure: Measure, own: Rows, reference: Rows, *, remember: bool) -> Floats:
        """For each of the rows, the mean over its moves toward the reference's rows."""
        in_data = reference.source is self._dataset.model.data
        targets = self.data_targets(measure) if in_data else measure.targets(reference)
        labels = targets.labels
        follows_reference = _trial_of(measure).action.follows_reference
        if in_data and reference.positions is not None and follows_reference:
            labels = labels[reference.positions]
        weights = reference.weights if follows_reference else None
        counts = _counts(labels, weights, len(targets.values))
        if in_data and remember and len(own) * len(counts) <= measure.most_remembered:
            return np.asarray(self._toward_data(measure, own) @ counts / counts.sum())
        used = np.flatnonzero(counts)
        like = own.table if in_data else reference.source
        totals = measure.totals(own, like, targets.values[used], targets.noise[used], counts[used])
        return np.asarray(totals / counts.sum())

    def plans(self, engine: Engine, trial: Trial, rows: ExplainedRows) -> Plans:
        """Each row's cheapest plan within an action. It is the same for every candidate."""
        changes = tuple(lever.change for lever in trial.action.levers)
        request = PlanRequest(changes, trial.goal, value_function=trial.value_function)
        if len(rows) > 1:
            return self._planner.plan(engine, rows, request)
        key = (request, engine.resolver.seed, self._key(trial, rows))
        return self._plans.get(key, lambda: self._planner.plan(engine, rows, request))


def _counts(labels: Ints, weights: Floats | None, n_targets: int) -> Ints:
    """How many rows have each target. Weights count in a very fine unit, as whole numbers.

    Those add up exactly in any order, so a move that always works has a share of exactly 1.
    """
    if weights is None:
        return np.bincount(labels, minlength=n_targets)
    _, exponent = np.frexp(weights.sum())
    in_units = np.ceil(np.ldexp(weights, _BITS_OF_WEIGHT - exponent))
    return np.bincount(labels, in_units, n_targets).astype(np.int64)


def _trial_of(measure: Measure) -> Trial:
    return measure if isinstance(measure, Trial) else measure.trial
