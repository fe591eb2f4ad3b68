"""All that a review does in one way for explained rows, and in another for a disparity table."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.meanings import Meanings
from rshap_widget.results import disparity_sentences
from rshap_widget.review import choices, effects, portfolio, verification
from rshap_widget.review.disparities import compare_again, table_changes
from rshap_widget.review.record import AnyCase, Case, GroupCase
from rshap_widget.review.recording import ranking_of
from rshap_widget.review.verification import Verification


@dataclass(frozen=True)
class ToHand:
    """What no file holds, and computing again needs."""

    references: Mapping[str, Any] = field(default_factory=dict)
    """As the user passes them, by candidate."""
    rows: Any = None
    known: Mapping[str, Any] = field(default_factory=dict)
    """What the results of this very review were given, by fingerprint."""


class Kind(ABC):
    """A case, read in the way of its kind."""

    @abstractmethod
    def answer(self) -> str:
        """In a few sentences."""

    @abstractmethod
    def choices(self, words: Meanings) -> dict[str, str]:
        """Every choice that was made, in words."""

    @abstractmethod
    def choices_to_compare(self) -> dict[str, str]:
        """In the table's own names, with the title and the meanings too."""

    def unlisted_changes(self, later: AnyCase, changed: list[str]) -> Iterator[str]:
        """Choices that differ in a way that their words do not show."""
        return iter(())

    @abstractmethod
    def effects(self, later: AnyCase) -> Iterator[str]:
        """How a later case's results differ."""

    @abstractmethod
    def require_same_subject(self, later: AnyCase) -> None:
        """Raise unless ``later`` can be this case's next version."""

    @abstractmethod
    def verify(self, version: int, explainer: Explainer, to_hand: ToHand) -> Verification:
        """``version`` is that of the format."""

    @abstractmethod
    def ask_of(self, explainer: Explainer, to_hand: ToHand) -> pd.DataFrame:
        """The same question, of the rows that are to hand."""


@dataclass(frozen=True)
class OfRows(Kind):
    case: Case

    def answer(self) -> str:
        return ranking_of(self.case).summary()

    def choices(self, words: Meanings) -> dict[str, str]:
        return choices.choices(self.case, words)

    def choices_to_compare(self) -> dict[str, str]:
        return choices.choices_to_compare(self.case)

    def unlisted_changes(self, later: AnyCase, changed: list[str]) -> Iterator[str]:
        if isinstance(later, Case):
            yield from effects.unlisted_changes(self.case, later, changed)

    def effects(self, later: AnyCase) -> Iterator[str]:
        if isinstance(later, Case):
            yield from effects.effects(self.case, later)
        yield from table_changes(self.case.disparities, later.disparities, later.setup)

    def require_same_subject(self, later: AnyCase) -> None:
        labels = self.case.rows.labels
        if not isinstance(later, Case):
            raise InputError("This review is of explained rows. A disparity table is another.")
        if set(later.rows.labels).isdisjoint(labels):
            raise InputError(
                f"This review has the rows {choices.row_labels(labels)}, and the result has "
                f"{choices.row_labels(later.rows.labels)}. Another person's case is another review."
            )

    def verify(self, version: int, explainer: Explainer, to_hand: ToHand) -> Verification:
        if to_hand.rows is not None:
            raise InputError("This review holds its rows. rows= is for one of a disparity table.")
        return verification.verify_rows(
            self.case, version, explainer, to_hand.references, dict(to_hand.known)
        )

    def ask_of(self, explainer: Explainer, to_hand: ToHand) -> pd.DataFrame:
        return portfolio.ask_of_rows(
            self.case, explainer, to_hand.rows, to_hand.references, dict(to_hand.known)
        )


@dataclass(frozen=True)
class OfGroups(Kind):
    case: GroupCase

    def answer(self) -> str:
        return disparity_sentences.summary(self.case.disparities)

    def choices(self, words: Meanings) -> dict[str, str]:
        return choices.group_choices(self.case, words)

    def choices_to_compare(self) -> dict[str, str]:
        return self.choices(Meanings()) | choices.headings_and_meanings(self.case)

    def effects(self, later: AnyCase) -> Iterator[str]:
        return table_changes(self.case.disparities, later.disparities, later.setup)

    def require_same_subject(self, later: AnyCase) -> None:
        if not isinstance(later, GroupCase):
            raise InputError("This review is of a disparity table. Explained rows are another.")

    def verify(self, version: int, explainer: Explainer, to_hand: ToHand) -> Verification:
        rows, fingerprint = to_hand.rows, self.case.disparities.rows
        if rows is None and fingerprint is not None:
            rows = to_hand.known.get(fingerprint)
        return verification.verify_groups(self.case, explainer, rows)

    def ask_of(self, explainer: Explainer, to_hand: ToHand) -> pd.DataFrame:
        found = compare_again(self.case.disparities, explainer, to_hand.rows)
        table = found.to_frame()
        table.attrs |= {"summary": found.summary(), "notes": [str(each) for each in found.notes()]}
        return table


def kind_of(case: AnyCase) -> Kind:
    return OfRows(case) if isinstance(case, Case) else OfGroups(case)
