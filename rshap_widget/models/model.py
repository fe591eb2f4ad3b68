"""A model bound to its data: predictions, remembered, and by the quickest route that is safe."""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import locked_cached_property
from rshap_widget.errors import ModelError
from rshap_widget.models.boundary import find_boundary
from rshap_widget.models.core import Features
from rshap_widget.models.linear import Linear
from rshap_widget.models.output import Output
from rshap_widget.models.predictor import Predictor
from rshap_widget.models.state import state_checksum
from rshap_widget.models.structure import Structure, read_structure
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.models.trees.schedule import Schedule, schedule
from rshap_widget.models.witnesses import Witnesses, try_predicting
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table
from rshap_widget.work import StoppedError

_LARGEST_SINGLE = float(np.finfo(np.float32).max)
_WITNESSES_A_CALL = 32
_MOST_ROWS_REPEATED = 512
_CHANGED = (
    "The model no longer gives the predictions that it gave: it was fitted again, trained further "
    "or edited, or it is random. Make a new Explainer."
)


class Scores(NamedTuple):
    """What the model makes of some rows."""

    predictions: Floats
    features: Features | None
    """The rows as its structure takes them, or ``None`` where that does not hold for them."""


def _checksum_of(reading: Structure | str) -> int | None:
    return None if isinstance(reading, str) else reading.checksum()


class Model:
    """Everything kept here is about one model, so a model that has changed is refused.

    A checksum of the user's object says when to look. Its predictions decide, so that a change
    which leaves them alone, such as a number of threads, does no harm.
    """

    def __init__(self, predictor: Predictor, data: Table, players: Players) -> None:
        self.predictor, self.data, self.players = predictor, data, players
        predictor.check_link(data)
        self._witnesses = Witnesses.take(predictor, data, players)
        self._checksum = state_checksum(predictor.model)
        self._witnesses.require_repeatable(predictor)
        # A model that counts or caches its calls has a checksum that says nothing.
        self._checksum_tells = self._checksum is not None and (
            self._checksum == state_checksum(predictor.model)
        )
        self._structure_checksum: int | None = None
        self._refused = False

    @locked_cached_property
    def _reading(self) -> Structure | str:
        reading = read_structure(self.predictor, self.data)
        self._structure_checksum = _checksum_of(reading)
        return reading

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

    @locked_cached_property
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

    @locked_cached_property
    def tree_schedule(self) -> Schedule | None:
        assert self.structure is not None
        core = self.structure.core
        assert isinstance(core, Ensemble)
        return schedule(core.nodes, self.players.of_column[core.owners])

    @locked_cached_property
    def data_scores(self) -> Scores:
        self.require_same_state(frugal=True)
        features = self.structure.features(self.data) if self.structure else None
        return Scores(self.predictor(self.data), features)

    @locked_cached_property
    def auto_predictions(self) -> Floats:
        """The data's predictions on the scale that conditions use."""
        if self.predictor.auto_output == self.predictor.output:
            return self.data_scores.predictions
        self.require_same_state(frugal=True)
        return self.predictor(self.data, self.predictor.auto_output)

    @locked_cached_property
    def boundary(self) -> float | None:
        """The prediction, on the auto scale, at which a classifier turns to the explained class.

        It is the model's own threshold where there is one, and ``None`` for a regressor.
        """
        return find_boundary(self.predictor, self.data, self.auto_predictions)

    @locked_cached_property
    def _seen(self) -> tuple[Any, dict[int, Floats]]:
        values, columns = self.data.values, self.data.columns
        levels = {j: np.unique(values[:, j]) for j, c in enumerate(columns) if c.kind == "category"}
        return np.isnan(values).any(axis=0), levels

    def _is_familiar(self, rows: Table) -> bool:
        """Whether the rows hold only the kinds of value that the structure was checked on."""
        has_missing, levels = self._seen
        for extreme in (
            np.fmax.reduce(rows.values, axis=None),
            -np.fmin.reduce(rows.values, axis=None),
        ):
            if extreme > _LARGEST_SINGLE:
                return False
        return not (np.isnan(rows.values).any(axis=0) & ~has_missing).any() and all(
            (np.isin(rows.values[:, j], known) | np.isnan(rows.values[:, j])).all()
            for j, known in levels.items()
        )

    def _is_same_model(self, fresh: Predictor, *, on_all_data: bool) -> bool:
        """Whether the model as it now is would give everything that has been kept."""
        witnesses, known = self._witnesses, self.predictor
        if fresh.output.target != known.output.target:
            return False
        if fresh.adapter.threshold != known.adapter.threshold:
            return False
        if not witnesses.are_same(witnesses.predictions, try_predicting(fresh, witnesses.rows)):
            return False
        if on_all_data and "data_scores" in vars(self):
            kept = self.data_scores.predictions
            if not witnesses.are_same(kept, try_predicting(fresh, self.data)):
                return False
        if on_all_data and "auto_predictions" in vars(self) and fresh.auto_output != fresh.output:
            found = fresh.unchecked(self.data, fresh.auto_output)
            if not witnesses.are_same(self.auto_predictions, found):
                return False
        if self._structure_checksum is None:
            return True
        # A leaf that no row of the data reaches can still be reached by a hybrid.
        return self._structure_checksum == _checksum_of(read_structure(fresh, self.data))

    def require_same_state(self, *, frugal: bool = False) -> None:
        """Refuse a model whose state has changed, unless it still predicts as it did.

        A model whose checksum says nothing is asked every time, except under ``frugal``.
        """
        checksum = None
        if self._checksum_tells:
            checksum = state_checksum(self.predictor.model)
            trusted = checksum is not None and checksum == self._checksum
        else:
            trusted = frugal and self.predictor.has_same_parts()
        if trusted and not self._refused:
            return
        try:
            fresh = self.predictor.renewed(self.data)
            on_all_data = self._checksum_tells or len(self.data) <= 8 * len(self._witnesses)
            self._refused = not self._is_same_model(fresh, on_all_data=on_all_data)
        except StoppedError:
            raise
        except Exception as error:  # It may now be unfitted, or take other columns.
            raise ModelError(_CHANGED) from error
        if self._refused:
            raise ModelError(_CHANGED)
        self.predictor = fresh
        self._checksum = checksum

    def _predict_with_witnesses(self, rows: Table, count: int) -> Floats:
        """Ask the model itself. Witnesses go along, for changes that no checksum sees."""
        witnesses = self._witnesses
        positions = witnesses.next_positions(count)
        found = self.predictor.unchecked(
            rows.holding(np.vstack([rows.values, witnesses.rows.values[positions]]))
        )
        if witnesses.beyond_rounding(witnesses.predictions[positions], found[len(rows) :]).any():
            self._refused = True
            raise ModelError(_CHANGED)
        return self.predictor.finite(found[: len(rows)], rows)

    def _ask_witnesses(self, count: int) -> None:
        self._predict_with_witnesses(self.data.take(slice(0)), count)

    def require_unchanged(self) -> None:
        """Raise ``ModelError`` if the model is no longer the one that the explainer was given."""
        self.require_same_state()
        self._ask_witnesses(max(_WITNESSES_A_CALL, len(self._witnesses) // 8))

    def require_repeatable(self, rows: Table, reference: Table) -> None:
        """Refuse a model that is random on these rows, or on their hybrids with a reference."""
        rng = np.random.default_rng(0)
        count = min(_MOST_ROWS_REPEATED, len(self._witnesses) // 2, 16 * len(reference))
        own = np.resize(rng.permutation(len(rows)), count)
        other = np.resize(rng.permutation(len(reference)), count)
        # Each hybrid has its own mix, so that the two rows themselves are among them.
        present = rng.random((count, len(self.players))) < rng.uniform(-0.1, 1.1, (count, 1))
        values = np.where(
            present[:, self.players.of_column], rows.values[own], reference.values[other]
        )
        widest = max(rows, reference, key=lambda t: sum(len(c.levels) for c in t.columns))
        twice = try_predicting(self.predictor, widest.holding(np.vstack([values, values])))
        if twice is not None:
            self._witnesses.require_repeated(widest.holding(values), twice[:count], twice[count:])

    def confirm(self, rows: Table, scores: Scores, *, frugal: bool) -> Scores:
        """Hold the rows to explain against the model itself, which has the last word.

        Under ``frugal``, that takes one evaluation beyond those of the rows.
        """
        if scores.features is None:  # The model itself has just scored them.
            if frugal:
                self._ask_witnesses(1)
            else:
                self._ask_witnesses(max(_WITNESSES_A_CALL, len(self._witnesses) // 8))
                self.require_repeatable(rows, self.data)
            return scores
        assert self.structure is not None
        own = self._predict_with_witnesses(rows, 1 if frugal else _WITNESSES_A_CALL)
        if self.structure.is_close(scores.predictions, own, self._size):
            return scores
        return Scores(own, None)

    @property
    def _size(self) -> float:
        """A usual size of the predictions, for judging the rounding of one that is near zero."""
        return max(self._witnesses.spread, abs(float(self._witnesses.predictions[0])))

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
        agreed = structure.agrees(features, predictions, self._size)
        return Scores(predictions, features if agreed else None)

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

    def steps_of(self, rows: Table, scores: Scores, column: int) -> Floats:
        """Numbers that two of a column's values share only if the model treats them alike."""
        values, structure = rows.values[:, column], self.structure
        if structure is not None and scores.features is not None:
            features = np.flatnonzero(structure.inputs.owners == column)
            if (
                len(features) == 1
                and features[0] in structure.inputs.direct
                and structure.core.is_stepwise(features[0])
            ):
                return np.where(np.isnan(values), np.nan, scores.features[features[0]])
        return values

    def predict_auto(self, rows: Table) -> Floats:
        return self.predict(rows, output=self.predictor.auto_output)
