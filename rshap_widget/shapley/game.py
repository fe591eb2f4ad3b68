"""The game that an estimator sees, and the estimate that it gives back."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.models.model import Model
from rshap_widget.models.structure import Structure
from rshap_widget.shapley.orderings import Orderings

RESAMPLES = 64
_CELLS_AT_ONCE = 1 << 22
_ROWS_AT_ONCE = 1 << 18


@dataclass(frozen=True, eq=False)
class Game:
    """Rows against one reference, with the players that are left in the game."""

    model: Model
    rows: Rows
    reference: Rows
    players: Ints
    """Each column's player, or -1 where the rows and the reference all agree."""
    orderings: Orderings
    seed: int

    @property
    def count(self) -> int:
        return self.orderings.count

    @property
    def base(self) -> float:
        return float(self.reference.predictions.mean())

    @property
    def structure(self) -> Structure | None:
        trusted = self.rows.has_features and self.reference.has_features
        return self.model.structure if trusted else None

    @property
    def rows_at_once(self) -> int:
        return min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(self.players))

    def present(self, coalitions: Mask) -> Mask:
        """Coalitions of players as the columns that take the explained row's values."""
        return np.asarray(coalitions[..., self.players] | (self.players < 0))

    def score(self, rows: Floats) -> Floats:
        """The model's output for an array whose last axis counts columns."""
        # Whichever table was read last knows the categories of both.
        sources = self.rows.source, self.reference.source
        widest = max(sources, key=lambda table: sum(len(c.levels) for c in table.columns))
        table = widest.holding(rows.reshape(-1, rows.shape[-1]))
        return self.model.predict(table, by_structure=self.structure is not None).reshape(
            rows.shape[:-1]
        )


@dataclass(frozen=True)
class StoppingRule:
    tolerance: float
    evaluations: int
    """The most that one row may take."""

    def is_met(self, values: Floats, errors: Floats) -> Mask:
        largest = np.abs(values).max(axis=-1, initial=0)
        return np.asarray(errors.max(axis=-1, initial=0) <= max(self.tolerance, 1e-12) * largest)


@dataclass
class Estimate:
    values: Floats
    errors: Floats | None = None
    """``None`` where the values are exact."""
    deviations: Floats | None = None
    """Rows by ``RESAMPLES`` by players: independent parts of the reference's sampling error."""


def widened(variances: Floats, freedom: Floats | float) -> Floats:
    """Standard errors for which 1.96 of them hold 95%, however few the samples."""
    return np.asarray(
        np.sqrt(np.maximum(variances, 0)) * stdtrit(np.maximum(freedom, 1), 0.975) / 1.96
    )


def shares_of(size: int, seed: int, most: int) -> list[Ints]:
    """Deal reference rows into at ``most`` so many random shares."""
    order = np.random.default_rng(seed).permutation(size)
    return [np.sort(order[share::most]) for share in range(min(size, most))]


def from_shares(means: Floats, sizes: Floats) -> Estimate:
    """Pool marginal values (rows by shares by players), which are means over reference rows."""
    weights, count = sizes[:, None] / sizes.sum(), len(sizes)
    values = (means * weights).sum(axis=1)
    deviations = np.zeros((len(means), RESAMPLES, means.shape[2]))
    # One row shows no spread. It is a baseline, and no sample of anything.
    deviations[:, :count] = (means - values[:, None]) * weights * np.sqrt(count / max(1, count - 1))
    return Estimate(values, deviations=deviations)
