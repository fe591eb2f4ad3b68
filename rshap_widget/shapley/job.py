"""One explanation as tasks that any worker can do. The cut never depends on the workers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference, ReferenceResolver
from rshap_widget.data.rows import Rows
from rshap_widget.errors import EmptyReferenceError
from rshap_widget.progress import as_part, report
from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import Marginal
from rshap_widget.samplers.fitting import far_outside
from rshap_widget.shapley.choice import Assignment, Chooser, Portion
from rshap_widget.shapley.draws import Draws
from rshap_widget.shapley.estimator import Estimate, Estimator
from rshap_widget.shapley.game import Game
from rshap_widget.table.causes import Causes
from rshap_widget.table.players import Players
from rshap_widget.table.table import same_value


class Task(NamedTuple):
    group: int
    """Which group of rows with one reference."""
    portion: Portion


class Failure(NamedTuple):
    """Rows whose reference is empty."""

    rows: Ints
    reason: str


@dataclass(frozen=True)
class Piece:
    """What one game adds to some rows' values."""

    rows: Ints
    features: Ints
    estimate: Estimate
    method: str
    base: float
    n_reference: int
    effective_size: float | None
    """Of the reference, if it has weights."""
    matched: Mask
    extrapolated: Mask | None


Outcome = Failure | list[Piece]


def is_final(outcome: Outcome) -> bool:
    return isinstance(outcome, Failure) or all(piece.estimate.is_final for piece in outcome)


def _by_feature(columns: Mask, players: Players) -> Mask:
    """Rows by features: whether any of a feature's columns is marked."""
    if not players.groups:
        return columns
    return np.asarray(columns @ (players.of_column[:, None] == np.arange(len(players))))


def _matched(rows: Rows, reference: Rows) -> Mask:
    """Rows by features: whether the whole reference has the row's own values."""
    # A glance at a few reference rows rules out most columns.
    glance = reference.take(np.arange(0, len(reference), len(reference) // 32 + 1)).table.values
    first = glance[0]
    differs = np.ones((len(rows), len(first)), dtype=bool)
    for j in np.flatnonzero(same_value(glance, first).all(axis=0)):
        if same_value(reference.columns(np.array([j])), first[j]).all():
            differs[:, j] = ~same_value(rows.table.values[:, j], first[j])
    return ~_by_feature(differs, rows.model.players)


def _method(game: Game, estimator: Estimator) -> str:
    if game.structure is None and game.model.why_unreadable:
        return f"{estimator.route}; no fast route, as {game.model.why_unreadable}"
    return str(estimator.route)


class Job:
    def __init__(
        self,
        resolver: ReferenceResolver,
        explained: ExplainedRows,
        bound: BoundReference,
        settings: Settings,
        chooser: type[Chooser] = Chooser,
    ) -> None:
        self.explained = explained
        self.bound = bound
        self.settings = settings
        self._resolver = resolver
        self._chooser = chooser(explained, settings, resolver.seed)
        self._causes = Causes.behind(settings.value_function, explained.model.players)
        self._groups = bound.sharing(explained)
        # Neighbouring tasks share these.
        self._references: Cache[Rows] = Cache(4)
        self._rows: Cache[tuple[Rows, Mask]] = Cache(4)

    def tasks(self) -> list[Task]:
        return [
            Task(group, portion)
            for group, rows in enumerate(self._groups)
            for portion in self._chooser.portions(len(rows), len(self._groups))
        ]

    def prepare(self) -> None:
        """Do once, here, what every worker would otherwise do for itself."""
        if self.bound.rows is None:
            _ = self._resolver.dataset.scores
        self._chooser.prepare()

    def perform(self, task: Task) -> Outcome:
        """The final outcome of a task."""
        *_, last = self.outcomes(task, with_previews=False)
        return last

    def outcomes(self, task: Task, *, with_previews: bool = True) -> Iterator[Outcome]:
        """Ever better outcomes of a task, of which the last is final."""
        positions = self._groups[task.group][task.portion.rows]
        try:
            reference = self._references.get(task.group, partial(self._reference, task.group))
        except EmptyReferenceError as error:
            yield Failure(positions, str(error))
            return
        rows, matched = self._rows.get(
            (task.group, task.portion.rows.start), partial(self._match, positions, reference)
        )
        draws = self._draws(reference)
        runs = []
        for assignment in self._chooser.assign(rows, reference, matched, draws, task.portion.trees):
            preview = self._chooser.preview(assignment, draws) if with_previews else None
            run = self._pieces(assignment, preview, positions, matched)
            runs.append(as_part(len(assignment.positions) / len(rows), run))
        pieces = [next(run) for run in runs]
        yield list(pieces)
        # One game after another, so that only one holds the memory of a long run.
        for i, run in enumerate(runs):
            for pieces[i] in run:
                yield list(pieces)

    def _reference(self, group: int) -> Rows:
        own = self.explained.take(self._groups[group][:1])
        return self._resolver.rows(self.bound, own, self.settings.value_function)

    def _match(self, positions: Ints, reference: Rows) -> tuple[Rows, Mask]:
        rows = self.explained.take(positions)
        return rows, _matched(rows, reference)

    def _draws(self, reference: Rows) -> Draws | None:
        if isinstance(self.settings.value_function, Marginal):
            return None
        choices = self.settings.value_function.samplers
        fitted = self._resolver.samplers
        samplers = tuple(fitted.on(each, reference.table, reference.weights) for each in choices)
        return Draws(choices, samplers, self._causes)

    def _pieces(
        self, assignment: Assignment, preview: Estimator | None, positions: Ints, matched: Mask
    ) -> Iterator[Piece]:
        """Ever better pieces for one game. ``positions`` and ``matched`` are the portion's."""
        game, estimator = assignment.game, assignment.estimator
        extrapolated = None
        if not isinstance(self.settings.value_function, Marginal):
            far = far_outside(game.rows.table.values, game.reference.table, game.weights)
            extrapolated = _by_feature(far, game.model.players)
        piece = partial(
            Piece,
            rows=positions[assignment.positions],
            features=game.features,
            base=game.base,
            n_reference=len(game.reference),
            effective_size=None if game.weights is None else game.reference.effective_size,
            matched=matched[assignment.positions],
            extrapolated=extrapolated,
        )
        if estimator is None:
            yield piece(estimate=Estimate(np.zeros((len(game.rows), 0))), method="")
            return
        if preview is not None:
            rough = replace(preview.final_estimate(game), is_final=False)
            yield piece(estimate=rough, method=_method(game, preview))
        for estimate in estimator.estimates(game):
            report(estimator.share_done(estimate, self.settings.tolerance))
            yield piece(estimate=estimate, method=_method(game, estimator))
