"""A review: a case, with its comments and signatures."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from rshap_widget import limits
from rshap_widget.errors import InputError, Worded, unknown
from rshap_widget.explainer import Explainer
from rshap_widget.public import PublicNames
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Ranking
from rshap_widget.review import storage
from rshap_widget.review.anchors import anchor_for, anchors
from rshap_widget.review.difference import Difference, difference
from rshap_widget.review.record import (
    FORMAT_VERSION,
    Anchor,
    Case,
    Comment,
    Record,
    StoredSignature,
)
from rshap_widget.review.recording import case_of, ranking_of
from rshap_widget.review.stored import StoredCase
from rshap_widget.review.verification import Verification, verify
from rshap_widget.wording import counted


class _Version(NamedTuple):
    """All that tells one state of a review from another."""

    digest: str
    comments: tuple[Comment, ...]
    signatures: tuple[StoredSignature, ...]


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

    Examples
    --------
    >>> import rshap_widget as rs
    >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
    >>> review = rs.Review(explainer([[3.0]]))
    >>> signature = review.sign("Ada").signatures[0]
    >>> signature.author, signature.current
    ('Ada', True)
    """

    author: str
    at: str
    current: bool

    _public_names = ("at", "author", "current")


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _name(author: object) -> str:
    if not isinstance(author, str) or not author.strip():
        raise InputError("Give your name as the author.")
    return author.strip()


def _given_references(result: Ranking | Explanation) -> dict[str, Any]:
    """The masks and tables behind a result, by fingerprint. They are never saved."""
    if isinstance(result, Ranking):
        explanations = [entry.explanation for entry in result]
    else:
        explanations = [result]
    return {
        explanation.reference.fingerprint: explanation.origin.given
        for explanation in explanations
        if explanation.reference.kind == "given" and explanation.origin.given
    }


class Review(PublicNames):
    """A ranking or an explanation with every choice behind it, for others to contest and sign.

    A review is immutable: each change returns a new one. It holds the explained rows, which are
    personal data, but no reference rows and no code.

    Parameters
    ----------
    result : Ranking or Explanation
        What an ``Explainer`` returned.

    Attributes
    ----------
    digest : str
        The SHA-256 of the choices and results as they are stored: what a signature is over.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
    >>> review = rs.Review(explainer([[3.0]]))
    >>> review = review.comment("Why these rows?", author="Ada").sign("Bo")
    >>> review.signatures[0].current, review.verify(explainer).ok
    (True, True)
    """

    record: Record
    stored: StoredCase
    digest: str
    _earlier: frozenset[_Version]
    _given: Mapping[str, Any]

    _public_names = (
        "anchors",
        "comment",
        "comments",
        "diff",
        "digest",
        "load",
        "merge",
        "ranking",
        "resolve",
        "save",
        "sign",
        "signatures",
        "to_html",
        "to_json",
        "verify",
    )

    def __init__(self, result: Ranking | Explanation) -> None:
        vars(self).update(vars(self.of(case_of(result))), _given=_given_references(result))

    @classmethod
    def _build(
        cls,
        record: Record,
        stored: StoredCase,
        earlier: Iterable[_Version] = (),
        given: Mapping[str, Any] | None = None,
    ) -> Review:
        """Make a review from its parts, where ``__init__`` takes a result."""
        review = cls.__new__(cls)
        vars(review).update(
            record=record,
            stored=stored,
            digest=stored.digest,
            _earlier=frozenset(earlier),
            _given={} if given is None else given,
        )
        return review

    @classmethod
    def of(cls, case: Case) -> Review:
        """A new case, with no comments or signatures."""
        return cls._build(Record(version=FORMAT_VERSION, case=case), StoredCase.of(case))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Review:
        """Open a file. It needs no model, and nothing in it is run.

        Parameters
        ----------
        path : str or path
            A ``.rshap`` file, from this release or an earlier one.

        Returns
        -------
        Review
            With the file's comments and signatures.

        Raises
        ------
        InputError
            If the file is damaged, is not a review, is over 64 MB or has a newer format.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]])).save("case.rshap", overwrite=True)
        >>> rs.Review.load("case.rshap") == review
        True
        """
        record, stored = storage.read(Path(path))
        return cls._build(record, stored)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A review is immutable. Its methods return a new one.")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_given": {}}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Review) and self._version == other._version

    def __hash__(self) -> int:
        return hash(self._version)

    @property
    def _version(self) -> _Version:
        return _Version(self.digest, self.record.comments, self.record.signatures)

    @property
    def _lineage(self) -> frozenset[_Version]:
        """The review's own version, and every one that it grew from."""
        return self._earlier | {self._version}

    def _then(self, **changes: Any) -> Review:
        """The next version, with some fields of the record changed."""
        record = self.record.model_copy(update=changes)
        return self._build(record, self.stored, self._lineage, self._given)

    @property
    def ranking(self) -> Ranking:
        """The stored results, as a ``Ranking``. A lone explanation is its only entry."""
        return ranking_of(self.record.case)

    @property
    def comments(self) -> tuple[Comment, ...]:
        """The comments, oldest first. Each has ``text``, ``author``, ``on`` and ``resolved``."""
        return self.record.comments

    @property
    def signatures(self) -> tuple[Signature, ...]:
        """The signatures, oldest first. Each has ``author``, ``at`` and ``current``."""
        signatures = []
        for stored in self.record.signatures:
            current = stored == StoredSignature.over(self.digest, stored.author, stored.at)
            signatures.append(Signature(stored.author, stored.at, current))
        return tuple(signatures)

    @property
    def anchors(self) -> list[Anchor]:
        """Everything that a comment can be on. Each can be passed as ``on``."""
        return anchors(self.record.case.inquiry)

    def comment(self, text: str, author: str, on: Any = None) -> Review:
        """Add a comment. It lapses no signature.

        Parameters
        ----------
        text : str
            What you have to say.
        author : str
            Your name.
        on : str or tuple, optional
            A candidate's name, ``(candidate, condition or column)``, ``(cause, effect)`` for an
            arrow, ``(action, outcome)`` for a utility, or one of ``anchors``. By default the
            comment is on the whole review.

        Returns
        -------
        Review
            A new review, with the comment last.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> print(review.comment("Why everyone?", "Ada", on="classical").comments[0].on)
        the candidate classical
        """
        if not isinstance(text, str) or not text.strip():
            raise InputError("A comment needs some text.")
        anchor = anchor_for(on, self.record.case.inquiry)
        comment = Comment(
            id=secrets.token_hex(6), author=_name(author), at=_now(), on=anchor, text=text
        )
        return self._then(comments=(*self.comments, comment))

    def resolve(self, comment: Comment | int | str, author: str) -> Review:
        """Mark a comment as settled.

        Parameters
        ----------
        comment : Comment, int or str
            One of ``comments``, its position, or its ``id``.
        author : str
            Your name.

        Returns
        -------
        Review
            A new review, which still holds the comment.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> review.comment("Why?", "Ada").resolve(0, "Bo").comments[0].resolved_by
        'Bo'
        """
        wanted = self._id_of(comment)
        comments = [
            each.replace(resolved_by=_name(author)) if each.id == wanted else each
            for each in self.comments
        ]
        return self._then(comments=tuple(comments))

    def _id_of(self, comment: Comment | int | str) -> str:
        ids = [each.id for each in self.comments]
        if isinstance(comment, int) and -len(ids) <= comment < len(ids):
            return ids[comment]
        wanted = comment.id if isinstance(comment, Comment) else comment
        if wanted not in ids:
            raise unknown("comment", wanted, ids)
        return str(wanted)

    def sign(self, author: str) -> Review:
        """Record agreement with the choices and results as they stand.

        The signature lapses when any of those changes. It does not prove who signed.

        Parameters
        ----------
        author : str
            Your name.

        Returns
        -------
        Review
            A new review, or this one if ``author`` has a current signature on it.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> [signature.author for signature in review.sign("Ada").sign("Bo").signatures]
        ['Ada', 'Bo']
        """
        name = _name(author)
        if any(each.current and each.author == name for each in self.signatures):
            return self
        signature = StoredSignature.over(self.digest, name, _now())
        return self._then(signatures=(*self.record.signatures, signature))

    def about(self, other: Review) -> Review:
        """The same discussion over the choices and results of ``other``."""
        if other.stored is self.stored:
            return self
        record = self.record.model_copy(update={"case": other.record.case})
        return self._build(record, other.stored, self._lineage, self._given)

    def follows(self, other: Review) -> bool:
        """Whether ``other`` has this review's case, or one that this review grew from."""
        return any(version.digest == other.digest for version in self._lineage)

    def merge(self, other: Review) -> Review:
        """Take in the comments and signatures of another copy.

        Parameters
        ----------
        other : Review
            With the same choices and results, or those that this review grew from.

        Returns
        -------
        Review
            A new review with this one's choices and results, which can be saved over either copy.

        Raises
        ------
        FileExistsError
            If ``other`` has other choices or results. It is an ``InputError`` too.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> mine, theirs = review.comment("Why?", "Ada"), review.comment("Fine.", "Bo")
        >>> [comment.text for comment in mine.merge(theirs).comments]
        ['Why?', 'Fine.']
        """
        if not self.follows(other):
            raise storage.ConflictError(
                Worded(
                    "The other copy has other choices or results. See them with diff(), or save "
                    "under a new name.",
                    "The file now has other choices or results. Save under a new name.",
                )
            )
        comments = {comment.id: comment for comment in self.comments}
        comments |= {c.id: c for c in other.comments if c.id not in comments or c.resolved}
        signatures = dict.fromkeys(self.record.signatures + other.record.signatures)
        record = self.record.model_copy(
            update={"comments": _by_time(comments.values()), "signatures": _by_time(signatures)}
        )
        return self._build(record, self.stored, self._lineage | other._lineage, self._given)

    def to_json(self) -> str:
        """Give the text that ``save`` writes.

        Returns
        -------
        str
            JSON, to the schema in ``docs/review.schema.json``.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> import json
        >>> list(json.loads(review.to_json()))
        ['format', 'version', 'case', 'comments', 'signatures']
        """
        return storage.as_json(self.record, self.stored)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> Review:
        """Write the file, whole or not at all.

        Parameters
        ----------
        path : str or path
            End it in ``.rshap``, so that JupyterLab opens it.
        overwrite : bool, default False
            Replace the file even if it holds something that this review did not grow from.

        Returns
        -------
        Review
            This review.

        Raises
        ------
        FileExistsError
            If saving would lose what the file holds. ``merge`` it first, or choose another name.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> saved = review.sign("Ada").save("signed.rshap", overwrite=True)
        >>> rs.Review.load("signed.rshap").signatures[0].current
        True
        """
        target = Path(path)
        text = self.to_json()
        limits.REVIEW_BYTES.check(len(text.encode()))
        with storage.lock(target):
            if not overwrite and target.exists() and target.stat().st_size:
                self._require_descent(target)
            storage.write(target, text)
        return self

    def _require_descent(self, path: Path) -> None:
        try:
            stored = Review.load(path)._version
        except storage.ReviewFileError:
            stored = None
        if stored not in self._lineage:
            raise storage.ConflictError(
                Worded(
                    f"{path.name} has changed since this review was opened, or never was its file, "
                    "so it was not overwritten. Use merge(Review.load(path)), another name, or "
                    "overwrite=True.",
                    f"{path.name} has changed since this review was opened, or never was its file, "
                    "so it was not overwritten. Save under a new name.",
                )
            )

    def verify(
        self, explainer: Explainer, *, references: Mapping[str, Any] | None = None
    ) -> Verification:
        """Compute again, and say whether the data, the model or the values differ.

        Parameters
        ----------
        explainer : Explainer
            Of the model and the data to check. The stored seed is used in place of its own.
        references : dict, optional
            By candidate's name, the masks and tables that a file does not hold.

        Returns
        -------
        Verification
            Its ``ok`` is true if everything was checked and holds. ``data``, ``model``,
            ``values``, ``improved`` and ``unchecked`` list the rest.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> review.verify(explainer)
        Verified: the data, the model and the values match the review.
        >>> review.verify(rs.Explainer(lambda X: -X[:, 0], [[1.0], [3.0]])).model
        ('its predictions on the same rows have changed.',)
        """
        if not isinstance(explainer, Explainer):
            raise InputError("verify takes an Explainer: rs.Explainer(model, data).")
        return verify(
            self.record.case, self.stored.version, explainer, references or {}, self._given
        )

    def diff(self, other: Review) -> Difference:
        """List what changes from this review to ``other``.

        Parameters
        ----------
        other : Review
            The later review. Comments and signatures are not compared.

        Returns
        -------
        Difference
            The ``choices`` that differ, and their ``effects``. False if there are none.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> review.diff(rs.Review(explainer([[3.0]], tolerance=0.05))).choices
        ('Tolerance: 0.01  ⟶  0.05',)
        """
        if not isinstance(other, Review):
            raise InputError("diff takes a Review: Review.load(path).")
        return difference(self.record.case, other.record.case)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """Make one offline, printable page for a reader who has never heard of Shapley values.

        Parameters
        ----------
        path : str or path, optional
            Where to write the page too. A file there is replaced.

        Returns
        -------
        str
            The page.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> "<title>Explanation of" in review.to_html()
        True
        """
        from rshap_widget.review.report import report

        page = report(self.record, self.signatures, self.digest)
        if path is not None:
            target = Path(path)
            if target.suffix == ".rshap":
                raise InputError(f"{target.name} is the name of a review. End a report's in .html.")
            storage.write(target, page)
        return page

    def __repr__(self) -> str:
        signers = [s.author if s.current else f"{s.author} (lapsed)" for s in self.signatures]
        status = f"signed by {', '.join(signers)}" if signers else "unsigned"
        comments = counted(len(self.comments), "comment")
        return f"Review ({comments}, {status}): {self.ranking.summary()}"


def _by_time(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(sorted(items, key=lambda item: item.at))
