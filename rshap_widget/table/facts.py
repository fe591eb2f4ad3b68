"""Everything that a condition can ask about some rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rshap_widget.arrays import Floats
from rshap_widget.cache import Cache
from rshap_widget.errors import unknown
from rshap_widget.table.column import Column
from rshap_widget.table.ruler import Exact
from rshap_widget.table.table import Table

PREDICTION = Column("prediction", "number")


@dataclass(frozen=True, eq=False)
class Facts:
    """Rows' features, with their predictions and context fetched only when asked for."""

    table: Table
    predictions: Callable[[], Floats]
    context: Callable[[str], tuple[Column, Floats]]
    """Fetches one context column."""
    context_names: tuple[str, ...]
    quantiles: Cache[Exact | None] = field(default_factory=lambda: Cache(256))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, name: str | None) -> tuple[Column, Floats]:
        if name is None:
            return PREDICTION, self.predictions()
        if name in self.context_names:
            return self.context(name)
        if self.table.find(name) is None:
            raise unknown("column", name, [*self.table.names, *self.context_names])
        return self.table.column(name)

    def take(self, rows: Any) -> "Facts":
        def context(name: str) -> tuple[Column, Floats]:
            column, values = self.context(name)
            return column, values[rows]

        return Facts(
            self.table.take(rows), lambda: self.predictions()[rows], context, self.context_names
        )
