"""Algorithm 1: explain against each candidate, and order the candidates by their reward."""

from typing import Any

import numpy as np

from rshap_widget.decide.appraisers import appraiser_for
from rshap_widget.decide.interface import Appraiser
from rshap_widget.decide.problem import Contender, DecisionProblem, Explain
from rshap_widget.errors import Worded
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.entry import Entry
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Ranking
from rshap_widget.wording import counted


def rank(problem: DecisionProblem, explain: Explain | None = None) -> Ranking:
    """``explain`` stands in for the engine's own, as when the workbench wants a rough answer."""
    if explain is None:
        explain = problem.engine.explain
    appraiser = appraiser_for(problem)
    entries = []
    failed: dict[str, str] = {}
    for contender in problem.contenders():
        with problem.failing_alone(contender.name, failed):
            entries.append(_entry(appraiser, contender, explain))
    return Ranking(_in_order(problem, entries), failed, problem.question)


def _entry(appraiser: Appraiser[Any], contender: Contender, explain: Explain) -> Entry:
    settings = appraiser.settings_for(contender)
    explanation = explain(appraiser.problem.explained, contender.bound, settings)
    appraisal = appraiser.appraise(contender, lambda: explanation)
    return entry_of(appraiser, contender, explanation, appraisal)


def entry_of(
    appraiser: Appraiser[Any], contender: Contender, explanation: Explanation, appraisal: Appraisal
) -> Entry:
    """A candidate's entry, which is barred from winning if it has too few rows, or wrong ones."""
    problem = appraiser.problem
    question = problem.question
    if question.decision is not None and not problem.has_rows_enough(explanation.n_reference.min()):
        barred = _too_few_rows(explanation, question.min_rows)
    else:
        barred = appraiser.why_barred(contender)
    if barred:
        appraisal = appraisal.model_copy(update={"barred": barred})
    return Entry(contender.name, explanation, appraisal, question.decision)


def _too_few_rows(explanation: Explanation, min_rows: int) -> str:
    size = int(explanation.n_reference.min())
    whose = " for one of the explained rows" if np.ptp(explanation.n_reference) else ""
    if size < min_rows:
        return Worded(
            f"it has {counted(size, 'row')}{whose}, fewer than min_rows={min_rows}",
            f"it has {counted(size, 'row')}{whose}, fewer than the {min_rows:,} needed to win",
        )
    return f"it has no rows{whose}"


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
