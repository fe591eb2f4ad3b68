"""A review file's bytes, turned into what the viewer shows or into its next text."""

import hashlib

from rshap_widget import limits
from rshap_widget.question.frozen import Frozen
from rshap_widget.review import storage
from rshap_widget.review.review import Review
from rshap_widget.session.commands import Remark
from rshap_widget.session.discussion import remark_on
from rshap_widget.ui.views.review import ReviewView, review_view


class DocumentView(Frozen):
    fingerprint: str
    """Of the file's bytes, so that an unchanged file need not be drawn again."""
    report: str
    earlier: int | None
    """The version that the report is of, unless that is the current one."""
    review: ReviewView


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def document_view(content: bytes, name: str, version: int | None) -> DocumentView:
    review = Review.of(storage.from_bytes(content, name))
    reported = next((each for each in review.history if each.version == version), review)
    return DocumentView(
        fingerprint=fingerprint(content),
        report=reported.to_html(),
        earlier=None if reported is review else version,
        review=review_view(review),
    )


def with_remark(content: bytes, name: str, remark: Remark) -> str:
    text = remark_on(Review.of(storage.from_bytes(content, name)), remark).to_json()
    limits.REVIEW_BYTES.check(len(text.encode()))
    return text
