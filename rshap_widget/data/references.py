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
from rshap_widget.work import batches

_FITS_FOR_HOLDING = 64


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
    """A reference. One given as a mask or a table carries its rows along."""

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
        if given is None or isinstance(given, BaseCondition):
            return cls(Subspace() if given is None else Subspace(checked(given)))
        if isinstance(given, Subspace | Uniform | GivenRows):
            return cls(given)
        if (mask := _as_mask(given, explained.dataset)) is not None:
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
    dataset: Dataset
    samplers: Samplers
    seed: int
    _holding: Cache[Rows] = field(default_factory=lambda: Cache(2))

    def rows(self, bound: BoundReference, own: Rows, value_function: ValueFunction) -> Rows:
        """The reference rows for the one explained row ``own``."""
        model, asked = self.dataset.model, bound.asked
        if isinstance(asked, Uniform):
            return Rows.scored(model, self._uniform(asked, own.table))
        if isinstance(asked, GivenRows):
            if not asked.n:
                raise EmptyReferenceError(
                    f"The reference is empty: the {asked.form} selects no row."
                )
            if bound.positions is not None:
                return self.dataset.take(bound.positions)
            if bound.rows is None:
                raise InputError(f"The reference was {asked}, and a review does not hold its rows.")
            return bound.rows
        selector = self.selector(asked, own, bound.responding or value_function)
        positions = selector.members(asked)
        if not len(positions):
            raise EmptyReferenceError(selector.why_empty(asked))
        if not asked.held and not asked.shuffle:
            return self.dataset.take(positions)
        table = selector.rows.table.take(positions)
        return Rows.scored(model, self._shuffled(table) if asked.shuffle else table)

    def selector(self, subspace: Subspace, own: Rows, value_function: ValueFunction) -> Selector:
        data = self.dataset
        if not subspace.held:
            return Selector(data, data, own)
        key = subspace.held, value_function, own.table.identity()
        return Selector(
            self._holding.get(key, lambda: self._held(subspace, own, value_function)), data, own
        )

    def _held(self, subspace: Subspace, own: Rows, value_function: ValueFunction) -> Rows:
        """The data with the held features set, and the others responding as they should."""
        model, data = self.dataset.model, self.dataset
        held = model.players.columns(subspace.held)
        values = np.where(held, own.table.values, model.data.values)
        if not isinstance(value_function, Marginal):
            choices, causes = value_function.samplers, Causes.behind(value_function, model.players)
            size = len(np.unique(model.players.of_column[held]))
            sampler = self.samplers.on(choices[min(size, len(choices)) - 1], model.data)
            rng, kept = np.random.default_rng(self.seed), ~causes.responders(held)
            fits = min(sampler.most_fits, _FITS_FOR_HOLDING)
            for fit in range(fits):
                rows = values[fit::fits]
                for part in batches(len(rows), 1 << 14):
                    noise = rng.random((1, len(rows[part]), max(1, sampler.noise_width(causes))))
                    drawn = sampler.draw(rows[part], kept[None], noise, causes, np.array([fit]))
                    rows[part] = drawn[0]
        return Rows(model, own.table.holding(values), made_from=data)

    def _shuffled(self, table: Table) -> Table:
        players, rng = self.dataset.model.players, np.random.default_rng(self.seed)
        values = np.empty_like(table.values)
        for player in range(len(players)):
            columns = players.of_column == player
            values[:, columns] = table.values[:, columns][rng.permutation(len(table))]
        return table.holding(values)

    def _uniform(self, uniform: Uniform, like: Table) -> Table:
        from scipy.stats import qmc

        data = self.dataset.model.data
        bounds = {data.position(name): ends for name, ends in uniform.bounds.items()}
        points = qmc.Sobol(len(data.columns), seed=self.seed).random_base2(
            (uniform.n - 1).bit_length()
        )[: uniform.n]
        for j, column in enumerate(data.columns):
            known = data.values[np.isfinite(data.values[:, j]), j]
            if j in bounds and not column.is_ordered:
                raise InputError(f"Column {column.name!r} holds categories, which have no bounds.")
            if j not in bounds and (column.kind == "category" or not len(known)):
                levels = np.unique(known) if len(known) else np.array([np.nan])
                points[:, j] = levels[(points[:, j] * len(levels)).astype(int)]
                continue
            low, high = (
                map(column.literal_in_order, bounds[j])
                if j in bounds
                else (known.min(), known.max())
            )
            if column.is_whole:
                low, high = np.ceil(low) - 0.5, np.floor(high) + 0.5
            if low > high or (column.is_whole and low == high):
                raise InputError(f"The bounds of {column.name!r} hold no value: give (low, high).")
            points[:, j] = column.rounded(low + points[:, j] * (high - low))
        return like.holding(points)
