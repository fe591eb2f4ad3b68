"""The rules that give the probability of each outcome.

A new kind is a ``BaseCredence`` here, listed in ``Credence``; an appraiser in
``decide/appraisers.py``; and a name in the package's ``__init__.py``.
"""

import keyword
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, PrivateAttr, model_validator

from rshap_widget.errors import InputError, quoted, refuse_repeats, refuse_unknown
from rshap_widget.question.audit import Audit
from rshap_widget.question.basis import BaseCredence
from rshap_widget.question.change import Change, read_changes
from rshap_widget.question.code import bracketed, call
from rshap_widget.question.conditions import Condition, checked
from rshap_widget.question.probabilities import ProbabilityTable
from rshap_widget.question.references import Subspace, read_goal
from rshap_widget.question.utilities import Utilities
from rshap_widget.question.words import Words
from rshap_widget.wording import joined, number


def _read_changes(name: str, action: object) -> tuple[Change, ...]:
    if isinstance(action, Change):
        return (action,)
    if isinstance(action, list | tuple):
        return read_changes(action)
    raise InputError(
        f"The action {name!r} declares no change. Give a Change, a list of them, "
        "or [] for doing nothing."
    )


class Recourse(BaseCredence):
    """An action's credence is the share of reference rows whose values would reach the goal.

    Its expected utility falls by the mean cost of those moves, and its advice is its plan.

    Parameters
    ----------
    goal : condition or Subspace, optional
        What the person hopes to meet, such as ``prediction >= 0.74``. By default the explainer's.
        The first of the utility table's two outcomes is that it is reached.
    actions : dict of {str: Change or list of Change}
        What each action of the utility table changes, with ``[]`` for doing nothing. A change's
        ``cost`` is in the table's units, and ``cost=0`` makes it free.

    Attributes
    ----------
    goal : condition or None
        The goal, as one condition.
    actions : dict of {str: tuple of Change}
        Each action's changes.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"savings": [0, 1, 2, 3], "debt": [1, 0, 1, 0]})
    >>> explainer = rs.Explainer(lambda x: x["savings"] - x["debt"], data)
    >>> recourse = rs.Recourse(rs.prediction >= 1, {"save": rs.Change("savings", "up"), "wait": []})
    >>> utility = pd.DataFrame({"approved": [4, 5], "denied": [-1, 0]}, index=["save", "wait"])
    >>> best = explainer.rank(data[:1], {}, rs.Decision(utility, recourse), min_rows=1).best
    >>> best.action, best.chance
    ('save', 0.5)
    """

    kind: Literal["recourse"] = "recourse"
    goal: Condition | None
    actions: dict[str, tuple[Change, ...]]
    is_format_1: bool = False

    first_of_two_outcomes = "the goal is reached"
    _public_names = ("actions", "as_in_format_1", "goal")

    def __init__(
        self,
        goal: Condition | Subspace | None = None,
        actions: Mapping[str, Change | Iterable[Change]] | None = None,
    ) -> None:
        if not isinstance(actions, Mapping):
            raise InputError("Recourse takes its actions as actions={name: Change(...)}.")
        super().__init__(
            goal=None if goal is None else read_goal(goal),
            actions={str(name): _read_changes(name, action) for name, action in actions.items()},
        )

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.goal is not None:
            checked(self.goal)
        for name, changes in self.actions.items():
            refuse_repeats(f"feature of {name!r}", (change.feature for change in changes))
        return self

    def as_in_format_1(self) -> Self:
        """Give the same actions with the rewards that a review of format 1 holds.

        Every move is free and is scored as it stands, and a candidate may win though its rows miss
        the goal.

        Returns
        -------
        Recourse
            A new one.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> rs.Recourse(rs.prediction >= 1, {"wait": []}).as_in_format_1()
        Recourse(prediction >= 1, {'wait': []}).as_in_format_1()
        """
        return self.replace(is_format_1=True)

    def changes(self) -> list[Change]:
        """Those of every action."""
        return [change for action in self.actions.values() for change in action]

    def goal_condition(self) -> Condition | None:
        return self.goal

    def required_goal(self) -> Condition:
        if self.goal is None:
            raise InputError(
                "There is no goal for the actions to reach. Give the explainer one, as in "
                "Explainer(model, data, goal=prediction >= 0.5), or pass it to Recourse."
            )
        return self.goal

    def with_goal(self, goal: Condition | None) -> Self:
        if self.goal is not None:
            return self
        aimed = self.replace(goal=goal)
        aimed.required_goal()
        return aimed

    def columns_read(self) -> set[str | None]:
        return set() if self.goal is None else {test.column for test in self.goal.tests()}

    def check_table(self, table: Utilities) -> None:
        super().check_table(table)
        for action in table.actions:
            if action not in self.actions:
                raise InputError(
                    f"The action {action!r} declares no change. Recourse has "
                    f"{quoted(self.actions) or 'none'}: add it, with [] for doing nothing."
                )
        refuse_unknown("action, with no row of utilities,", self.actions, table.actions)

    def for_table(self, old: Utilities, new: Utilities, renamed: Mapping[str, str]) -> Self:
        known = {}
        for name, changes in self.actions.items():
            now_called = name if name in new.actions else renamed.get(name, name)
            known[now_called] = changes
        return self.replace(actions={name: known.get(name, ()) for name in new.actions})

    def depends_on_actions(self) -> bool:
        return bool(self.changes())

    def action_in_words(self, action: str, words: Words) -> str:
        if not self.actions[action]:
            return "change nothing"
        return joined([change.written(words) for change in self.actions[action]])

    def choices(self, words: Words) -> dict[str, str]:
        if self.is_format_1:
            return {"Rewards": "moves are free, and a candidate may win though it misses the goal"}
        return {}

    def hint(self, table: Utilities) -> str:
        return f"“{table.outcomes[0]}” stands for reaching the goal."

    def __repr__(self) -> str:
        actions = [
            f"{name!r}: {bracketed('[', map(repr, changes), ']')}"
            for name, changes in self.actions.items()
        ]
        code = call("Recourse", [repr(self.goal), bracketed("{", actions, "}")])
        return f"{code}.as_in_format_1()" if self.is_format_1 else code

    def __str__(self) -> str:
        goal = "the explainer's goal" if self.goal is None else self.goal
        return f"recourse toward {goal}"


class Stated(BaseCredence):
    """Probabilities typed for each candidate: one per outcome, or a table like the utilities.

    Parameters
    ----------
    probabilities : dict of {str: list, dict, Series or DataFrame}
        By candidate, probabilities that add up to 1: of shape (n_outcomes,) or
        (n_actions, n_outcomes). Labels are matched to the utility table's. A candidate that is
        left out, be it ``"classical"``, is shown but cannot win.

    Attributes
    ----------
    probabilities : dict
        By candidate. Each has its numbers in ``rows``.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"age": range(100)})
    >>> explainer = rs.Explainer(lambda x: x["age"], data)
    >>> utility = pd.DataFrame({"works": [4, 0], "fails": [-4, 0]}, index=["act", "wait"])
    >>> stated = rs.Stated({"older": [0.75, 0.25], "classical": [0.5, 0.5]})
    >>> decision = rs.Decision(utility, stated)
    >>> explainer.rank(data[:1], {"older": rs.col("age") >= 50}, decision).summary()
    "Against 'older' (50 rows), the best action is 'act', with an expected utility of 2."
    """

    kind: Literal["stated"] = "stated"
    probabilities: dict[str, ProbabilityTable]

    _public_names = ("probabilities",)

    def __init__(self, probabilities: Mapping[str, Any]) -> None:
        if not isinstance(probabilities, Mapping):
            raise InputError("Stated takes {candidate: probabilities}.")
        read = {
            str(name): ProbabilityTable.read(given, f"for {name!r}")
            for name, given in probabilities.items()
        }
        super().__init__(probabilities=read)

    def check_candidates(self, names: tuple[str, ...]) -> None:
        refuse_unknown("candidate", self.probabilities, names)

    def check_table(self, table: Utilities) -> None:
        for name, stated in self.probabilities.items():
            stated.aligned(table, f"for {name!r}")

    def depends_on_actions(self) -> bool:
        return any(stated.differs_by_action for stated in self.probabilities.values())

    def for_candidates(self, names: tuple[str, ...], sources: Mapping[str, str]) -> Self:
        """A copy or a renamed candidate has those of its source. A new one is blank."""
        carried = {}
        for name in names:
            source = sources.get(name, name)
            if source in self.probabilities:
                carried[name] = self.probabilities[source]
        return self.replace(probabilities=carried)

    def for_table(self, old: Utilities, new: Utilities, renamed: Mapping[str, str]) -> Self:
        if new.actions == old.actions and new.outcomes == old.outcomes:
            return self
        restated = {}
        for name, stated in self.probabilities.items():
            carried = stated.for_table(old, new, renamed)
            if carried is not None:
                restated[name] = carried
        return self.replace(probabilities=restated)

    def choices(self, words: Words) -> dict[str, str]:
        choices = {}
        for name, stated in self.probabilities.items():
            rows = [", ".join(number(each, 7) for each in row) for row in stated.rows]
            choices[f"Probabilities stated for {name!r}"] = "; ".join(dict.fromkeys(rows))
        return choices

    def hint(self, table: Utilities) -> str:
        return ""

    def __repr__(self) -> str:
        items = [f"{name!r}: {stated!r}" for name, stated in self.probabilities.items()]
        return bracketed("Stated({", items, "})")

    def __str__(self) -> str:
        return "stated probabilities"


class Computed(BaseCredence):
    """A function from an explanation to probabilities. Only its name is ever saved."""

    kind: Literal["computed"] = "computed"
    name: str
    _function: Callable[[Any], Any] | None = PrivateAttr(None)

    _public_names = ("function", "name")

    @classmethod
    def of(cls, function: Callable[[Any], Any]) -> Self:
        computed = cls(name=getattr(function, "__name__", type(function).__name__))
        computed._function = function
        return computed

    @property
    def function(self) -> Callable[[Any], Any] | None:
        """The function, or ``None`` in a review that was read from a file."""
        return self._function

    @property
    def is_code(self) -> bool:
        return True

    @property
    def is_runnable(self) -> bool:
        return self._function is not None

    def hint(self, table: Utilities) -> str:
        return "The probabilities come from a Python function."

    def __repr__(self) -> str:
        """The variable that is to hold the function."""
        if self.name.isidentifier() and not keyword.iskeyword(self.name):
            return self.name
        return "credence"

    def __str__(self) -> str:
        return f"the function {self.name}"


Credence: TypeAlias = Annotated[Recourse | Audit | Stated | Computed, Field(discriminator="kind")]
