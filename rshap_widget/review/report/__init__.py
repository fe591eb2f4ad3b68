"""The printable report: one page for a committee, then the discussion, then the method."""

import jinja2

from rshap_widget.review.contents import Contents
from rshap_widget.review.lapses import lapses_of
from rshap_widget.review.remarks import comments_of, signatures_of
from rshap_widget.review.report.appendix import Appendix
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import page_one
from rshap_widget.wording import counted, joined, number, percent

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters |= {"number": number, "percent": percent, "counted": counted, "joined": joined}


def report(contents: Contents) -> str:
    facts = Facts(contents.current.case)
    lapses = lapses_of(contents)
    return _TEMPLATES.get_template("report.html.jinja").render(
        page=page_one(facts, contents, lapses),
        appendix=Appendix(contents, facts.ranking),
        case=facts.case,
        ranking=facts.ranking,
        lapses=lapses,
        comments=comments_of(contents),
        signatures=signatures_of(contents),
    )
