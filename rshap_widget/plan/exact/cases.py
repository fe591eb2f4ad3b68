"""A goal as alternatives, each of which only bounds predictions and tests single columns."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import PREDICTION
from rshap_widget.data.selection import Selector
from rshap_widget.question import conditions as c

_MOST_ALTERNATIVES = 256


class TooIntricateError(Exception):
    """The question is beyond the exact search, which says why."""


class Bound(NamedTuple):
    """On one model's prediction."""

    model: int
    operator: c.Operator
    value: float

    @property
    def is_lower(self) -> bool:
        return self.operator in (">", ">=")

    def holds(self, prediction: float) -> bool:
        return bool(c.OPERATORS[self.operator](prediction, self.value))


class Rule(NamedTuple):
    test: c.Test
    wanted: bool


Alternative = tuple[Bound | Rule, ...]
"""All of these."""


def _any_of(parts: Iterable[list[Alternative]]) -> list[Alternative]:
    return [alternative for part in parts for alternative in part]


def _all_of(parts: Iterable[list[Alternative]]) -> list[Alternative]:
    listed = list(parts)
    if np.prod([float(len(part)) for part in listed]) > _MOST_ALTERNATIVES:
        raise TooIntricateError("the goal has too many alternatives")
    joined = (tuple(dict.fromkeys(sum(chosen, ()))) for chosen in product(*listed))
    return list(dict.fromkeys(joined))


def _ranges(test: c.Test, dataset: Dataset) -> list[list[tuple[c.Operator, float]]]:
    """A test of the prediction, as ranges of which any will do."""

    def value(bound: c.Bound) -> float:
        return Selector(dataset, dataset).bound(PREDICTION, bound)

    match test:
        case c.Compare(operator="=="):
            return [[(">=", value(test.value)), ("<=", value(test.value))]]
        case c.Compare(operator="!="):
            return [[("<", value(test.value))], [(">", value(test.value))]]
        case c.Compare():
            return [[(test.operator, value(test.value))]]
        case c.Between():
            return [[(">=", value(test.low)), ("<=", value(test.high))]]
        case c.IsIn():
            return [[(">=", value(each)), ("<=", value(each))] for each in test.values]
        case c.IsNa():
            return []
    raise TooIntricateError("the goal compares the prediction with the row's own")


def _alternatives(
    condition: c.Condition, model: int, dataset: Dataset, *, wanted: bool
) -> list[Alternative]:
    if isinstance(condition, c.Not):
        return _alternatives(condition.part, model, dataset, wanted=not wanted)
    if isinstance(condition, c.AllOf | c.AnyOf):
        parts = [_alternatives(part, model, dataset, wanted=wanted) for part in condition.parts]
        needs_all = isinstance(condition, c.AllOf) == wanted
        return _all_of(parts) if needs_all else _any_of(parts)
    if condition.column is not None:
        return [(Rule(condition, wanted),)]
    ranges = _ranges(condition, dataset)
    if wanted:
        return [tuple(Bound(model, *end) for end in ends) for ends in ranges]
    return _all_of(
        [(Bound(model, c.OPPOSITES[sign], value),) for sign, value in ends] for ends in ranges
    )


def ways_to_meet(goal: c.Condition, models: int, dataset: Dataset) -> list[Alternative]:
    """Under all of the models."""
    return _all_of(_alternatives(goal, model, dataset, wanted=True) for model in range(models))


def ways_to_miss(goal: c.Condition, models: int, dataset: Dataset) -> list[Alternative]:
    """Under any of the models."""
    ways = _any_of(_alternatives(goal, model, dataset, wanted=False) for model in range(models))
    return list(dict.fromkeys(ways))
