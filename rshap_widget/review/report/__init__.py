"""The printable report: one page for a committee, then the discussion, then the method."""

import jinja2

from rshap_widget.plots.gaps import written_part
from rshap_widget.review.contents import Contents
from rshap_widget.review.lapses import lapses_of
from rshap_widget.review.record import Case
from rshap_widget.review.remarks import comments_of, signatures_of
from rshap_widget.review.report.appendix import Appendix, listed_choices, signed_versions
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.group_appendix import GroupAppendix
from rshap_widget.review.report.page_one import page_one, page_one_of_groups
from rshap_widget.wording import counted, joined, number, percent

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters |= {"number": number, "percent": percent, "counted": counted, "joined": joined}
_TEMPLATES.filters["written_part"] = written_part


def report(contents: Contents) -> str:
    case, digest = contents.current.case, contents.current.digest
    lapses = lapses_of(contents)
    appendix = None
    if isinstance(case, Case):
        facts = Facts(case)
        page = page_one(facts, contents, lapses)
        appendix = Appendix(contents, case, facts.ranking)
    else:
        page = page_one_of_groups(case.disparities, contents, lapses)
    return _TEMPLATES.get_template("report.html.jinja").render(
        page=page,
        appendix=appendix,
        groups=None if case.disparities is None else GroupAppendix(case.disparities, digest),
        case=case,
        choices=listed_choices(case),
        versions=signed_versions(contents),
        lapses=lapses,
        comments=comments_of(contents),
        signatures=signatures_of(contents),
    )
