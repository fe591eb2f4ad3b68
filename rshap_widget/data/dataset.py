"""The explainer's data: what references are drawn from."""

from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Bits, Floats, Ints, Mask
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.context import is_series, read_context
from rshap_widget.data.lookup import LabelCodes, Match, Twins, combined, content_keys
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector, quantile_of
from rshap_widget.data.stray_probability import refuse_a_probability
from rshap_widget.data.weights import read_weights
from rshap_widget.errors import InputError
from rshap_widget.models.model import Model, Scores
from rshap_widget.models.predictor import Predictor
from rshap_widget.question.conditions import Quantile, checked, named_bounds
from rshap_widget.question.feature import Feature
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.points import Points
from rshap_widget.question.references import Subspace
from rshap_widget.table.column import Column
from rshap_widget.table.form import Form
from rshap_widget.table.levels import in_stated_order
from rshap_widget.table.meanings import formulas_of, held_against, protected_columns
from rshap_widget.table.players import Players
from rshap_widget.table.reading import (
    as_frame,
    has_labels,
    is_polars,
    read_table,
)
from rshap_widget.table.ruler import Exact
from rshap_widget.table.table import Table


def _with_names(frame: pd.DataFrame, trained: list[str] | None, *, named: bool) -> pd.DataFrame:
    """Columns that only have positions take the model's names, or else x0, x1 and so on."""
    by_position = not named or isinstance(frame.columns, pd.RangeIndex)
    if by_position and trained and len(trained) == frame.shape[1]:
        return frame.set_axis(trained, axis=1)
    if not named:
        return frame.set_axis([f"x{j}" for j in range(frame.shape[1])], axis=1)
    return frame


def _form_of(data: Any, labels: pd.Index, *, named: bool) -> Form:
    order = tuple(range(len(labels)))
    if is_polars(data):
        return Form("polars", labels, order, data.collect_schema())
    return Form("pandas" if named else "numpy", labels, order, getattr(data, "dtype", None))


class Dataset(Rows):
    """The explainer's data, with its row labels, its context and its weights."""

    def __init__(
        self,
        model: Model,
        index: pd.Index,
        context: Table,
        meanings: Meanings,
        *,
        labelled: bool,
        weights: Floats | None = None,
        weights_column: str | None = None,
    ) -> None:
        super().__init__(model, model.data, weights=weights)
        self.weights_column = weights_column
        """The context column that holds the weights, if they were given by its name."""
        meanings = meanings.replace(in_points=model.points is not None)
        self.meanings = held_against(meanings, model.data, model.players, context)
        self.formulas = formulas_of(self.meanings, model.data)
        self.protected = protected_columns(self.meanings, model.players)
        self.index = index
        self.context_table = context
        self.labelled = labelled
        """Whether ``index`` came with the data. If not, it counts the rows."""
        self._quantiles: Cache[Exact | None] = Cache(256)
        self._twins: Cache[Twins] = Cache(2)
        self._disagreements: Cache[Mask] = Cache(16)
        self._check_goal()

    def _check_goal(self) -> None:
        """One row is enough to refuse a test that its column cannot take, and needs no model."""
        if self.meanings.goal is None:
            return
        row = self.take(slice(1))
        for test in self.meanings.goal.tests():
            if test.column is not None:
                Selector(row, self, row).meets(checked(test))
                continue
            for bound in named_bounds(test):
                refuse_a_probability(bound, self)

    @classmethod
    def read(
        cls,
        model: Any,
        data: Any,
        target: Any,
        scale: str | Points,
        groups: Any,
        context: Any,
        meanings: Meanings,
        weights: Any = None,
    ) -> "Dataset":
        predictor = Predictor(model, target, scale)
        if is_series(data):
            raise InputError(
                "data is a Series, and must be a table. Pass .to_frame() for one column, "
                "or a table of one row."
            )
        frame, named = as_frame(data, "data")
        if frame.empty:
            raise InputError("data has no rows or no columns.")
        frame = _with_names(frame, predictor.trained_names(), named=named)
        table = read_table(frame, [str(label) for label in frame.columns])
        predictor.accept(_form_of(data, frame.columns, named=named))
        labelled = has_labels(data)
        players = Players.of(table, groups)
        context_table = read_context(context, frame.index, table, labelled=labelled)
        row_weights = read_weights(weights, frame.index, context_table, table, labelled=labelled)
        return cls(
            Model(predictor, table, players),
            frame.index,
            context_table,
            meanings,
            labelled=labelled,
            weights=row_weights,
            weights_column=weights if isinstance(weights, str) else None,
        )

    def told(self, meanings: Meanings) -> "Dataset":
        """The same rows, with another goal or other words."""
        return Dataset(
            self.model,
            self.index,
            self.context_table,
            meanings,
            labelled=self.labelled,
            weights=self.weights,
            weights_column=self.weights_column,
        )

    @locked_cached_property
    def scores(self) -> Scores:
        return self.model.data_scores

    @locked_cached_property
    def auto_predictions(self) -> Floats:
        return self.model.auto_predictions

    @property
    def context_names(self) -> tuple[str, ...]:
        return tuple(self.context_table.names)

    def context(self, name: str) -> tuple[Column, Floats]:
        return self.context_table.column(name)

    def feature(self, name: str | None) -> Feature:
        """What was said of a column. ``None`` names the prediction."""
        return self.meanings.of_prediction if name is None else self.meanings.of(name)

    def ordered(self, name: str | None, rows: Rows | None = None) -> tuple[Column, Floats]:
        """A column of ``rows``, or of the data, in any order that was stated for it."""
        column, values = (self if rows is None else rows)[name]
        return in_stated_order(column, self.feature(name), values)

    def quantile(self, bound: Quantile) -> Exact | None:
        return self._quantiles.get(
            bound, lambda: quantile_of(*self.ordered(bound.column), bound.q, self.weights)
        )

    def members(self, subspace: Subspace) -> Ints:
        """The positions of the rows in a subspace that depends on no explained row."""
        if subspace.held or subspace.shuffle:
            raise InputError(
                "A held or shuffled subspace is made up, and selects no rows of the data."
            )
        return np.asarray(Selector(self, self).members(subspace))

    @locked_cached_property
    def _content(self) -> Bits:
        return content_keys(self.model.data)

    @locked_cached_property
    def _labels(self) -> LabelCodes:
        return LabelCodes(self.index)

    @locked_cached_property
    def _labelled_twins(self) -> Twins:
        return Twins.of(combined(self._content, self._labels.of_data))

    def match_labelled(self, rows: Table, labels: pd.Index) -> Match:
        """Find the rows of the data with the same label and the same features."""
        return self._labelled_twins.match(combined(content_keys(rows), self._labels.of(labels)))

    def match_values(self, rows: Table, context: Table) -> Match:
        """Find the rows of the data with the same features and the same ``context`` columns."""

        def twins() -> Twins:
            shared = self.context_table.select(context.names)
            return Twins.of(combined(self._content, content_keys(shared)))

        wanted = combined(content_keys(rows), content_keys(context))
        return self._twins.get(tuple(context.names), twins).match(wanted)

    def twins_disagree(self, twins: Twins, name: str) -> Mask:
        """For each row of the data, whether a twin of it differs in a context column."""
        column, values = self.context(name)
        return self._disagreements.get(
            (twins, name), lambda: twins.disagree(column.missing_as_nan(values))
        )
