"""A model bound to its data: predictions, remembered, and by the quickest route that is safe."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import locked_cached_property
from rshap_widget.models.boundary import find_boundary
from rshap_widget.models.core import Features
from rshap_widget.models.guard import ModelGuard
from rshap_widget.models.linear import Linear
from rshap_widget.models.output import Output
from rshap_widget.models.predictor import Predictor
from rshap_widget.models.structure import Structure
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.models.trees.schedule import Schedule, schedule
from rshap_widget.question.points import Points
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table

_LARGEST_SINGLE = float(np.finfo(np.float32).max)


class Scores(NamedTuple):
    """What the model makes of some rows."""

    predictions: Floats
    features: Features | None
    """The rows as its structure takes them, or ``None`` where that does not hold for them."""
    confirmed: Floats | None = None
    """The model's own predictions, where it was asked. A structure's differ by rounding."""


class Model:
    """Everything kept here is about one model, so its guard refuses a model that has changed."""

    def __init__(self, predictor: Predictor, data: Table, players: Players) -> None:
        self.data, self.players = data, players
        predictor.check_link(data)
        self._guard = ModelGuard(predictor, data, players)

    @property
    def predictor(self) -> Predictor:
        return self._guard.predictor

    @property
    def points(self) -> Points | None:
        """The scorecard that predictions, and conditions on them, are in."""
        return self.predictor.output.points

    @locked_cached_property
    def _reading(self) -> Structure | str:
        return self._guard.kept_structure()

    @property
    def structure(self) -> Structure | None:
        return None if isinstance(self._reading, str) else self._reading

    @property
    def why_unreadable(self) -> str:
        if isinstance(self._reading, str):
            return self._reading
        return "its structure failed on these rows"

    @locked_cached_property
    def slopes(self) -> tuple[Ints, Floats]:
        """For an affine structure: the columns that it uses, and the output's slope in each."""
        assert self.structure is not None
        used = np.unique(self.structure.core.owners)
        rows = np.repeat(self.data.values[:1], len(used) + 1, axis=0)
        for row, j in zip(rows[1:], used, strict=True):
            largest = np.abs(self.data.values[:, j]).max()
            step = largest if largest else 1
            row[[j]] = self.data.columns[j].rounded(row[[j]] + step)
        outputs = self.structure.predict(self.structure.features(self.data.holding(rows)))
        return used, (outputs[1:] - outputs[0]) / (rows[1:, used].diagonal() - rows[0, used])

    @locked_cached_property
    def tree_schedule(self) -> Schedule | None:
        assert self.structure is not None
        core = self.structure.core
        assert isinstance(core, Ensemble)
        return schedule(core.nodes, self.players.of_column[core.owners])

    @locked_cached_property
    def data_scores(self) -> Scores:
        predictions = self._guard.kept_predictions()
        features = self.structure.features(self.data) if self.structure else None
        return Scores(predictions, features)

    @locked_cached_property
    def auto_predictions(self) -> Floats:
        """The data's predictions on the scale that conditions use."""
        if self.predictor.auto_output == self.predictor.output:
            return self.data_scores.predictions
        return self._guard.kept_auto_predictions()

    @locked_cached_property
    def boundary(self) -> float | None:
        """The prediction, on the auto scale, at which a classifier turns to the explained class.

        It is the model's own threshold where there is one, and ``None`` for a regressor.
        """
        return find_boundary(self.predictor, self.data, self.auto_predictions)

    @locked_cached_property
    def _has_missing(self) -> Mask:
        return np.asarray(np.isnan(self.data.values).any(axis=0))

    @locked_cached_property
    def _seen_levels(self) -> dict[int, Floats]:
        return {
            j: np.unique(self.data.values[:, j])
            for j, column in enumerate(self.data.columns)
            if column.kind == "category"
        }

    def _is_familiar(self, rows: Table) -> bool:
        """Whether the rows hold only the kinds of value that the structure was checked on."""
        highest = np.fmax.reduce(rows.values, axis=None)
        lowest = np.fmin.reduce(rows.values, axis=None)
        if highest > _LARGEST_SINGLE or lowest < -_LARGEST_SINGLE:
            return False
        missing = np.isnan(rows.values)
        if (missing.any(axis=0) & ~self._has_missing).any():
            return False
        return all(
            (np.isin(rows.values[:, j], known) | missing[:, j]).all()
            for j, known in self._seen_levels.items()
        )

    def require_same_state(self, *, frugal: bool = False) -> None:
        """The quick check before each call: see ``ModelGuard.require_same_state``."""
        self._guard.require_same_state(frugal=frugal)

    def require_unchanged(self) -> None:
        """Raise ``ModelError`` if the model is no longer the one that the explainer was given."""
        self._guard.require_same_state()
        self._guard.ask_witnesses()

    def require_repeatable(self, rows: Table, reference: Table) -> None:
        """Refuse a model that is random on these rows, or on their hybrids with a reference."""
        self._guard.require_repeatable(rows, reference)

    def confirm(self, rows: Table, scores: Scores, *, frugal: bool) -> Scores:
        """Hold the rows to explain against the model itself, which has the last word.

        Under ``frugal``, that takes one evaluation beyond those of the rows.
        """
        if scores.features is None:  # The model itself has just scored them.
            self._guard.ask_witnesses(frugal=frugal)
            if not frugal:
                self._guard.require_repeatable(rows, self.data)
            return scores._replace(confirmed=scores.predictions)
        assert self.structure is not None
        own = self._guard.predict_with_witnesses(rows, frugal=frugal)
        if not self.structure.is_close(scores.predictions, own, self._guard.usual_size):
            return Scores(own, None, own)
        if self.points is not None:  # The score that is printed is the one that a cut-off judges.
            return Scores(own, scores.features, own)
        return scores._replace(confirmed=own)

    def score(self, rows: Table) -> Scores:
        """Score rows that a user brought."""
        structure = self.structure
        if structure is None:
            return Scores(self.predictor(rows), None)
        if self._is_familiar(rows):
            features = structure.features(rows)
            return Scores(self.predictor.finite(structure.predict(features), rows), features)
        predictions = self.predictor(rows)
        features = structure.features(rows)
        agreed = structure.agrees(features, predictions, self._guard.usual_size)
        return Scores(predictions, features if agreed else None)

    def predict(
        self,
        rows: Table,
        *,
        by_structure: bool = False,
        output: Output | None = None,
        few_repeats: bool = False,
    ) -> Floats:
        """Score rows that were made up. Each distinct row is scored once, where that pays."""
        structure = self.structure if by_structure else None
        if structure is not None and (few_repeats or isinstance(structure.core, Linear)):
            return self.predictor.finite(structure.predict(structure.features(rows)), rows)
        firsts, labels = distinct_rows(rows.values)
        rows = rows if len(firsts) == len(rows) else rows.take(firsts)
        if structure is None:
            return self.predictor(rows, output)[labels]
        return self.predictor.finite(structure.predict(structure.features(rows)), rows)[labels]

    def steps_of(self, rows: Table, scores: Scores, column: int) -> Floats:
        """Numbers that two of a column's values share only if the model treats them alike."""
        values, structure = rows.values[:, column], self.structure
        if structure is None or scores.features is None:
            return values
        owned = np.flatnonzero(structure.inputs.owners == column)
        if len(owned) != 1:
            return values
        feature = owned[0]
        if feature in structure.inputs.direct and structure.core.is_stepwise(feature):
            return np.where(np.isnan(values), np.nan, scores.features[feature])
        return values

    def of_another(self, model: object) -> "Model":
        """A model bound to the same data and class, on the scale that conditions use."""
        return Model(self.predictor.for_conditions(model), self.data, self.players)

    def predict_auto(self, rows: Table) -> Floats:
        return self.predict(rows, output=self.predictor.auto_output)
