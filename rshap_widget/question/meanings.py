"""What a table means to people: its features, the goal, and the words for its outcomes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from pydantic import Field

from rshap_widget.errors import InputError
from rshap_widget.question.change import Change
from rshap_widget.question.conditions import BaseCondition, Condition, Quantile, implies
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar, UserInput
from rshap_widget.question.references import Subspace, Uniform, read_goal
from rshap_widget.wording import CALENDAR_YEAR, every_digit, joined, length_of_time, with_unit

UNDESCRIBED = Feature()
_ONLY_YEARS = Feature(unit=CALENDAR_YEAR)
_IN_POINTS = Feature(unit="points")

_PLAIN_OUTCOMES = ("the goal is met", "the goal is missed")


def written_value(feature: Feature, cell: Scalar | None, *, unit: bool = True) -> str:
    """A value by its name, or else with every digit, so that it can be carried out as read."""
    if cell is None:
        return "missing"
    named = feature.name_of(cell)
    if named is not None:
        return named
    if isinstance(cell, bool | str):
        return str(cell)
    keeps_unit = unit or feature.unit == CALENDAR_YEAR
    return with_unit(every_digit(cell), feature.unit if keeps_unit else None)


def _read_features(features: object) -> dict[str, Feature]:
    if not isinstance(features, Mapping):
        raise InputError("features maps a column to its meaning: {'age': Feature('Age')}.")
    read = {}
    for name, feature in features.items():
        if not isinstance(feature, Feature | str):
            kind = type(feature).__name__
            raise InputError(f"The meaning of {name!r} is a Feature or a label, not a {kind}.")
        read[str(name)] = Feature(feature) if isinstance(feature, str) else feature
    return read


def _read_outcomes(outcomes: Any) -> tuple[str, str]:
    words = list(outcomes) if isinstance(outcomes, list | tuple) else []
    if len(words) != 2 or not all(isinstance(word, str) and word.strip() for word in words):
        raise InputError(
            "outcomes is the word for meeting the goal and the word for missing it, "
            f"such as ('approved', 'declined'), not {outcomes!r:.60}."
        )
    if words[0] == words[1]:
        raise InputError(f"Both outcomes are called {words[0]!r}.")
    return words[0], words[1]


class Meanings(UserInput):
    """With nothing said, every word is the table's own."""

    features: dict[str, Feature] = {}
    goal: Condition | None = None
    outcomes: tuple[str, str] | None = None
    in_points: bool = Field(default=False, repr=False)
    """Whether the prediction is in a scorecard's points. It follows from the explainer's scale."""

    @classmethod
    def read(cls, features: Any, goal: Any, outcomes: Any) -> "Meanings":
        return cls(
            features={} if features is None else _read_features(features),
            goal=None if goal is None else read_goal(goal),
            outcomes=None if outcomes is None else _read_outcomes(outcomes),
        )

    @property
    def described(self) -> dict[str, Feature]:
        """``features``, without those of which it is only known that they hold years."""
        return {name: each for name, each in self.features.items() if each != _ONLY_YEARS}

    @property
    def is_blank(self) -> bool:
        """Whether nothing was said."""
        return not self.features and self.goal is None and self.outcomes is None

    @property
    def of_prediction(self) -> Feature:
        return _IN_POINTS if self.in_points else UNDESCRIBED

    def of(self, name: str) -> Feature:
        """``0`` also names an array's ``x0``."""
        if name not in self.features and name.isdigit():
            name = f"x{name}"
        return self.features.get(name, UNDESCRIBED)

    def label(self, name: str) -> str:
        """A label that two columns share is followed by the column's own name."""
        label = self.of(name).label
        if not label:
            return name
        return f"{label} ({name})" if self._label_counts[label] > 1 else label

    @cached_property
    def _label_counts(self) -> Counter[str]:
        return Counter(feature.label or name for name, feature in self.features.items())

    def labels(self) -> list[tuple[str, str]]:
        """Each name that has a label, with that label."""
        return [(name, self.label(name)) for name, each in self.features.items() if each.label]

    def reason(self, name: str) -> str:
        """A feature's wording where it is given as a reason."""
        return self.of(name).reason or self.label(name)

    def value_name(self, name: str, value: Scalar) -> str | None:
        feature = self.of(name)
        return feature.name_of(feature.code_of(value))

    def with_unit(self, name: str | None, figure: str) -> str:
        feature = self.of_prediction if name is None else self.of(name)
        return with_unit(figure, feature.unit)

    def in_words(self, asked: object) -> str:
        """A condition, a change or a reference, with labels, names of codes and units."""
        if isinstance(asked, BaseCondition | Change | Quantile | Subspace | Uniform):
            return asked.written(self)
        return str(asked)

    def step_of(self, change: Change) -> Scalar | None:
        """The stated step that a plan keeps to. Values that a change lists need not."""
        lists_values = change.to is not None or change.among is not None
        return None if lists_values else self.of(change.feature).step

    def steps_in_words(self, changes: Iterable[Change]) -> str:
        """A sentence, or blank. What is proved of plans says nothing of the values in between."""
        steps = []
        for change in changes:
            name, step = change.feature, self.step_of(change)
            if isinstance(step, str):
                steps.append(f"{length_of_time(step)} for {self.label(name)}")
            elif step is not None:
                steps.append(f"{self.with_unit(name, every_digit(step))} for {self.label(name)}")
        return f"Only steps of {joined(list(dict.fromkeys(steps)))} were tried." if steps else ""

    def toward(self, goal: Condition, *, is_stricter: bool = False) -> "Meanings":
        """For a call with a goal of its own, which keeps an outcome's word only where it is true.

        ``is_stricter`` says that more than the goal is asked, so that a miss means less.
        """
        usual = goal if self.goal is None else self.goal
        reached, missed = self.outcomes or _PLAIN_OUTCOMES
        plainly_reached, plainly_missed = _PLAIN_OUTCOMES
        if not implies(goal, usual):
            reached = plainly_reached
        if is_stricter or not implies(usual, goal):
            missed = plainly_missed
        return self.replace(goal=goal, outcomes=(reached, missed))

    def outcome(self, *, met: bool) -> str:
        reached, missed = self.outcomes or _PLAIN_OUTCOMES
        return reached if met else missed
