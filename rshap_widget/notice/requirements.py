"""A goal's rules, as data for a template and as plain English."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rshap_widget.data.dataset import Dataset
from rshap_widget.data.selection import Selector
from rshap_widget.notice.values import InWords, OwnValues, Value, in_a_sentence
from rshap_widget.question import conditions as c
from rshap_widget.wording import joined

_OPPOSITE_PAIRS = (
    ("<", ">="),
    (">", "<="),
    ("in", "not in"),
    ("between", "outside"),
    ("missing", "known"),
)
_OPPOSITES = dict(_OPPOSITE_PAIRS) | {second: first for first, second in _OPPOSITE_PAIRS}
_AS_LISTS = {"==": "in", "!=": "not in"}
_PHRASES = {
    "<": "must be less than {}",
    "<=": "must be at most {}",
    ">": "must be more than {}",
    ">=": "must be at least {}",
    "in": "must be {}",
    "not in": "must not be {}",
    "between": "must be from {} to {}",
    "outside": "must be below {} or above {}",
    "missing": "must be left blank",
    "known": "must be known",
}
_PHRASES_FOR_DATES = _PHRASES | {
    "<": "must be before {}",
    "<=": "must be {} or earlier",
    ">": "must be after {}",
    ">=": "must be {} or later",
    "outside": "must be before {} or after {}",
}


@dataclass(frozen=True, repr=False)
class Requirement(InWords):
    """A test of one column, or else ``"all"`` or ``"any"`` of its parts."""

    relation: str
    feature: str | None = None
    label: str | None = None
    bounds: tuple[Value, ...] = ()
    parts: tuple[Requirement, ...] = ()

    def __str__(self) -> str:
        if self.parts:
            texts = [f"({part})" if part.parts else str(part) for part in self.parts]
            return joined(texts, "and" if self.relation == "all" else "or")
        return f"{self.label} {self.demand}"

    @property
    def demand(self) -> str:
        """What a test of one column asks, such as "must be at least 18 years"."""
        bounds = [in_a_sentence(bound) for bound in self.bounds]
        if self.relation in ("in", "not in"):
            bounds = [joined(bounds, "or")]
        is_date = any(bound.kind == "date" for bound in self.bounds)
        return (_PHRASES_FOR_DATES if is_date else _PHRASES)[self.relation].format(*bounds)


def _typed_bounds(test: c.Test) -> tuple[str, tuple[c.Bound, ...]]:
    if isinstance(test, c.Compare):
        return _AS_LISTS.get(test.operator, test.operator), (test.value,)
    if isinstance(test, c.Between):
        return "between", (test.low, test.high)
    if isinstance(test, c.IsIn):
        return "in", test.values
    return "missing", ()


def _of_test(test: c.Test, dataset: Dataset, own: OwnValues, *, negated: bool) -> Requirement:
    """A quantile means nothing to the reader, so it becomes a value, or the levels that pass."""
    assert test.column is not None
    column, codes = dataset[test.column]
    name, selector = column.name, Selector(dataset, dataset)
    relation, typed = _typed_bounds(test)
    has_quantile = any(isinstance(bound, c.Quantile) for bound in typed)
    cells = []
    if has_quantile and dataset.ordered(name)[0].kind == "category":
        relation = "in"
        cells = [column.cell(code) for code in np.unique(codes[selector.meets(c.checked(test))])]
    else:
        for bound in typed:
            if isinstance(bound, c.Quantile):
                cells.append(column.cell(selector.bound(column, bound)))
            else:
                cells.append(dataset.feature(name).code_of(bound))
    bounds = tuple(own.worded(name, cell, column.kind) for cell in cells)
    relation = _OPPOSITES[relation] if negated else relation
    return Requirement(relation, name, dataset.meanings.label(name), bounds)


def requirement_of(rule: c.Condition, dataset: Dataset, own: OwnValues) -> Requirement:
    """``rule`` has ``~`` only on single tests."""
    if isinstance(rule, c.Test):
        return _of_test(rule, dataset, own, negated=False)
    if isinstance(rule, c.Not):
        assert isinstance(rule.part, c.Test)
        return _of_test(rule.part, dataset, own, negated=True)
    parts = tuple(requirement_of(part, dataset, own) for part in rule.parts)
    return Requirement(rule.kind, parts=parts)


def bounds_by_column(requirement: Requirement) -> dict[str, list[Value]]:
    """The columns that a requirement reads, each with what it is held against."""
    if requirement.feature is not None:
        return {requirement.feature: list(requirement.bounds)}
    found: dict[str, list[Value]] = {}
    for part in requirement.parts:
        for name, bounds in bounds_by_column(part).items():
            found.setdefault(name, []).extend(bounds)
    return found
