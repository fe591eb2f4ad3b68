"""What page one says of an audit of format 1, which has one gap and looks one way."""

from rshap_widget.question.audit import Audit, Side
from rshap_widget.results.audit import AuditResult
from rshap_widget.results.audit_sentences import way_of
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import words
from rshap_widget.review.report.page_one.gap_chart import parts_of_gap
from rshap_widget.review.report.page_one.layout import Need, Passage, Section
from rshap_widget.review.report.page_one.leading import MOST_REASONS
from rshap_widget.review.report.page_one.reasons import kind_of_credit
from rshap_widget.wording import counted, digits_to_tell_apart, number


def _is_input(facts: Facts, audit: Audit) -> bool:
    """Whether the model is given the audited column."""
    return audit.feature not in facts.case.rows.context


def _side(values: Side, facts: Facts, audit: Audit) -> str:
    assert isinstance(values, tuple)
    written = [words.value(audit.feature, each, facts.case.meanings) for each in values]
    return words.listed(written, "or")


def verdict(facts: Facts, audit: Audit) -> str:
    label = facts.case.meanings.label(audit.feature)
    gap = f"a gap by {label} past the limit that was set"
    if facts.ranking.finding == "material":
        return f"The audit finds {gap}."
    if facts.ranking.finding == "immaterial":
        return f"In the direction tested, the audit finds no gap by {label} past the limit."
    return f"The audit cannot tell whether there is {gap}."


def finding(facts: Facts, audit: Audit, result: AuditResult) -> Section:
    label, noun = facts.case.meanings.label(audit.feature), words.explained_output(facts)
    in_group, in_versus = result.sizes
    others = "something else" if audit.versus is None else _side(audit.versus, facts, audit)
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
        f"{tested} is on average {size} {way_of(result.gap)} in the first group. "
        f"It is past the limit if it is over {number(limit, 7)} {way_of(audit.materiality)}."
    )
    passages = [
        Passage(verdict(facts, audit), Need.FOREMOST, "verdict"),
        Passage(sides),
        Passage(gap, Need.FOREMOST),
    ]
    if result.gap and way_of(result.gap) != way_of(audit.materiality):
        other_way = "The gap runs the other way, which the audit did not test."
        passages.append(Passage(other_way, style="warning" if abs(result.gap) > limit else "plain"))
    return Section("What the audit found", passages)


def split(facts: Facts, result: AuditResult) -> Section:
    meanings, explanation = facts.case.meanings, facts.explanation
    shares = {name: gap for name, gap in result.split.items() if name in facts.case.features}
    unnamed = sum(gap for name, gap in result.split.items() if name not in shares)
    total = sum(result.split.values())
    noun = words.explained_output(facts)
    text = (
        f"Each case is compared with {words.group(explanation, facts)}. In that comparison, all "
        f"details together leave the first group’s {noun} {number(abs(total))} "
        f"{way_of(total)} than the second’s, on average."
    )
    caption = (
        "Each bar is a part of that gap: lower in the first group to the left, higher to the right."
    )
    chart = parts_of_gap(caption, shares, {}, MOST_REASONS, meanings, unnamed)
    return Section("Where the gap comes from", [Passage(text)], chart, kind_of_credit(explanation))
