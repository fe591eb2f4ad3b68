"""What has changed since each signature that has lapsed, for the screen and the report."""

from rshap_widget.question.frozen import Frozen
from rshap_widget.review.contents import Contents
from rshap_widget.review.difference import difference
from rshap_widget.review.kinds import kind_of
from rshap_widget.review.remarks import signatures_of


class Lapse(Frozen):
    """The people who last signed one earlier version, and how the current one differs."""

    signers: tuple[str, ...]
    version: int | None
    """``None`` if the review does not hold what they signed. Nothing more can be said then."""
    changes: tuple[str, ...] = ()
    """Each names who made it, where that is known."""
    effects: tuple[str, ...] = ()
    answer_then: str = ""
    answer_now: str = ""


def lapses_of(contents: Contents) -> tuple[Lapse, ...]:
    signers: dict[int | None, list[str]] = {}
    for signature in signatures_of(contents):
        if not signature.current:
            signers.setdefault(signature.version, []).append(signature.author)
    now = contents.current
    lapses = []
    for number, names in signers.items():
        lapse = Lapse(signers=names, version=number)
        if number is not None:
            then = contents.versions[number - 1].case
            differs = difference(then, now.case, now.changed_by)
            lapse = lapse.replace(
                changes=differs.choices,
                effects=differs.effects,
                answer_then=kind_of(then).answer(),
                answer_now=kind_of(now.case).answer(),
            )
        lapses.append(lapse)
    return tuple(lapses)
