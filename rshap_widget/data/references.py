"""From a reference as it was asked for, to the rows that it stands for."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from rshap_widget.arrays import Ints
from rshap_widget.cache import Cache
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.data.synthetic import draw_responses, shuffled, uniform_values
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.question.conditions import BaseCondition, checked
from rshap_widget.question.references import GivenRows, Subspace, Uniform
from rshap_widget.question.value_functions import Marginal, ValueFunction
from rshap_widget.samplers.fitting import Samplers
from rshap_widget.table.causes import Causes
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.labels import aligned
from rshap_widget.table.reading import (
    as_column,
    as_frame,
    is_arrow,
    is_polars,
    read_like,
    refuse_dask,
)
from rshap_widget.table.table import Table, split_by


def _as_mask(given: Any, dataset: Dataset) -> Any:
    """The mask that ``given`` is, or ``None`` if it is a table or a row."""
    refuse_dask(given, "The reference")
    if (is_polars(given) or is_arrow(given)) and not hasattr(given, "select"):
        given = as_column(given)
    if isinstance(given, list | tuple):
        flags = all(isinstance(each, bool | np.bool_) for each in given)
        given = np.array(given, dtype=bool if flags else object)
    if getattr(given, "ndim", 0) != 1:
        return None
    index, names = dataset.index, dataset.model.data.names
    if (
        isinstance(given, pd.Series)
        and len(given) < 2 * len(names) + 100
        and set(names) <= set(map(str, given.index))
    ):
        return None
    if given.dtype.kind != "b" and infer_dtype(np.asarray(given, dtype=object)) != "boolean":
        if len(given) == len(index) != len(names):
            raise InputError("A mask must hold True and False. Convert it with .astype(bool).")
        return None
    given = aligned(given, index, "The mask", labelled=dataset.labelled)
    if isinstance(given, np.ndarray) and given.dtype == bool:
        return given
    return pd.Series(given).astype("boolean").to_numpy(bool, na_value=False)


@dataclass(frozen=True, eq=False)
class BoundReference:
    """A reference as it was asked for. One that is a mask or a table carries its rows along."""

    asked: Subspace | Uniform | GivenRows
    positions: Ints | None = None
    rows: Rows | None = None
    responding: ValueFunction | None = None
    """What makes the other features respond to held ones, if not the value function in use."""

    @classmethod
    def of_positions(cls, positions: Ints, dataset: Dataset) -> "BoundReference":
        mask = np.zeros(len(dataset.index), dtype=bool)
        mask[positions] = True
        digest = hashlib.sha256(np.packbits(mask).data).hexdigest()[:32]
        return cls(GivenRows(form="mask", n=len(positions), fingerprint=digest), positions)

    @classmethod
    def read(cls, given: Any, explained: ExplainedRows) -> "BoundReference":
        if isinstance(given, BoundReference):
            return given
        if given is None:
            return cls(Subspace())
        if isinstance(given, BaseCondition):
            return cls(Subspace(checked(given)))
        if isinstance(given, Subspace | Uniform | GivenRows):
            return cls(given)
        mask = _as_mask(given, explained.dataset)
        if mask is not None:
            return cls.of_positions(np.flatnonzero(mask), explained.dataset)
        table = read_like(
            *as_frame(given, "The reference"), explained.source.columns, "The reference"
        )
        asked = GivenRows(form="table", n=len(table), fingerprint=table.fingerprint())
        return cls(asked, rows=Rows.scored(explained.model, table) if len(table) else None)

    def widest(self, own: Table) -> Table:
        """The table whose columns have every level of ``own`` and of the reference."""
        return own if self.rows is None else self.rows.source

    def sharing(self, explained: ExplainedRows) -> list[Ints]:
        """Sets of explained rows that have the same reference rows."""
        names = self.own_columns(explained.dataset)
        if not names or len(explained) == 1:
            return [np.arange(len(explained))]
        return split_by(distinct_rows(np.column_stack([explained[name][1] for name in names]))[1])

    def own_columns(self, dataset: Dataset) -> list[str | None]:
        if not isinstance(self.asked, Subspace):
            return []
        players, held = dataset.model.players, self.asked.held
        matched = [name for name in self.asked.own_columns() if name not in held]
        return [*matched, *players.column_names(players.columns(held))]


@dataclass(frozen=True, eq=False)
class ReferenceResolver:
    """Finds or makes the rows that a reference stands for."""

    dataset: Dataset
    samplers: Samplers
    seed: int
    _holding: Cache[Rows] = field(default_factory=lambda: Cache(2))

    def rows(self, bound: BoundReference, own: Rows, value_function: ValueFunction) -> Rows:
        """The reference rows for the one explained row ``own``."""
        model, asked = self.dataset.model, bound.asked
        if isinstance(asked, Uniform):
            values = uniform_values(
                asked, self.dataset.counted().table, self.dataset.meanings, self.seed
            )
            return Rows.scored(model, own.table.holding(values))
        if isinstance(asked, GivenRows):
            return self._given_rows(asked, bound)
        selector = self.selector(asked, own, bound.responding or value_function)
        positions, weights = selector.weighted_members(asked)
        if not len(positions):
            raise EmptyReferenceError(selector.why_empty(asked))
        if not asked.held and not asked.shuffle:
            rows = self.dataset.take(positions)
            if weights is not None and asked.nearest is not None:
                return rows.reweighted(weights)
            return rows
        table = selector.rows.table.take(positions)
        if asked.shuffle:
            table = shuffled(table, weights, model.players, self.seed)
        return Rows.scored(model, table, weights)

    def _given_rows(self, asked: GivenRows, bound: BoundReference) -> Rows:
        if not asked.n:
            raise EmptyReferenceError(f"The reference is empty: the {asked.form} selects no row.")
        if bound.positions is not None:
            rows = self.dataset.take(bound.positions).counted()
            if not len(rows):
                raise EmptyReferenceError(
                    "The reference is empty: every row that the mask selects has a weight of 0."
                )
            return rows
        if bound.rows is None:
            raise InputError(f"The reference was {asked}, and a review does not hold its rows.")
        return bound.rows

    def selector(self, subspace: Subspace, own: Rows, value_function: ValueFunction) -> Selector:
        """Tests the data, or the data with the subspace's held features set."""
        if not subspace.held:
            return Selector(self.dataset, self.dataset, own)
        key = subspace.held, value_function, own.table.identity()
        held = self._holding.get(key, lambda: self._held(subspace, own, value_function))
        return Selector(held, self.dataset, own)

    def _held(self, subspace: Subspace, own: Rows, value_function: ValueFunction) -> Rows:
        model = self.dataset.model
        held = model.players.columns(subspace.held)
        values = np.where(held, own.table.values, model.data.values)
        if not isinstance(value_function, Marginal):
            choices = value_function.samplers
            size = len(np.unique(model.players.of_column[held]))
            data = self.dataset.counted()
            choice = choices[min(size, len(choices)) - 1]
            sampler = self.samplers.on(choice, data.table, data.weights)
            causes = Causes.behind(value_function, model.players)
            draw_responses(values, held, sampler, causes, self.seed)
        return Rows(model, own.table.holding(values), made_from=self.dataset)
