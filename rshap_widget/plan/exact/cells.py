"""A lever's values, gathered into *cells*: runs that neither the models nor the goal tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.models.structure import Structure
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.plan.exact.cases import TooIntricateError
from rshap_widget.plan.exact.options import Block, Encoded
from rshap_widget.plan.lever import Lever, Reach
from rshap_widget.question.conditions import Test
from rshap_widget.table.table import Table
from rshap_widget.work import batches

_MOST_HALVINGS = 32


class Reader(NamedTuple):
    """Reads what the models and the goal's tests make of values in some columns."""

    dataset: Dataset
    structures: Sequence[Structure]
    tests: Sequence[Test]
    """Those of the goal that read these columns."""
    positions: Ints

    def encode(self, like: Table, values: Floats) -> tuple[Encoded, ...]:
        """``like`` supplies one row for the other columns, which play no part."""
        encoded = []
        for structure in self.structures:
            features = np.flatnonzero(np.isin(structure.core.owners, self.positions))
            parts = []
            for part in batches(len(values), structure.inputs.rows_at_once):
                rows = np.repeat(like.values[:1], part.stop - part.start, axis=0)
                rows[:, self.positions] = values[part]
                parts.append(structure.features(like.holding(rows))[features])
            encoded.append(Encoded(features, np.concatenate(parts, axis=1)))
            if not np.isfinite(encoded[-1].values).all():
                raise TooIntricateError("a term of the model is not finite for every value")
        return tuple(encoded)

    def truths(self, like: Table, values: Floats, own: Rows | None = None) -> dict[Test, Mask]:
        table = Table(tuple(like.columns[j] for j in self.positions), values)
        selector = Selector(Rows(self.dataset.model, table), self.dataset, own)
        return {test: selector.meets(test) for test in self.tests}  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Options:
    """A block's options after the first, which is to stay."""

    levers: tuple[int, ...]
    block: Block
    truths: dict[Test, Mask]
    """For each test of these columns, which options pass it."""

    def __len__(self) -> int:
        return len(self.block.moves) - 1


@dataclass(frozen=True, eq=False)
class Cells(Options):
    """The options of one lever, for any row.

    A cell runs from ``first`` to ``last``, which count the lever's choices. A half is somewhere
    between two of them: no plan goes there, but a region must hold there too.
    """

    first: Floats
    last: Floats

    @classmethod
    def of(cls, lever: Lever, reader: Reader, *, as_levels: bool) -> "Cells":
        """``as_levels`` makes each choice a cell of its own."""
        data = reader.dataset.model.data
        values, coordinates = lever.values, np.arange(len(lever), dtype=float)
        if not as_levels:
            values, coordinates = _with_slivers(lever, reader)
        encoded, truths = reader.encode(data, values), reader.truths(data, values)
        starts = np.arange(len(values))
        if not as_levels:
            starts = run_starts(encoded, truths)
        ends = np.append(starts[1:], len(values)) - 1
        moves = np.minimum(np.arange(len(starts) + 1), 1)
        return cls(
            levers=(),
            block=Block(taken(encoded, starts), moves),
            truths={test: passes[starts] for test, passes in truths.items()},
            first=coordinates[starts],
            last=coordinates[ends],
        )

    def at(self, index: int) -> "Cells":
        """As the block of the lever with this index in a problem."""
        return replace(self, levers=(index,))

    def nearest_choices(self, reach: Reach) -> tuple[Ints, Mask]:
        """Rows by cells: the choice nearest each row, and whether the cell has any in reach."""
        low = np.maximum(np.ceil(self.first).astype(np.int64), reach.first[:, None])
        high = np.minimum(self.last.astype(np.int64), reach.last[:, None])
        in_reach = low <= high
        return np.where(in_reach, np.clip(reach.nearest[:, None], low, high), 0), in_reach


def taken(encoded: Sequence[Encoded], options: Ints) -> tuple[Encoded, ...]:
    return tuple(Encoded(each.features, each.values[:, options]) for each in encoded)


def run_starts(encoded: Sequence[Encoded], truths: dict[Test, Mask]) -> Ints:
    """Where a value is treated otherwise than the one before it."""
    count = encoded[0].values.shape[1]
    differs = np.zeros(count - 1, dtype=bool)
    for marks in (*(each.values for each in encoded), *(each[None] for each in truths.values())):
        differs |= (marks[:, 1:] != marks[:, :-1]).any(axis=0)
    return np.append(0, np.flatnonzero(differs) + 1)


def _with_slivers(lever: Lever, reader: Reader) -> tuple[Floats, Floats]:
    """The lever's values, and one from each bin of a tree that lies wholly between two of them."""
    data = reader.dataset.model.data
    column = data.columns[lever.positions[0]]
    trees = [each for each in reader.structures if isinstance(each.core, Ensemble)]
    if not trees:
        return lever.values, np.arange(len(lever), dtype=float)

    def bins_of(values: Floats) -> Ints:
        encoded = reader._replace(structures=trees).encode(data, values[:, None])
        return np.vstack([each.values for each in encoded]).astype(np.int64)

    values = lever.places
    bins = bins_of(values)
    for _ in range(_MOST_HALVINGS):
        skips = np.flatnonzero((np.abs(np.diff(bins, axis=1)) > 1).any(axis=0))
        middles = column.rounded((values[skips] + values[skips + 1]) / 2)
        is_new = (middles > values[skips]) & (middles < values[skips + 1])
        if not is_new.any():
            break
        values = np.insert(values, skips[is_new] + 1, middles[is_new])
        bins = np.insert(bins, skips[is_new] + 1, bins_of(middles[is_new]), axis=1)
    following = lever.places.searchsorted(values)
    return values[:, None], following - 0.5 * (lever.places[following] != values)
