"""The game that an estimator sees."""

from dataclasses import dataclass, replace

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.models.model import Model
from rshap_widget.models.structure import Structure
from rshap_widget.shapley.orderings import Orderings, orderings_among
from rshap_widget.table.distinct import row_hashes

_CELLS_AT_ONCE = 1 << 22
_ROWS_AT_ONCE = 1 << 18


@dataclass(frozen=True, eq=False)
class Game:
    """Explained rows against one reference."""

    rows: Rows
    reference: Rows
    features: Ints
    """The feature behind each player. The others are the same in the rows and the reference."""
    players: Ints
    """Each column's player, or -1 if its feature does not play."""
    orderings: Orderings
    seed: int

    @classmethod
    def among(
        cls, features: Ints, rows: Rows, reference: Rows, precedence: Mask | None, seed: int
    ) -> "Game":
        """``precedence`` says which features must come before which, for asymmetric values."""
        everyone = rows.model.players
        player_of_feature = np.full(len(everyone), -1)
        player_of_feature[features] = np.arange(len(features))
        players = player_of_feature[everyone.of_column]
        return cls(rows, reference, features, players, orderings_among(precedence, features), seed)

    @property
    def model(self) -> Model:
        return self.rows.model

    @property
    def count(self) -> int:
        """The number of players."""
        return len(self.features)

    @property
    def base(self) -> float:
        return self.reference.mean_prediction

    @property
    def weights(self) -> Floats | None:
        """The reference rows', with a mean of 1. None of them is 0."""
        return self.reference.relative_weights

    @property
    def structure(self) -> Structure | None:
        return shared_structure(self.rows, self.reference)

    @property
    def rows_at_once(self) -> int:
        """How many made-up rows to score in one batch."""
        return min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(self.players))

    def generator_for(self, row: int, *purpose: int) -> np.random.Generator:
        """Seeded by content, so that a row's values do not depend on the rows beside it."""
        [key] = row_hashes(self.rows.table.values[row : row + 1]).tolist()
        return np.random.default_rng([self.seed, key, *purpose])

    def against(self, positions: Ints) -> "Game":
        """The same game against some of the reference rows."""
        return replace(self, reference=self.reference.take(positions))

    def present(self, coalitions: Mask) -> Mask:
        """Coalitions of players as the columns that take the explained row's values."""
        return np.asarray(coalitions.take(self.players, axis=-1) | (self.players < 0))

    def score(self, rows: Floats, *, few_repeats: bool = False) -> Floats:
        """The model's output for an array whose last axis counts columns."""
        # Whichever table was read last knows the categories of both.
        sources = self.rows.source, self.reference.source
        widest = max(sources, key=lambda table: sum(len(c.levels) for c in table.columns))
        table = widest.holding(rows.reshape(-1, rows.shape[-1]))
        by_structure = self.structure is not None
        outputs = self.model.predict(table, by_structure=by_structure, few_repeats=few_repeats)
        return outputs.reshape(rows.shape[:-1])

    def values_from(self, worth: Floats) -> Floats:
        """Shapley values from the worth of each of the enumerated coalitions, for each row."""
        values = (worth - worth[:, :1]) @ self.orderings.enumerated.weights
        # What is left of cancelling terms is rounding: a feature that is never used gets exactly 0.
        rounding = 32 * np.finfo(float).eps * np.abs(worth).max(axis=1, keepdims=True)
        return np.where(np.abs(values) > rounding, values, 0.0)

    def worth_at_the_ends(self) -> Floats:
        """Rows by enumerated coalitions: the worth of the empty and the full one, and 0 between."""
        worth = np.zeros((len(self.rows), self.orderings.coalition_count))
        worth[:, 0] = self.base
        worth[:, -1] = self.rows.predictions
        return worth


def shared_structure(*rows: Rows) -> Structure | None:
    """The model's structure, if it holds for all of these rows."""
    if all(each.has_features for each in rows):
        return rows[0].model.structure
    return None
