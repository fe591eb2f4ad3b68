"""A session's review: its discussion, what was dropped along the way, and its file."""

import threading
from pathlib import Path
from typing import Literal, NamedTuple

from rshap_widget.errors import InputError
from rshap_widget.question.question import CLASSICAL, Candidate
from rshap_widget.results.ranking import Ranking
from rshap_widget.review import storage
from rshap_widget.review.improvements import is_wording
from rshap_widget.review.record import FORMAT_VERSION, Case, Dropped
from rshap_widget.review.recording import case_of
from rshap_widget.review.review import Review
from rshap_widget.review.verification import compare, data_differences, model_differences
from rshap_widget.session import commands as do
from rshap_widget.session.answers import Answer
from rshap_widget.session.discussion import remark_on
from rshap_widget.session.state import WorkbenchState


def _on_computing_again(
    review: Review, fresh: Case, ranking: Ranking
) -> Literal["same", "reworded", "improved", "different"]:
    """What became of the stored results, rounding aside."""
    stored = review.record.case
    if (
        stored.dropped != fresh.dropped
        or any(data_differences(stored.setup, fresh.setup))
        or any(model_differences(stored.setup, fresh.setup))
    ):
        return "different"
    candidates = stored.inquiry.candidates
    skipped = {c.name for c in candidates if c.reference.kind == "given" and c.name in fresh.failed}
    if stored.form == "explanation" and candidates:
        # A workbench adds the classical reference, which a lone explanation does not have.
        skipped.add(CLASSICAL)
    explanation = ranking.best.explanation
    context = explanation.origin.explained.context_if_known()
    columns = explanation.rows.columns
    if context is not None:
        columns += context.columns
    unaccounted, improved = compare(stored, review.stored.version, fresh, columns, skipped)
    if unaccounted:
        return "different"
    if not improved:
        return "same"
    return "reworded" if all(map(is_wording, improved)) else "improved"


def _dropped(candidate: Candidate, ranking: object) -> Dropped:
    """A removed candidate, with its result if the last ranking had it in this very form."""
    if (
        isinstance(ranking, Ranking)
        and candidate in ranking.inquiry.candidates
        and candidate.name in ranking
    ):
        appraisal = ranking[candidate.name].appraisal
        return Dropped(candidate=candidate, action=appraisal.action, reward=appraisal.reward)
    return Dropped(candidate=candidate)


class _Opened(NamedTuple):
    """A file's review, and the state that the workbench read from it."""

    state: WorkbenchState
    review: Review


class ReviewTracker:
    def __init__(self) -> None:
        self.path: Path | None = None
        self.saved: Review | None = None
        self._review: Review | None = None
        self._opened: _Opened | None = None
        self._dropped: list[Dropped] = []
        self._answer: Answer | None = None
        self._shows_other_figures = False
        self._lock = threading.RLock()

    @classmethod
    def resumed(cls, review: Review, path: Path, state: WorkbenchState) -> "ReviewTracker":
        tracker = cls()
        tracker.path = path
        tracker.saved = review
        tracker._review = review
        tracker._opened = _Opened(state, review)
        tracker._dropped = list(review.record.case.dropped)
        return tracker

    @property
    def latest(self) -> Review | None:
        """The review of the last full answer, which may be older than the state."""
        return self._review

    def is_behind(self, state: WorkbenchState) -> bool:
        """Whether the state has been edited since the latest review was made."""
        return self._answer is not None and self._answer.state != state

    def note_removals(self, before: WorkbenchState, after: WorkbenchState, ranking: object) -> None:
        """Remember a candidate that an edit removed, and forget one that an undo brought back."""
        earlier, present = before.question.candidates, after.question.candidates
        dropped = [each for each in self._dropped if each.candidate not in present]
        # A name that is gone while the count stays the same was only renamed.
        if len(present) < len(earlier):
            dropped += [_dropped(each, ranking) for each in earlier if each.name not in after.names]
        self._dropped = dropped

    def review(self, answer: Answer) -> Review:
        with self._lock:
            if answer.ranking is None:
                raise InputError("There is no result to review yet.")
            if not isinstance(answer.ranking, Ranking):
                raise answer.ranking
            if answer is not self._answer or self._review is None:
                found = self._review_of(answer.state, answer.ranking)
                self._review = self._review.about(found) if self._review else found
                self._answer = answer
            return self._review

    def _review_of(self, state: WorkbenchState, ranking: Ranking) -> Review:
        """The review that was opened, for as long as its question and its results stand."""
        case = case_of(ranking, self._dropped)
        self._shows_other_figures = False
        if self._opened is None or self._opened.state != state:
            return Review.of(case)
        opened = self._opened.review
        outcome = _on_computing_again(opened, case, ranking)
        # Earlier figures are kept for a signature's sake. With none, the screen is the case.
        signed = any(signature.current for signature in opened.signatures)
        if outcome == "same" or (signed and outcome != "different"):
            self._shows_other_figures = outcome == "improved"
            return opened
        return Review.of(case)

    def remark(self, remark: do.Remark, answer: Answer, *, busy: bool) -> None:
        """A comment need not wait for a result, but a signature must."""
        with self._lock:
            if isinstance(remark, do.Sign) and busy:
                raise InputError("The results are still being worked out. Sign once they are in.")
            review = self._review
            if review is None or isinstance(remark, do.Sign):
                review = self.review(answer)
            if isinstance(remark, do.Sign) and self._shows_other_figures:
                raise InputError(
                    "The file holds an earlier release's figures, which differ from those on "
                    "screen. To sign those, open the file itself from the file browser."
                )
            self._review = remark_on(review, remark)

    def save(self, path: Path, answer: Answer) -> str:
        """Save, taking in any comments and signatures that others have added to the file."""
        with self._lock, storage.lock(path):
            review = self.review(answer)
            notice = f"Saved {path.name}."
            if path.exists():
                stored = Review.load(path)
                if not review.follows(stored):
                    raise storage.ConflictError(
                        f"{path.name} holds other choices than this workbench started from, so it "
                        "was not overwritten. Save under a new name."
                    )
                merged = review.merge(stored)
                if merged != review:
                    notice += " Others' remarks in the file were kept."
                review = merged
            if review.stored.version != FORMAT_VERSION:
                notice += (
                    " It keeps the figures of the release that wrote it. Verify lists any that "
                    "differ from those on screen."
                )
            review.save(path)
            self._review = review
            self.saved = review
            self.path = path
            return notice
