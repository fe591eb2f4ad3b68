"""What is asked of ``disparities``: the groups, the comparison group, and what may change."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import pandas as pd
from pydantic import Field, model_validator

from rshap_widget import limits
from rshap_widget.errors import InputError, refuse_repeats
from rshap_widget.question.change import Change, read_some_changes
from rshap_widget.question.conditions import BaseCondition, Condition, checked
from rshap_widget.question.frozen import Scalar, UserInput, scalar
from rshap_widget.question.meanings import Meanings
from rshap_widget.wording import joined

Levels = tuple[Scalar | None, ...]
"""A group's value in each column, with ``None`` for a missing one. Or else its name."""

MISSING = "(missing)"
"""The level that stands for a missing value, among the labels of a table."""

_FORMS = "by is a column's name, a list of them, or {name: condition}"


class NamedGroup(UserInput):
    name: str = Field(min_length=1)
    condition: Condition


def _read_by(by: Any) -> dict[str, Any]:
    if isinstance(by, BaseCondition):
        by = {str(by): by}
    if isinstance(by, Mapping):
        named = [NamedGroup(name=str(name), condition=checked(each)) for name, each in by.items()]
        return {"named": named}
    if isinstance(by, set | frozenset):
        by = sorted(by, key=str)
    if isinstance(by, str | Integral):
        by = [by]
    if not isinstance(by, list | tuple | pd.Index):
        raise InputError(
            f"{_FORMS}, not a {type(by).__name__}. "
            "For a column that the model does not see, give the explainer context=."
        )
    for name in by:
        if not isinstance(name, str | Integral):
            raise InputError(f"{_FORMS}, and this list holds a {type(name).__name__}.")
    return {"columns": [str(name) for name in by]}


def read_levels(given: Any) -> Levels:
    """A name, a level, or a tuple of levels."""
    levels: Iterable[Any] = given if isinstance(given, tuple | list) else [given]
    return tuple(None if pd.isna(level) is True else scalar(level) for level in levels)


def find_group(wanted: Levels, groups: Sequence[tuple[str, Levels]]) -> int | None:
    """The position, among each group's name and levels, of the one that ``wanted`` spells."""
    for position, (_, levels) in enumerate(groups):
        if wanted == levels:
            return position
    for position, (name, levels) in enumerate(groups):
        as_labelled = tuple(MISSING if level is None else level for level in levels)
        if wanted in (as_labelled, (name,)):
            return position
    return None


def _read_versus(versus: Any) -> Condition | Levels | None:
    if versus is None:
        return None
    if isinstance(versus, BaseCondition):
        return checked(versus)
    return read_levels(versus)


class Grouping(UserInput):
    """The groups are the levels of ``columns`` and their intersections, or else ``named``."""

    columns: tuple[str, ...] = ()
    named: tuple[NamedGroup, ...] = ()
    versus: Condition | Levels | None = None
    """By default the group that is best off."""
    changes: tuple[Change, ...] = ()

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if bool(self.columns) == bool(self.named):
            raise InputError(f"{_FORMS}, and cannot be empty.")
        refuse_repeats("column", self.columns)
        refuse_repeats("group", [group.name for group in self.named])
        limits.GROUPS.check(len(self.named))
        return self

    @classmethod
    def read(cls, by: Any, versus: Any, changes: Any) -> Self:
        allowed = () if changes is None else read_some_changes(changes)
        return cls(**_read_by(by), versus=_read_versus(versus), changes=allowed)

    def conditions(self) -> list[Condition]:
        listed = [group.condition for group in self.named]
        if isinstance(self.versus, BaseCondition):
            listed.append(self.versus)
        return listed

    def by_name(self, levels: Levels, words: Meanings) -> Levels:
        """With each code that has a name replaced by that."""
        if len(levels) != len(self.columns):
            return levels
        return tuple(
            None if level is None else words.value_name(column, level) or level
            for column, level in zip(self.columns, levels, strict=True)
        )

    def columns_in_words(self, words: Meanings) -> str:
        return joined([words.label(name) for name in self.columns])

    def _versus_in_words(self, words: Meanings) -> str:
        if self.versus is None:
            return "the best off"
        if isinstance(self.versus, BaseCondition):
            return words.in_words(self.versus)
        levels = self.by_name(self.versus, words)
        return ", ".join(MISSING if level is None else str(level) for level in levels)

    def choices(self, words: Meanings) -> dict[str, str]:
        """In words, for a report and a diff."""
        listed = {f"The group “{each.name}”": words.in_words(each.condition) for each in self.named}
        if self.columns:
            listed["Groups by"] = self.columns_in_words(words)
        listed["Groups are compared with"] = self._versus_in_words(words)
        if self.changes:
            listed["What groups may change"] = "; ".join(map(words.in_words, self.changes))
        return listed
