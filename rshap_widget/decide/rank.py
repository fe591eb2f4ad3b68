"""Algorithm 1: explain against each candidate, and order the candidates by their reward."""

from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.decide.appraisers import appraiser_for
from rshap_widget.decide.by_reference import by_reference
from rshap_widget.decide.interface import Appraiser
from rshap_widget.decide.problem import Contender, DecisionProblem, Explain
from rshap_widget.decide.sizes import counting_as
from rshap_widget.errors import Worded
from rshap_widget.progress import part, shown_as
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.entry import Entry
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Ranking
from rshap_widget.wording import counted

_EXPLAINING_SHARE = 0.8
"""About how much of a candidate's work comes before its appraisal."""


def rank(problem: DecisionProblem, explain: Explain | None = None) -> Ranking:
    """``explain`` stands in for the engine's own, as when the workbench wants a rough answer."""
    if explain is None:
        explain = problem.engine.explain
    appraiser = appraiser_for(problem)
    entries = []
    failed: dict[str, str] = {}
    contenders = problem.contenders()
    with shown_as("Ranking"):
        for contender in contenders:
            with part(1 / len(contenders)), problem.failing_alone(contender.name, failed):
                entries.append(_entry(appraiser, contender, explain))
    return Ranking(_in_order(problem, entries), failed, problem.question)


def _entry(appraiser: Appraiser[Any], contender: Contender, explain: Explain) -> Entry:
    settings = appraiser.settings_for(contender)
    with part(_EXPLAINING_SHARE):
        explanation = explain(appraiser.problem.explained, contender.bound, settings)
    appraisal = appraiser.appraise(contender, lambda: explanation)
    return entry_of(appraiser, contender, explanation, appraisal)


def entry_of(
    appraiser: Appraiser[Any], contender: Contender, explanation: Explanation, appraisal: Appraisal
) -> Entry:
    """A candidate's entry, which is barred from winning if it has too few rows, or wrong ones."""
    problem = appraiser.problem
    question = problem.question
    barred = "" if question.decision is None else _why_too_small(problem, contender, explanation)
    if not barred:
        barred = appraiser.why_barred(contender)
    if barred:
        appraisal = appraisal.model_copy(update={"barred": barred})
    return Entry(contender.name, explanation, appraisal, question.decision)


def _why_too_small(problem: DecisionProblem, contender: Contender, explanation: Explanation) -> str:
    sizes = explanation.n_reference
    min_rows = problem.question.min_rows
    if not problem.has_rows_enough(sizes.min()):
        size = int(sizes.min())
        if size >= min_rows:
            return f"it has no rows{_whose(sizes)}"
        return _fewer_than(f"{counted(size, 'row')}{_whose(sizes)}", min_rows)
    if problem.engine.dataset.weights is None:
        return ""
    effective = by_reference(problem, contender).effective_sizes
    row = effective.argmin()
    if problem.has_rows_enough(effective[row]):
        return ""
    rows = f"{counted(int(sizes[row]), 'row')}{_whose(effective)}"
    return _fewer_than(f"{rows}, {counting_as(effective[row])}", min_rows)


def _whose(sizes: Floats | Ints) -> str:
    return " for one of the explained rows" if np.ptp(sizes) else ""


def _fewer_than(rows: str, min_rows: int) -> str:
    return Worded(
        f"it has {rows}, fewer than min_rows={min_rows}",
        f"it has {rows}, fewer than the {min_rows:,} needed to win",
    )


def _in_order(problem: DecisionProblem, entries: list[Entry]) -> tuple[Entry, ...]:
    """Those that can win by reward, ties to the first listed; then classical; then the rest."""
    rewards = np.nan_to_num([entry.reward for entry in entries])
    remaining = np.array([entry.eligible for entry in entries])
    ordered = []
    while remaining.any():
        best = problem.winner(rewards, remaining)
        ordered.append(entries[best])
        remaining[best] = False
    barred = [entry for entry in entries if not entry.eligible]
    barred.sort(key=lambda entry: entry.name != CLASSICAL)
    return (*ordered, *barred)
