"""What a review holds: the case as it stands, each version that was signed, and the remarks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from rshap_widget.review.record import AnyCase, StoredComment, StoredSignature
from rshap_widget.review.stored import StoredCase

Remark = TypeVar("Remark", StoredComment, StoredSignature)


@dataclass(frozen=True, eq=False)
class Version:
    case: AnyCase
    stored: StoredCase
    changed_by: Mapping[str, str] = field(default_factory=dict)
    """For each choice that has been changed under a name, the last such name."""

    @classmethod
    def of(cls, case: AnyCase) -> "Version":
        return cls(case, StoredCase.of(case))

    @property
    def digest(self) -> str:
        return self.stored.digest


class Identity(NamedTuple):
    """All that tells one state of a review from another."""

    digest: str
    history: frozenset[str]
    comments: frozenset[StoredComment]
    signatures: frozenset[StoredSignature]


def _by_time(remarks: Iterable[Remark]) -> tuple[Remark, ...]:
    return tuple(sorted(remarks, key=lambda remark: remark.at))


@dataclass(frozen=True, eq=False)
class Contents:
    current: Version
    signed: tuple[Version, ...] = ()
    """Oldest first. The current one is among them once another has followed it."""
    comments: tuple[StoredComment, ...] = ()
    signatures: tuple[StoredSignature, ...] = ()
    """Of all versions. Each one's digest says which."""
    selected: str | None = None
    """The candidate that was on screen. Looking is no change, so no signature covers it."""

    @property
    def history(self) -> tuple[Version, ...]:
        return tuple(each for each in self.signed if each.digest != self.current.digest)

    @property
    def versions(self) -> tuple[Version, ...]:
        """The signed ones and the current one, in the order of their numbers."""
        if len(self.history) < len(self.signed):
            return self.signed
        return (*self.signed, self.current)

    def number_of(self, version: Version) -> int:
        return [each.digest for each in self.versions].index(version.digest) + 1

    @property
    def identity(self) -> Identity:
        return Identity(
            self.current.digest,
            frozenset(each.digest for each in self.history),
            frozenset(self.comments),
            frozenset(self.signatures),
        )

    def is_signed(self, version: Version) -> bool:
        return any(signature.covers(version.digest) for signature in self.signatures)

    def signed_by(self, signature: StoredSignature) -> Version | None:
        """The version that it is over, if the review still holds that."""
        return next((each for each in self.versions if signature.covers(each.digest)), None)

    def _worth_keeping(self) -> tuple[Version, ...]:
        return self.versions if self.is_signed(self.current) else self.signed

    def about(self, version: Version) -> "Contents":
        """The same discussion of another case. The present one is kept, if anybody signed it."""
        return replace(self, current=version, signed=self._worth_keeping())

    def as_of(self, version: Version) -> "Contents":
        """Without the versions that followed, or their signatures."""
        number = self.number_of(version)
        later = self.versions[number:]
        signatures = [
            signature
            for signature in self.signatures
            if not any(signature.covers(each.digest) for each in later)
        ]
        return Contents(version, self.versions[:number], self.comments, tuple(signatures))

    def with_remarks(
        self, comments: Iterable[StoredComment], signatures: Iterable[StoredSignature]
    ) -> "Contents":
        """A comment that either side has resolved is resolved."""
        by_id = {comment.id: comment for comment in self.comments}
        by_id |= {each.id: each for each in comments if each.id not in by_id or each.resolved_by}
        return replace(
            self,
            comments=_by_time(by_id.values()),
            signatures=_by_time(dict.fromkeys([*self.signatures, *signatures])),
        )

    def merged(self, other: "Contents") -> "Contents":
        """With the remarks and the signed versions of both. ``other``'s keep their numbers."""
        both = self.with_remarks(other.comments, other.signatures)
        signed: dict[str, Version] = {}
        for version in (*other.versions, *self.signed):
            if version in (*other.signed, *self.signed) or both.is_signed(version):
                signed.setdefault(version.digest, version)
        return replace(both, signed=tuple(signed.values()))
