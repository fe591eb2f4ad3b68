"""A result's way back to what computed it, for the things that are worked out only on demand."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.errors import InputError
from rshap_widget.question.question import Settings, Setup
from rshap_widget.table.column import Column
from rshap_widget.table.table import Table

SKETCH_SIZE = 32


class HasSetup(Protocol):
    @property
    def setup(self) -> Setup: ...


class HasContext(Protocol):
    @property
    def labelled(self) -> bool: ...
    @property
    def context_names(self) -> tuple[str, ...]: ...
    def only(self, positions: Ints) -> "HasContext": ...
    def context(self, name: str) -> tuple[Column, Floats]: ...
    def context_if_known(self) -> Table | None: ...


@dataclass(frozen=True)
class _Remembered:
    setup: Setup
    known: Table | None
    labelled: bool = True

    @property
    def context_names(self) -> tuple[str, ...]:
        return tuple(self.setup.context)

    def only(self, positions: Ints) -> "_Remembered":
        return self if self.known is None else replace(self, known=self.known.take(positions))

    def context(self, name: str) -> tuple[Column, Floats]:
        if self.known is None or name not in self.known.names:
            raise InputError(
                f"This copy of the result does not hold its rows' {name!r}, which is context. "
                "Use a result that the explainer has just given."
            )
        return self.known.column(name)

    def context_if_known(self) -> Table | None:
        return self.known


@dataclass(frozen=True, eq=False)
class Origin:
    source: HasSetup
    explained: HasContext
    again: Callable[[Any, Settings], Any] | None = None
    """Explains ``explained`` against the same reference, with other settings."""
    given: Any = None
    """The rows behind a reference that was a mask or a table."""

    @classmethod
    def remembered(cls, setup: Setup, context: Table | None) -> "Origin":
        remembered = _Remembered(setup, context)
        return cls(remembered, remembered)

    def only(self, positions: Ints) -> "Origin":
        """That of some of the rows."""
        return replace(self, explained=self.explained.only(positions))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled result takes neither the model nor the data along."""
        return Origin.remembered, (self.source.setup, self.explained.context_if_known())


def prediction_sketch(predictions: Floats) -> tuple[float, ...]:
    """Signed sums of the predictions. Unlike a hash, they survive another machine's rounding."""
    rows = np.arange(len(predictions), dtype=np.uint64)
    signs = 1.0 - 2.0 * ((rows * rows * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(63))
    sums = np.bincount((rows % SKETCH_SIZE).astype(np.int64), signs * predictions, SKETCH_SIZE)
    return tuple((sums / np.sqrt(max(1, len(predictions) / SKETCH_SIZE))).tolist())
