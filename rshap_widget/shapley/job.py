"""One explanation as tasks that any worker can do. The cut never depends on the workers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference, ReferenceResolver
from rshap_widget.data.rows import Rows
from rshap_widget.errors import EmptyReferenceError
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import Marginal
from rshap_widget.samplers.fitting import far_outside
from rshap_widget.shapley import choice, marginal_exact
from rshap_widget.shapley.conditional import Draws
from rshap_widget.shapley.game import Estimate, Game
from rshap_widget.shapley.orderings import orderings_among, precedence
from rshap_widget.table.causes import Causes
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.table import same_value, split_by

_TREE_PARTS = 12
_SMALL_TREE_WORK = 1 << 21


class Task(NamedTuple):
    sharing: int
    """Which set of rows with one reference."""
    rows: slice
    part: int = 0
    parts: int = 1


@dataclass
class Piece:
    """What a task adds to some rows' values."""

    rows: Ints
    failure: str = ""
    method: str = ""
    players: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    estimate: Estimate | None = None
    base: float = np.nan
    n_reference: int = 0
    matched: Mask | None = None
    extrapolated: Mask | None = None


class Job:
    def __init__(
        self,
        resolver: ReferenceResolver,
        explained: ExplainedRows,
        bound: BoundReference,
        settings: Settings,
    ) -> None:
        self.resolver, self.explained, self.bound, self.settings = (
            resolver,
            explained,
            bound,
            settings,
        )
        self.model = model = resolver.dataset.model
        self.before = precedence(settings.order, model.players)
        self.causes = Causes.behind(settings.value_function, model.players)
        self.sharing = bound.sharing(explained)
        self.structure = model.structure if explained.has_features else None
        self._references: Cache[Rows] = Cache(4)
        self._rows: Cache[Rows] = Cache(4)

    def tasks(self) -> Iterator[Task]:
        structure = self.structure
        for i, rows in enumerate(self.sharing):
            if choice.adds_up_by_tree(structure, self.settings):
                assert structure is not None
                assert isinstance(structure.core, Ensemble)
                nodes = structure.core.nodes
                small = (
                    len(rows) * len(nodes.table) < _SMALL_TREE_WORK
                    or len(self.sharing) > 4 * _TREE_PARTS
                )
                parts = 1 if small else min(_TREE_PARTS, len(nodes.outputs))
                yield from (Task(i, slice(None), part, parts) for part in range(parts))
                continue
            if choice.adds_up_by_term(structure, self.settings):
                size = 1 << 16
            elif structure is not None:
                size = int(np.clip(-(-len(rows) // 8), 48, 256))
            else:
                size = int(np.clip(len(rows) // 16, 4, 64))
            yield from (Task(i, slice(start, start + size)) for start in range(0, len(rows), size))

    def warm(self) -> None:
        """Do once, here, what every worker would otherwise do for itself."""
        if self.bound.rows is None:
            _ = self.resolver.dataset.scores
        if choice.adds_up_by_tree(self.structure, self.settings):
            _ = self.model.tree_schedule

    def reference(self, sharing: int) -> Rows:
        own = self.explained.take(self.sharing[sharing][:1])
        resolve = partial(self.resolver.rows, self.bound, own, self.settings.value_function)
        return self._references.get(sharing, resolve)

    def _any_column(self, columns: Mask) -> Mask:
        """Rows by players: whether any of a player's columns is marked."""
        players = self.model.players
        if not players.groups:
            return columns
        return np.asarray(columns @ (players.of_column[:, None] == np.arange(len(players))))

    def _matched(self, rows: Rows, reference: Rows) -> Mask:
        """Rows by players: whether the whole reference has the row's own values."""
        source = reference.source.values
        places = np.arange(len(reference)) if reference.positions is None else reference.positions
        first, differs = source[places[0]], np.ones((len(rows), source.shape[1]), dtype=bool)
        for j in np.flatnonzero(
            same_value(source[places[:: len(places) // 32 + 1]], first).all(axis=0)
        ):
            if same_value(source[places, j], first[j]).all():
                differs[:, j] = ~same_value(rows.table.values[:, j], first[j])
        return ~self._any_column(differs)

    def _game(self, rows: Rows, reference: Rows, active: Ints) -> Game:
        seats = np.full(len(self.model.players), -1)
        seats[active] = np.arange(len(active))
        players = seats[self.model.players.of_column]
        return Game(
            self.model,
            rows,
            reference,
            players,
            orderings_among(self.before, active),
            self.resolver.seed,
        )

    def _draws(self, reference: Rows) -> Draws | None:
        value_function = self.settings.value_function
        if isinstance(value_function, Marginal):
            return None
        samplers = tuple(
            self.resolver.samplers.on(each, reference.table) for each in value_function.samplers
        )
        return Draws(value_function.samplers, samplers, self.causes)

    def perform(self, task: Task) -> list[Piece]:
        positions = self.sharing[task.sharing][task.rows]
        try:
            reference = self.reference(task.sharing)
        except EmptyReferenceError as error:
            return [Piece(positions, str(error))]
        rows = self._rows.get(
            (task.sharing, task.rows.start), lambda: self.explained.take(positions)
        )
        piece = partial(Piece, base=float(reference.predictions.mean()), n_reference=len(reference))
        if choice.adds_up_by_tree(self.structure, self.settings):
            everyone = np.arange(len(self.model.players))
            game = self._game(rows, reference, everyone)
            if game.structure is not None:
                route = partial(marginal_exact.by_trees, part=task.part, parts=task.parts)
                estimate = marginal_exact.exactly(route, game, intervals=self.settings.intervals)
                matched = None if task.part else self._matched(rows, reference)
                return [piece(positions, "", "exact (trees)", everyone, estimate, matched=matched)]
            if task.part:
                return []
        matched, draws, pieces = self._matched(rows, reference), self._draws(reference), []
        for alike in split_by(distinct_rows(matched.astype(float))[1]):
            active = np.flatnonzero(~matched[alike[0]])
            game = self._game(rows.take(alike), reference, active)
            method, estimate = choice.estimate(game, self.settings, draws)
            if game.structure is None and self.model.why_unreadable and method:
                method += f"; no fast route, as {self.model.why_unreadable}"
            far = (
                self._any_column(far_outside(game.rows.table.values, reference.table))
                if draws
                else None
            )
            pieces.append(
                piece(
                    positions[alike],
                    "",
                    method,
                    active,
                    estimate,
                    matched=matched[alike],
                    extrapolated=far,
                )
            )
        return pieces
