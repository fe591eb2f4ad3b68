"""Work on each set of explained rows that share their reference rows, in parallel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.references import ReferenceResolver
from rshap_widget.data.rows import Rows
from rshap_widget.decide.problem import Contender, DecisionProblem
from rshap_widget.decide.sizes import effective_size
from rshap_widget.errors import EmptyReferenceError
from rshap_widget.work import batches, parallel_map

_ROWS_A_TASK = 2048

Work = Callable[[Rows, Rows], Any]
"""Takes some explained rows, and their reference rows. It may be sent to another process."""


class ByReference(NamedTuple):
    """A row whose reference is empty has the size 0 and no result."""

    sizes: Ints
    """Of each row's reference."""
    effective_sizes: Floats
    results: list[tuple[Ints, Any]]
    """The rows and the result of each piece of work."""


@dataclass(frozen=True, eq=False)
class _Job:
    resolver: ReferenceResolver
    explained: Rows
    contender: Contender
    work: Work | None

    def perform(self, rows: Ints) -> tuple[int, float, Any] | EmptyReferenceError:
        own = self.explained.take(rows)
        try:
            reference = self.resolver.rows(
                self.contender.bound, own.take(slice(1)), self.contender.settings.value_function
            )
        except EmptyReferenceError as error:
            return EmptyReferenceError(str(error))  # Its traceback would keep the rows alive.
        result = None if self.work is None else self.work(own, reference)
        return len(reference), effective_size(reference.weights, len(reference)), result


def by_reference(
    problem: DecisionProblem, contender: Contender, work: Work | None = None
) -> ByReference:
    """If every row's reference is empty, this raises."""
    tasks = [
        rows[part]
        for rows in contender.bound.sharing(problem.explained)
        for part in batches(len(rows), _ROWS_A_TASK)
    ]
    job = _Job(problem.engine.resolver, problem.explained, contender, work)
    outcomes = parallel_map(_Job.perform, job, tasks, problem.engine.n_jobs, "Trying actions")
    sizes = np.zeros(len(problem.explained), np.int64)
    effective_sizes = np.zeros(len(problem.explained))
    results = []
    error_by_first_row = {}
    for rows, outcome in zip(tasks, outcomes, strict=True):
        if isinstance(outcome, EmptyReferenceError):
            error_by_first_row[rows.min()] = outcome
        else:
            sizes[rows], effective_sizes[rows], result = outcome
            results.append((rows, result))
    if not results:
        raise error_by_first_row[0]
    return ByReference(sizes, effective_sizes, results)
