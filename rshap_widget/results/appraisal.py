"""What one candidate is worth to a person, as plain data."""

from typing import Literal, TypeAlias

from rshap_widget.question.frozen import Frozen, PublicFrozen, Scalar
from rshap_widget.wording import joined, number, percent

Finding: TypeAlias = Literal["material", "immaterial", "inconclusive"]


def _written(value: Scalar) -> str:
    if isinstance(value, bool | str):
        return str(value)
    return number(value, 7)


class Move(PublicFrozen):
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
    """The smallest change found for an action that the model confirms to reach the goal.

    Attributes
    ----------
    found : bool
        Whether any change within the range of the data was found to work.
    moves : tuple of Move
        One for each feature that changes.
    prediction : float or None
        The model's output after the change, on the scale that conditions use.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> study = rs.studies.diabetes()
    >>> ranking = rs.Explainer(study.model, study.data).rank(study.rows, {}, study.decision)
    >>> ranking.best.smallest_change.found
    True
    """

    found: bool
    moves: tuple[Move, ...] = ()
    prediction: float | None = None

    _public_names = ("found", "moves", "prediction")

    def __str__(self) -> str:
        if self.prediction is None:
            return "no change that this action allows was found to reach the goal"
        if not self.moves:
            return "the goal is reached with no change"
        moves = joined([str(move) for move in self.moves])
        return f"the smallest change found is {moves}, which gives {number(self.prediction, 4)}"


class AuditResult(PublicFrozen):
    """What an audit finds against one candidate.

    Attributes
    ----------
    gap : float
        The mean in ``group`` less that in ``versus``: of the feature's value, or for a context
        column, of the prediction.
    gap_interval : tuple of float
        A 95% interval for the gap.
    split : dict of {str: float}
        The gap between the two sides in each feature's value.
    credence : float
        The belief that the gap is past ``materiality``.
    finding : {"material", "immaterial", "inconclusive"}
        Material from a credence of 0.95, and immaterial up to 0.05.
    break_even : float or None
        The belief, nearest to the credence, at which the best action changes.
    sizes : tuple of int
        The number of rows in ``group`` and in ``versus``.
    fixed : bool
        Whether the gap is the same against every reference.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"sex": [0, 1] * 20, "income": range(40)})
    >>> explainer = rs.Explainer(lambda x: x["income"] + 3 * x["sex"], data)
    >>> stakes = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "do not sue"])
    >>> audit = rs.Decision(stakes, rs.Audit("sex", 1, materiality=2))
    >>> result = explainer.rank(data, {}, audit).best.audit
    >>> result.finding, result.sizes
    ('material', (20, 20))
    """

    gap: float
    gap_interval: tuple[float, float]
    split: dict[str, float]
    credence: float
    finding: Finding
    break_even: float | None
    sizes: tuple[int, int]
    fixed: bool

    _public_names = (
        "break_even",
        "credence",
        "finding",
        "fixed",
        "gap",
        "gap_interval",
        "sizes",
        "split",
    )

    def __str__(self) -> str:
        low, high = (number(end) for end in self.gap_interval)
        turn = ""
        if self.break_even is not None:
            turn = f"; the best action changes at {percent(self.break_even)}"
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

    @property
    def chances(self) -> list[float]:
        """For each action, the probability of the first outcome."""
        return [first for first, *_ in self.credences]
