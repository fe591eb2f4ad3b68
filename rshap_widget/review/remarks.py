"""Comments and signatures, as they stand against a review's current version."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

from rshap_widget.errors import InputError
from rshap_widget.public import PublicNames
from rshap_widget.review.contents import Contents
from rshap_widget.review.record import Anchor, AnyCase, StoredComment, StoredSignature
from rshap_widget.review.subjects import subject_of, where_now


@dataclass(frozen=True)
class Comment(PublicNames):
    """A remark on a review, or on one of its choices.

    Attributes
    ----------
    id : str
        The same in every copy of the review.
    author : str
        The name that was given.
    at : str
        The time, in UTC, as ISO text.
    on : Anchor
        What it is about. It follows a condition whose bound is changed, and a renamed candidate.
    text : str
        What it says.
    resolved_by : str or None
        Who marked it as settled.
    was : str or None
        If its subject has changed or gone since, what that was at the time.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
    >>> review = rs.Review(explainer([[3.0]]))
    >>> comment = review.comment("Why?", "Ada").comments[0]
    >>> comment.author, comment.text, comment.resolved
    ('Ada', 'Why?', False)
    """

    id: str
    author: str
    at: str
    on: Anchor
    text: str
    resolved_by: str | None
    was: str | None

    _public_names = ("at", "author", "id", "on", "resolved", "resolved_by", "text", "was")

    @property
    def resolved(self) -> bool:
        """Whether somebody has marked it as settled."""
        return self.resolved_by is not None


@dataclass(frozen=True)
class Signature(PublicNames):
    """A record of agreement. It does not prove who signed.

    Attributes
    ----------
    author : str
        The name that was given.
    at : str
        The time, in UTC, as ISO text.
    current : bool
        False once any choice or result has changed.
    version : int or None
        The number of the version that was signed; ``None`` if the review does not hold that, as
        after an edit in a text editor.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
    >>> review = rs.Review(explainer([[3.0]]))
    >>> signature = review.sign("Ada").signatures[0]
    >>> signature.author, signature.current, signature.version
    ('Ada', True, 1)
    """

    author: str
    at: str
    current: bool
    version: int | None

    _public_names = ("at", "author", "current", "version")


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def read_name(author: object) -> str:
    if not isinstance(author, str) or not author.strip():
        raise InputError("Give your name as the author.")
    return author.strip()


def new_comment(text: object, author: object, on: Anchor, case: AnyCase) -> StoredComment:
    if not isinstance(text, str) or not text.strip():
        raise InputError("A comment needs some text.")
    return StoredComment(
        id=secrets.token_hex(6),
        author=read_name(author),
        at=_now(),
        on=on,
        text=text,
        subject=subject_of(on, case),
    )


def new_signature(author: str, digest: str) -> StoredSignature:
    return StoredSignature.over(digest, author, _now())


def comments_of(contents: Contents) -> tuple[Comment, ...]:
    comments = []
    for each in contents.comments:
        on, was = where_now(each, contents.current.case)
        comments.append(
            Comment(each.id, each.author, each.at, on, each.text, each.resolved_by, was)
        )
    return tuple(comments)


def signatures_of(contents: Contents) -> tuple[Signature, ...]:
    """One for each person: that on the current version, or else their latest."""
    by_author: dict[str, Signature] = {}
    for stored in contents.signatures:
        earlier = by_author.get(stored.author)
        if earlier is not None and earlier.current:
            continue
        version = contents.signed_by(stored)
        by_author.pop(stored.author, None)
        by_author[stored.author] = Signature(
            stored.author,
            stored.at,
            current=stored.covers(contents.current.digest),
            version=None if version is None else contents.number_of(version),
        )
    return tuple(by_author.values())
