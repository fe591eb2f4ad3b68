"""What one candidate is worth to a person, as plain data."""

from typing import Literal, TypeAlias

from rshap_widget.question.frozen import Frozen, Scalar
from rshap_widget.wording import joined, number, percent

Finding: TypeAlias = Literal["material", "immaterial", "inconclusive"]


class Move(Frozen):
    """A change in one feature. ``before`` is ``None`` for a gap, or for several rows."""

    feature: str
    before: Scalar | None
    after: Scalar | None
    size: float | None
    """The signed size in the feature's units (days for dates), or ``None`` for a category."""

    def __str__(self) -> str:
        def written(value: Scalar | None) -> str:
            return number(value, 7) if type(value) in (int, float) else str(value)  # type: ignore[arg-type]

        if self.after is None and self.size:
            return f"{self.feature} {number(self.size, signed=True)}"
        if self.after is None or self.size == 0 or self.before == self.after:
            return f"{self.feature} unchanged"
        start = "" if self.before is None else f" from {written(self.before)}"
        return f"{self.feature}{start} to {written(self.after)}"


class SmallestChange(Frozen):
    """The smallest change found for an action that the model confirms to reach the goal."""

    found: bool
    moves: tuple[Move, ...] = ()
    prediction: float | None = None

    def __str__(self) -> str:
        if self.prediction is None:
            return "no change that this action allows was found to reach the goal"
        if not self.moves:
            return "the goal is reached with no change"
        moves = joined([str(move) for move in self.moves])
        return f"the smallest change found is {moves}, which gives {number(self.prediction, 4)}"


class AuditResult(Frozen):
    gap: float
    gap_interval: tuple[float, float]
    split: dict[str, float]
    """The gap between the two sides in each feature's value."""
    credence: float
    finding: Finding
    break_even: float | None
    """The belief, nearest to the credence, at which the best action changes."""
    sizes: tuple[int, int]
    fixed: bool
    """Whether the gap is the same against every reference."""

    def __str__(self) -> str:
        low, high = (number(end) for end in self.gap_interval)
        turn = (
            ""
            if self.break_even is None
            else f"; the best action changes at {percent(self.break_even)}"
        )
        return (
            f"the gap is {number(self.gap)} ({low} to {high}), "
            f"and the belief that it is material {percent(self.credence)}{turn}"
        )


class Appraisal(Frozen):
    credences: tuple[tuple[float, ...], ...] = ()
    chance_intervals: tuple[tuple[float, float], ...] = ()
    """For each action, a 95% interval for the probability of the first outcome."""
    expected: tuple[float, ...] = ()
    action: str | None = None
    reward: float | None = None
    reward_interval: tuple[float, float] | None = None
    median_changes: dict[str, tuple[Move, ...]] = {}
    smallest_change: SmallestChange | None = None
    audit: AuditResult | None = None
    barred: str = ""
    """Why the candidate cannot win, if it cannot."""
