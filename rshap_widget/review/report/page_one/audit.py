"""All that page one says of an audit. ``audit.html.jinja`` lays it out."""

from dataclasses import replace
from functools import partial

from rshap_widget.plots.chart import Lanes
from rshap_widget.plots.gaps import audit_gap, named_gaps, on_sampling, threshold_in_words
from rshap_widget.plots.options import Options
from rshap_widget.question.audit import Audit
from rshap_widget.results.audit import AuditResult
from rshap_widget.results.audit_sentences import AuditSentences
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import audit_format_1, words
from rshap_widget.review.report.page_one.certainty import set_aside
from rshap_widget.review.report.page_one.layout import BarChart, Need, Passage, Section
from rshap_widget.review.report.page_one.leading import MOST_REASONS
from rshap_widget.review.report.page_one.reasons import kind_of_credit
from rshap_widget.wording import capitalised, counted, number, percent

_WHOLE_NAMES = 1000
"""The page cuts long names itself."""


def _sentences(facts: Facts) -> AuditSentences | None:
    sentences = facts.ranking.audit_sentences(facts.ranking.best)
    if sentences is None:
        return None
    clause = partial(words.clause, meanings=facts.case.meanings)
    output = words.explained_output(facts)
    return replace(sentences, noun="case", features="details", prediction=output, clause=clause)


def audit_verdict(facts: Facts, audit: Audit) -> str:
    sentences = _sentences(facts)
    if sentences is None:
        return audit_format_1.verdict(facts, audit)
    return sentences.verdict(facts.ranking.finding)


def _finding(facts: Facts, sentences: AuditSentences) -> Section:
    passages = [
        Passage(
            sentences.verdict(facts.ranking.finding, with_rows=False), Need.FOREMOST, "verdict"
        ),
        Passage(sentences.whole_gap(), Need.FOREMOST),
        Passage(sentences.direct_use(), Need.FOREMOST),
    ]
    if sentences.result.chosen_by_prediction:
        warning = "These cases look chosen by their score, which can hide a gap between groups."
        passages.insert(1, Passage(warning, Need.FOREMOST, "warning"))
    if left_out := sentences.left_out():
        passages.append(Passage(left_out, Need.USEFUL))
    return Section("What the audit found", passages)


def _chart(sentences: AuditSentences) -> BarChart:
    """The chart of the gap, set in the page's own type."""
    chart = audit_gap(sentences, Options(name_width=_WHOLE_NAMES, max_features=MOST_REASONS + 1))
    assert isinstance(chart.y_axis, Lanes)
    gaps = named_gaps(sentences)
    rows: list[tuple[str, str, float, str]] = []
    intervals = {}
    # The threshold's lane comes first, and here the dotted lines do its work.
    lanes = list(zip(chart.y_axis.lanes, chart.bars, chart.texts, strict=True))[1:]
    for lane, bar, text in lanes:
        label = lane.name
        if lane.caption:
            intervals[len(rows)] = gaps[lane.name].interval
            label += f": {lane.caption}"
        rows.append((label, text.text, bar.end, bar.colour))
    caption = (
        "To the left, the first group is lower, and to the right, higher. The dotted threshold is "
        f"{threshold_in_words(sentences)}. A thin line shows where a gap probably lies. "
        "The coloured bars add up to the whole gap."
    )
    caption += on_sampling(sentences.result.split_errors)
    return BarChart.of(caption, rows, intervals, chart.thresholds)


def _split(facts: Facts, sentences: AuditSentences) -> Section:
    compared = f"Each case is compared with {words.group(facts.explanation, facts)}."
    passage = Passage(f"{sentences.carriers()} {compared}".strip())
    notes = kind_of_credit(facts.explanation)
    return Section("Where the gap comes from", [passage], _chart(sentences), notes)


def _action(facts: Facts, result: AuditResult) -> Section:
    text = (
        f"{capitalised(words.best_action(facts))}. That rests on the belief "
        "below, and on the worth that the review’s author gave to each result."
    )
    if result.break_even is not None:
        text += f" The rating would change at a belief of {percent(result.break_even)}."
    if result.leaves_out_a_material_gap:
        text += " It goes only by what was tested, and not by the gap that is material."
    return Section("What could be done", [Passage(text)])


def _how_sure(facts: Facts, result: AuditResult) -> Section:
    low, high = (number(end, signed=True) for end in result.gap_interval)
    extent = f"is {low}" if low == high else f"probably lies between {low} and {high}"
    limit = "limit" if result.whole is None else "threshold"
    belief = (
        f"The tested gap {extent}. The belief that it is past the "
        f"{limit} is {percent(result.credence)}. A finding needs at least 95%, or at most 5%."
    )
    if (
        result.whole is not None
        and result.finding == "inconclusive"
        and min(result.gap_interval) < 0 < max(result.gap_interval)
    ):
        belief += " It must also be clear which way the gap runs."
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
    sentences = _sentences(facts)
    if sentences is None:
        found = [audit_format_1.finding(facts, audit, result), audit_format_1.split(facts, result)]
    else:
        found = [_finding(facts, sentences), _split(facts, sentences)]
    return [*found, _action(facts, result), _how_sure(facts, result)]
