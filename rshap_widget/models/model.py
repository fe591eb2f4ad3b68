"""A model bound to its data: predictions, remembered, and by the quickest route that is safe."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import once
from rshap_widget.errors import ModelError
from rshap_widget.models.core import Features
from rshap_widget.models.linear import Linear
from rshap_widget.models.output import Output
from rshap_widget.models.predictor import Predictor
from rshap_widget.models.structure import Structure, read_structure
from rshap_widget.models.trees import many_rows
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table

_LARGEST_SINGLE = float(np.finfo(np.float32).max)


@dataclass(frozen=True, eq=False)
class Scored:
    """Some of a table's rows, with their predictions.

    ``all_features`` is ``None`` where the model's structure does not hold for these rows.
    """

    source: Table
    all_predictions: Floats
    all_features: Features | None
    positions: Ints | None = None

    def __len__(self) -> int:
        return len(self.source if self.positions is None else self.positions)

    def take(self, positions: Any) -> "Scored":
        chosen = np.arange(len(self))[positions] if isinstance(positions, slice) else positions
        if len(chosen) == len(self) and (np.diff(chosen) == 1).all():
            return self
        within = chosen if self.positions is None else self.positions[chosen]
        return Scored(self.source, self.all_predictions, self.all_features, within)

    def columns(self, columns: Ints) -> Floats:
        """Some columns' values, without copying the others."""
        chosen = slice(None) if self.positions is None else self.positions
        return (
            np.array([self.source.values[:, j][chosen] for j in columns]).reshape(-1, len(self)).T
        )

    @once
    def table(self) -> Table:
        return self.source if self.positions is None else self.source.take(self.positions)

    @once
    def predictions(self) -> Floats:
        return (
            self.all_predictions if self.positions is None else self.all_predictions[self.positions]
        )

    @once
    def features(self) -> Features:
        features = np.asarray(self.all_features)
        return features if self.positions is None else features.take(self.positions, axis=1)


class Model:
    def __init__(self, predictor: Predictor, data: Table, players: Players) -> None:
        self.predictor, self.data, self.players = predictor, data, players
        self._state = predictor.state()
        self._witness = predictor(data.take(slice(2)))[0]

    def __getstate__(self) -> dict[str, Any]:
        """Identities mean nothing in a copy, which asks the model once instead."""
        return {**vars(self), "_state": []}

    @once
    def _reading(self) -> Structure | str:
        return read_structure(self.predictor, self.data)

    @property
    def structure(self) -> Structure | None:
        return None if isinstance(self._reading, str) else self._reading

    @property
    def why_unreadable(self) -> str:
        return (
            self._reading
            if isinstance(self._reading, str)
            else "its structure failed on these rows"
        )

    @once
    def slopes(self) -> tuple[Ints, Floats]:
        """For an affine structure: the columns that it uses, and the output's slope in each."""
        assert self.structure is not None
        used = np.unique(self.structure.core.owners)
        rows = np.repeat(self.data.values[:1], len(used) + 1, axis=0)
        for row, j in zip(rows[1:], used, strict=True):
            row[j] = self.data.columns[j].rounded(
                row[[j]] + (np.abs(self.data.values[:, j]).max() or 1)
            )[0]
        outputs = self.structure.predict(self.structure.features(self.data.holding(rows)))
        return used, (outputs[1:] - outputs[0]) / (rows[1:, used].diagonal() - rows[0, used])

    @once
    def tree_schedule(self) -> many_rows.Schedule | None:
        assert self.structure is not None
        core = self.structure.core
        assert isinstance(core, Ensemble)
        return many_rows.schedule(core.nodes, self.players.of_column[core.owners])

    @once
    def scored_data(self) -> Scored:
        features = self.structure.features(self.data) if self.structure else None
        return Scored(self.data, self.predictor(self.data), features)

    @once
    def auto_predictions(self) -> Floats:
        """The data's predictions on the scale that conditions use."""
        if self.predictor.auto_output == self.predictor.output:
            return self.scored_data.predictions
        return self.predictor(self.data, self.predictor.auto_output)

    @once
    def _seen(self) -> tuple[Any, dict[int, Floats]]:
        values, columns = self.data.values, self.data.columns
        levels = {j: np.unique(values[:, j]) for j, c in enumerate(columns) if c.kind == "category"}
        return np.isnan(values).any(axis=0), levels

    def _is_familiar(self, rows: Table) -> bool:
        """Whether the rows hold only the kinds of value that the structure was checked on."""
        gaps, levels = self._seen
        for extreme in (
            np.fmax.reduce(rows.values, axis=None),
            -np.fmin.reduce(rows.values, axis=None),
        ):
            if extreme > _LARGEST_SINGLE:
                return False
        return not (np.isnan(rows.values).any(axis=0) & ~gaps).any() and all(
            (np.isin(rows.values[:, j], known) | np.isnan(rows.values[:, j])).all()
            for j, known in levels.items()
        )

    def _is_unchanged(self) -> bool:
        state = self.predictor.state()
        return len(state) == len(self._state) and all(
            a is b for a, b in zip(state, self._state, strict=True)
        )

    def _predict_with_witness(self, rows: Table) -> Floats:
        """Ask the model itself. A row of the data goes along, to show that it is the same model."""
        if len(rows) > 1 << 12:
            return np.concatenate(
                [
                    self._predict_with_witness(rows.take(slice(1))),
                    self.predictor(rows.take(slice(1, None))),
                ]
            )
        values = self.predictor(rows.holding(np.vstack([rows.values, self.data.values[:1]])))
        if abs(values[-1] - self._witness) > 1e-4 * max(np.abs(values).max(), 1e-3):
            raise ModelError(
                "The model no longer gives the prediction that it gave for the same row: it was "
                "fitted again, is random, or looks at other rows. Make a new Explainer from a "
                "model that scores each row on its own."
            )
        self._state = self.predictor.state()
        return values[:-1]

    def require_unchanged(self) -> None:
        """Raise ``ModelError`` if the model is no longer the one that the explainer was given."""
        self._predict_with_witness(self.data.take(slice(1)))

    def score(self, rows: Table) -> Scored:
        """Score rows that a user brought."""
        structure = self.structure
        if structure is None:
            return Scored(rows, self._predict_with_witness(rows), None)
        if self._is_unchanged() and self._is_familiar(rows):
            features = structure.features(rows)
            return Scored(rows, self.predictor.finite(structure.predict(features), rows), features)
        predictions = self._predict_with_witness(rows)
        features = structure.features(rows)
        agreed = structure.agrees(features, predictions, abs(self._witness))
        return Scored(rows, predictions, features if agreed else None)

    def predict(
        self, rows: Table, *, by_structure: bool = False, output: Output | None = None
    ) -> Floats:
        """Score rows that were made up, each distinct row once."""
        structure = self.structure if by_structure else None
        if structure is not None and isinstance(structure.core, Linear):
            return self.predictor.finite(structure.predict(structure.features(rows)), rows)
        firsts, labels = distinct_rows(rows.values)
        rows = rows if len(firsts) == len(rows) else rows.take(firsts)
        if structure is None:
            return self.predictor(rows, output)[labels]
        return self.predictor.finite(structure.predict(structure.features(rows)), rows)[labels]

    def steps_of(self, rows: Scored, column: int) -> Floats:
        """Numbers that two of a column's values share only if the model treats them alike."""
        values, structure = rows.table.values[:, column], self.structure
        if structure is not None and rows.all_features is not None:
            lines = np.flatnonzero(structure.inputs.owners == column)
            if (
                len(lines) == 1
                and lines[0] in structure.inputs.direct
                and structure.core.is_stepwise(lines[0])
            ):
                return np.where(np.isnan(values), np.nan, rows.features[lines[0]])
        return values

    def predict_auto(self, rows: Table) -> Floats:
        return self.predict(rows, output=self.predictor.auto_output)
