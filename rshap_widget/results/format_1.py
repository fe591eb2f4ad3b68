"""The changes that a review of format 1 holds, and the sentences that it was signed with."""

from rshap_widget.question.credences import Recourse
from rshap_widget.question.frozen import PublicFrozen, Scalar
from rshap_widget.wording import joined, number, percent


def _written(value: Scalar) -> str:
    if isinstance(value, bool | str):
        return str(value)
    return number(value, 7)


class StoredMove(PublicFrozen):
    """A change in one feature.

    Attributes
    ----------
    feature : str
        The column.
    before, after : scalar or None
        Its values. ``before`` is ``None`` for a missing value, or for several rows.
    size : float or None
        The signed size in the feature's units (days for dates), or ``None`` for a category.
    """

    feature: str
    before: Scalar | None
    after: Scalar | None
    size: float | None

    _public_names = ("after", "before", "feature", "size")

    def __str__(self) -> str:
        if self.after is None and self.size:
            return f"{self.feature} {number(self.size, signed=True)}"
        if self.after is None or self.size == 0 or self.before == self.after:
            return f"{self.feature} unchanged"
        start = "" if self.before is None else f" from {_written(self.before)}"
        return f"{self.feature}{start} to {_written(self.after)}"


class SmallestChange(PublicFrozen):
    """The smallest change that a review of format 1 holds, where later ones hold a ``Plan``.

    Attributes
    ----------
    found : bool
        Whether any change within the range of the data was found to work.
    moves : tuple of StoredMove
        One for each feature that changes.
    prediction : float or None
        The model's output after the change, on the scale that conditions use.
    """

    found: bool
    moves: tuple[StoredMove, ...] = ()
    prediction: float | None = None

    _public_names = ("found", "moves", "prediction")

    def __str__(self) -> str:
        if self.prediction is None:
            return "no change that this action allows was found to reach the goal"
        if not self.moves:
            return "the goal is reached with no change"
        moves = joined([str(move) for move in self.moves])
        return f"the smallest change found is {moves}, which gives {number(self.prediction, 4)}"


def headline(against: str, recourse: Recourse, action: str, chance: float, median: str) -> str:
    advice = f"Against {against}, the best action is {action!r}"
    if chance == 0:
        follows_rows = any(change.to is None for change in recourse.actions[action])
        limit = " with their values" if follows_rows else ""
        return f"{advice}, but it never reaches the goal{limit}."
    typical = f" (median change: {median})" if median else ""
    return f"{advice}, which reaches the goal {percent(chance)} of the time{typical}."
