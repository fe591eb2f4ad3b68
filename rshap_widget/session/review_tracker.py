"""A session's review: its discussion, what was dropped along the way, and its file."""

import threading
from pathlib import Path
from typing import Literal

from rshap_widget.errors import InputError
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.appraisal import Appraisal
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
    columns = explanation.rows.columns + (() if context is None else context.columns)
    unaccounted, improved = compare(stored, review.stored.version, fresh, columns, skipped)
    if unaccounted:
        return "different"
    if all(map(is_wording, improved)):
        return "reworded" if improved else "same"
    return "improved"


class ReviewTracker:
    def __init__(self) -> None:
        self.path: Path | None = None
        self.saved: Review | None = None
        self._review: Review | None = None
        self._opened: tuple[WorkbenchState, Review] | None = None
        self._dropped: list[Dropped] = []
        self._answer: Answer | None = None
        self._shows_other_figures = False
        self._lock = threading.RLock()

    @classmethod
    def resumed(cls, review: Review, path: Path, state: WorkbenchState) -> "ReviewTracker":
        tracker = cls()
        tracker.path, tracker.saved, tracker._review = path, review, review
        tracker._opened = (state, review)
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
        present = after.question.candidates
        dropped = [each for each in self._dropped if each.candidate not in present]
        for candidate in (
            before.question.candidates if len(present) < len(before.question.candidates) else ()
        ):
            if candidate.name not in after.names:
                seen = (
                    isinstance(ranking, Ranking)
                    and candidate in ranking.inquiry.candidates
                    and candidate.name in ranking
                )
                appraisal = (
                    ranking[candidate.name].appraisal
                    if seen and isinstance(ranking, Ranking)
                    else Appraisal()
                )
                dropped.append(
                    Dropped(candidate=candidate, action=appraisal.action, reward=appraisal.reward)
                )
        self._dropped = dropped

    def review(self, answer: Answer) -> Review:
        with self._lock:
            if not isinstance(answer.ranking, Ranking):
                raise answer.ranking or InputError("There is no result to review yet.")
            if answer is not self._answer or self._review is None:
                found = self._review_of(answer.state, answer.ranking)
                self._review = self._review.about(found) if self._review else found
                self._answer = answer
            return self._review

    def _review_of(self, state: WorkbenchState, ranking: Ranking) -> Review:
        """The review that was opened, for as long as its question and its results stand."""
        case = case_of(ranking, self._dropped)
        self._shows_other_figures = False
        if self._opened is not None and self._opened[0] == state:
            opened = self._opened[1]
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
            review, notice = self.review(answer), f"Saved {path.name}."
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
            self._review = self.saved = review.save(path)
            self.path = path
            return notice
