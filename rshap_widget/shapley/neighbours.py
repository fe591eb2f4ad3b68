"""The model's output at a coalition and at its neighbours, in the slots of ``flip_sums.py``."""

from abc import ABC, abstractmethod

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.models.core import Features, by_player
from rshap_widget.models.linear import Linear
from rshap_widget.models.structure import Structure
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.models.trees.flips import add_flip_terms
from rshap_widget.shapley.flip_sums import FIRST_FLIP, add_up_terms, slot_count, slots_of
from rshap_widget.shapley.game import Game
from rshap_widget.work import batches

_SLOTS_IN_CACHE = 1 << 17
_MOST_WALKS_AT_ONCE = 256


class Neighbours(ABC):
    name: str
    cost: int
    """What one coalition's neighbours are charged, in model evaluations."""
    at_once: int
    """How many coalitions to ask for in one batch."""

    @abstractmethod
    def outputs(self, row: int, others: Ints, coalitions: Mask) -> Floats:
        """Coalitions by slots. ``others`` holds each coalition's reference row."""


class ScoredNeighbours(Neighbours):
    """Scores each neighbour. It needs nothing but predictions."""

    name = "flips"

    def __init__(self, game: Game) -> None:
        self._game = game
        self.cost = slot_count(game.count)
        self.at_once = max(1, game.rows_at_once // self.cost)
        flips = np.zeros((self.cost, game.count), dtype=bool)
        flips[slots_of(game.count), np.arange(game.count)] = True
        self._flipped_columns = flips[:, game.players] & (game.players >= 0)

    def outputs(self, row: int, others: Ints, coalitions: Mask) -> Floats:
        game = self._game
        own = game.rows.table.values[row]
        other = game.reference.table.values[others, None]
        present = game.present(coalitions)[:, None]
        outputs = np.empty((len(others), self.cost))
        for slots in batches(self.cost, game.rows_at_once):
            is_own = present ^ self._flipped_columns[slots]
            outputs[:, slots] = game.score(np.where(is_own, own, other))
        return outputs


class BuiltNeighbours(Neighbours):
    """Builds the neighbours' margins from a sum of trees or terms, and then applies the link."""

    def __init__(self, game: Game, structure: Structure, core: Ensemble | Linear) -> None:
        self._game = game
        self._link = structure.link
        self._core = core
        self._players = game.players[core.owners]
        self._slots = slots_of(game.count)
        self.name = f"{core.name}, flips"
        self.cost = game.count
        room = _SLOTS_IN_CACHE // slot_count(game.count)
        self.at_once = int(np.clip(room, 1, _MOST_WALKS_AT_ONCE))

    def outputs(self, row: int, others: Ints, coalitions: Mask) -> Floats:
        game = self._game
        own = game.rows.features[:, row]
        other = np.ascontiguousarray(game.reference.features[:, others].T)
        present = coalitions[:, self._players]
        margins = self._terms(np.where(present, own, other), np.where(present, other, own))
        add_up_terms(margins.reshape(-1, margins.shape[-1]), game.count)
        outputs = self._link(margins)
        if not np.isfinite(outputs).all():
            # It meets the same output, and names the row that gave it.
            return ScoredNeighbours(game).outputs(row, others, coalitions)
        return outputs

    def _terms(self, near: Features, far: Features) -> Floats:
        """Outputs by hybrids by slots. ``far`` has what ``near`` has not, of the two rows."""
        core, count = self._core, self._game.count
        terms = np.zeros((len(core.base), len(near), slot_count(count)))
        if isinstance(core, Ensemble):
            terms[:, :, 0] = core.base[:, None]
            near, far = np.ascontiguousarray(near), np.ascontiguousarray(far)
            add_flip_terms(core.nodes, near, far, self._players, self._slots, terms)
            return terms
        terms[:, :, 0] = core.margins(near.T)
        by_column = (far - near).T.reshape(-1, len(core.base), len(near))
        steps = by_player(by_column, self._players[:: len(core.base)], count)[:count]
        terms[:, :, FIRST_FLIP : FIRST_FLIP + count] = np.moveaxis(steps, 0, -1)
        return terms
