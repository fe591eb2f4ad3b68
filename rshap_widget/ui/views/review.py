"""The review panel's snapshot."""

from rshap_widget.question.frozen import Frozen
from rshap_widget.review.kinds import kind_of
from rshap_widget.review.lapses import Lapse, lapses_of
from rshap_widget.review.record import Anchor, Case
from rshap_widget.review.remarks import Comment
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
    was: str | None
    """What it was about, if that has changed."""
    text: str
    resolved_by: str | None


class SignatureView(Frozen):
    author: str
    at: str
    current: bool


class VersionView(Frozen):
    number: int
    signers: list[str]
    answer: str


class ReviewView(Frozen):
    digest: str
    version: int
    anchors: list[AnchorView]
    comments: list[CommentView]
    signatures: list[SignatureView]
    lapses: list[Lapse]
    history: list[VersionView]
    dropped: list[str]


def _comment_view(comment: Comment) -> CommentView:
    return CommentView(
        id=comment.id,
        author=comment.author,
        at=comment.at,
        about=str(comment.on),
        was=comment.was,
        text=comment.text,
        resolved_by=comment.resolved_by,
    )


def _version_view(earlier: Review) -> VersionView:
    signers = [each.author for each in earlier.signatures if each.current]
    answer = kind_of(earlier.contents.current.case).answer()
    return VersionView(number=earlier.version, signers=signers, answer=answer)


def review_view(review: Review, *, outdated: bool = False) -> ReviewView:
    """``outdated`` says that the question has changed since, so that no signature holds."""
    case = review.contents.current.case
    dropped = case.dropped if isinstance(case, Case) else ()
    return ReviewView(
        digest=review.digest,
        version=review.version,
        anchors=[
            AnchorView(anchor=anchor, label=str(anchor))
            for anchor in review.anchors[:_ANCHORS_OFFERED]
        ],
        comments=[_comment_view(comment) for comment in review.comments],
        signatures=[
            SignatureView(author=each.author, at=each.at, current=each.current and not outdated)
            for each in review.signatures
        ],
        lapses=[] if outdated else lapses_of(review.contents),
        history=[] if outdated else [_version_view(earlier) for earlier in review.history],
        dropped=[f"{each.candidate.name}: {each.candidate.reference}" for each in dropped],
    )
