"""Compare every group with one: its rate, its mean score, and its ways to the goal."""

from functools import partial
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.groups import Group, groups_of
from rshap_widget.data.references import BoundReference
from rshap_widget.data.selection import Selector
from rshap_widget.decide import rate_intervals
from rshap_widget.decide.group_means import GroupMeans, group_means
from rshap_widget.decide.prediction_band import looks_chosen_by_prediction
from rshap_widget.errors import InputError, screen_wording
from rshap_widget.plan.planner import Planner
from rshap_widget.plan.request import PlanRequest
from rshap_widget.question.conditions import Condition
from rshap_widget.question.grouping import Grouping
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.question import Settings
from rshap_widget.question.references import Subspace
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.disparity_table import FEWEST_ROWS, DisparityTable, GroupLine, Ways
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.plans import Plans, Status
from rshap_widget.shapley.engine import Engine
from rshap_widget.table import weighted
from rshap_widget.table.column import Column
from rshap_widget.table.table import Table

NO_GOAL = (
    "disparities counts who meets the goal, and the explainer has none. Give it one, as in "
    "Explainer(model, data, goal=prediction >= 0.5)."
)


def _ways(plans: Plans, rows: Ints, weights: Floats | None) -> Ways | None:
    """``rows`` and ``weights`` go by position in ``plans``."""
    if not len(rows):
        return None
    costs = plans.costs[rows]
    weights = weighted.take(weights, rows)
    has_plan = np.isfinite(costs)
    median = None
    if has_plan.any():
        median = weighted.median(costs[has_plan], weighted.take(weights, has_plan))
    return Ways(
        n_missing=len(rows),
        no_plan=weighted.mean(~has_plan, weights),
        no_plan_proved=weighted.mean(plans.statuses[rows] == Status.IMPOSSIBLE, weights),
        median_cost=median,
    )


class _Comparison:
    """The rates of the groups, and the one that the others are compared with."""

    def __init__(
        self, groups: list[Group], versus: int | None, meets: Mask, weights: Floats | None
    ) -> None:
        self._groups = groups
        samples = [(meets[g.positions], weighted.take(weights, g.positions)) for g in groups]
        self.sizes = np.array([weighted.effective_size(each, len(met)) for met, each in samples])
        self.rates = np.array([weighted.mean(*sample) for sample in samples])
        rates = rate_intervals.Rates(
            self.rates, np.array([rate_intervals.size_for_rate(*sample) for sample in samples])
        )
        self._is_picked = versus is None
        count = rate_intervals.comparisons(len(groups), picked=self._is_picked)
        self._lowest = rate_intervals.lowest_ratios(rates, count)
        if versus is None:
            has_missing_value = np.array([None in group.levels for group in groups])
            doubtful = (self.sizes.round(6) < FEWEST_ROWS) | has_missing_value
            versus = rate_intervals.best_off(rates, self._lowest, doubtful)
        self.versus = versus

    def figures(self, group: int) -> dict[str, Any]:
        ahead = self._lowest[:, group]
        # With a named comparison group, the intervals cover no other pair.
        clearest = int(ahead.argmax()) if self._is_picked else self.versus
        return {
            "effective_size": self.sizes[group],
            "rate": self.rates[group],
            "ratio_low": self._lowest[group, self.versus],
            "ratio_high": 1 / ahead[self.versus] if ahead[self.versus] > 1e-300 else None,
            "behind": self._groups[clearest].name if ahead[clearest] > 1 else None,
        }


def _gap(means: GroupMeans, group: int, versus: int) -> dict[str, Any]:
    errors = np.hypot(means.errors[group], means.errors[versus])
    return {
        "gap": means.predictions[group] - means.predictions[versus],
        "split": (means.values[group] - means.values[versus]).tolist(),
        "split_errors": (0 * errors if group == versus else errors).tolist(),
    }


def _counted(explained: ExplainedRows) -> ExplainedRows:
    if explained.weights is None or explained.weights.all():
        return explained
    if not explained.weights.any():
        raise InputError("All of these rows have a weight of 0.")
    return explained.only(np.flatnonzero(explained.weights))


def _is_all_of_the_data(explained: ExplainedRows) -> bool:
    if len(explained) != len(explained.dataset):
        return False
    positions = explained.positions_in_data()
    return positions is not None and bool((positions == np.arange(len(explained))).all())


def _as_given(explained: ExplainedRows, asked: Grouping, goal: Condition) -> Table:
    """The features, with the context that the question reads, and any weights."""
    tests = [test for each in (*asked.conditions(), goal) for test in each.tests()]
    read = {*asked.columns, *(test.column for test in tests)}
    columns = list(zip(explained.table.columns, explained.table.values.T, strict=True))
    columns += [explained.context(name) for name in explained.context_names if name in read]
    if explained.weights is not None:
        name = explained.dataset.weights_column or "(weights)"
        columns = [(column, values) for column, values in columns if column.name != name]
        columns.append((Column(name, "number"), explained.weights))
    described, values = zip(*columns, strict=True)
    return Table(described, np.column_stack(values))


class GroupComparer:
    """Some rows, to be divided in any way. Their values and plans are worked out only once."""

    def __init__(self, engine: Engine, planner: Planner, given: ExplainedRows | None) -> None:
        """``given`` is ``None`` for all of the data."""
        self._engine = engine
        self._planner = planner
        self._dataset = dataset = engine.dataset
        self._are_given = given is not None and not _is_all_of_the_data(given)
        if given is not None and self._are_given:
            self._rows = _counted(given)
        else:
            self._rows = ExplainedRows.at(dataset, weighted.present(dataset.weights, len(dataset)))
        self._explanations: Cache[Explanation] = Cache(2)
        self._plans: Cache[Plans] = Cache(2)

    def _explain(
        self, rows: ExplainedRows, all_: BoundReference, settings: Settings
    ) -> Explanation:
        return self._explanations.get(
            (rows, settings), partial(self._engine.explain, rows, all_, settings)
        )

    def _plans_of(self, missing: Ints, request: PlanRequest) -> Plans:
        def plan() -> Plans:
            return self._planner.plan(self._engine, self._rows.only(missing), request)

        return self._plans.get((missing.tobytes(), request), plan)

    def _with_ways(self, table: DisparityTable, masks: list[Mask], meets: Mask) -> DisparityTable:
        missing = np.flatnonzero(np.any(masks, axis=0) & ~meets)
        if not len(missing):
            self._planner.catalogue.levers(table.asked.changes)  # A mistake is still refused.
            return table
        plans = self._plans_of(missing, PlanRequest(table.asked.changes, table.goal))
        weights = weighted.take(self._rows.weights, missing)
        lines = [
            line.replace(ways=_ways(plans, np.flatnonzero(mask[missing]), weights))
            for line, mask in zip(table.lines, masks, strict=True)
        ]
        return table.replace(
            lines=lines,
            costs_are_proved=Status.FOUND not in plans.statuses,
            plan_terms=[screen_wording(term) for term in plans.terms],
        )

    def compare(self, asked: Grouping, meanings: Meanings) -> Disparities:
        """``meanings`` has the goal."""
        goal, rows, dataset = meanings.goal, self._rows, self._dataset
        if goal is None:
            raise InputError(NO_GOAL)
        groups = groups_of(asked, rows, dataset)
        masks = [group.mask(len(rows)) for group in groups.listed]
        meets = Selector(rows, dataset, rows).meets(goal)
        comparison = _Comparison(groups.listed, groups.versus, meets, rows.weights)
        means = group_means(self._explain, rows, BoundReference(Subspace()), Settings(), masks)
        lines = [
            GroupLine(
                name=group.name,
                levels=group.levels,
                n=len(group.positions),
                **comparison.figures(position),
                **_gap(means, position, comparison.versus),
            )
            for position, group in enumerate(groups.listed)
        ]
        given = _as_given(rows, asked, goal) if self._are_given else None
        memberships = np.sum(masks, axis=0)
        table = DisparityTable(
            asked=asked,
            meanings=meanings,
            features=means.explanation.feature_names,
            output_name=means.explanation.output_name,
            n_rows=len(rows),
            rows=None if given is None else given.fingerprint(),
            is_weighted=rows.weights is not None,
            lines=lines,
            versus=comparison.versus,
            empty=groups.empty,
            n_in_no_group=np.count_nonzero(memberships == 0),
            n_in_several=np.count_nonzero(memberships > 1),
            chosen_by_prediction=self._are_given and looks_chosen_by_prediction(rows),
        )
        if asked.changes:
            table = self._with_ways(table, masks, meets)
        frame = None if given is None else given.frame().set_axis(rows.labels)
        return Disparities(table, self._engine.setup, frame)
