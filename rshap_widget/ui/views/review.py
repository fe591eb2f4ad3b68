"""The review panel's snapshot."""

from rshap_widget.question.frozen import Frozen
from rshap_widget.review.record import Anchor
from rshap_widget.review.review import Review

_ANCHORS_OFFERED = 500


class AnchorView(Frozen):
    anchor: Anchor
    label: str


class CommentView(Frozen):
    id: str
    author: str
    at: str
    about: str
    text: str
    resolved_by: str | None


class SignatureView(Frozen):
    author: str
    at: str
    current: bool


class ReviewView(Frozen):
    digest: str
    anchors: list[AnchorView]
    comments: list[CommentView]
    signatures: list[SignatureView]
    dropped: list[str]


def review_view(review: Review, *, outdated: bool = False) -> ReviewView:
    """``outdated`` says that the question has changed since, so that no signature holds."""
    anchors = review.anchors
    return ReviewView(
        digest=review.digest,
        anchors=[
            AnchorView(anchor=anchor, label=str(anchor)) for anchor in anchors[:_ANCHORS_OFFERED]
        ],
        comments=[
            CommentView(
                id=c.id,
                author=c.author,
                at=c.at,
                text=c.text,
                resolved_by=c.resolved_by,
                about=str(c.on) + " (since changed)" * (c.on not in anchors),
            )
            for c in review.comments
        ],
        signatures=[
            SignatureView(author=s.author, at=s.at, current=s.current and not outdated)
            for s in review.signatures
        ],
        dropped=[
            f"{each.candidate.name}: {each.candidate.reference}"
            for each in review.record.case.dropped
        ],
    )
