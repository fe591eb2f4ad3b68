"""Linear models. A feature here is all that one table column adds to one output."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.models.core import NO_PLAYER, Core, Features, by_player, subset_totals
from rshap_widget.work import batches

_CELLS = 1 << 17


class Linear(Core):
    name = "linear"

    def __init__(self, coefficients: Floats, intercepts: Floats) -> None:
        # An input with no weight is kept if it is the only one, so that no array is empty.
        self.used = np.union1d(np.flatnonzero(coefficients.any(axis=0)), [0])
        self._weights = coefficients[:, self.used]
        self._intercepts = intercepts

    @property
    def base(self) -> Floats:
        """Each output's margin before any term."""
        return self._intercepts

    def bind(self, owners: Ints) -> None:
        columns = np.unique(owners)
        self.owners = np.repeat(columns, len(self._intercepts))
        self._inputs = [np.flatnonzero(owners == column) for column in columns]

    def encode(self, inputs: Floats) -> Features:
        terms = [np.einsum("ki,in->kn", self._weights[:, own], inputs[own]) for own in self._inputs]
        return np.concatenate(terms)

    def parameters(self) -> list[Any]:
        return [self._weights, self._intercepts]

    def _by_column(self, features: Features) -> Floats:
        return features.reshape(-1, len(self._intercepts), features.shape[1])

    def margins(self, features: Features) -> Floats:
        return np.asarray(self._by_column(features).sum(axis=0) + self._intercepts[:, None])

    def coalition_margins(
        self, rows: Features, reference: Features, players: Ints, count: int
    ) -> Iterator[tuple[int, Floats]]:
        column_players = players[:: len(self._intercepts)]
        own = by_player(self._by_column(rows), column_players, count)
        other = by_player(self._by_column(reference), column_players, count)
        for i in range(rows.shape[1]):
            for part in batches(reference.shape[1], _CELLS >> count):
                start = other[NO_PLAYER, :, part] + self._intercepts[:, None]
                totals = subset_totals(
                    start, own[:count, :, i, None], other[:count, :, part], np.add
                )
                yield i, totals.swapaxes(0, 1)
