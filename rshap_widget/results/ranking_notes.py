"""What a careful reader should know before acting on a winner. Advice shares the wording."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rshap_widget.errors import Worded, quoted, screen_wording
from rshap_widget.question.credences import Recourse
from rshap_widget.results import recourse_sentences
from rshap_widget.wording import agreeing, counted, joined, number

if TYPE_CHECKING:
    from rshap_widget.results.ranking import Ranking

DISAGREEMENT = "The candidates disagree on the action"


def no_winner(shown: str) -> str:
    return f"No candidate can win, so {shown!r} is shown"


def failure(name: str, cause: str) -> str:
    opening = f"The candidate {name!r} failed."
    return Worded(f"{opening} {cause}", f"{opening} {screen_wording(cause)}")


def notes_on(ranking: Ranking) -> Iterator[str]:
    best = ranking.best
    if not best.eligible and ranking.inquiry.decision is not None:
        cause = best.appraisal.barred
        yield Worded(
            f"{no_winner(best.name)}: {cause}.",
            f"No candidate can win. {best.name!r} cannot, since {screen_wording(cause)}.",
        )
    basis = ranking.inquiry.basis
    if best.appraisal.smallest_change is not None:
        yield best.advice
    if isinstance(basis, Recourse) and best.appraisal.efforts:
        yield from recourse_sentences.notes(best.appraisal, basis, best.chance)
    yield from _on_audits(ranking)
    yield from _on_rivals(ranking)
    yield from _on_search(ranking)
    if ranking.failed:
        names = quoted(ranking.failed)
        yield Worded(
            f"Tried and failed: {names}.", f"No result for {names}. Choose one to see why."
        )
    yield from best.explanation.notes


def _on_audits(ranking: Ranking) -> Iterator[str]:
    audits = {entry.name: entry.audit for entry in ranking if entry.audit}
    if not audits:
        return
    if len({audit.finding for audit in audits.values()}) > 1:
        findings = [f"{audit.finding} against {name!r}" for name, audit in audits.items()]
        yield (
            f"The finding depends on the reference: {joined(findings)}. The highest reward is "
            "only the most incriminating."
        )
    yield from _on_the_untested(ranking)
    # A reference that is empty for some rows takes them out of the gap.
    rows_left_out = any(entry.explanation.failed for entry in ranking)
    if rows_left_out or not all(audit.fixed for audit in audits.values()):
        return
    audited = ranking.inquiry.basis.columns_read()
    if audited.intersection(ranking.best.explanation.rows.names):
        yield "No reference can change this gap, unless it is relative to the explained row."
    else:
        yield "No reference can change this gap."


def _on_the_untested(ranking: Ranking) -> Iterator[str]:
    """What the best action does not take into account."""
    audit = ranking.best.audit
    if audit is None:
        return
    if audit.leaves_out_a_material_gap:
        yield (
            f"The best action, {ranking.best.action!r}, rests only on what was tested, "
            "and not on the gap that is material."
        )
    if audit.chosen_by_prediction:
        yield (
            "Rows with like predictions differ little, whatever their group. To see the whole gap, "
            "audit all of the data, or rows that were chosen without the model."
        )


def _on_rivals(ranking: Ranking) -> Iterator[str]:
    if ranking.inquiry.utilities is None:
        return
    best = ranking.best
    tied = [repr(action) for action in best.tied_actions]
    if len(tied) > 1:
        yield f"The actions {joined(tied)} are tied, and the first listed is shown."
    if ranking.runner_up is not None and not ranking.is_clear:
        winner = ranking.shown_name(best.name)
        runner_up = ranking.shown_name(ranking.runner_up.name)
        yield f"{winner!r} is not clear of the runner-up, {runner_up!r}."
    if ranking.disagree:
        leaders = {entry.action: entry.name for entry in reversed(ranking.eligible_entries)}
        advice = [
            f"{ranking.shown_name(name)!r} favours {action!r}" for action, name in leaders.items()
        ]
        yield f"{DISAGREEMENT}: {joined(advice)}."


def _on_search(ranking: Ranking) -> Iterator[str]:
    search = ranking.inquiry.search
    if search is not None:
        verb = agreeing(search.rules_tried, "was", "were")
        yield (
            f"{counted(search.rules_tried, 'rule')} {verb} tried on half of the rows, which "
            "set this order. The rewards are from the other half."
        )
        if search.within.conditions and not ranking.best.appraisal.median_changes:
            within = ranking.best.explanation.meanings.in_words(search.within)
            yield f"Every rule is among the rows where {within}."
        return
    for candidate in ranking.inquiry.candidates:
        held_out = candidate.held_out_reward
        if held_out is None:
            continue
        flattered = candidate.name in ranking and ranking[candidate.name].reward > held_out
        effect = ", which flatters it here" if flattered else ""
        yield (
            f"{ranking.shown_name(candidate.name)!r} was found by search{effect}. "
            f"On held-out rows its reward was {number(held_out)}."
        )
