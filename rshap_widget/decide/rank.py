"""Algorithm 1: explain against each candidate, and order the candidates by their reward."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rshap_widget import limits
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.audit import Auditor
from rshap_widget.decide.recourse import RecourseEvaluator
from rshap_widget.decide.rewards import appraise, first_best
from rshap_widget.errors import EmptyReferenceError, InputError, unknown
from rshap_widget.question.credences import Audit, Computed, ProbabilityTable, Recourse, Stated
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.question import CLASSICAL, Candidate, Question, Settings
from rshap_widget.question.value_functions import checked
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Entry, Ranking
from rshap_widget.wording import counted

Explain = Callable[[ExplainedRows, BoundReference, Settings], Explanation]
Given = Mapping[str, BoundReference]
"""The rows behind references that were given as a mask or a table, by fingerprint."""


def read_candidates(
    candidates: Any, explained: ExplainedRows
) -> tuple[tuple[Candidate, ...], dict[str, BoundReference]]:
    if not isinstance(candidates, Mapping):
        raise InputError("candidates maps a name to a reference: {'approved': Subspace(...)}.")
    limits.CANDIDATES.check(len(candidates))
    listed, given = [], {}
    for name, asked in candidates.items():
        paired = isinstance(asked, tuple) and len(asked) == 2
        bound = BoundReference.read(asked[0] if paired else asked, explained)
        if bound.asked.kind == "given":
            given[bound.asked.fingerprint] = bound
        listed.append(
            Candidate(
                name=str(name),
                reference=bound.asked,
                value_function=checked(asked[1]) if paired else None,
            )
        )
    return tuple(listed), given


def bound_reference(candidate: Candidate, given: Given) -> BoundReference:
    reference = candidate.reference
    return (
        given.get(reference.fingerprint) if reference.kind == "given" else None
    ) or BoundReference(reference)


def check_names(question: Question) -> None:
    """A decision may speak only of candidates that there are, and stated odds of them all."""
    decision, names = question.decision, [candidate.name for candidate in question.contenders()]
    stated = decision.credence if isinstance(decision, Decision) else None
    named = (
        decision.names
        if isinstance(decision, Preference)
        else stated.probabilities
        if isinstance(stated, Stated)
        else ()
    )
    for name in named:
        if name not in names:
            raise unknown("candidate", name, names)
    for name in names[:-1] if isinstance(stated, Stated) else ():
        if name not in named:
            raise InputError(f"No probabilities are stated for the candidate {name!r}.")


def by_opinion(
    decision: Decision | Preference | None, name: str, explanation: Callable[[], Explanation]
) -> Appraisal:
    """Appraise a candidate by what the user says of it: an order, stated odds or a function."""
    if decision is None:
        return Appraisal()
    if isinstance(decision, Preference):
        if name not in decision.names:
            return Appraisal(barred="it is not in the order of preference")
        return Appraisal(reward=len(decision.names) - decision.names.index(name))
    table, credence, whose = decision.table, decision.credence, f"for {name!r}"
    if isinstance(credence, Computed):
        if credence.function is None:
            raise InputError(
                f"The credences came from {credence}, and a review does not hold code."
            )
        whose = f"that {credence.name} gave {whose}"
        chances = ProbabilityTable.read(credence.function(explanation()), whose)
    elif isinstance(credence, Stated) and name in credence.probabilities:
        chances = credence.probabilities[name]
    else:
        return Appraisal(barred="no probabilities are stated for it")
    return appraise(table, chances.aligned(table.actions, table.outcomes, whose))


def in_order(entries: list[Entry], decision: Decision | Preference | None) -> tuple[Entry, ...]:
    """Those that can win by reward, ties to the first listed; then classical; then the rest."""
    margin = decision.table.tie_margin if isinstance(decision, Decision) else 0.0
    ordered, eligible = [], [entry for entry in entries if entry.eligible]
    while eligible:
        rewards = np.array([entry.appraisal.reward or 0.0 for entry in eligible])
        ordered.append(eligible.pop(int(first_best(rewards, margin))))
    return (
        *ordered,
        *sorted((e for e in entries if not e.eligible), key=lambda e: e.name != CLASSICAL),
    )


def _too_few(explanation: Explanation, min_rows: int) -> str:
    """Why the reference is too small to win, if it is."""
    size = int(explanation.n_reference.min())
    whose = " for one of the explained rows" if np.ptp(explanation.n_reference) else ""
    if size < min_rows:
        return f"it has {counted(size, 'row')}{whose}, fewer than min_rows={min_rows}"
    return "" if size else f"it has no rows{whose}"


def rank(
    trials: RecourseEvaluator,
    explained: ExplainedRows,
    question: Question,
    given: Given,
    explain: Explain | None = None,
    fails_alone: type[Exception] = EmptyReferenceError,
) -> Ranking:
    check_names(question)
    decision, explain = question.decision, explain or trials.engine.explain
    credence = decision.credence if isinstance(decision, Decision) else None
    auditor = (
        Auditor(credence, explained, trials.engine.resolver.seed)
        if isinstance(credence, Audit)
        else None
    )
    entries, failed = [], {}
    for candidate in question.contenders():
        bound, settings = bound_reference(candidate, given), question.settings_for(candidate)
        try:
            if auditor and (objection := auditor.objection(bound)):
                raise EmptyReferenceError(objection)
            if auditor and auditor.needs_intervals:
                settings = settings.replace(intervals=True)
            explanation = explain(explained, bound, settings)
        except fails_alone as error:
            if candidate.name == CLASSICAL:
                raise
            failed[candidate.name] = str(error)
            continue
        if isinstance(decision, Decision) and isinstance(credence, Recourse):
            appraisal = trials.appraise(
                credence, decision.table, explained, bound, settings.value_function
            )
        elif isinstance(decision, Decision) and auditor:
            appraisal = auditor.appraise(decision.table, explanation, bound)
        else:
            appraisal = by_opinion(decision, candidate.name, lambda: explanation)  # noqa: B023
        if decision is not None and (barred := _too_few(explanation, question.min_rows)):
            appraisal = appraisal.model_copy(update={"barred": barred})
        entries.append(Entry(candidate.name, explanation, appraisal, decision))
    return Ranking(in_order(entries, decision), failed, question)
