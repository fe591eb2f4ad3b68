"""Who met the goal, and for the rest, whether their score or one of its rules is why not."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.goal import cut_offs_of
from rshap_widget.data.rows import Predicted, Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError, Worded
from rshap_widget.question import conditions as c

_NO_GOAL = Worded(
    "A letter tells an outcome, and the explainer has no goal to judge that by. Give it one: "
    "Explainer(model, data, goal=prediction >= 0.5, outcomes=('approved', 'declined')).",
    "A letter tells an outcome, and the explainer was made without a goal to judge that by. "
    "In the notebook, make the explainer with a goal, and open the workbench again.",
)


def goal_of(dataset: Dataset) -> c.Condition:
    goal = dataset.meanings.goal
    if goal is None:
        raise InputError(_NO_GOAL)
    for test in goal.tests():
        if isinstance(test, c.Relative):
            raise InputError(
                "A letter needs a goal that is the same for everybody, "
                f"and this one asks for {dataset.meanings.in_words(test)}."
            )
    return goal


def _reads_the_score(test: c.Test) -> bool:
    return test.column is None


def _reads_a_column(test: c.Test) -> bool:
    return test.column is not None


def _asked_of(
    condition: c.Condition, is_kept: Callable[[c.Test], bool], *, negated: bool = False
) -> c.Condition | None:
    """What is still asked if all other tests come out well. ``~`` ends up on single tests.

    >>> from rshap_widget import col, prediction
    >>> print(_asked_of(~((prediction < 0.5) | (col("age") < 18)), _reads_a_column))
    not (age < 18)
    """
    if isinstance(condition, c.Not):
        return _asked_of(condition.part, is_kept, negated=not negated)
    if isinstance(condition, c.Test):
        if not is_kept(condition):
            return None
        return ~condition if negated else condition
    needs_all = isinstance(condition, c.AllOf) != negated
    asked = [_asked_of(part, is_kept, negated=negated) for part in condition.parts]
    left = [part for part in asked if part is not None]
    if not left or (not needs_all and len(left) < len(asked)):
        return None
    if len(left) == 1:
        return left[0]
    return c.AllOf(parts=c.conjuncts(*left)) if needs_all else c.AnyOf(parts=tuple(left))


def _meets(rows: Rows, dataset: Dataset, condition: c.Condition | None) -> Mask:
    if condition is None:
        return np.ones(len(rows), dtype=bool)
    return Selector(rows, dataset).meets(condition)


def _turning_points(goal: c.Condition, dataset: Dataset) -> list[float]:
    points = list(cut_offs_of(goal, dataset))
    for test in filter(_reads_the_score, goal.tests()):
        if isinstance(test, c.IsIn):
            points += map(float, test.values)
    return points


def _nearest_passing(rows: ExplainedRows, goal: c.Condition, asked: c.Condition) -> Floats:
    """For each row, the nearest score with which it would meet ``asked``, or NaN."""
    nearest = np.full(len(rows), np.nan)
    distances = np.full(len(rows), np.inf)
    for point in _turning_points(goal, rows.dataset):
        # A strict bound is met only just beside its cut-off.
        for score in (point, np.nextafter(point, np.inf), np.nextafter(point, -np.inf)):
            rescored = Predicted(rows, rows.table, np.full(len(rows), score))
            distance = np.abs(rows.auto_predictions - score)
            is_nearer = _meets(rescored, rows.dataset, asked) & (distance < distances)
            nearest[is_nearer] = score
            distances[is_nearer] = distance[is_nearer]
    return nearest


@dataclass(frozen=True, eq=False)
class Verdicts:
    met: Mask
    broken_rules: dict[c.Condition, Mask]
    """Each rule that no score makes up for, and the rows that break it."""
    score_missed: Mask
    """The rows that would miss the goal even with those rules kept."""
    needed: Floats
    """For those rows, the nearest score that would do."""

    @classmethod
    def of(cls, rows: ExplainedRows, goal: c.Condition) -> Self:
        dataset = rows.dataset
        met = _meets(rows, dataset, goal)
        rules = _asked_of(goal, _reads_a_column)
        broken_rules = {}
        if rules is not None:
            broken_rules = {rule: ~_meets(rows, dataset, rule) for rule in c.conjuncts(rules)}
        of_the_score = _asked_of(goal, _reads_the_score)
        keeps_the_rules = _meets(rows, dataset, rules)
        score_missed = ~met & (keeps_the_rules | ~_meets(rows, dataset, of_the_score))
        needed = _nearest_passing(rows, goal, goal)
        if of_the_score is not None:
            needed = np.where(keeps_the_rules, needed, _nearest_passing(rows, goal, of_the_score))
        return cls(met, broken_rules, score_missed, np.where(score_missed, needed, np.nan))

    @property
    def rules_broken(self) -> Mask:
        """Rows by rules."""
        marks = np.array(list(self.broken_rules.values()), dtype=bool)
        return marks.reshape(len(self.broken_rules), len(self.met)).T
