"""The sentences of page one, with a module for each of its headings.

Its reader knows no statistics and none of our terms. A row is a *case*, a feature a *detail*, the
prediction a *score*, and a reference the *comparison group*.
"""

from rshap_widget.question.audit import Audit
from rshap_widget.results.disparity_table import DisparityTable
from rshap_widget.review.contents import Contents
from rshap_widget.review.lapses import Lapse
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import agreement, groups, words
from rshap_widget.review.report.page_one.audit import audit_sections
from rshap_widget.review.report.page_one.certainty import how_sure
from rshap_widget.review.report.page_one.changes import what_would_change_it
from rshap_widget.review.report.page_one.decided import what_was_decided
from rshap_widget.review.report.page_one.layout import Need, Page, Passage, Section
from rshap_widget.review.report.page_one.reasons import main_reasons


def _page(
    untitled: str,
    findings: list[Section],
    contents: Contents,
    lapses: tuple[Lapse, ...],
    *,
    is_audit: bool,
) -> Page:
    case = contents.current.case
    name = case.title.strip() or untitled
    head = [Passage(name, Need.FOREMOST, "title"), agreement.status(contents, lapses)]
    if case.purpose.strip():
        head.append(Passage(case.purpose, style="purpose"))
    page = Page(name, Section("", head), findings, agreement.who_agreed(contents, lapses), is_audit)
    page.fit()
    return page


def page_one(facts: Facts, contents: Contents, lapses: tuple[Lapse, ...]) -> Page:
    case = facts.case
    basis = case.inquiry.basis
    if isinstance(basis, Audit):
        findings = audit_sections(facts, basis)
    else:
        findings = [
            what_was_decided(facts),
            main_reasons(facts),
            what_would_change_it(facts),
            how_sure(facts),
        ]
    if case.disparities is not None:
        findings.append(groups.groups_in_brief(case.disparities))
    name = f"Explanation of {words.subject(facts)}"
    return _page(name, findings, contents, lapses, is_audit=isinstance(basis, Audit))


def page_one_of_groups(
    table: DisparityTable, contents: Contents, lapses: tuple[Lapse, ...]
) -> Page:
    findings = groups.group_sections(table)
    return _page(groups.subject(table), findings, contents, lapses, is_audit=False)
