"""Refuse a model that has changed since the explainer was made, or that is random.

A checksum of the user's object says when to look. Its predictions decide, so that a change which
leaves them alone, such as a number of threads, does no harm.
"""

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.errors import ModelError
from rshap_widget.models.predictor import Predictor
from rshap_widget.models.state import state_checksum
from rshap_widget.models.structure import Structure, read_structure
from rshap_widget.models.witnesses import Witnesses, try_predicting
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table
from rshap_widget.work import StoppedError

_WITNESSES_A_CALL = 32
_MOST_ROWS_REPEATED = 512
_MOST_ROWS_WITH_WITNESSES = 1 << 15
_CHANGED = (
    "The model no longer gives the predictions that it gave: it was fitted again, trained further "
    "or edited, or it is random. Make a new Explainer."
)


def _level_count(table: Table) -> int:
    return sum(len(column.levels) for column in table.columns)


class ModelGuard:
    """Holds the user's model to all that has been kept from it."""

    def __init__(self, predictor: Predictor, data: Table, players: Players) -> None:
        self.predictor = predictor
        """Renewed after each harmless change, since a wrapper may then hold other objects."""
        self._data, self._players = data, players
        self._witnesses = Witnesses.take(predictor, data, players)
        self._checksum = state_checksum(predictor.model)
        self._witnesses.require_repeatable(predictor)
        # A model that counts or caches its calls has a checksum that says nothing.
        self._checksum_tells = self._checksum is not None and (
            self._checksum == state_checksum(predictor.model)
        )
        self._structure_checksum: int | None = None
        self._predictions: Floats | None = None
        self._auto_predictions: Floats | None = None
        self._refused = False

    def kept_structure(self) -> Structure | str:
        """Read the structure, or why there is none, and from now on hold the model to it."""
        reading = read_structure(self.predictor, self._data)
        if isinstance(reading, Structure):
            self._structure_checksum = reading.checksum()
        return reading

    def kept_predictions(self) -> Floats:
        """Score the data, and from now on hold the model to that."""
        self.require_same_state(frugal=True)
        self._predictions = self.predictor(self._data)
        return self._predictions

    def kept_auto_predictions(self) -> Floats:
        """The same, on the scale that conditions use."""
        self.require_same_state(frugal=True)
        self._auto_predictions = self.predictor(self._data, self.predictor.auto_output)
        return self._auto_predictions

    @property
    def usual_size(self) -> float:
        """Of the predictions, for judging the rounding of one that is near zero."""
        points = self.predictor.output.points
        zero = 0.0 if points is None else points.offset
        return max(self._witnesses.spread, abs(float(self._witnesses.predictions[0]) - zero))

    def _repeats_witnesses(self, fresh: Predictor) -> bool:
        witnesses, known = self._witnesses, self.predictor
        return (
            fresh.output.target == known.output.target
            and fresh.adapter.threshold == known.adapter.threshold
            and witnesses.are_same(witnesses.predictions, try_predicting(fresh, witnesses.rows))
        )

    def _repeats_data(self, fresh: Predictor) -> bool:
        if not self._checksum_tells and len(self._data) > 8 * len(self._witnesses):
            return True  # Such a model is asked at every call, and this would cost too much.
        if self._predictions is not None:
            found = try_predicting(fresh, self._data)
            if not self._witnesses.are_same(self._predictions, found):
                return False
        if self._auto_predictions is None:
            return True
        found = fresh.unchecked(self._data, fresh.auto_output)
        return self._witnesses.are_same(self._auto_predictions, found)

    def _repeats_structure(self, fresh: Predictor) -> bool:
        """A leaf that no row of the data reaches can still be reached by a hybrid."""
        if self._structure_checksum is None:
            return True
        reading = read_structure(fresh, self._data)
        return isinstance(reading, Structure) and reading.checksum() == self._structure_checksum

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
            fresh = self.predictor.renewed(self._data)
            self._refused = not (
                self._repeats_witnesses(fresh)
                and self._repeats_data(fresh)
                and self._repeats_structure(fresh)
            )
        except StoppedError:
            raise
        except Exception as error:  # It may now be unfitted, or take other columns.
            raise ModelError(_CHANGED) from error
        if self._refused:
            raise ModelError(_CHANGED)
        self.predictor = fresh
        self._checksum = checksum

    def _predict_with(self, rows: Table, count: int) -> Floats:
        """Ask the model itself. ``count`` witnesses go along, for changes that no checksum sees."""
        witnesses = self._witnesses
        positions = witnesses.next_positions(count)
        found = self.predictor.unchecked(
            rows.holding(np.vstack([rows.values, witnesses.rows.values[positions]]))
        )
        if witnesses.beyond_rounding(witnesses.predictions[positions], found[len(rows) :]).any():
            self._refused = True
            raise ModelError(_CHANGED)
        return self.predictor.finite(found[: len(rows)], rows)

    def predict_with_witnesses(self, rows: Table, *, frugal: bool) -> Floats:
        count = 1 if frugal else _WITNESSES_A_CALL
        if len(rows) <= _MOST_ROWS_WITH_WITNESSES:
            return self._predict_with(rows, count)
        # Rows are copied to be joined by the witnesses, so the later ones go alone.
        first = self._predict_with(rows.take(slice(_MOST_ROWS_WITH_WITNESSES)), count)
        return np.append(first, self.predictor(rows.take(slice(_MOST_ROWS_WITH_WITNESSES, None))))

    def ask_witnesses(self, *, frugal: bool = False) -> None:
        count = 1 if frugal else max(_WITNESSES_A_CALL, len(self._witnesses) // 8)
        self._predict_with(self._data.take(slice(0)), count)

    def require_repeatable(self, rows: Table, reference: Table) -> None:
        """Refuse a model that is random on these rows, or on their hybrids with a reference."""
        rng = np.random.default_rng(0)
        count = min(_MOST_ROWS_REPEATED, len(self._witnesses) // 4, 16 * len(reference))
        own = np.resize(rng.permutation(len(rows)), count)
        other = np.resize(rng.permutation(len(reference)), count)
        # Each hybrid has its own mix, so that the two rows themselves are among them.
        present = rng.random((count, len(self._players))) < rng.uniform(-0.1, 1.1, (count, 1))
        values = np.where(
            present[:, self._players.of_column], rows.values[own], reference.values[other]
        )
        widest = max(rows, reference, key=_level_count)
        twice = try_predicting(self.predictor, widest.holding(np.vstack([values, values])))
        if twice is not None:
            self._witnesses.require_repeated(widest.holding(values), twice[:count], twice[count:])
