"""One candidate in a ranking."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rshap_widget.question.conditions import Condition
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.utilities import Utilities
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.audit import AuditResult
from rshap_widget.results.display import Displayed, Parts
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.format_1 import SmallestChange
from rshap_widget.results.plan import Plan
from rshap_widget.results.recourse_sentences import plan_text
from rshap_widget.wording import capitalised


def as_shown(table: pd.DataFrame) -> pd.DataFrame:
    """Beside an effort, a credence is headed as the share that it is, and not as a chance."""
    return table.rename(columns={"chance": "share_enough"}) if "effort" in table else table


@dataclass(frozen=True, eq=False, repr=False)
class Entry(Displayed):
    """One candidate's explanation, and the action and reward that it leads to.

    Entries come from a ``Ranking``: ``ranking.best``, ``ranking[name]``, or a loop over it.

    Attributes
    ----------
    name : str
        The candidate's name.
    explanation : Explanation
        The values against it.
    credences : DataFrame of shape (n_actions, n_outcomes), or None
        The probability of each outcome under each action.
    action : str or None
        The action with the highest expected utility.
    chance : float
        The credence of the first outcome under that action. Under a ``Recourse``, that is the
        share of the reference whose values would be enough, and not the chance that a plan works.
    reward : float
        That action's expected utility, less its effort.
    reward_interval : tuple of float
        A 95% interval for the reward.
    eligible : bool
        Whether the candidate can win.
    n_reference : int
        The number of its rows.
    smallest_change : Plan or None
        Under a ``Recourse``, for one row: the best action's plan, if it has one and needs one.
    audit : AuditResult or None
        Under an ``Audit``.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"savings": range(100)})
    >>> explainer = rs.Explainer(lambda x: x["savings"], data)
    >>> utility = pd.DataFrame({"approved": [4], "denied": [-1]}, index=["save"])
    >>> recourse = rs.Recourse(rs.prediction >= 60, {"save": rs.Change("savings")})
    >>> entry = explainer.rank(data[:1], {}, rs.Decision(utility, recourse)).best
    >>> entry.name, entry.action, entry.chance, round(entry.reward, 4)
    ('classical', 'save', 0.4, -0.2375)
    >>> print(entry.smallest_change)
    Raise savings from 0 to 60 or more (up to 99): the goal is met (60).
    """

    name: str
    explanation: Explanation
    appraisal: Appraisal
    decision: Decision | Preference | None

    _public_names = (
        "action",
        "audit",
        "chance",
        "credences",
        "eligible",
        "explanation",
        "n_reference",
        "name",
        "reward",
        "reward_interval",
        "smallest_change",
        "to_frame",
    )

    def __post_init__(self) -> None:
        # The goal tells the explanation's reasons which way is adverse.
        if self._goal is not None:
            object.__setattr__(self, "explanation", self.explanation.toward(self._goal))

    @property
    def _goal(self) -> Condition | None:
        return None if self.decision is None else self.decision.basis.goal_condition()

    @property
    def utilities(self) -> Utilities | None:
        """The table that it was appraised by, if it has credences."""
        if self.decision is None or not self.appraisal.credences:
            return None
        return self.decision.utilities

    @property
    def credences(self) -> pd.DataFrame | None:
        """The probabilities, as actions by outcomes, or ``None`` where there are none."""
        if self.utilities is None:
            return None
        return self.utilities.frame(self.appraisal.credences)

    @property
    def action(self) -> str | None:
        """The action with the highest expected utility, or ``None`` without credences."""
        return self.appraisal.action

    @property
    def tied_actions(self) -> list[str]:
        """The best action, and any that are worth as much."""
        if self.utilities is None:
            return []
        lowest = self.reward - self.utilities.tie_margin
        expected = zip(self.utilities.actions, self.appraisal.expected, strict=False)
        return [action for action, utility in expected if utility >= lowest]

    @property
    def reward(self) -> float:
        """The best action's expected utility, or NaN. A ``Preference`` counts up from its last."""
        return np.nan if self.appraisal.reward is None else self.appraisal.reward

    @property
    def reward_interval(self) -> tuple[float, float]:
        """A 95% interval. Both ends are the reward where nothing about it is sampled."""
        if self.appraisal.reward_interval is None:
            return self.reward, self.reward
        return self.appraisal.reward_interval

    @property
    def eligible(self) -> bool:
        """Whether it can win: it has ``min_rows`` rows, a reward, and under recourse a contrast."""
        return not self.appraisal.barred

    @property
    def n_reference(self) -> int:
        """The number of reference rows: the fewest, where the explained rows differ in it."""
        return int(self.explanation.n_reference.min())

    @property
    def smallest_change(self) -> Plan | SmallestChange | None:
        """The best action's plan for one row. A review of format 1 gives the change it stored."""
        if self.appraisal.planned_action == self.action:
            return self.appraisal.plan
        return self.appraisal.smallest_change

    @property
    def effort(self) -> float:
        """What the best action's expected utility fell by, under a ``Recourse``."""
        if self.utilities is None or not self.appraisal.efforts:
            return np.nan
        return self.appraisal.efforts[self.utilities.actions.index(str(self.action))]

    @property
    def advice(self) -> str:
        """What one row can do under a ``Recourse``, in whole sentences."""
        if self.appraisal.smallest_change is not None:
            return f"For {self.action!r}, {self.appraisal.smallest_change}."
        return plan_text(self.appraisal, self.meanings)

    @property
    def meanings(self) -> Meanings:
        """The explainer's, with the decision's own goal if it has one."""
        meanings = self.explanation.meanings
        return meanings if self._goal is None else meanings.toward(self._goal)

    @property
    def audit(self) -> AuditResult | None:
        """The gap against this candidate, and the belief in it, under an ``Audit``."""
        return self.appraisal.audit

    @property
    def chance(self) -> float:
        """The credence of the first outcome under the best action, or NaN."""
        if self.utilities is None or self.action is None:
            return np.nan
        return self.appraisal.chances[self.utilities.actions.index(self.action)]

    def median_change(self, action: str | None) -> str:
        if action not in self.appraisal.median_changes:
            return ""
        return ", ".join(str(move) for move in self.appraisal.median_changes[action])

    def to_frame(self) -> pd.DataFrame:
        """Compare the actions.

        Returns
        -------
        DataFrame with n_actions rows
            The ``chance`` of the first outcome and the ``expected_utility``. A ``Recourse`` adds
            the chance's interval (``low``, ``high``) and the ``effort`` that the utility fell by.
            It is empty where there are no credences.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"age": range(100)})
        >>> explainer = rs.Explainer(lambda x: x["age"], data)
        >>> utility = pd.DataFrame({"works": [4, 0], "fails": [-4, 0]}, index=["act", "wait"])
        >>> decision = rs.Decision(utility, rs.Stated({"classical": [0.75, 0.25]}))
        >>> explainer.rank(data[:1], {}, decision).best.to_frame()
              chance  expected_utility
        act     0.75               2.0
        wait    0.75               0.0
        """
        if self.utilities is None:
            return pd.DataFrame()
        appraisal = self.appraisal
        actions = list(self.utilities.actions)
        table = pd.DataFrame({"chance": appraisal.chances}, index=actions)
        if appraisal.chance_intervals:
            table[["low", "high"]] = np.array(appraisal.chance_intervals)
        if appraisal.efforts:
            table["effort"] = appraisal.efforts
        table["expected_utility"] = appraisal.expected
        if appraisal.median_changes:
            table["median_change"] = [self.median_change(action) for action in actions]
        return table

    def _parts(self) -> Parts:
        clauses = [self.appraisal.barred, self.audit]
        notes = [f"{capitalised(str(clause))}." for clause in clauses if clause]
        if self.advice:
            notes.append(self.advice)
        return self.explanation.summary(repr(self.name)), as_shown(self.to_frame()), notes
