"""Who agreed, and to which version."""

from rshap_widget.question.audit import Audit
from rshap_widget.results import disparity_sentences
from rshap_widget.review.contents import Contents
from rshap_widget.review.difference import changed_choices
from rshap_widget.review.lapses import Lapse
from rshap_widget.review.record import AnyCase, Case
from rshap_widget.review.remarks import signatures_of
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import words
from rshap_widget.review.report.page_one.audit import audit_verdict
from rshap_widget.review.report.page_one.decided import verdict
from rshap_widget.review.report.page_one.layout import Need, Passage, Section
from rshap_widget.wording import agreeing, counted, joined


def status(contents: Contents, lapses: tuple[Lapse, ...]) -> Passage:
    """The line under the title."""
    current = sum(signature.current for signature in signatures_of(contents))
    lapsed = sum(len(lapse.signers) for lapse in lapses)
    version = f"Version {contents.number_of(contents.current)}"
    text = (
        f"{version}, with {counted(current, 'signature')}." if current else f"{version}, unsigned."
    )
    if not lapsed:
        return Passage(text, style="purpose")
    lapse = f"{counted(lapsed, 'earlier signature')} lapsed, as the review changed after signing."
    return Passage(f"{text} {lapse}", Need.FOREMOST, "warning")


def _headline(case: AnyCase) -> str:
    if not isinstance(case, Case):
        return disparity_sentences.verdict(case.disparities)
    facts = Facts(case)
    basis = facts.case.inquiry.basis
    return audit_verdict(facts, basis) if isinstance(basis, Audit) else verdict(facts)


def _lapse(lapse: Lapse, contents: Contents) -> str:
    signers = words.listed(list(lapse.signers))
    if lapse.version is None:
        return f"{signers} signed a version that this file no longer holds, and not this one."
    then = contents.versions[lapse.version - 1].case
    now = contents.current.case
    changed_by = contents.current.changed_by
    editors = [changed_by.get(choice) for choice in changed_choices(then, now)]
    named = [name for name in dict.fromkeys(editors) if name is not None]
    if named and None in editors:
        named.append("somebody unnamed")
    by = f" by {words.listed(named)}" if named else ""
    text = f"Version {lapse.version} was changed{by} after {signers} had signed it."
    earlier = _headline(then)
    if earlier != _headline(now):
        text += f" It said: {earlier}"
    return f"{text} The changes are listed after this page."


def who_agreed(contents: Contents, lapses: tuple[Lapse, ...]) -> Section:
    by_day: dict[str, list[str]] = {}
    for signature in signatures_of(contents):
        if signature.current:
            by_day.setdefault(signature.at[:10], []).append(signature.author)
    signed = "; ".join(f"{joined(names)} on {day}" for day, names in by_day.items())
    agreed = f"Signed by {signed}." if signed else "Nobody has signed this version."
    passages = [Passage(agreed, Need.FOREMOST)]
    for place, lapse in enumerate(lapses):
        need = Need.ESSENTIAL if place == 0 else Need.EXTRA
        passages.append(Passage(_lapse(lapse, contents), need))
    still_open = sum(comment.resolved_by is None for comment in contents.comments)
    if still_open:
        verb = agreeing(still_open, "is", "are")
        text = f"{counted(still_open, 'comment')} {verb} still open. Comments follow this page."
        passages.append(Passage(text))
    return Section("Who agreed", passages)
