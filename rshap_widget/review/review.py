"""A review: a case, with its comments and signatures."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

from rshap_widget import limits
from rshap_widget.errors import InputError, unknown
from rshap_widget.explainer import Explainer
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

Version = tuple[str, tuple[Comment, ...], tuple[StoredSignature, ...]]


@dataclass(frozen=True)
class Signature:
    """It records agreement. It does not prove who signed."""

    author: str
    at: str
    current: bool
    """False once any choice or result has changed."""


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _name(author: object) -> str:
    if not isinstance(author, str) or not author.strip():
        raise InputError("Give your name as the author.")
    return author.strip()


class Review:
    """A ranking or an explanation with every choice behind it. Each change returns a new review."""

    record: Record
    stored: StoredCase
    digest: str
    """Of the stored case: what a signature is over."""
    _earlier: frozenset[Version]
    _given: Mapping[str, Any]

    def __init__(self, result: Ranking | Explanation) -> None:
        case = case_of(result)
        explanations = [e.explanation for e in result] if isinstance(result, Ranking) else [result]
        brought = {
            e.reference.fingerprint: e.origin.given
            for e in explanations
            if e.reference.kind == "given" and e.origin.given
        }
        vars(self).update(vars(self.of(case)), _given=brought)

    @classmethod
    def of(cls, case: Case) -> "Review":
        """A new case, with no comments or signatures."""
        return cls._holding(Record(version=FORMAT_VERSION, case=case), StoredCase.of(case))

    @classmethod
    def _holding(cls, record: Record, stored: StoredCase) -> "Review":
        review = cls.__new__(cls)
        vars(review).update(
            record=record, stored=stored, digest=stored.digest(), _earlier=frozenset(), _given={}
        )
        return review

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Review":
        """Open a file. It needs no model, and nothing in it is run."""
        return cls._holding(*storage.read(Path(path)))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A review is immutable. Its methods return a new one.")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_given": {}}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Review) and self._version == other._version

    def __hash__(self) -> int:
        return hash(self._version)

    @property
    def _version(self) -> Version:
        return self.digest, self.record.comments, self.record.signatures

    def _then(self, *also_after: "Review", **changes: Any) -> "Review":
        earlier = [self, *also_after]
        review = Review.__new__(Review)
        vars(review).update(
            vars(self),
            record=self.record.model_copy(update=changes),
            _earlier=frozenset().union(*({each._version, *each._earlier} for each in earlier)),
        )
        return review

    @property
    def ranking(self) -> Ranking:
        """The stored results."""
        return ranking_of(self.record.case)

    @property
    def comments(self) -> tuple[Comment, ...]:
        return self.record.comments

    @property
    def signatures(self) -> tuple[Signature, ...]:
        return tuple(
            Signature(s.author, s.at, s == StoredSignature.over(self.digest, s.author, s.at))
            for s in self.record.signatures
        )

    @property
    def anchors(self) -> list[Anchor]:
        """Everything that a comment can be on."""
        return anchors(self.record.case.inquiry)

    def comment(self, text: str, author: str, on: Any = None) -> "Review":
        """Add a comment. It lapses no signature.

        ``on`` is ``None`` for the whole, a candidate's name, ``(candidate, condition)``,
        ``(cause, effect)`` for an arrow, or ``(action, outcome)`` for a utility.
        """
        if not isinstance(text, str) or not text.strip():
            raise InputError("A comment needs some text.")
        anchor = anchor_for(on, self.record.case.inquiry)
        comment = Comment(
            id=secrets.token_hex(6), author=_name(author), at=_now(), on=anchor, text=text
        )
        return self._then(comments=(*self.comments, comment))

    def resolve(self, comment: Comment | int | str, author: str) -> "Review":
        """Mark a comment, given as itself, its position or its id, as settled."""
        ids = [each.id for each in self.comments]
        in_range = isinstance(comment, int) and -len(ids) <= comment < len(ids)
        wanted = (
            ids[comment]
            if isinstance(comment, int) and in_range
            else getattr(comment, "id", comment)
        )
        if wanted not in ids:
            raise unknown("comment", wanted, ids)
        return self._then(
            comments=tuple(
                c.replace(resolved_by=_name(author)) if c.id == wanted else c for c in self.comments
            )
        )

    def sign(self, author: str) -> "Review":
        """Record agreement with the choices and results as they stand."""
        if any(each.current and each.author == _name(author) for each in self.signatures):
            return self
        return self._then(
            signatures=(
                *self.record.signatures,
                StoredSignature.over(self.digest, _name(author), _now()),
            )
        )

    def about(self, other: "Review") -> "Review":
        """The same discussion over the choices and results of ``other``."""
        if other.stored is self.stored:
            return self
        review = self._then(case=other.record.case)
        vars(review).update(stored=other.stored, digest=other.digest)
        return review

    def follows(self, other: "Review") -> bool:
        """Whether ``other`` has this review's case, or one that this review grew from."""
        return other.digest in {self.digest, *(version[0] for version in self._earlier)}

    def merge(self, other: "Review") -> "Review":
        """Take in the comments and signatures of another copy. The case stays this one's."""
        if not self.follows(other):
            raise storage.ConflictError(
                "The other copy has other choices or results. See them with diff(), or save "
                "under a new name."
            )
        comments = {comment.id: comment for comment in self.comments}
        comments |= {c.id: c for c in other.comments if c.id not in comments or c.resolved}
        signatures = dict.fromkeys(self.record.signatures + other.record.signatures)
        return self._then(
            other, comments=_by_time(comments.values()), signatures=_by_time(signatures)
        )

    def to_json(self) -> str:
        return storage.as_json(self.record, self.stored)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> "Review":
        """Write the file, unless it holds something that this review did not grow from."""
        target, text = Path(path), self.to_json()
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
        if stored != self._version and stored not in self._earlier:
            raise storage.ConflictError(
                f"{path.name} has changed since this review was opened, or never was its file, so "
                "it was not overwritten. Use merge(Review.load(path)), another name, or "
                "overwrite=True."
            )

    def verify(
        self, explainer: Explainer, *, references: Mapping[str, Any] | None = None
    ) -> Verification:
        """Compute again, and say whether the data, the model or the values differ.

        ``references`` supplies, by candidate, the masks and tables that a file does not hold.
        """
        if not isinstance(explainer, Explainer):
            raise InputError("verify takes an Explainer: rs.Explainer(model, data).")
        return verify(
            self.record.case, self.stored.version, explainer, references or {}, self._given
        )

    def diff(self, other: "Review") -> Difference:
        """What changes from this review to ``other``."""
        if not isinstance(other, Review):
            raise InputError("diff takes a Review: Review.load(path).")
        return difference(self.record.case, other.record.case)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """One offline, printable page for a reader who has never heard of Shapley values."""
        from rshap_widget.review.report import report

        page = report(self.record, self.signatures, self.digest)
        if path is not None:
            if Path(path).suffix == ".rshap":
                raise InputError(
                    f"{Path(path).name} is the name of a review. End a report's in .html."
                )
            storage.write(Path(path), page)
        return page

    def __repr__(self) -> str:
        signed = [f"{s.author}{'' if s.current else ' (lapsed)'}" for s in self.signatures]
        status = f"signed by {', '.join(signed)}" if signed else "unsigned"
        return (
            f"Review ({counted(len(self.comments), 'comment')}, {status}): {self.ranking.summary()}"
        )


def _by_time(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(sorted(items, key=lambda item: item.at))
