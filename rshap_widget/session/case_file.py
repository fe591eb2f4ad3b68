"""One case's review on a workbench, and the file that it is saved in."""

from dataclasses import replace
from itertools import count
from pathlib import Path

from rshap_widget import limits
from rshap_widget.errors import ConflictError, InputError
from rshap_widget.review import files, storage
from rshap_widget.review.choices import row_labels
from rshap_widget.review.record import FORMAT_VERSION, AnyCase, Case
from rshap_widget.review.review import Review


class TakenError(ConflictError):
    """A name is in use. The user can open that file, or save under the free name."""

    def __init__(self, path: Path, why: str, *, can_open: bool = True) -> None:
        super().__init__(f"{path.name} {why}, so it was not overwritten.")
        self.path = path
        self.can_open = can_open
        others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
        self.free = next(other for other in others if not other.exists())


def _same_people(first: AnyCase, second: Case) -> bool:
    if not isinstance(first, Case):
        return False
    if first.cohort is not None and second.cohort is not None:
        return True
    return first.rows.labels == second.rows.labels and first.rows.features == second.rows.features


def _who(case: AnyCase) -> str:
    if not isinstance(case, Case):
        return "a disparity table"
    if case.cohort is not None:
        return "a cohort"
    return f"{'row' if len(case.rows.labels) == 1 else 'rows'} {row_labels(case.rows.labels)}"


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class CaseFile:
    def __init__(self, review: Review, path: Path | None = None) -> None:
        """``path`` is the file that the review was read from."""
        self.review = review
        self.path = path
        self.saved = None if path is None else review
        """The file as it was last read or written, while it has the choices that it had then."""
        self.trouble = ""
        """What has become of the file since."""
        self._stamp = None if path is None else _stamp(path)

    def _is_own(self, path: Path) -> bool:
        return self.path is not None and path.resolve() == self.path.resolve()

    def _loses_nothing(self, path: Path, stored: Review) -> bool:
        """Whether the file's case is this one, a signed version of it, or what was saved last."""
        if any(each.digest == stored.digest for each in self.review.contents.versions):
            return True
        return self._is_own(path) and self.saved is not None and stored.digest == self.saved.digest

    def _merged_with(self, path: Path) -> Review:
        try:
            stored = Review.load(path)
        except storage.ReviewFileError:
            raise TakenError(path, "is not a review that can be read", can_open=False) from None
        if self._loses_nothing(path, stored):
            return self._taking_in(stored)
        case = stored.contents.current.case
        if not _same_people(case, self.review.case):
            why = f"holds another case ({_who(case)})"
            raise TakenError(path, why, can_open=isinstance(case, Case))
        raise TakenError(path, "holds choices that were not saved from this workbench")

    def _taking_in(self, stored: Review) -> Review:
        return self.review.grown_to(self.review.contents.merged(stored.contents), stored)

    def save(self, path: Path) -> str:
        """Save, taking in any comments and signatures that others have added to the file."""
        with files.lock(path):
            review = self.review
            if path.exists() and path.stat().st_size:
                review = self._merged_with(path)
            text = review.to_json()
            limits.REVIEW_BYTES.check(len(text.encode()))
            files.write(path, text)
            self._stamp = _stamp(path)
        notice = f"Saved {path.name}."
        if review != self.review:
            notice += " Others' remarks in the file were kept."
        if review.contents.current.stored.version != FORMAT_VERSION:
            notice += (
                " It keeps the figures of the release that wrote it. Verify lists any that "
                "differ from those on screen."
            )
        self.review = self.saved = review
        self.path = path
        self.trouble = ""
        return notice

    def read_again(self) -> bool:
        """Take in what others have added to the file. Returns whether the file had changed."""
        if self.path is None or self.saved is None or _stamp(self.path) == self._stamp:
            return False
        self._stamp = _stamp(self.path)
        try:
            stored = Review.load(self.path)
        except FileNotFoundError:
            self.trouble = f"{self.path.name} is no longer there."
            return True
        except (InputError, OSError) as error:
            self.trouble = str(error)
            return True
        self.trouble = ""
        if stored.digest == self.saved.digest:
            self.saved = stored
        else:
            self.trouble = f"{self.path.name} has since been saved with other choices or results."
        if _same_people(stored.contents.current.case, self.review.case):
            self.review = self._taking_in(stored)
        return True

    def select(self, candidate: str) -> None:
        """A review opens on its winner, so only another candidate is worth recording."""
        contents = self.review.contents
        selected = None if candidate == self.review.case.results[0].name else candidate
        if selected != contents.selected:
            self.review = self.review.grown_to(replace(contents, selected=selected))

    @property
    def is_saved(self) -> bool:
        if self.saved is None or self.trouble:
            return False
        return self.review == self.saved and (
            self.review.contents.selected == self.saved.contents.selected
        )
