"""A workbench's edits as a notebook keeps them, for when its cell is run again."""

import hashlib
import json
from typing import Literal

import numpy as np
from pydantic import ValidationError

from rshap_widget.data.dataset import Dataset
from rshap_widget.errors import InputError
from rshap_widget.question.decision import Choice, Decision
from rshap_widget.question.frozen import Frozen, first_cause
from rshap_widget.review.choices import row_labels
from rshap_widget.review.recording import cells
from rshap_widget.session.state import WorkbenchState


class KeptRow(Frozen):
    label: str
    fingerprint: str


class Kept(Frozen):
    """Stored in notebooks, so later releases must read it. It holds no values of any row."""

    version: Literal[1] = 1
    state: WorkbenchState
    rows: tuple[KeptRow, ...]
    """Those that were picked. A position alone would be somebody else in a sorted table."""
    selected: str


def _identities(dataset: Dataset, positions: list[int]) -> list[KeptRow]:
    columns = cells(dataset.table.take(np.array(positions, dtype=int)))
    by_row = zip(*(columns[name] for name in sorted(columns)), strict=True)
    return [
        KeptRow(
            label=str(label), fingerprint=hashlib.sha256(json.dumps(row).encode()).hexdigest()[:12]
        )
        for label, row in zip(dataset.index[positions], by_row, strict=True)
    ]


def keep(state: WorkbenchState, selected: str, dataset: Dataset) -> str:
    picked = list(state.rows) if isinstance(state.rows, tuple) else []
    return Kept(state=state, rows=_identities(dataset, picked), selected=selected).model_dump_json()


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
