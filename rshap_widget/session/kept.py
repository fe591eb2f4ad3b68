"""A workbench's edits as a notebook keeps them, for when its cell is run again."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import ValidationError

from rshap_widget.data.dataset import Dataset
from rshap_widget.errors import InputError
from rshap_widget.question.decision import Choice, Decision
from rshap_widget.question.frozen import Frozen, first_cause
from rshap_widget.review.choices import row_labels
from rshap_widget.review.record import StoredComment, StoredSignature
from rshap_widget.review.review import Review
from rshap_widget.session.chosen_rows import fingerprints
from rshap_widget.session.state import WorkbenchState


class KeptRow(Frozen):
    label: str
    fingerprint: str


class KeptRemarks(Frozen):
    """One case's file, and the remarks that have not been saved in it."""

    path: str | None = None
    digest: str | None = None
    """Of the file's case."""
    comments: tuple[StoredComment, ...] = ()
    signatures: tuple[StoredSignature, ...] = ()

    @classmethod
    def of(cls, review: Review, saved: Review | None, path: Path | None) -> "KeptRemarks":
        mine = review.contents
        if saved is None:
            return cls(comments=mine.comments, signatures=mine.signatures)
        return cls(
            path=str(path),
            digest=saved.digest,
            comments=[each for each in mine.comments if each not in saved.contents.comments],
            signatures=[each for each in mine.signatures if each not in saved.contents.signatures],
        )

    def file_as_it_was(self) -> Review | None:
        """The file, if it is still there with that case."""
        if self.path is None:
            return None
        try:
            stored = Review.load(self.path)
        except (InputError, OSError):
            return None
        return stored if stored.digest == self.digest else None


class Kept(Frozen):
    """Stored in notebooks, so later releases must read it. It holds no values of any row."""

    version: Literal[1] = 1
    state: WorkbenchState
    rows: tuple[KeptRow, ...]
    """Those that were picked. A position alone would be somebody else in a sorted table."""
    selected: str
    remarks: dict[str, KeptRemarks] = {}
    """By the key of the case."""


def _identities(dataset: Dataset, positions: list[int]) -> list[KeptRow]:
    values = fingerprints(dataset.table.take(np.array(positions, dtype=int)))
    return [
        KeptRow(label=str(label), fingerprint=fingerprint)
        for label, fingerprint in zip(dataset.index[positions], values, strict=True)
    ]


def keep(
    state: WorkbenchState, selected: str, remarks: dict[str, KeptRemarks], dataset: Dataset
) -> str:
    picked = list(state.rows) if isinstance(state.rows, tuple) else []
    rows = _identities(dataset, picked)
    return Kept(state=state, rows=rows, selected=selected, remarks=remarks).model_dump_json()


def read(text: str) -> Kept:
    try:
        return Kept.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"These edits cannot be read. {first_cause(error)}") from None


def _find(rows: tuple[KeptRow, ...], dataset: Dataset) -> tuple[int, ...] | None:
    """Where the rows are now, if each is there under its label and with its values."""
    labelled = np.flatnonzero(dataset.index.map(str).isin([row.label for row in rows])).tolist()
    position_of = dict(zip(_identities(dataset, labelled), labelled, strict=True))
    if not all(row in position_of for row in rows):
        return None
    return tuple(sorted({position_of[row] for row in rows}))


def _with_code(decision: Choice | None, opened: WorkbenchState) -> Choice | None:
    """A credence function is not kept, so it comes from the cell."""
    if not isinstance(decision, Decision) or decision.basis.is_runnable:
        return decision
    given = opened.question.decision
    if not isinstance(given, Decision) or not given.basis.is_code:
        raise InputError(
            f"These edits need {decision.credence}. Give the workbench its decision again."
        )
    return decision.replace(credence=given.credence)


def restored(kept: Kept, opened: WorkbenchState, dataset: Dataset) -> tuple[WorkbenchState, str]:
    """The kept state for this data, and what the user should be told. ``opened`` fills in."""
    state = kept.state.asking(decision=_with_code(kept.state.question.decision, opened))
    state = state.replace(shelved=[_with_code(each, opened) for each in state.shelved])
    if state.rows is None:
        return state.replace(rows=opened.rows), ""
    if not kept.rows:
        return state, ""
    positions = _find(kept.rows, dataset)
    if positions is not None:
        return state.with_rows(positions), ""
    labels = row_labels([row.label for row in kept.rows])
    notice = (
        f"The rows that were picked ({labels}) are not in the data as they were, so the "
        "workbench keeps its own. The other edits are back."
    )
    return state.replace(rows=opened.rows), notice
