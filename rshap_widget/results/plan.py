"""One plan, as plain data and as a sentence."""

from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd

from rshap_widget.question.change import Change
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Frozen, PublicFrozen, Scalar
from rshap_widget.question.meanings import written_value
from rshap_widget.question.references import Subspace
from rshap_widget.table.column import Kind
from rshap_widget.wording import (
    abridged,
    beside,
    capitalised,
    digits_to_tell_apart,
    is_written_in_front,
    joined,
    length_of_time,
    readable,
    rounded,
)

_OTHERS_SHOWN = 6
_VERBS = {"up": "raise", "down": "lower", None: "change"}
# What else would do, and how far: for amounts, for dates, and for levels.
_BEYOND = {
    "up": {"date": ("later", "up to"), "category": ("higher", "up to")},
    "down": {"date": ("earlier", "back to"), "category": ("lower", "down to")},
}
_BEYOND_AMOUNTS = {"up": ("more", "up to"), "down": ("less", "down to")}


class Move(Frozen):
    """A change in one feature, or in one category that is held as flags."""

    feature: str
    meaning: Feature
    kind: Kind
    before: Scalar | None
    after: Scalar | None
    direction: Literal["up", "down"] | None = None
    ends: tuple[Scalar, Scalar] | None = None
    """The lowest and highest value of the region, if that is a range."""
    others: tuple[Scalar, ...] = ()
    """If it is not, its other values."""
    flags: dict[str, Scalar] = {}
    """For a one-hot group, the columns that change."""

    @property
    def label(self) -> str:
        return self.meaning.label or self.feature

    def new_values(self) -> dict[str, Any]:
        if self.flags:
            return dict(self.flags)
        if self.kind == "date":
            return {self.feature: pd.Timestamp(self.after)}
        if self.kind == "duration":
            return {self.feature: pd.Timedelta(self.after)}
        return {self.feature: self.after}

    def written(self, value: Scalar | None, *, again: bool = False) -> str:
        """``again`` says that the unit has just been read."""
        if self.kind == "duration" and value is not None:
            return length_of_time(value)
        keeps_unit = not again or is_written_in_front(self.meaning.unit) or self.meaning.unit == "%"
        text = written_value(self.meaning, value, unit=keeps_unit)
        is_name = isinstance(value, str) or (value is not None and self.meaning.name_of(value))
        # Unquoted, "from under 100 to 100 to 500" could be read in two ways.
        return f"“{text}”" if is_name and " " in text else text

    def _leeway(self) -> str:
        if self.others:
            others = [self.written(each, again=True) for each in self.others]
            return f" (or {joined(abridged(others, _OTHERS_SHOWN), 'or')})"
        if self.ends is None or self.ends[0] == self.ends[1]:
            return ""
        low, high = (self.written(end, again=True) for end in self.ends)
        if self.direction is None:
            return f" (or anything from {low} to {high})"
        beyond, as_far_as = _BEYOND[self.direction].get(self.kind, _BEYOND_AMOUNTS[self.direction])
        return f" or {beyond} ({as_far_as} {high if self.direction == 'up' else low})"

    def __str__(self) -> str:
        if self.before is None:
            return f"set {self.label} to {self.written(self.after)}{self._leeway()}"
        verb = "move" if self.kind == "date" else _VERBS[self.direction]
        own = readable(self.before, [self.after]) if isinstance(self.before, float) else self.before
        before = self.written(own)
        after = self.written(self.after, again=self.meaning.name_of(self.before) is None)
        return f"{verb} {self.label} from {before} to {after}{self._leeway()}"

    def as_consequence(self) -> str:
        """Nobody has to carry this out, so it is rounded."""
        before, after = self.before, self.after
        if isinstance(before, float) and isinstance(after, float):
            digits = max(4, digits_to_tell_apart(before, [after]))
            before, after = rounded(before, digits), rounded(after, digits)
        return f"{self.label} from {self.written(before)} to {self.written(after)}"


def instruction(moves: Sequence[Move]) -> str:
    """What to do, with no full stop."""
    return capitalised(joined([str(move) for move in moves]))


def what_a_cost_means(changes: Sequence[Change]) -> str:
    are_stated = [change.cost is not None for change in changes]
    if all(are_stated):
        return "Costs are in the units that were stated for the changes."
    default = "moving a feature past 10% of the rows costs 0.1, and a switch of category 0.5."
    if any(are_stated):
        return f"Where no cost was stated, {default}"
    return f"A cost says how far a plan goes: {default}"


class Plan(PublicFrozen):
    """New values that reach the goal, as the model itself has scored them.

    ``str(plan)`` is a sentence. Its numbers are the very ones that were scored.

    Attributes
    ----------
    changes : dict
        What the person does: each column's new value.
    follows : dict
        The new values of the columns that follow from that, by a formula or a causal graph.
    cost : float
        The sum of the changes' costs.
    prediction : float
        With the plan carried out, on the scale of the goal.
    prediction_alone : float or None
        Under ``Causal``, the prediction if nothing downstream responded.
    region : Subspace
        The plan widened to a box in the changed features. With the person's other values, the goal
        holds throughout it.
    support : int
        How many rows of the data lie in the region and meet the goal.
    is_cheapest : bool
        Whether it is proved that no other plan could stand in its place for less.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"income": [1, 2, 3, 6], "debt": [4, 2, 2, 0]})
    >>> explainer = rs.Explainer(lambda x: 2 * x["income"] - x["debt"], data)
    >>> [plan] = explainer.plan(data.loc[1], ["income"], rs.prediction >= 5)[0]
    >>> plan.changes, plan.prediction, plan.support
    ({'income': 4}, 6.0, 1)
    >>> print(plan.region)
    4 ≤ income ≤ 6
    """

    moves: tuple[Move, ...]
    consequences: tuple[Move, ...]
    cost: float
    prediction: float
    prediction_alone: float | None
    region: Subspace
    support: int
    is_cheapest: bool
    outcome: str
    cut_offs: tuple[float, ...]
    in_points: bool = False

    _public_names = (
        "changes",
        "cost",
        "follows",
        "is_cheapest",
        "prediction",
        "prediction_alone",
        "region",
        "support",
    )

    @property
    def changes(self) -> dict[str, Any]:
        """What the person does: each column's new value."""
        return {name: new for move in self.moves for name, new in move.new_values().items()}

    @property
    def follows(self) -> dict[str, Any]:
        """The new values of the columns that follow, by a formula or a causal graph."""
        return {name: new for move in self.consequences for name, new in move.new_values().items()}

    def written(self, prediction: float) -> str:
        """A prediction, as this plan's sentence writes it."""
        return beside(prediction, self.cut_offs, in_points=self.in_points)

    def _what_follows(self) -> str:
        if not self.consequences:
            return ""
        listed = joined([move.as_consequence() for move in self.consequences])
        is_certain = all(move.meaning.formula is not None for move in self.consequences)
        if self.prediction_alone is None or (
            is_certain and self.prediction_alone == self.prediction
        ):
            return f" That takes {listed}."
        alone = self.written(self.prediction_alone)
        return f" That is expected to take {listed}; the change alone gives {alone}."

    def __str__(self) -> str:
        result = f"{self.outcome} ({self.written(self.prediction)})"
        return f"{instruction(self.moves) or 'Change nothing'}: {result}.{self._what_follows()}"

    def __repr__(self) -> str:
        return f"<Plan: {self}>"
