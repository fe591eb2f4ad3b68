"""A result's way back to what computed it, for the things that are worked out only on demand."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.question.question import Settings, Setup
from rshap_widget.table.table import Table

SKETCH_SIZE = 32


class HasSetup(Protocol):
    @property
    def setup(self) -> Setup: ...


class HasContext(Protocol):
    def context_if_known(self) -> Table | None: ...


@dataclass(frozen=True)
class _Remembered:
    setup: Setup
    context: Table | None

    def context_if_known(self) -> Table | None:
        return self.context


@dataclass(frozen=True, eq=False)
class Origin:
    source: HasSetup
    explained: HasContext
    again: Callable[[Settings], Any] | None = None
    """Explains the same rows against the same reference, with other settings."""
    given: Any = None
    """The rows behind a reference that was a mask or a table."""

    @classmethod
    def remembered(cls, setup: Setup, context: Table | None) -> "Origin":
        remembered = _Remembered(setup, context)
        return cls(remembered, remembered)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled result takes neither the model nor the data along."""
        return Origin.remembered, (self.source.setup, self.explained.context_if_known())


def prediction_sketch(predictions: Floats) -> tuple[float, ...]:
    """Signed sums of the predictions. Unlike a hash, they survive another machine's rounding."""
    rows = np.arange(len(predictions), dtype=np.uint64)
    signs = 1.0 - 2.0 * ((rows * rows * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(63))
    sums = np.bincount((rows % SKETCH_SIZE).astype(np.int64), signs * predictions, SKETCH_SIZE)
    return tuple((sums / np.sqrt(max(1, len(predictions) / SKETCH_SIZE))).tolist())
