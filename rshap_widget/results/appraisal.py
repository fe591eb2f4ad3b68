"""What one candidate is worth to a person, as plain data."""

from typing import Literal, TypeAlias

from rshap_widget.question.frozen import Frozen
from rshap_widget.results.audit import AuditResult
from rshap_widget.results.format_1 import SmallestChange, StoredMove
from rshap_widget.results.plan import Plan

PlanStatus: TypeAlias = Literal["met", "optimal", "found", "impossible", "not found"]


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
