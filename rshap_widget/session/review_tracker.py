"""A session's reviews, one for each case that it has shown."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rshap_widget.cache import Cache
from rshap_widget.errors import InputError
from rshap_widget.results.disparity_table import DisparityTable
from rshap_widget.results.plans import Plans
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.contents import Contents, Version
from rshap_widget.review.plans import stored_plans
from rshap_widget.review.record import Case, StoredPlans
from rshap_widget.review.review import Review
from rshap_widget.session import commands as do
from rshap_widget.session.answers import Answer
from rshap_widget.session.case_file import CaseFile
from rshap_widget.session.cases import asks_the_same, case_on_screen, on_computing_again
from rshap_widget.session.discussion import remark_on
from rshap_widget.session.kept import KeptRemarks
from rshap_widget.session.state import WorkbenchState


class _Reviewed(NamedTuple):
    """What the last review was made from."""

    key: str
    answer: Answer
    plans: Plans | None
    groups: DisparityTable | None


class ReviewTracker:
    def __init__(self, editors: Callable[[], Mapping[str, str]]) -> None:
        """``editors`` gives who last changed each choice."""
        self.lock = threading.RLock()
        self.files: dict[str, CaseFile] = {}
        self._editors = editors
        self._opened: dict[str, Version] = {}
        self._restored: dict[str, KeptRemarks] = {}
        self._reviewed: _Reviewed | None = None
        self._shows_other_figures = False
        self._stored_plans: Cache[StoredPlans] = Cache(4)

    def open(self, key: str, review: Review, path: Path) -> None:
        """Remarks on the same case that are not saved yet go into the opened review."""
        with self.lock:
            earlier = self.files.get(key)
            file = self.files[key] = CaseFile(review, path)
            if earlier is not None and not earlier.is_saved:
                merged = earlier.review.contents.merged(review.contents)
                file.review = review.grown_to(merged.about(review.contents.current))
            self._opened[key] = review.contents.current
            self._reviewed = None

    def is_behind(self, state: WorkbenchState) -> bool:
        """Whether the state has been edited since a review was last made."""
        return self._reviewed is not None and self._reviewed.answer.state != state

    def review(
        self, key: str, answer: Answer, plans: Plans | None, groups: DisparityTable | None
    ) -> CaseFile:
        """Bring the case's review up to a final answer."""
        with self.lock:
            if answer.ranking is None:
                raise InputError("There is no result to review yet.")
            if not isinstance(answer.ranking, Ranking):
                raise answer.ranking
            if self._reviewed == (key, answer, plans, groups):
                return self.files[key]
            stored = None
            if plans is not None:
                stored = self._stored_plans.get(plans, partial(stored_plans, plans))
            case = case_on_screen(answer.state, key, answer.ranking, stored, groups)
            if key not in self.files:
                self.files[key] = CaseFile(Review.of(Contents(Version.of(case))))
            self._take_back_remarks(key)
            file = self.files[key]
            version = self._version_for(key, case, answer.state, answer.ranking)
            file.review = file.review.grown_to(file.review.contents.about(version))
            self._reviewed = _Reviewed(key, answer, plans, groups)
            return file

    def _version_for(
        self, key: str, case: Case, state: WorkbenchState, ranking: Ranking
    ) -> Version:
        """One that was signed or opened, for as long as its question and its results stand."""
        contents = self.files[key].review.contents
        known = [each for each in contents.versions if contents.is_signed(each)][::-1]
        if key in self._opened:
            known.append(self._opened[key])
        self._shows_other_figures = False
        for version in known:
            if not isinstance(version.case, Case) or not asks_the_same(version.case, state, key):
                continue
            outcome = on_computing_again(version, case, ranking)
            # Earlier figures are kept for a signature's sake. With none, the screen is the case.
            if outcome == "same" or (contents.is_signed(version) and outcome != "different"):
                self._shows_other_figures = outcome == "improved"
                return version
        changed_by = {**contents.current.changed_by, **self._editors()}
        return replace(Version.of(case), changed_by=changed_by)

    def remark(self, file: CaseFile, remark: do.Remark) -> None:
        with self.lock:
            if isinstance(remark, do.Sign) and self._shows_other_figures:
                raise InputError(
                    "The file holds an earlier release's figures, which differ from those on "
                    "screen. To sign those, open the file itself from the file browser."
                )
            file.review = remark_on(file.review, remark)

    def read_files_again(self) -> bool:
        with self.lock:
            changed = [file.read_again() for file in self.files.values()]
            return any(changed)

    def kept(self) -> dict[str, KeptRemarks]:
        """For each case: its file, and the remarks that the file lacks."""
        with self.lock:
            kept = dict(self._restored)
            for key, file in self.files.items():
                remarks = KeptRemarks.of(file.review, file.saved, file.path)
                if remarks != KeptRemarks():
                    kept[key] = remarks
            return kept

    def restore(self, remarks: Mapping[str, KeptRemarks]) -> None:
        """They rejoin their cases as each is next shown."""
        with self.lock:
            self._restored |= remarks
            self._reviewed = None

    def _take_back_remarks(self, key: str) -> None:
        remarks = self._restored.pop(key, None)
        if remarks is None:
            return
        stored = remarks.file_as_it_was()
        if stored is not None and remarks.path is not None:
            self.open(key, stored, Path(remarks.path))
        file = self.files[key]
        contents = file.review.contents.with_remarks(remarks.comments, remarks.signatures)
        file.review = file.review.grown_to(contents)
