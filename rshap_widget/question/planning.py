"""What is asked of ``plan``: as a workbench edits it, and as a result remembers it."""

from collections.abc import Collection
from typing import Self

from pydantic import Field, model_validator

from rshap_widget import limits
from rshap_widget.errors import refuse_repeats
from rshap_widget.question.change import Change
from rshap_widget.question.conditions import Condition
from rshap_widget.question.credences import Recourse
from rshap_widget.question.frozen import Frozen, UserInput
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.question import Question
from rshap_widget.question.value_functions import ValueFunction


class Planning(UserInput):
    """What may change, and toward what."""

    changes: tuple[Change, ...] = ()
    set_aside: tuple[Change, ...] = ()
    """The limits and costs of features that may no longer change, for when they may again."""
    goal: Condition | None = None
    """Where the plans have a goal of their own."""
    k: int = Field(3, ge=1)
    max_changes: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        limits.ALTERNATIVES.check(self.k)
        features = [change.feature for change in (*self.changes, *self.set_aside)]
        refuse_repeats("changed feature", features)
        return self

    @classmethod
    def of(cls, question: Question) -> Self:
        """What a recourse's actions allow. Of two that change one feature, the first counts."""
        if not isinstance(question.basis, Recourse):
            return cls()
        changes: dict[str, Change] = {}
        for change in question.basis.changes():
            changes.setdefault(change.feature, change)
        return cls(changes=tuple(changes.values()))

    def choices(self, words: Meanings) -> dict[str, str]:
        """In words, for a report and a diff."""
        listed = {
            f"Change to {words.label(change.feature)}": words.in_words(change)
            for change in self.changes
        }
        if self.goal is not None:
            listed["Goal of the plans"] = words.in_words(self.goal)
        listed["Plans to list"] = str(self.k)
        if self.max_changes is not None:
            listed["Most changes in a plan"] = str(self.max_changes)
        return listed

    def change_of(self, feature: str) -> Change:
        """With the limits that it has, or last had."""
        for change in (*self.changes, *self.set_aside):
            if change.feature == feature:
                return change
        return Change(feature)

    def allowing(self, changes: Collection[Change]) -> Self:
        """Each takes the place of any that its feature had."""
        new = {change.feature: change for change in changes}
        allowed = {change.feature: change for change in self.changes} | new
        set_aside = [change for change in self.set_aside if change.feature not in new]
        return self.replace(changes=tuple(allowed.values()), set_aside=set_aside)

    def forbidding(self, features: Collection[str]) -> Self:
        kept = []
        set_aside = list(self.set_aside)
        for change in self.changes:
            if change.feature not in features:
                kept.append(change)
            elif change != Change(change.feature):
                set_aside.append(change)
        return self.replace(changes=kept, set_aside=set_aside)


class PlanQuestion(Frozen):
    """All that ``plan`` was asked, apart from the rows."""

    changes: tuple[Change, ...]
    goal: Condition
    k: int
    max_changes: int | None
    value_function: ValueFunction
    effort: float
    further_models: int
    """How many models ``also`` named. No file holds them."""

    def as_planning(self) -> Planning:
        return Planning(
            changes=self.changes, goal=self.goal, k=self.k, max_changes=self.max_changes
        )
