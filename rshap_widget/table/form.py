"""Encoded rows back in the library and the dtypes that the model takes."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from rshap_widget.table.polars_frames import to_polars
from rshap_widget.table.table import Table


@dataclass(frozen=True)
class Form:
    """The kind of table that a model is called with."""

    library: Literal["pandas", "polars", "numpy"]
    labels: pd.Index
    order: tuple[int, ...]
    dtype: Any = None

    def build(self, table: Table) -> Any:
        """A new table, which the model is free to overwrite."""
        if self.order != tuple(range(len(self.order))):
            table = Table(tuple(table.columns[j] for j in self.order), table.values[:, self.order])
        if self.library == "numpy":
            return self._array(table)
        frame = table.frame(self.labels)
        return frame if self.library == "pandas" else to_polars(frame, self.dtype)

    def _array(self, table: Table) -> Any:
        if self.dtype is not None and self.dtype.kind in "biuf":
            with np.errstate(invalid="ignore"):
                array = table.values.astype(self.dtype, order="C")
            fits = self.dtype.kind == "f" or np.array_equal(array, table.values)
            return array if fits else table.values.copy()
        if self.dtype is None and all(column.is_numeric for column in table.columns):
            single = all(column.dtype == np.float32 for column in table.columns)
            return table.values.astype(np.float32 if single else float)
        cells = table.frame().to_numpy(dtype=object)
        return cells.astype(str) if self.dtype is not None and self.dtype.kind == "U" else cells
