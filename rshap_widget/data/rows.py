"""Rows of a table, with what the model and the context say about them."""

from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import locked_cached_property
from rshap_widget.errors import unknown
from rshap_widget.models.core import Features
from rshap_widget.models.model import Model, Scores
from rshap_widget.table import weighted
from rshap_widget.table.column import Column
from rshap_widget.table.table import Table

PREDICTION = Column("prediction", "number")


class Rows:
    """Encoded rows. Their predictions and context are fetched only when asked for.

    Rows that were made from others, by holding or changing features, keep the context and the
    weights of those.
    """

    positions: Ints | None = None
    """Where the rows are in ``source``, unless they are all of it."""

    def __init__(
        self,
        model: Model,
        table: Table,
        *,
        made_from: "Rows | None" = None,
        scores: Scores | None = None,
        weights: Floats | None = None,
    ) -> None:
        self.model = model
        self.source = table
        self._made_from = made_from
        self._known_scores = scores
        self._known_weights = weights

    @classmethod
    def scored(cls, model: Model, table: Table, weights: Floats | None = None) -> "Rows":
        """Rows that the model scores now."""
        return Rows(model, table, scores=model.score(table), weights=weights)

    def __len__(self) -> int:
        return len(self.source if self.positions is None else self.positions)

    @locked_cached_property
    def table(self) -> Table:
        return self.source if self.positions is None else self.source.take(self.positions)

    @locked_cached_property
    def weights(self) -> Floats | None:
        """One for each row, or ``None`` if the rows are not weighted."""
        if self._known_weights is not None:
            return self._known_weights
        return self._found_weights()

    def _found_weights(self) -> Floats | None:
        return None if self._made_from is None else self._made_from.weights

    @locked_cached_property
    def relative_weights(self) -> Floats | None:
        """With a mean of 1, so that a mean is a weighted sum over the number of rows."""
        return None if self.weights is None else weighted.relative(self.weights, len(self))

    @locked_cached_property
    def mean_prediction(self) -> float:
        return float(weighted.mean(self.predictions, self.weights))

    @locked_cached_property
    def effective_size(self) -> float:
        """How many rows of equal weight would give as steady a mean (Kish)."""
        return weighted.effective_size(self.weights, len(self))

    @locked_cached_property
    def scores(self) -> Scores:
        return self._known_scores or self.model.score(self.table)

    @locked_cached_property
    def predictions(self) -> Floats:
        """On the scale that is explained."""
        return self.scores.predictions

    @locked_cached_property
    def auto_predictions(self) -> Floats:
        """On the scale that conditions use.

        They come from the model itself, so that a row compares equal to its copy in the data.
        """
        confirmed = self.confirmed_auto_predictions
        return self.model.predict_auto(self.table) if confirmed is None else confirmed

    @property
    def confirmed_auto_predictions(self) -> Floats | None:
        """``auto_predictions``, if the model gave them when the rows were read."""
        predictor, known = self.model.predictor, self._known_scores
        if known is None or predictor.auto_output != predictor.output:
            return None
        return known.confirmed

    @property
    def has_features(self) -> bool:
        """Whether the model's structure holds for these rows, so that fast routes may be used."""
        return self.scores.features is not None

    @locked_cached_property
    def features(self) -> Features:
        """The rows as the model's structure takes them."""
        assert self.scores.features is not None
        return self.scores.features

    @property
    def context_names(self) -> tuple[str, ...]:
        return () if self._made_from is None else self._made_from.context_names

    def context(self, name: str) -> tuple[Column, Floats]:
        assert self._made_from is not None
        return self._made_from.context(name)

    def __getitem__(self, name: str | None) -> tuple[Column, Floats]:
        """A feature or a context column; for ``None``, the prediction."""
        if name is None:
            return PREDICTION, self.auto_predictions
        if name in self.context_names:
            return self.context(name)
        if self.source.find(name) is None:
            raise unknown("column", name, [*self.source.names, *self.context_names])
        column, values = self.source.column(name)
        return column, values if self.positions is None else values[self.positions]

    def columns(self, columns: Ints) -> Floats:
        """Some columns' values, without copying the others."""
        chosen = slice(None) if self.positions is None else self.positions
        by_column = [self.source.values[:, j][chosen] for j in columns]
        return np.array(by_column).reshape(-1, len(self)).T

    def take(self, positions: Any) -> "Rows":
        """Some of the rows. Nothing is copied until it is asked for."""
        if isinstance(positions, slice):
            positions = np.arange(*positions.indices(len(self)))
        if len(positions) == len(self) and (np.diff(positions) == 1).all():
            return self
        return self._subset(positions)

    def counted(self) -> "Rows":
        """Without the rows of weight 0."""
        return self if self.weights is None else self.take(np.flatnonzero(self.weights))

    def reweighted(self, weights: Floats) -> "Rows":
        """The same rows with other weights."""
        return self._subset(np.arange(len(self)), weights)

    def _subset(self, positions: Ints, weights: Floats | None = None) -> "Rows":
        return _Subset(self, positions, weights)


class Predicted(Rows):
    """Changed rows, with one model's predictions for conditions to test."""

    def __init__(self, before: Rows, table: Table, predictions: Floats) -> None:
        super().__init__(before.model, table, made_from=before)
        self._predictions = predictions

    @locked_cached_property
    def auto_predictions(self) -> Floats:
        return self._predictions


class _Subset(Rows):
    positions: Ints

    def __init__(self, whole: Rows, positions: Ints, weights: Floats | None) -> None:
        super().__init__(whole.model, whole.source, made_from=whole, weights=weights)
        self._whole = whole
        self.positions = positions

    def _found_weights(self) -> Floats | None:
        return weighted.take(self._whole.weights, self.positions)

    @locked_cached_property
    def scores(self) -> Scores:
        return Scores(self.predictions, self.features if self.has_features else None)

    @locked_cached_property
    def predictions(self) -> Floats:
        return self._whole.predictions[self.positions]

    @locked_cached_property
    def auto_predictions(self) -> Floats:
        return self._whole.auto_predictions[self.positions]

    @property
    def has_features(self) -> bool:
        return self._whole.has_features

    @locked_cached_property
    def features(self) -> Features:
        return self._whole.features.take(self.positions, axis=1)

    def context(self, name: str) -> tuple[Column, Floats]:
        column, values = self._whole.context(name)
        return column, values[self.positions]

    def _subset(self, positions: Ints, weights: Floats | None = None) -> Rows:
        if weights is None:
            weights = weighted.take(self._known_weights, positions)
        return _Subset(self._whole, self.positions[positions], weights)
