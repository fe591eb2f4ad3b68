"""All that page one says of an audit. ``audit.html.jinja`` lays it out."""

from rshap_widget.plots.colours import LOWERS, NEUTRAL, RAISES
from rshap_widget.question.credences import Audit
from rshap_widget.question.frozen import Scalar
from rshap_widget.results.appraisal import AuditResult
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import words
from rshap_widget.review.report.page_one.certainty import set_aside
from rshap_widget.review.report.page_one.layout import BarChart, Need, Passage, Section
from rshap_widget.review.report.page_one.leading import MOST_REASONS
from rshap_widget.review.report.page_one.reasons import kind_of_credit
from rshap_widget.wording import counted, digits_to_tell_apart, number, percent


def _direction(gap: float) -> str:
    return "lower" if gap < 0 else "higher"


def _noun(facts: Facts) -> str:
    return "score" if facts.values_are_in_score else "raw output"


def _is_input(facts: Facts, audit: Audit) -> bool:
    """Whether the model is given the audited column."""
    return audit.feature not in facts.case.rows.context


def _side(values: tuple[Scalar, ...], facts: Facts, audit: Audit) -> str:
    written = [words.value(audit.feature, each, facts.case.meanings) for each in values]
    return words.listed(written, "or")


def audit_verdict(facts: Facts, audit: Audit) -> str:
    label = facts.case.meanings.label(audit.feature)
    gap = f"a gap by {label} past the limit that was set"
    if facts.ranking.finding == "material":
        return f"The audit finds {gap}."
    if facts.ranking.finding == "immaterial":
        return f"In the direction tested, the audit finds no gap by {label} past the limit."
    return f"The audit cannot tell whether there is {gap}."


def _finding(facts: Facts, audit: Audit, result: AuditResult) -> Section:
    label, noun = facts.case.meanings.label(audit.feature), _noun(facts)
    in_group, in_versus = result.sizes
    others = "something else" if not audit.versus else _side(audit.versus, facts, audit)
    sides = (
        f"It compares {counted(in_group, 'case')} where {label} is "
        f"{_side(audit.group, facts, audit)} with {in_versus:,} where it is {others}."
    )
    tested = f"The model is not given {label}, so the whole {noun} was tested. It"
    if _is_input(facts, audit):
        tested = f"The part of the {noun} that is put down to {label}"
    limit = abs(audit.materiality)
    size = number(abs(result.gap), digits_to_tell_apart(abs(result.gap), [limit]))
    gap = (
        f"{tested} is on average {size} {_direction(result.gap)} in the first group. "
        f"It is past the limit if it is over {number(limit, 7)} {_direction(audit.materiality)}."
    )
    passages = [
        Passage(audit_verdict(facts, audit), Need.FOREMOST, "verdict"),
        Passage(sides),
        Passage(gap, Need.FOREMOST),
    ]
    if result.gap and _direction(result.gap) != _direction(audit.materiality):
        other_way = "The gap runs the other way, which the audit did not test."
        passages.append(Passage(other_way, style="warning" if abs(result.gap) > limit else "plain"))
    return Section("What the audit found", passages)


def _split(facts: Facts, result: AuditResult) -> Section:
    meanings, explanation = facts.case.meanings, facts.explanation
    shares = {name: gap for name, gap in result.split.items() if name in facts.case.features}
    largest = sorted(shares, key=lambda name: -abs(shares[name]))[:MOST_REASONS]
    parts = [(meanings.label(name), shares[name]) for name in largest]
    rows = [
        (label, number(gap, 2, signed=True), gap, RAISES if gap > 0 else LOWERS)
        for label, gap in parts
        if abs(gap) > 1e-6 * abs(shares[largest[0]])
    ]
    rest = sum(gap for name, gap in result.split.items() if name not in largest)
    if rows and abs(rest) > 1e-6 * abs(shares[largest[0]]):
        rows.append(("All else together", number(rest, 2, signed=True), rest, NEUTRAL))
    total = sum(result.split.values())
    text = (
        f"Each case is compared with {words.group(explanation, facts)}. In that comparison, all "
        f"details together leave the first group’s {_noun(facts)} {number(abs(total))} "
        f"{_direction(total)} than the second’s, on average."
    )
    caption = (
        "Each bar is a part of that gap: lower in the first group to the left, higher to the right."
    )
    chart = BarChart.of(caption, rows) if rows else None
    return Section("Where the gap comes from", [Passage(text)], chart, kind_of_credit(explanation))


def _action(facts: Facts, result: AuditResult) -> Section:
    text = (
        f"{words.capitalised(words.best_action(facts))}. That rests on the belief "
        "below, and on the worth that the review’s author gave to each result."
    )
    if result.break_even is not None:
        text += f" The rating would change at a belief of {percent(result.break_even)}."
    return Section("What could be done", [Passage(text)])


def _how_sure(facts: Facts, result: AuditResult) -> Section:
    low, high = (number(end, signed=True) for end in result.gap_interval)
    extent = f"is {low}" if low == high else f"probably lies between {low} and {high}"
    belief = (
        f"The tested gap {extent}. The belief that it is past the "
        f"limit is {percent(result.credence)}. A finding needs at least 95%, or at most 5%."
    )
    others = counted(len(facts.ranking) - 1, "other comparison")
    findings = {entry.audit.finding for entry in facts.ranking if entry.audit}
    if len(facts.ranking) == 1:
        rivals = "No other comparison is on record."
    elif len(findings) == 1:
        rivals = f"The finding is the same in {others}."
    else:
        rivals = (
            f"With {others} tried, the findings differ, so the audit as a whole cannot tell. "
            "The figures here are those of the comparison that was rated highest."
        )
    passages = [Passage(belief), Passage(rivals), *set_aside(facts)]
    if facts.explanation.failed:
        cases = counted(len(facts.explanation.failed), "case")
        passages.append(Passage(f"This leaves out {cases} with nobody to compare with."))
    passages.append(Passage("A retrained model, or other cases, may give another gap.", Need.EXTRA))
    return Section("How sure this is", passages)


def audit_sections(facts: Facts, audit: Audit) -> list[Section]:
    result = facts.ranking.best.audit
    if result is None:  # As after an edit in a text editor.
        return [Section("What the audit found", [Passage("The file holds no finding.")])]
    return [
        _finding(facts, audit, result),
        _split(facts, result),
        _action(facts, result),
        _how_sure(facts, result),
    ]
