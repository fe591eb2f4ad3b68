"""The explainer's data: what references are drawn from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints
from rshap_widget.cache import Cache, once
from rshap_widget.errors import InputError, quoted
from rshap_widget.models.model import Model
from rshap_widget.models.predictor import Predictor
from rshap_widget.question.references import Subspace
from rshap_widget.table.distinct import row_hashes
from rshap_widget.table.facts import Facts
from rshap_widget.table.players import Players
from rshap_widget.table.reading import Form, aligned, as_frame, is_polars, read_table
from rshap_widget.table.selection import Selector
from rshap_widget.table.table import Table


def _context(given: Any, index: pd.Index, data: Table) -> Table:
    if given is None:
        return Table((), np.empty((len(index), 0)))
    if hasattr(given, "to_frame") and getattr(given, "name", None) not in (None, ""):
        given = given.to_frame()
    frame, named = as_frame(given, "context")
    if not named or isinstance(given, pd.Series):
        raise InputError("context needs column names: pass a DataFrame, a named Series or a dict.")
    names = [str(label) for label in frame.columns]
    if shared := [name for name in names if name in data.names]:
        raise InputError(f"{quoted(shared)} is in both the data and the context.")
    return read_table(aligned(frame, index, "context"), names)


@dataclass(frozen=True, eq=False)
class Population:
    """The explainer's data, with its row labels and its context."""

    model: Model
    index: pd.Index
    context: Table
    _quantiles: Cache[float] = field(default_factory=lambda: Cache(256))

    @classmethod
    def read(
        cls, model: Any, data: Any, target: Any, scale: str, groups: Any, context: Any
    ) -> "Population":
        predictor = Predictor(model, target, scale)
        frame, named = as_frame(data, "data")
        if frame.empty:
            raise InputError("data has no rows or no columns.")
        trained = predictor.trained_names()
        by_position = not named or isinstance(frame.columns, pd.RangeIndex)
        if by_position and trained and len(trained) == frame.shape[1]:
            frame = frame.set_axis(trained, axis=1)
        elif not named:
            frame = frame.set_axis([f"x{j}" for j in range(frame.shape[1])], axis=1)
        table = read_table(frame, [str(label) for label in frame.columns])
        order = tuple(range(frame.shape[1]))
        if is_polars(data):
            predictor.accept(Form("polars", frame.columns, order, data.collect_schema()))
        else:
            predictor.accept(
                Form(
                    "pandas" if named else "numpy",
                    frame.columns,
                    order,
                    getattr(data, "dtype", None),
                )
            )
        return cls(
            Model(predictor, table, Players.of(table, groups)),
            frame.index,
            _context(context, frame.index, table),
        )

    @property
    def facts(self) -> Facts:
        return Facts(
            self.model.data,
            lambda: self.model.auto_predictions,
            lambda: self.context,
            tuple(self.context.names),
            self._quantiles,
        )

    def members(self, subspace: Subspace) -> Ints:
        """The positions of the rows in a subspace that depends on no explained row."""
        if subspace.held or subspace.shuffle:
            raise InputError(
                "A held or shuffled subspace is made up, and selects no rows of the data."
            )
        return np.asarray(Selector(self.facts, self.facts).members(subspace))

    @once
    def _by_content(self) -> tuple[Any, Ints]:
        hashes = _content(self.model.data)
        order = np.argsort(hashes, kind="stable")
        return hashes[order], order

    def locate(self, rows: Table, labels: pd.Index) -> Ints:
        """Each row's position in the data: -1 if it is not there, -2 if it is ambiguous."""
        hashes, order = self._by_content
        wanted = _content(rows)
        if (
            len(rows) == len(order)
            and np.array_equal(wanted[order], hashes)
            and labels.equals(self.index)
        ):
            return np.arange(len(rows))
        first, last = hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right")
        positions = np.where(last > first, order[np.minimum(first, len(order) - 1)], -1)
        for i in np.flatnonzero(last - first > 1):
            twins = order[first[i] : last[i]]
            labelled = twins[self.index[twins].isin([labels[i]])]
            twins = labelled if len(labelled) else twins
            positions[i] = -2 if self.context.take(twins).varying().any() else twins[0]
        return positions


def _content(table: Table) -> Any:
    return row_hashes(np.where(np.isnan(table.values), np.nan, table.values + 0.0))
