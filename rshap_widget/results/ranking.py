"""Candidates in order of their reward, and what that means for the person."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rshap_widget.errors import InputError, quoted, unknown
from rshap_widget.question.credences import Audit, Recourse
from rshap_widget.question.decision import Decision, Preference, goal_of
from rshap_widget.question.question import Question
from rshap_widget.results import display
from rshap_widget.results.appraisal import Appraisal, AuditResult, Finding, SmallestChange
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import counted, joined, number, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class UnknownCandidateError(InputError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True, eq=False, repr=False)
class Entry:
    """One candidate's explanation, and the action and reward that it leads to."""

    name: str
    explanation: Explanation
    appraisal: Appraisal
    decision: Decision | Preference | None

    def __post_init__(self) -> None:
        # The goal tells the explanation's reasons which way is adverse.
        if (goal := goal_of(self.decision)) is not None:
            object.__setattr__(self, "explanation", self.explanation.toward(goal))

    @property
    def credences(self) -> pd.DataFrame | None:
        """Actions by outcomes."""
        if not isinstance(self.decision, Decision) or not self.appraisal.credences:
            return None
        return self.decision.table.frame(self.appraisal.credences)

    @property
    def action(self) -> str | None:
        return self.appraisal.action

    @property
    def reward(self) -> float:
        return np.nan if self.appraisal.reward is None else self.appraisal.reward

    @property
    def reward_interval(self) -> tuple[float, float]:
        """95%. Both ends are the reward where nothing about it is sampled."""
        return self.appraisal.reward_interval or (self.reward, self.reward)

    @property
    def eligible(self) -> bool:
        return not self.appraisal.barred

    @property
    def n_reference(self) -> int:
        return int(self.explanation.n_reference.min())

    @property
    def smallest_change(self) -> SmallestChange | None:
        """For the best action of a recourse decision about one row."""
        return self.appraisal.smallest_change

    @property
    def audit(self) -> AuditResult | None:
        return self.appraisal.audit

    @property
    def chance(self) -> float:
        """The probability of the first outcome under the best action."""
        if not isinstance(self.decision, Decision) or self.action is None:
            return np.nan
        return self.appraisal.credences[self.decision.table.actions.index(self.action)][0]

    def median_change(self, action: str | None) -> str:
        return ", ".join(map(str, self.appraisal.median_changes.get(action or "", ())))

    def to_frame(self) -> pd.DataFrame:
        """Each action's chance of the first outcome, its expected utility and its median change."""
        appraisal = self.appraisal
        if not isinstance(self.decision, Decision) or not appraisal.credences:
            return pd.DataFrame()
        actions = list(self.decision.table.actions)
        table = pd.DataFrame({"chance": [line[0] for line in appraisal.credences]}, index=actions)
        if appraisal.chance_intervals:
            table[["low", "high"]] = np.array(appraisal.chance_intervals)
        table["expected_utility"] = appraisal.expected
        if appraisal.median_changes:
            table["median_change"] = [self.median_change(action) for action in actions]
        return table

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        notes = [self.appraisal.barred, self.smallest_change, self.audit]
        sentences = [f"{str(note)[0].upper()}{str(note)[1:]}." for note in notes if note]
        return self.explanation.summary(repr(self.name)), self.to_frame(), sentences

    def __repr__(self) -> str:
        return display.as_text(*self._display())

    def _repr_html_(self) -> str:
        return display.as_html(*self._display())


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """The result of Algorithm 1. Iterating gives the entries, best first."""

    entries: tuple[Entry, ...]
    failed: dict[str, str]
    """The candidates that gave no explanation, and why."""
    inquiry: Question
    """Everything that was asked, with every candidate tried."""

    def __getitem__(self, name: str) -> Entry:
        for entry in self.entries:
            if entry.name == name:
                return entry
        if name in self.failed:
            raise UnknownCandidateError(f"The candidate {name!r} failed. {self.failed[name]}")
        raise UnknownCandidateError(str(unknown("candidate", name, [e.name for e in self.entries])))

    def __contains__(self, name: object) -> bool:
        return any(entry.name == name for entry in self.entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def best(self) -> Entry:
        return self.entries[0]

    @property
    def _contenders(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.eligible] or [self.best]

    @property
    def is_clear(self) -> bool:
        """Whether the winner's interval lies wholly above the runner-up's."""
        best, *others = self._contenders
        return not others or best.reward_interval[0] > others[0].reward_interval[1]

    @property
    def disagree(self) -> bool:
        """Whether the candidates that could win lead to different actions."""
        return len({entry.action for entry in self._contenders}) > 1

    @property
    def finding(self) -> Finding | None:
        """An audit's finding. It is inconclusive unless the candidates agree."""
        findings = {entry.audit.finding for entry in self.entries if entry.audit}
        return "inconclusive" if len(findings) > 1 else next(iter(findings), None)

    def summary(self) -> str:
        """What was found, in one sentence."""
        best, decision = self.best, self.inquiry.decision
        if not isinstance(decision, Decision) or best.action is None:
            return best.explanation.summary(repr(best.name))
        against = f"{best.name!r} ({best.explanation.reference_size()})"
        if isinstance(decision.credence, Audit):
            return (
                f"The audit of {decision.credence.feature} is {self.finding}: against {against}, "
                f"{best.audit}."
            )
        advice = f"Against {against}, the best action is {best.action!r}"
        if not isinstance(decision.credence, Recourse):
            return f"{advice}, with an expected utility of {number(best.reward)}."
        if best.chance == 0:
            # Values that these rows lack may still be enough.
            changes = decision.credence.actions[best.action]
            limit = " with their values" if any(change.to is None for change in changes) else ""
            return f"{advice}, but it never reaches the goal{limit}."
        change = best.median_change(best.action)
        typical = f" (median change: {change})" if change else ""
        return f"{advice}, which reaches the goal {percent(best.chance)} of the time{typical}."

    def notes(self) -> list[str]:
        """What a careful reader should know before acting on the winner."""
        best, notes = self.best, []
        if not best.eligible and self.inquiry.decision is not None:
            notes.append(
                f"No candidate can win, so {best.name!r} is shown: {best.appraisal.barred}."
            )
        if best.smallest_change:
            notes.append(f"For {best.action!r}, {best.smallest_change}.")
        notes += [*self._audit_notes(), *self._rivalry_notes(), *self._search_notes()]
        if self.failed:
            notes.append(f"Tried and failed: {quoted(self.failed)}.")
        return notes + list(best.explanation.notes)

    def _audit_notes(self) -> Iterator[str]:
        audits = {entry.name: entry.audit for entry in self.entries if entry.audit}
        credence = getattr(self.inquiry.decision, "credence", None)
        if not audits or not isinstance(credence, Audit):
            return
        if len({audit.finding for audit in audits.values()}) > 1:
            findings = [f"{audit.finding} against {name!r}" for name, audit in audits.items()]
            yield (
                f"The finding depends on the reference: {joined(findings)}. The highest reward is "
                "only the most incriminating."
            )
        # A reference that is empty for some rows takes them out of the gap.
        rows_left_out = any(entry.explanation.failed for entry in self.entries)
        if rows_left_out or not all(audit.fixed for audit in audits.values()):
            return
        if credence.feature in self.best.explanation.rows.names:
            yield "No reference can change this gap, unless it is relative to the explained row."
        else:
            yield "No reference can change this gap."

    def _rivalry_notes(self) -> Iterator[str]:
        best, decision = self.best, self.inquiry.decision
        if not isinstance(decision, Decision):
            return
        margin = decision.table.tie_margin
        expected = dict(zip(decision.table.actions, best.appraisal.expected, strict=False))
        tied = [repr(action) for action, each in expected.items() if each >= best.reward - margin]
        if len(tied) > 1:
            yield f"The actions {joined(tied)} are tied, and the first listed is shown."
        if not self.is_clear:
            yield f"{best.name!r} is not clear of the runner-up, {self._contenders[1].name!r}."
        if self.disagree:
            leaders = {entry.action: entry.name for entry in reversed(self._contenders)}
            advice = [f"{name!r} favours {action!r}" for action, name in leaders.items()]
            yield f"The candidates disagree on the action: {joined(advice)}."

    def _search_notes(self) -> Iterator[str]:
        if search := self.inquiry.search:
            verb = "was" if search.rules_tried == 1 else "were"
            yield (
                f"{counted(search.rules_tried, 'rule')} {verb} tried on half of the rows, which "
                "set this order. The rewards are from the other half."
            )
            return
        for candidate in self.inquiry.candidates:
            name, held_out = candidate.name, candidate.held_out_reward
            if held_out is None:
                continue
            flattered = name in self and self[name].reward > held_out
            effect = ", which flatters it here" if flattered else ""
            yield (
                f"{name!r} was found by search{effect}. "
                f"On held-out rows its reward was {number(held_out)}."
            )

    def to_frame(self) -> pd.DataFrame:
        """Every candidate tried, best first and the failed last."""
        lines: dict[str, dict[str, object]] = {}
        for entry in self.entries:
            low, high = entry.reward_interval
            line = lines[entry.name] = {
                "n_reference": entry.n_reference,
                "action": entry.action,
                "reward": entry.reward,
                "low": low,
                "high": high,
            }
            if entry.audit:
                line |= {
                    "gap": entry.audit.gap,
                    "credence": entry.audit.credence,
                    "finding": entry.audit.finding,
                }
            if entry.appraisal.median_changes:
                line |= {"chance": entry.chance, "median_change": entry.median_change(entry.action)}
            line |= {"eligible": entry.eligible, "note": entry.appraisal.barred}
        for name, reason in self.failed.items():
            lines[name] = {"n_reference": 0, "eligible": False, "note": reason}
        return pd.DataFrame(list(lines.values()), index=pd.Index(list(lines), name="candidate"))

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw each candidate's reward, interval and best action with Matplotlib."""
        from rshap_widget.plots.plot import plot_ranking

        return plot_ranking(self, ax)

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        table = (
            self.to_frame()
            .drop(columns=["eligible", "note"])
            .rename(columns={"n_reference": "rows"})
        )
        barred = [
            f"{e.name!r} cannot win: {e.appraisal.barred}."
            for e in self.entries[1:]
            if not e.eligible
        ]
        failures = [f"{name!r}: {reason}" for name, reason in self.failed.items()]
        return self.summary(), table.rename_axis(None), self.notes() + barred + failures

    def __repr__(self) -> str:
        return display.as_text(*self._display())

    def _repr_html_(self) -> str:
        return display.as_html(*self._display())
