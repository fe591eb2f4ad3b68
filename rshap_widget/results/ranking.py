"""Candidates in order of their reward, and what that means for the person."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from rshap_widget.errors import InputError, unknown
from rshap_widget.question.audit import Audit
from rshap_widget.question.basis import Winner
from rshap_widget.question.credences import Recourse
from rshap_widget.question.question import Question
from rshap_widget.question.references import Subspace
from rshap_widget.results import format_1, ranking_notes, recourse_sentences
from rshap_widget.results.audit import Finding
from rshap_widget.results.audit_sentences import AuditSentences
from rshap_widget.results.display import Displayed, Parts
from rshap_widget.results.entry import Entry, as_shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class UnknownCandidateError(InputError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


def _row_of(entry: Entry) -> dict[str, object]:
    low, high = entry.reward_interval
    row: dict[str, object] = {
        "n_reference": entry.n_reference,
        "action": entry.action,
        "reward": entry.reward,
        "low": low,
        "high": high,
    }
    if entry.audit:
        row["gap"] = entry.audit.gap
        row["credence"] = entry.audit.credence
        row["finding"] = entry.audit.finding
        if entry.audit.direct and entry.audit.whole:
            row["whole_gap"] = entry.audit.whole.gap
            row["whole_finding"] = entry.audit.whole.finding
    if entry.appraisal.efforts:
        row["chance"] = entry.chance
        row["effort"] = entry.effort
    if entry.appraisal.statuses:
        row["plan"] = entry.advice
    if entry.appraisal.median_changes:
        row["chance"] = entry.chance
        row["median_change"] = entry.median_change(entry.action)
    return row | {"eligible": entry.eligible, "note": entry.appraisal.barred}


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Displayed):
    """The result of Algorithm 1, from ``Explainer.rank`` or ``Explainer.suggest``.

    ``ranking[name]`` gives a candidate's entry, and iterating gives the entries, best first.

    Attributes
    ----------
    best : Entry
        The winner.
    failed : dict of {str: str}
        The candidates that gave no explanation, and why.
    finding : {"material", "immaterial", "inconclusive"} or None
        Under an ``Audit``, what the candidates together show.
    is_clear : bool
        Whether the winner's interval lies wholly above the runner-up's.
    disagree : bool
        Whether the candidates that could win lead to different actions.
    inquiry : Question
        Everything that was asked, with every candidate tried.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"savings": range(100)})
    >>> explainer = rs.Explainer(lambda x: x["savings"], data)
    >>> utility = pd.DataFrame({"approved": [4], "denied": [-1]}, index=["save"])
    >>> recourse = rs.Recourse(rs.prediction >= 60, {"save": rs.Change("savings")})
    >>> decision = rs.Decision(utility, recourse)
    >>> ranking = explainer.rank(data[:1], {"savers": rs.col("savings") >= 50}, decision)
    >>> [(entry.name, entry.chance) for entry in ranking]
    [('savers', 0.8), ('classical', 0.4)]
    >>> ranking.is_clear
    True
    """

    entries: tuple[Entry, ...]
    failed: dict[str, str]
    inquiry: Question

    _public_names = (
        "best",
        "disagree",
        "failed",
        "finding",
        "inquiry",
        "is_clear",
        "notes",
        "plot",
        "summary",
        "to_frame",
    )

    def __getitem__(self, name: str) -> Entry:
        for entry in self.entries:
            if entry.name == name:
                return entry
        if name in self.failed:
            raise UnknownCandidateError(ranking_notes.failure(name, self.failed[name]))
        names = [entry.name for entry in self.entries]
        raise UnknownCandidateError(str(unknown("candidate", name, names)))

    def __contains__(self, name: object) -> bool:
        return any(entry.name == name for entry in self.entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def best(self) -> Entry:
        """The winner's entry, or the classical one where no candidate can win."""
        return self.entries[0]

    @property
    def eligible_entries(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.eligible]

    @property
    def runner_up(self) -> Entry | None:
        eligible = self.eligible_entries
        return eligible[1] if len(eligible) > 1 else None

    @property
    def is_clear(self) -> bool:
        """Whether the winner's interval lies wholly above the runner-up's."""
        if self.runner_up is None:
            return True
        winner_low, _ = self.best.reward_interval
        _, runner_up_high = self.runner_up.reward_interval
        return winner_low > runner_up_high

    @property
    def disagree(self) -> bool:
        """Whether the candidates that could win lead to different actions."""
        return len({entry.action for entry in self.eligible_entries}) > 1

    @property
    def finding(self) -> Finding | None:
        """An audit's finding, or ``None``. It is inconclusive unless the candidates agree."""
        findings = {entry.audit.finding for entry in self.entries if entry.audit}
        if len(findings) > 1:
            return "inconclusive"
        return next(iter(findings), None)

    def audit_sentences(self, entry: Entry) -> AuditSentences | None:
        """``None`` unless this is an audit, and one of the present format."""
        basis = self.inquiry.basis
        if not isinstance(basis, Audit) or entry.audit is None or entry.audit.whole is None:
            return None
        return AuditSentences(basis, entry.audit, entry.explanation)

    def shown_name(self, name: str) -> str:
        """A rule that a search found is named by its conditions, which are put in words."""
        for candidate in self.inquiry.candidates:
            if candidate.name == name and isinstance(candidate.reference, Subspace):
                conditions = candidate.reference.conditions
                for start in range(len(conditions)):
                    rule = Subspace(*conditions[start:])
                    if str(rule) == name:
                        return self.best.explanation.meanings.in_words(rule)
        return name

    def summary(self, against: str = "") -> str:
        """Say what was found.

        Parameters
        ----------
        against : str, optional
            What to call the winner. By default, its name and its size.

        Returns
        -------
        str
            The best action and its plan, an audit's finding, or else the winner's values.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"savings": range(100)})
        >>> explainer = rs.Explainer(lambda x: x["savings"], data)
        >>> utility = pd.DataFrame({"approved": [4], "denied": [-1]}, index=["save"])
        >>> recourse = rs.Recourse(rs.prediction >= 60, {"save": rs.Change("savings")})
        >>> decision = rs.Decision(utility, recourse)
        >>> ranking = explainer.rank(data[:1], {"savers": rs.col("savings") >= 50}, decision)
        >>> print(ranking.summary())  # doctest: +NORMALIZE_WHITESPACE
        Against 'savers' (50 rows), the best action is 'save'.
        Raise savings from 0 to 60 or more (up to 99): the goal is met (60).
        """
        best = self.best
        name = repr(self.shown_name(best.name))
        if best.action is None:
            return best.explanation.summary(against or name)
        against = against or f"{name} ({best.explanation.reference_size()})"
        basis = self.inquiry.basis
        meanings = best.explanation.meanings
        if isinstance(basis, Recourse) and best.appraisal.median_changes:
            median = best.median_change(best.action)
            return format_1.headline(against, basis, best.action, best.chance, median)
        if isinstance(basis, Recourse):
            return recourse_sentences.headline(
                against, best.appraisal, basis, best.meanings, best.chance
            )
        if sentences := self.audit_sentences(best):
            return sentences.headline(self.finding, against)
        winner = Winner(
            described=against,
            action=best.action,
            reward=best.reward,
            meanings=meanings,
            finding=self.finding,
            audit=None if best.audit is None else str(best.audit),
        )
        return basis.headline(winner)

    def notes(self) -> list[str]:
        """List what a careful reader should know before acting on the winner.

        Returns
        -------
        list of str
            On ties, overlapping intervals, candidates that disagree or failed, what the credence
            means, a search, and the winner's own explanation.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"savings": range(100)})
        >>> explainer = rs.Explainer(lambda x: x["savings"], data)
        >>> utility = pd.DataFrame({"approved": [4], "denied": [-1]}, index=["save"])
        >>> recourse = rs.Recourse(rs.prediction >= 60, {"save": rs.Change("savings")})
        >>> decision = rs.Decision(utility, recourse)
        >>> ranking = explainer.rank(data[:1], {"savers": rs.col("savings") >= 50}, decision)
        >>> print(ranking.notes()[0])  # doctest: +NORMALIZE_WHITESPACE
        For 'save', the values of 80% of the reference would be enough for this row.
        The plan does not rest on that: the model has scored it.
        """
        return list(ranking_notes.notes_on(self))

    def to_frame(self) -> pd.DataFrame:
        """List every candidate tried, best first and the failed last.

        Returns
        -------
        DataFrame with a row for each candidate
            ``n_reference``, ``action``, ``reward`` and its interval (``low``, ``high``),
            ``eligible``, and a ``note`` on why it cannot win. A ``Recourse`` adds ``chance``,
            ``effort`` and for one row the ``plan``. An ``Audit`` adds ``gap``, ``credence`` and
            ``finding``, and for a feature ``whole_gap`` and ``whole_finding``.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"savings": range(100)})
        >>> explainer = rs.Explainer(lambda x: x["savings"], data)
        >>> utility = pd.DataFrame({"approved": [4], "denied": [-1]}, index=["save"])
        >>> recourse = rs.Recourse(rs.prediction >= 60, {"save": rs.Change("savings")})
        >>> decision = rs.Decision(utility, recourse)
        >>> ranking = explainer.rank(data[:1], {"savers": rs.col("savings") >= 50}, decision)
        >>> ranking.to_frame()["reward"].round(2).to_dict()
        {'savers': 1.14, 'classical': -0.24}
        """
        rows = {entry.name: _row_of(entry) for entry in self.entries}
        for name, cause in self.failed.items():
            rows[name] = {"n_reference": 0, "eligible": False, "note": cause}
        return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="candidate"))

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw each candidate's reward, interval and best action with Matplotlib.

        An audit draws its gap against the threshold instead, and the features that carry it.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"savings": range(100)})
        >>> explainer = rs.Explainer(lambda x: x["savings"], data)
        >>> utility = pd.DataFrame({"approved": [4], "denied": [-1]}, index=["save"])
        >>> recourse = rs.Recourse(rs.prediction >= 60, {"save": rs.Change("savings")})
        >>> decision = rs.Decision(utility, recourse)
        >>> ranking = explainer.rank(data[:1], {"savers": rs.col("savings") >= 50}, decision)
        >>> from matplotlib.figure import Figure
        >>> ax = Figure().add_subplot()
        >>> ranking.plot(ax=ax) is ax
        True
        """
        from rshap_widget.plots.plot import plot_ranking

        return plot_ranking(self, ax)

    def _parts(self) -> Parts:
        table = self.to_frame().drop(columns=["eligible", "note", "plan"], errors="ignore")
        table = table.rename(columns={"n_reference": "rows"}, index=self.shown_name)
        table = as_shown(table).rename_axis(None)
        notes = self.notes()
        for entry in self.entries:
            if entry is not self.best and not entry.eligible:
                notes.append(
                    f"{self.shown_name(entry.name)!r} cannot win: {entry.appraisal.barred}."
                )
        notes += [f"{name!r}: {cause}" for name, cause in self.failed.items()]
        return self.summary(), table, notes
