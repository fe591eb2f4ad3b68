"""The review panel's snapshot."""

from collections.abc import Sequence

from rshap_widget.question.frozen import Frozen
from rshap_widget.review.record import Anchor, Comment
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


def _comment_view(comment: Comment, anchors: Sequence[Anchor]) -> CommentView:
    about = str(comment.on)
    if comment.on not in anchors:
        about += " (since changed)"
    return CommentView(
        id=comment.id,
        author=comment.author,
        at=comment.at,
        about=about,
        text=comment.text,
        resolved_by=comment.resolved_by,
    )


def review_view(review: Review, *, outdated: bool = False) -> ReviewView:
    """``outdated`` says that the question has changed since, so that no signature holds."""
    anchors = review.anchors
    return ReviewView(
        digest=review.digest,
        anchors=[
            AnchorView(anchor=anchor, label=str(anchor)) for anchor in anchors[:_ANCHORS_OFFERED]
        ],
        comments=[_comment_view(comment, anchors) for comment in review.comments],
        signatures=[
            SignatureView(author=each.author, at=each.at, current=each.current and not outdated)
            for each in review.signatures
        ],
        dropped=[
            f"{each.candidate.name}: {each.candidate.reference}"
            for each in review.record.case.dropped
        ],
    )
