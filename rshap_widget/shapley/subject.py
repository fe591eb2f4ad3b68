"""The rows to explain."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import Cache, once
from rshap_widget.errors import InputError
from rshap_widget.models.model import Scored
from rshap_widget.shapley.population import Population
from rshap_widget.table.column import Column
from rshap_widget.table.facts import Facts
from rshap_widget.table.labels import counts_from_zero
from rshap_widget.table.lookup import Match
from rshap_widget.table.reading import as_frame, has_labels, read_like
from rshap_widget.table.table import Table, same_value

# Where more of the data's rows than this have a twin with other context, a newcomer may well
# have a twin too, and equal features do not show that a row is the data's own.
_MOST_COINCIDENCES = 0.05


@dataclass(frozen=True, eq=False)
class Subject:
    population: Population
    scored: Scored
    labels: pd.Index
    brought_context: Table
    """Those context columns that came with the rows."""
    labelled: bool = True
    """Whether ``labels`` came with the rows. If not, they count the rows."""
    part_of: "tuple[Subject, Ints] | None" = None
    """The rows that these were taken from, which are looked up in the data together."""
    _looked_up: Cache[tuple[Column, Floats]] = field(default_factory=lambda: Cache(64))

    @classmethod
    def read(cls, population: Population, rows: Any) -> "Subject":
        if isinstance(rows, Subject):
            return rows
        frame, named = as_frame(rows, "rows")
        if not len(frame):
            raise InputError("There are no rows to explain.")
        table = read_like(frame, named, population.model.data.columns, "rows")
        context = Table((), np.empty((len(frame), 0)))
        if named and population.context.columns:
            names = set(map(str, frame.columns))
            if brought := [c for c in population.context.columns if c.name in names]:
                context = read_like(frame, named, brought, "rows")
        scored = population.model.score(table)
        return cls(population, scored, frame.index, context, has_labels(rows))

    @classmethod
    def at(cls, population: Population, positions: Ints) -> "Subject":
        """Rows of the data."""
        return cls(
            population, population.model.scored_data, population.index, population.context
        ).take(positions)

    def take(self, positions: Ints) -> "Subject":
        some = self.scored.take(positions)
        scored = Scored(
            some.table, some.predictions, None if some.all_features is None else some.features
        )
        return Subject(
            self.population,
            scored,
            self.labels[positions],
            self.brought_context.take(positions),
            self.labelled,
            None if self._brought_all else (self, positions),
        )

    def __len__(self) -> int:
        return len(self.scored)

    @once
    def auto_predictions(self) -> Any:
        # From the model itself, so that a row compares equal to its own copy in the data.
        return self.population.model.predict_auto(self.scored.table)

    @property
    def _brought_all(self) -> bool:
        return len(self.brought_context.columns) == len(self.population.context.columns)

    @once
    def _match_by_label(self) -> Match | None:
        """The data's rows with these labels and features, unless the labels say nothing."""
        if not self.labelled:
            return None
        match = self.population.match_labelled(self.scored.table, self.labels)
        labels_tell = self.population.labelled and not counts_from_zero(self.labels)
        return match if labels_tell or (match.positions >= 0).all() else None

    @once
    def _match(self) -> Match:
        if self._match_by_label is not None:
            return self._match_by_label
        return self.population.match_values(self.scored.table, self.brought_context)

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
            disagree = self.population.twins_disagree(match.twins, name)
            if (doubtful := disagree[match.positions]).any():
                raise refusal(int(doubtful.argmax()), "it matches rows that differ in that column")
            if self.population.labelled and not by_label and disagree.mean() > _MOST_COINCIDENCES:
                raise refusal(0, "it has no label from the data, where many rows share features")
        column, values = self.population.context.column(name)
        return column, values[match.positions]

    def context(self, name: str) -> tuple[Column, Floats]:
        """One context column: the rows' own, or else that of the same rows in the data."""
        if name in self.brought_context.names:
            return self.brought_context.column(name)
        if self.part_of is not None:
            whole, positions = self.part_of
            column, values = whole.context(name)
            return column, values[positions]
        return self._looked_up.get(name, lambda: self._look_up(name))

    def context_if_known(self) -> Table | None:
        """Those context columns that the rows brought, or that can be looked up."""
        known = []
        for name in self.population.context.names:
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
        for name in self.population.context.names:
            try:
                column, theirs = self._look_up(name)
            except InputError:
                return None
            own_column, own = self.context(name)
            if not same_value(column.with_one_gap(theirs), own_column.with_one_gap(own)).all():
                return None
        return self._match.positions

    @property
    def facts(self) -> Facts:
        names = tuple(self.population.context.names)
        return Facts(self.scored.table, lambda: self.auto_predictions, self.context, names)
