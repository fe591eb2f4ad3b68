"""A box of choices as conditions on the table's own columns."""

import operator
from collections.abc import Sequence
from functools import reduce

from rshap_widget.plan.axes import Flags
from rshap_widget.plan.lever import Lever
from rshap_widget.plan.widening import Box
from rshap_widget.question.conditions import Condition
from rshap_widget.question.references import Subspace
from rshap_widget.question.terms import col


def _at_level(axis: Flags, flags: Sequence[float]) -> Condition:
    if any(flags):
        return col(axis.columns[list(flags).index(1)]) == 1
    return reduce(operator.and_, [col(name) == 0 for name in axis.columns])


def _within(lever: Lever, side: Sequence[int]) -> Condition:
    axis = lever.axis
    if isinstance(axis, Flags):
        return reduce(operator.or_, [_at_level(axis, lever.values[each].tolist()) for each in side])
    if len(side) == 1:
        return col(axis.name) == lever.cell(side[0])
    if lever.is_continuous:
        return col(axis.name).between(lever.cell(side[0]), lever.cell(side[-1]))
    return col(axis.name).isin([lever.cell(choice) for choice in side])


def region_of(levers: Sequence[Lever], box: Box) -> Subspace:
    return Subspace(*(_within(levers[index], side) for index, side in box.items()))
