"""The rows to explain."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints
from rshap_widget.cache import once
from rshap_widget.errors import InputError, quoted
from rshap_widget.models.model import Scored
from rshap_widget.shapley.population import Population
from rshap_widget.table.facts import Facts
from rshap_widget.table.reading import as_frame, read_like
from rshap_widget.table.table import Table


@dataclass(frozen=True, eq=False)
class Subject:
    population: Population
    scored: Scored
    labels: pd.Index
    brought_context: Table | None = None

    @classmethod
    def read(cls, population: Population, rows: Any) -> "Subject":
        if isinstance(rows, Subject):
            return rows
        frame, named = as_frame(rows, "rows")
        if not len(frame):
            raise InputError("There are no rows to explain.")
        table = read_like(frame, named, population.model.data.columns, "rows")
        names, context = set(map(str, frame.columns)), None
        if named and population.context.names and names.issuperset(population.context.names):
            context = read_like(frame, named, population.context.columns, "rows")
        return cls(population, population.model.score(table), frame.index, context)

    @classmethod
    def at(cls, population: Population, positions: Ints) -> "Subject":
        """Rows of the data."""
        return cls(
            population, population.model.scored_data, population.index, population.context
        ).take(positions)

    def take(self, positions: Ints) -> "Subject":
        some, context = self.scored.take(positions), self.brought_context
        scored = Scored(
            some.table, some.predictions, None if some.all_features is None else some.features
        )
        return Subject(
            self.population,
            scored,
            self.labels[positions],
            None if context is None else context.take(positions),
        )

    def __len__(self) -> int:
        return len(self.scored)

    @once
    def auto_predictions(self) -> Any:
        # From the model itself, so that a row compares equal to its own copy in the data.
        return self.population.model.predict_auto(self.scored.table)

    @once
    def context(self) -> Table:
        known = self.population.context
        if self.brought_context is not None:
            return self.brought_context
        positions = self.population.locate(self.scored.table, self.labels)
        if (positions < 0).any():
            row = int(np.argmax(positions < 0))
            cause = (
                "is not in the data" if positions[row] == -1 else "matches rows that differ in it"
            )
            raise InputError(
                f"The context of the row {self.labels[row]} is unknown: the row {cause}. "
                f"Add the columns {quoted(known.names)} to the rows."
            )
        return known.take(positions)

    def context_if_known(self) -> Table | None:
        try:
            return self.context if self.population.context.names else None
        except InputError:
            return None

    @property
    def facts(self) -> Facts:
        names = tuple(self.population.context.names)
        return Facts(self.scored.table, lambda: self.auto_predictions, lambda: self.context, names)
