"""Run an explanation's tasks, to their end or step by step."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rshap_widget import limits
from rshap_widget.cache import locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.goal import standing_of
from rshap_widget.data.references import BoundReference, ReferenceResolver
from rshap_widget.data.row_order import sorted_data
from rshap_widget.data.weights import fingerprint_of
from rshap_widget.errors import EmptyReferenceError
from rshap_widget.progress import new_part, running
from rshap_widget.question.question import Settings, Setup
from rshap_widget.results import notes, routes
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.results.origin import Origin, prediction_sketch
from rshap_widget.samplers.fitting import Samplers
from rshap_widget.shapley.choice import Chooser
from rshap_widget.shapley.job import Job, Outcome, Task, is_final
from rshap_widget.shapley.pair_choice import PairChooser
from rshap_widget.shapley.pair_totals import PairTotals
from rshap_widget.shapley.totals import Totals
from rshap_widget.work import one_blas_thread, parallel_map, threaded_map

_OPEN_TASKS = 8
"""A task that is under way holds its samples and its reference, so only so many are kept open."""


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
        dataset, model = self.dataset, self.dataset.model
        return Setup(
            model=model.predictor.name,
            target=model.predictor.output.target,
            scale=model.predictor.output.public_scale,
            before_softmax=model.predictor.output.is_before_softmax,
            groups=model.players.groups,
            seed=self.resolver.seed,
            n_rows=len(dataset),
            data=dataset.table.fingerprints(),
            context=dataset.context_table.fingerprints(),
            weights=fingerprint_of(dataset.weights),
            predictions=prediction_sketch(dataset.predictions),
            prediction_size=float(np.abs(dataset.predictions).max()),
            sorted=sorted_data(dataset, prediction_sketch),
        )

    def explain(
        self, explained: ExplainedRows, bound: BoundReference, settings: Settings
    ) -> Explanation:
        job, tasks = self._job(explained, bound, settings)
        with _blas_limit(job):
            outcomes = parallel_map(Job.perform, job, tasks, self.n_jobs, "Explaining")
            return self._explanation(job, outcomes, final=True)

    def interactions(
        self, explained: ExplainedRows, bound: BoundReference, settings: Settings
    ) -> Interactions:
        """``settings`` ask for marginal values, with no order and no intervals."""
        features = len(explained.model.players)
        limits.INTERACTION_CELLS.check(len(explained) * features**2)
        job, tasks = self._job(explained, bound, settings, PairChooser)
        pairs = PairTotals(len(explained), features)
        with _blas_limit(job):
            outcomes = parallel_map(Job.perform, job, tasks, self.n_jobs, "Explaining pairs")
            return pairs.beside(self._explanation(job, pairs.noting(outcomes), final=True))

    def refine(
        self, explained: ExplainedRows, bound: BoundReference, settings: Settings
    ) -> Iterator[Explanation]:
        """Ever better explanations, from a rough one to the one that ``explain`` gives."""
        job, tasks = self._job(explained, bound, settings)
        runs = [job.outcomes(task) for task in tasks]
        meters = [new_part(1 / len(tasks)) for _ in tasks]

        def advance(index: int) -> Outcome:
            with running(meters[index]):
                outcome = next(runs[index])
            if is_final(outcome):
                meters[index].reach(1)
            return outcome

        def start(index: int) -> Outcome:
            outcome = advance(index)
            if index >= _OPEN_TASKS:
                runs[index] = job.outcomes(tasks[index])
            return outcome

        with _blas_limit(job):
            latest = threaded_map(start, range(len(tasks)), self.n_jobs)
        while True:
            unfinished = [index for index, outcome in enumerate(latest) if not is_final(outcome)]
            yield self._explanation(job, latest, final=not unfinished)
            if not unfinished:
                return
            moving = unfinished[:_OPEN_TASKS]
            with _blas_limit(job):
                better = threaded_map(advance, moving, self.n_jobs)
            for index, outcome in zip(moving, better, strict=True):
                latest[index] = outcome
                if is_final(outcome):
                    runs[index] = iter(())

    def _job(
        self,
        explained: ExplainedRows,
        bound: BoundReference,
        settings: Settings,
        chooser: type[Chooser] = Chooser,
    ) -> tuple[Job, list[Task]]:
        if settings.intervals:
            limits.INTERVAL_CELLS.check(len(explained) * len(explained.model.players))
        job = Job(self.resolver, explained, bound, settings, chooser)
        tasks = job.tasks()
        if len(tasks) > 1:
            job.prepare()
        return job, tasks

    def _explain_again(
        self, bound: BoundReference, explained: ExplainedRows, settings: Settings
    ) -> Explanation:
        self.dataset.model.require_same_state(frugal=True)
        return self.explain(explained, bound, settings)

    def _explanation(self, job: Job, outcomes: Iterable[Outcome], *, final: bool) -> Explanation:
        explained = job.explained
        bound = job.bound
        settings = job.settings
        model = explained.model
        totals = Totals(len(explained), len(model.players), intervals=settings.intervals and final)
        for outcome in outcomes:
            totals.add(outcome)
        if len(totals.failures) == len(explained):
            raise EmptyReferenceError(totals.failures[0])
        totals.settle(explained.predictions)
        converged = totals.converged(settings.tolerance)
        same_rows = replace(bound, responding=bound.responding or settings.value_function)
        again = partial(self._explain_again, same_rows)
        found = Explanation(
            values=totals.values,
            base_values=totals.base,
            predictions=explained.predictions.copy(),
            standard_errors=totals.errors,
            converged=converged,
            n_reference=totals.n_reference,
            method=routes.in_words(totals.routes),
            scale=model.predictor.output.public_scale,
            before_softmax=model.predictor.output.is_before_softmax,
            index=explained.labels,
            rows=explained.table,
            players=model.players,
            reference=bound.asked,
            settings=settings,
            matched=totals.matched,
            extrapolated=totals.extrapolated,
            failed=dict(sorted(totals.failures.items())),
            notes=(),
            reference_errors=totals.reference_errors(),
            deviations=totals.deviations,
            origin=Origin(self, explained, again, bound),
            meanings=self.dataset.meanings,
            standing=standing_of(explained, self.dataset),
            is_final=final,
            effective_sizes=totals.effective_sizes,
            weights=explained.weights if len(explained) > 1 else None,
            routes=totals.routes,
        )
        return replace(found, notes=tuple(notes.notes_on(found)))


def _blas_limit(job: Job) -> AbstractContextManager[None]:
    """A model that is called itself may need BLAS's threads."""
    return one_blas_thread if job.explained.has_features else nullcontext()
