"""The rows that a state explains, and whose case that is."""

import hashlib
import json
import re

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Ints
from rshap_widget.cache import Cache
from rshap_widget.data.cohort_sample import cohort_members
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.question.references import Subspace
from rshap_widget.review.recording import cells
from rshap_widget.session.state import WorkbenchState
from rshap_widget.table.table import Table

_COHORT = "cohort"
_LABELS_IN_A_NAME = 3
_LONGEST_NAME = 60


def fingerprints(table: Table) -> list[str]:
    """One for each row's values, whatever the order of the table's rows, columns or levels."""
    columns = cells(table)
    by_row = zip(*(columns[name] for name in sorted(columns)), strict=True)
    return [hashlib.sha256(json.dumps(row).encode()).hexdigest()[:12] for row in by_row]


def key_of(explained: ExplainedRows) -> str:
    """The same for the same people, even once the table has been sorted."""
    people = sorted(zip(map(str, explained.labels), fingerprints(explained.table), strict=True))
    return hashlib.sha256(json.dumps(people).encode()).hexdigest()[:16]


def positions_of(explained: ExplainedRows) -> tuple[int, ...] | None:
    """Where the rows are in the data, if they are there under the same labels and context."""
    positions = explained.positions_in_data()
    if positions is None:
        return None
    labels = explained.dataset.index[positions]
    if list(map(str, labels)) != list(map(str, explained.labels)):
        return None
    return tuple(positions.tolist())


def chosen_positions(rows: tuple[int, ...] | Subspace, dataset: Dataset) -> Ints:
    """Where a state's rows are in the data."""
    return cohort_members(dataset, rows) if isinstance(rows, Subspace) else np.array(rows)


class ChosenRows:
    def __init__(self, first: ExplainedRows) -> None:
        self.first = first
        self._dataset: Dataset = first.dataset
        self._explained: Cache[ExplainedRows] = Cache(8)
        self._keys: Cache[str] = Cache(64)

    def explained(self, state: WorkbenchState) -> ExplainedRows:
        rows = state.rows
        if rows is None:
            return self.first

        def fetch() -> ExplainedRows:
            positions = chosen_positions(rows, self._dataset)
            if not len(positions):
                raise EmptyReferenceError("No row is in the cohort. Relax one of its conditions.")
            limits.COHORT_ROWS.check(len(positions))
            return ExplainedRows.at(self._dataset, positions)

        return self._explained.get(rows, fetch)

    def explained_or_first(self, state: WorkbenchState) -> ExplainedRows:
        """A cohort that is empty or too large can still be edited."""
        try:
            return self.explained(state)
        except InputError:
            return self.first

    def case(self, state: WorkbenchState) -> str:
        """Its key. Other rows are another case, but a cohort stays one case as it is edited."""
        if isinstance(state.rows, Subspace):
            return _COHORT
        return self._keys.get(state.rows, lambda: key_of(self.explained(state)))

    def file_name(self, state: WorkbenchState) -> str:
        if isinstance(state.rows, Subspace):
            return f"{_COHORT}.rshap"
        labels = self.explained(state).labels
        if len(labels) > _LABELS_IN_A_NAME:
            return f"{len(labels)}-rows-{self.case(state)[:6]}.rshap"
        written = re.sub(r"\W+", "-", " ".join(map(str, labels))).strip("-")[:_LONGEST_NAME]
        return f"{'row' if len(labels) == 1 else 'rows'}-{written}.rshap"
