"""What page one says of an audit of format 1, which has one gap and looks one way."""

from rshap_widget.plots.colours import LOWERS, NEUTRAL, RAISES
from rshap_widget.question.audit import Audit, Side
from rshap_widget.results.audit import AuditResult
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import words
from rshap_widget.review.report.page_one.layout import BarChart, Need, Passage, Section
from rshap_widget.review.report.page_one.leading import MOST_REASONS
from rshap_widget.review.report.page_one.reasons import kind_of_credit
from rshap_widget.wording import counted, digits_to_tell_apart, number


def _direction(gap: float) -> str:
    return "lower" if gap < 0 else "higher"


def _noun(facts: Facts) -> str:
    return "score" if facts.values_are_in_score else "raw output"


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
    label, noun = facts.case.meanings.label(audit.feature), _noun(facts)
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
        f"{tested} is on average {size} {_direction(result.gap)} in the first group. "
        f"It is past the limit if it is over {number(limit, 7)} {_direction(audit.materiality)}."
    )
    passages = [
        Passage(verdict(facts, audit), Need.FOREMOST, "verdict"),
        Passage(sides),
        Passage(gap, Need.FOREMOST),
    ]
    if result.gap and _direction(result.gap) != _direction(audit.materiality):
        other_way = "The gap runs the other way, which the audit did not test."
        passages.append(Passage(other_way, style="warning" if abs(result.gap) > limit else "plain"))
    return Section("What the audit found", passages)


def split(facts: Facts, result: AuditResult) -> Section:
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
