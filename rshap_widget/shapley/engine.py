"""Run an explanation's tasks and put the pieces together."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Floats, Mask
from rshap_widget.cache import locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference, ReferenceResolver
from rshap_widget.errors import EmptyReferenceError, quoted
from rshap_widget.question.question import Settings, Setup
from rshap_widget.results import notes
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.origin import Origin, prediction_sketch
from rshap_widget.samplers.fitting import Samplers
from rshap_widget.shapley.game import RESAMPLES, StoppingRule
from rshap_widget.shapley.job import Job, Piece
from rshap_widget.wording import counted
from rshap_widget.work import batches, one_blas_thread, parallel_map


class _Totals:
    def __init__(self, rows: int, players: int, *, intervals: bool) -> None:
        self.values, self.errors = np.zeros((rows, players)), np.zeros((rows, players))
        self.deviations = np.zeros((rows, RESAMPLES, players)) if intervals else None
        self.base, self.n_reference = np.full(rows, np.nan), np.zeros(rows, np.int64)
        self.matched: Mask = np.zeros((rows, players), dtype=bool)
        self.extrapolated: Mask = np.zeros((rows, players), dtype=bool)
        self.methods: dict[str, None] = {}
        self.failures: dict[int, str] = {}

    def add(self, piece: Piece) -> None:
        rows, estimate = piece.rows, piece.estimate
        if estimate is None:
            self.failures.update(dict.fromkeys(rows.tolist(), piece.failure))
            return
        whole = estimate.values.shape == self.values.shape
        cells = np.s_[:, :] if whole else np.ix_(rows, piece.players)
        self.values[cells] += estimate.values
        if estimate.errors is not None:
            self.errors[cells] = estimate.errors
        if estimate.deviations is not None and self.deviations is not None:
            self.deviations.swapaxes(1, 2)[cells] += estimate.deviations.swapaxes(1, 2)
        self.base[rows], self.n_reference[rows] = piece.base, piece.n_reference
        if piece.matched is not None:
            self.matched[rows] = piece.matched
        if piece.extrapolated is not None:
            self.extrapolated[rows] = piece.extrapolated
        if piece.method:
            self.methods[piece.method] = None

    def settle(self, predictions: Floats) -> None:
        """Spread what a float32 library rounds away, so that values add up to the last digit."""
        for part in batches(len(predictions), 1 << 14):
            values = self.values[part]
            sizes = np.abs(values)
            total = sizes.sum(axis=1)
            miss = predictions[part] - self.base[part] - values.sum(axis=1)
            values += sizes * (miss / np.where(total > 0, total, np.inf))[:, None]
        failed = list(self.failures)
        self.errors[failed] = np.nan
        if self.deviations is not None:
            self.deviations[failed] = np.nan

    def reference_errors(self) -> Floats | None:
        if self.deviations is None:
            return None
        return np.asarray(np.sqrt(np.einsum("nrd,nrd->nd", self.deviations, self.deviations)))


@dataclass(frozen=True, eq=False)
class Engine:
    resolver: ReferenceResolver
    n_jobs: int | None

    @classmethod
    def on(cls, dataset: Dataset, seed: int, n_jobs: int | None) -> "Engine":
        return cls(ReferenceResolver(dataset, Samplers(seed), seed), n_jobs)

    @property
    def dataset(self) -> Dataset:
        return self.resolver.dataset

    @locked_cached_property
    def setup(self) -> Setup:
        model = self.dataset.model
        predictions = self.dataset.predictions
        return Setup(
            model=model.predictor.name,
            target=model.predictor.output.target,
            scale=model.predictor.output.scale,
            before_softmax=model.predictor.output.is_before_softmax,
            groups=model.players.groups,
            seed=self.resolver.seed,
            n_rows=len(model.data),
            data=model.data.fingerprints(),
            context=self.dataset.context_table.fingerprints(),
            predictions=prediction_sketch(predictions),
            prediction_size=float(np.abs(predictions).max()),
        )

    def _explain_again(
        self, explained: ExplainedRows, bound: BoundReference, settings: Settings
    ) -> Explanation:
        self.dataset.model.require_same_state(frugal=True)
        return self.explain(explained, bound, settings)

    def explain(
        self, explained: ExplainedRows, bound: BoundReference, settings: Settings
    ) -> Explanation:
        model = self.dataset.model
        players, predictions = model.players, explained.predictions
        if settings.intervals:
            limits.INTERVAL_CELLS.check(len(explained) * len(players))
        job = Job(self.resolver, explained, bound, settings)
        tasks = list(job.tasks())
        if len(tasks) > 1:
            job.warm()
        totals = _Totals(len(explained), len(players), intervals=settings.intervals)
        with one_blas_thread if job.structure else nullcontext():
            for pieces in parallel_map(Job.perform, job, tasks, self.n_jobs, "Explaining"):
                while pieces:
                    totals.add(pieces.pop(0))
        if len(totals.failures) == len(explained):
            raise EmptyReferenceError(totals.failures[0])
        totals.settle(predictions)
        converged = np.concatenate(
            [
                StoppingRule(settings.tolerance, 0).is_met(totals.values[part], totals.errors[part])
                for part in batches(len(explained), 1 << 14)
            ]
        )
        same_rows = replace(bound, responding=bound.responding or settings.value_function)
        return Explanation(
            values=totals.values,
            base_values=totals.base,
            predictions=predictions.copy(),
            standard_errors=totals.errors,
            converged=converged,
            n_reference=totals.n_reference,
            method="; ".join(totals.methods) or "exact (the reference equals the row)",
            scale=model.predictor.output.scale,
            before_softmax=model.predictor.output.is_before_softmax,
            index=explained.labels,
            rows=explained.table,
            players=players,
            reference=bound.asked,
            settings=settings,
            matched=totals.matched,
            extrapolated=totals.extrapolated,
            failed=dict(sorted(totals.failures.items())),
            notes=tuple(_notes(job, totals, converged)),
            reference_errors=totals.reference_errors(),
            deviations=totals.deviations,
            origin=Origin(
                self, explained, partial(self._explain_again, explained, same_rows), bound
            ),
        )


def _notes(job: Job, totals: _Totals, converged: Mask) -> Iterable[str]:
    players, settings = job.model.players, job.settings
    if totals.failures:
        first = next(iter(totals.failures.values()))
        yield f"No values for {counted(len(totals.failures), 'row')}; see .failed. {first}"
    if short := int((~converged).sum()) - len(totals.failures):
        yield notes.budget_ran_out(counted(short, "row"))
    yield from notes.unseen_levels(job.model.data, job.explained.table)
    yield from notes.features_left_out(settings, players)
    if far := [players.names[j] for j in np.flatnonzero(totals.extrapolated.any(axis=0))]:
        yield f"The sampler has to extrapolate: {quoted(far)} lies far outside the reference."
