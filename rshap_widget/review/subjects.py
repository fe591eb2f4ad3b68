"""Find what a comment was about in a question that has changed since."""

from rshap_widget.question.conditions import Condition
from rshap_widget.question.question import Candidate, Question
from rshap_widget.question.references import Subspace
from rshap_widget.results.disparity_table import DisparityTable
from rshap_widget.review.anchors import anchors
from rshap_widget.review.disparities import figures_of
from rshap_widget.review.record import Anchor, AnyCase, StoredComment, Subject
from rshap_widget.wording import number


def _conditions(candidate: Candidate) -> tuple[Condition, ...]:
    return candidate.reference.conditions if isinstance(candidate.reference, Subspace) else ()


def _columns(condition: Condition) -> tuple[str, ...]:
    return tuple(sorted({test.subject for test in condition.tests()}))


def _of_a_group(name: str, table: DisparityTable) -> Subject:
    figures = figures_of(table, next(line for line in table.lines if line.name == name))
    return Subject(text=f"rate {figures['rate']}, ratio {figures['ratio']}")


def subject_of(anchor: Anchor, case: AnyCase) -> Subject | None:
    """``None`` for what has nothing to it but its name, and for what is not there."""
    if anchor.kind in ("whole", "arrow") or anchor not in anchors(case):
        return None
    if anchor.kind == "group":
        assert case.disparities is not None
        return _of_a_group(anchor.parts[0], case.disparities)
    question = case.inquiry
    assert question is not None
    if anchor.kind == "utility":
        table = question.utilities
        assert table is not None
        action, outcome = anchor.parts
        utility = table.values[table.actions.index(action)][table.outcomes.index(outcome)]
        return Subject(text=number(utility, 12))
    candidate = next(each for each in question.contenders() if each.name == anchor.parts[0])
    reference = str(candidate.reference)
    if anchor.kind == "candidate":
        return Subject(text=reference, reference=reference)
    condition = next(each for each in _conditions(candidate) if str(each) == anchor.parts[1])
    return Subject(text=str(condition), reference=reference, columns=_columns(condition))


def _candidate_now(name: str, subject: Subject, question: Question) -> Candidate | None:
    """By its name, or else as the only one with its conditions."""
    for candidate in question.contenders():
        if candidate.name == name:
            return candidate
    alike = [each for each in question.candidates if str(each.reference) == subject.reference]
    return alike[0] if len(alike) == 1 else None


def _condition_now(subject: Subject, candidate: Candidate) -> Condition | None:
    """Of several on its columns, the one that is most like it: a lower bound for a lower bound."""
    alike = [each for each in _conditions(candidate) if _columns(each) == subject.columns]
    words = set(subject.text.split())
    return max(alike, key=lambda each: len(words & set(str(each).split())), default=None)


def _anchor_now(anchor: Anchor, subject: Subject, case: AnyCase) -> Anchor:
    question = case.inquiry
    if question is None or anchor.kind not in ("candidate", "condition") or anchor in anchors(case):
        return anchor
    candidate = _candidate_now(anchor.parts[0], subject, question) if anchor.parts else None
    if candidate is None:
        return anchor
    if anchor.kind == "candidate":
        return anchor.replace(parts=(candidate.name,))
    condition = _condition_now(subject, candidate)
    return anchor if condition is None else anchor.replace(parts=(candidate.name, str(condition)))


def where_now(comment: StoredComment, case: AnyCase) -> tuple[Anchor, str | None]:
    """Where a comment belongs, and what its subject was if that has changed."""
    then = comment.subject
    if then is None:
        return comment.on, None if comment.on in anchors(case) else str(comment.on)
    anchor = _anchor_now(comment.on, then, case)
    now = subject_of(anchor, case)
    return anchor, None if now is not None and now.text == then.text else then.text
