"""Long work: shared out through joblib, shown as progress, and stopped on request."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from rshap_widget.progress import Meter, meter_for, report, running

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

_ATTEMPTS = 4
_TASKS_A_WORKER_IN_A_ROUND = 4
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


class StoppedError(Exception):
    """Nobody wants the result any more."""


def checkpoint() -> None:
    """Called between short steps of work, so that a stop takes effect soon."""
    if any(stop.is_set() for stop in _stops.get()):
        raise StoppedError


@contextmanager
def stoppable(*stops: threading.Event) -> Iterator[None]:
    """Make ``checkpoint`` raise in this thread once any of ``stops`` is set."""
    token = _stops.set((*_stops.get(), *stops))
    try:
        # Whoever can stop the work, such as the workbench, shows its own progress.
        with running(Meter()):
            yield
    finally:
        _stops.reset(token)


class _Stops(tuple[threading.Event, ...]):
    """Events reach threads. Another process gets none: joblib stops those itself."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Stops, ()


@dataclass(frozen=True)
class CallerSettings:
    """scikit-learn's settings. They change what a model predicts, and each thread has its own."""

    sklearn_config: dict[str, Any] | None

    @classmethod
    def of_this_thread(cls) -> "CallerSettings":
        if "sklearn" not in sys.modules:
            return cls(None)
        import sklearn

        return cls(sklearn.get_config())

    @contextmanager
    def applied(self) -> Iterator[None]:
        if self.sklearn_config is None:
            yield
            return
        import sklearn

        with sklearn.config_context(**self.sklearn_config):
            yield


def _perform(
    work: Callable[[Any, Any], Any], shared: Any, task: Any, stops: _Stops, settings: CallerSettings
) -> Any:
    with stoppable(*stops), settings.applied():
        checkpoint()
        return work(shared, task)


def _lost_with_worker(error: BaseException) -> bool:
    return isinstance(error, CancelledError) or type(error).__name__ == "KilledWorker"


def _count_workers(n_jobs: int | None) -> int:
    """``None`` leaves the number to ``joblib.parallel_config``."""
    import joblib

    # Under a hint for threads, joblib forgets the number that was configured.
    with joblib.parallel_config(prefer=None, require=None):
        return int(joblib.effective_n_jobs(n_jobs))


def _share_out(
    work: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Sequence[Task],
    workers: int,
    stops: _Stops,
) -> Iterator[Result]:
    """Run the tasks on joblib's configured backend, or else on threads."""
    import joblib

    backend = joblib.parallel.get_active_backend(prefer="threads")[0]
    settings = CallerSettings.of_this_thread()

    def calls(sent: Any, some: Sequence[Task]) -> Iterator[Any]:
        return (joblib.delayed(_perform)(work, sent, task, stops, settings) for task in some)

    if not backend.supports_return_generator:
        # multiprocessing answers only when all is done, and by itself cannot pickle a lambda.
        wrapped = joblib.wrap_non_picklable_objects(shared, keep_wrapper=False)
        with joblib.Parallel(workers) as parallel:
            for part in batches(len(tasks), _TASKS_A_WORKER_IN_A_ROUND * workers):
                yield from parallel(calls(wrapped, tasks[part]))
        return
    if hasattr(getattr(backend, "client", None), "scatter"):
        # Dask's tasks then carry only a handle. They run where the content is, so all get it.
        [shared] = backend.client.scatter([shared], broadcast=True, hash=False)
    parallel = joblib.Parallel(workers, prefer="threads", return_as="generator")
    yield from parallel(calls(shared, tasks))


def _in_parallel(
    work: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Sequence[Task],
    n_jobs: int | None,
) -> Iterator[Result]:
    workers = _count_workers(n_jobs) if len(tasks) > 1 else 1
    if workers == 1:
        yield from (work(shared, task) for task in tasks)
        return
    done = 0
    for attempt in range(1, _ATTEMPTS + 1):
        abandoned = threading.Event()
        stops = _Stops((*_stops.get(), abandoned))
        try:
            for result in _share_out(work, shared, tasks[done:], workers, stops):
                done += 1
                yield result
        except (Exception, CancelledError) as error:
            # Dask cannot rebuild what was scattered to a dead worker, so send it again.
            if attempt == _ATTEMPTS or not _lost_with_worker(error):
                raise
        else:
            return
        finally:
            abandoned.set()


def _with_meter(
    work: Callable[[Shared, Task], Result], shared: Shared, metered: tuple[Task, Meter]
) -> Result:
    task, meter = metered
    with running(meter):
        return work(shared, task)


def parallel_map(
    work: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Sequence[Task],
    n_jobs: int | None,
    label: str,
) -> Iterator[Result]:
    """Yield ``work(shared, task)`` in order. A cluster gets ``shared`` once for each worker."""
    whole = meter_for(label)
    meters = [Meter(whole, 1 / len(tasks)) for _ in tasks]
    metered = list(zip(tasks, meters, strict=True))
    try:
        results = _in_parallel(partial(_with_meter, work), shared, metered, n_jobs)
        for result, meter in zip(results, meters, strict=True):
            meter.reach(1)
            yield result
    finally:
        whole.close()


def _call(work: Callable[[Task], Result], task: Task) -> Result:
    return work(task)


def threaded_map(
    work: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: int | None
) -> list[Result]:
    """``work(task)`` for each, in this process whatever joblib's backend: it may keep state."""
    if len(tasks) == 1:
        return [work(tasks[0])]
    import joblib

    workers = _count_workers(n_jobs)
    with joblib.parallel_config(backend="threading"):
        return list(_in_parallel(_call, work, tasks, workers))


class _OneBlasThread:
    """For our own small matrix products: BLAS's threads would only fight joblib's."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._controller: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._controller = self._controller or ThreadpoolController()
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


def batches(count: int, size: int) -> Iterator[slice]:
    """Cut ``count`` items into steps of ``size``, with a checkpoint before each."""
    size = max(1, size)
    for start in range(0, count, size):
        checkpoint()
        yield slice(start, min(start + size, count))


def reported_batches(count: int, size: int) -> Iterator[slice]:
    """``batches`` for the loop that is all of the running part's work."""
    for batch in batches(count, size):
        yield batch
        report(batch.stop / count)
