"""The rows to explain."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.lookup import Match
from rshap_widget.data.rows import Rows
from rshap_widget.data.weights import checked_weights
from rshap_widget.errors import InputError
from rshap_widget.models.model import Scores
from rshap_widget.table.column import Column
from rshap_widget.table.labels import counts_from_zero
from rshap_widget.table.reading import as_frame, has_labels, read_like
from rshap_widget.table.table import Table, same_value

# Where more of the data's rows than this have a twin with other context, a newcomer may well
# have a twin too, and equal features do not show that a row is the data's own.
_MOST_COINCIDENCES = 0.05


class ExplainedRows(Rows):
    """The rows that a user brought, with their labels and the context that came with them."""

    def __init__(
        self,
        dataset: Dataset,
        table: Table,
        scores: Scores,
        labels: pd.Index,
        brought_context: Table,
        *,
        labelled: bool = True,
        made_from: Rows | None = None,
        weights: Floats | None = None,
    ) -> None:
        super().__init__(dataset.model, table, made_from=made_from, scores=scores, weights=weights)
        self.dataset = dataset
        self.labels = labels
        self.brought_context = brought_context
        self.labelled = labelled
        """Whether ``labels`` came with the rows. If not, they count the rows."""
        self._looked_up: Cache[tuple[Column, Floats]] = Cache(64)

    @classmethod
    def read(
        cls, dataset: Dataset, rows: Any, *, frugal: bool = False, weights: Floats | None = None
    ) -> "ExplainedRows":
        """Read a table or one row, once the model has shown that it is still the same.

        Under ``frugal``, showing that takes one evaluation beyond those of the rows.
        """
        model = dataset.model
        model.require_same_state(frugal=frugal)
        if isinstance(rows, ExplainedRows):
            return rows
        frame, named = as_frame(rows, "rows")
        if not len(frame):
            raise InputError("There are no rows to explain.")
        table = read_like(frame, named, dataset.table.columns, "rows")
        names = set(map(str, frame.columns)) if named else set()
        brought = [column for column in dataset.context_table.columns if column.name in names]
        context = Table((), np.empty((len(frame), 0)))
        if brought:
            context = read_like(frame, named, brought, "rows")
        scores = model.confirm(table, model.score(table), frugal=frugal)
        return cls(
            dataset, table, scores, frame.index, context, labelled=has_labels(rows), weights=weights
        )

    @classmethod
    def at(cls, dataset: Dataset, positions: Ints) -> "ExplainedRows":
        """Rows of the data."""
        rows, context = dataset.take(positions), dataset.context_table.take(positions)
        labels = dataset.index[positions]
        return cls(dataset, rows.table, rows.scores, labels, context, weights=rows.weights)

    def only(self, positions: Ints) -> "ExplainedRows":
        """Some of the rows, to be explained on their own. Context is still looked up for all."""
        rows = self.take(positions)
        confirmed = self.scores.confirmed
        brought_all = len(self.brought_context.columns) == len(self.context_names)
        return ExplainedRows(
            self.dataset,
            rows.table,
            rows.scores._replace(confirmed=None if confirmed is None else confirmed[positions]),
            self.labels[positions],
            self.brought_context.take(positions),
            labelled=self.labelled,
            made_from=None if brought_all else rows,
            weights=rows.weights,
        )

    def require_repeatable(self, reference: Table) -> None:
        """Refuse a model that is random on hybrids of these rows with a reference."""
        if not self.has_features:  # A structure that reproduces the model is not random.
            self.model.require_repeatable(self.table, reference)

    @property
    def context_names(self) -> tuple[str, ...]:
        return self.dataset.context_names

    @locked_cached_property
    def _match_by_label(self) -> Match | None:
        """The data's rows with these labels and features, unless the labels say nothing."""
        if not self.labelled:
            return None
        match = self.dataset.match_labelled(self.table, self.labels)
        labels_tell = self.dataset.labelled and not counts_from_zero(self.labels)
        return match if labels_tell or (match.positions >= 0).all() else None

    @locked_cached_property
    def _match(self) -> Match:
        if self._match_by_label is not None:
            return self._match_by_label
        return self.dataset.match_values(self.table, self.brought_context)

    def _found_weights(self) -> Floats | None:
        """For means over these rows: their own, or those that they have in the data, or 1."""
        in_data, name = self.dataset.weights, self.dataset.weights_column
        if in_data is None:
            return None
        if name is not None and name in self.brought_context.names:
            column, values = self.brought_context.column(name)
            # A new row often has no weight.
            cells = pd.Series(column.decode(values), dtype=object)
            return checked_weights(cells.where(cells.notna(), 1.0), self.labels)
        match = self._match
        if match.twins is not None:
            in_data = match.twins.mean(in_data)
        return np.where(match.positions < 0, 1.0, in_data[match.positions])

    def _look_up(self, name: str) -> tuple[Column, Floats]:
        """A context column as the data has it for these rows."""
        match, by_label = self._match, self._match_by_label is not None

        def refusal(row: int, cause: str) -> InputError:
            return InputError(
                f"The {name!r} of the row {self.labels[row]} is unknown: {cause}. "
                f"Add the column {name!r} to the rows."
            )

        if (match.positions < 0).any():
            evidence = "label and features" if by_label else "values"
            row = int(match.positions.argmin())
            raise refusal(row, f"it is not in the data, going by its {evidence}")
        if match.twins is not None:
            disagree = self.dataset.twins_disagree(match.twins, name)
            if (doubtful := disagree[match.positions]).any():
                raise refusal(int(doubtful.argmax()), "it matches rows that differ in that column")
            if self.dataset.labelled and not by_label and disagree.mean() > _MOST_COINCIDENCES:
                raise refusal(0, "it has no label from the data, where many rows share features")
        column, values = self.dataset.context(name)
        return column, values[match.positions]

    def context(self, name: str) -> tuple[Column, Floats]:
        """One context column: the rows' own, or else that of the same rows in the data."""
        if name in self.brought_context.names:
            return self.brought_context.column(name)
        if self._made_from is not None:
            return self._made_from.context(name)
        return self._looked_up.get(name, lambda: self._look_up(name))

    def context_if_known(self) -> Table | None:
        """Those context columns that the rows brought, or that can be looked up."""
        known = []
        for name in self.context_names:
            with suppress(InputError):
                known.append(self.context(name))
        if not known:
            return None
        columns, values = zip(*known, strict=True)
        return Table(columns, np.column_stack(values))

    def positions_in_data(self) -> Ints | None:
        """Where the rows are in the data, if they are there with the same context."""
        if (self._match.positions < 0).any():
            return None
        for name in self.context_names:
            try:
                column, theirs = self._look_up(name)
            except InputError:
                return None
            own_column, own = self.context(name)
            if not same_value(column.missing_as_nan(theirs), own_column.missing_as_nan(own)).all():
                return None
        return self._match.positions
