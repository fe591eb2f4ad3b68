"""What one candidate is worth to a person, as plain data."""

from typing import Literal, TypeAlias

from rshap_widget.question.frozen import Frozen, PublicFrozen
from rshap_widget.results.format_1 import SmallestChange, StoredMove
from rshap_widget.results.plan import Plan
from rshap_widget.wording import number, percent

Finding: TypeAlias = Literal["material", "immaterial", "inconclusive"]
PlanStatus: TypeAlias = Literal["met", "optimal", "found", "impossible", "not found"]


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
    efforts: tuple[float, ...] = ()
    """Under a ``Recourse``, the mean cost of each action's moves."""
    expected: tuple[float, ...] = ()
    action: str | None = None
    reward: float | None = None
    reward_interval: tuple[float, float] | None = None
    statuses: dict[str, PlanStatus] = {}
    """For one row: that of the best action's plan, and of the next, until one has a plan."""
    plan: Plan | None = None
    median_changes: dict[str, tuple[StoredMove, ...]] = {}
    """Only format 1 has these."""
    smallest_change: SmallestChange | None = None
    """Only format 1 has this."""
    audit: AuditResult | None = None
    barred: str = ""
    """Why the candidate cannot win, if it cannot."""

    @property
    def planned_action(self) -> str | None:
        """The action that ``plan`` belongs to: the best of those that have one."""
        planned = (name for name, each in self.statuses.items() if each in ("optimal", "found"))
        return next(planned, None)

    @property
    def lacks_plan(self) -> bool:
        """Whether the best action was planned, and cannot be seen to reach the goal."""
        return self.statuses.get(str(self.action)) in ("impossible", "not found")

    @property
    def chances(self) -> list[float]:
        """For each action, the probability of the first outcome."""
        return [first for first, *_ in self.credences]
