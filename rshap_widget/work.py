"""Long work: shared out through joblib, shown as progress, and stopped on request."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

_QUIET_SECONDS = 2.0
_ATTEMPTS = 4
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
        yield
    finally:
        _stops.reset(token)


class _Stops(tuple[threading.Event, ...]):
    """Events reach threads. Another process gets none: joblib stops those itself."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Stops, ()


class _Parcel:
    """joblib sends an argument to a Dask worker only once if it is large, so this claims to be."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def __sizeof__(self) -> int:
        return 1 << 14


def _perform(work: Callable[[Any, Any], Any], shared: _Parcel, task: Any, stops: _Stops) -> Any:
    with stoppable(*stops):
        checkpoint()
        return work(shared.content, task)


def _lost_with_worker(error: BaseException) -> bool:
    return isinstance(error, CancelledError) or type(error).__name__ == "KilledWorker"


def _in_parallel(
    work: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Sequence[Task],
    n_jobs: int | None,
) -> Iterator[Result]:
    import joblib

    if len(tasks) == 1 or joblib.effective_n_jobs(n_jobs) == 1:
        yield from (work(shared, task) for task in tasks)
        return
    done, parcel = 0, _Parcel(shared)
    for attempt in range(1, _ATTEMPTS + 1):
        abandoned = threading.Event()
        stops = _Stops((*_stops.get(), abandoned))
        parallel = joblib.Parallel(n_jobs, prefer="threads", return_as="generator")
        calls = (joblib.delayed(_perform)(work, parcel, task, stops) for task in tasks[done:])
        try:
            for result in parallel(calls):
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


class _Progress:
    """A bar that appears only once the work has gone on for a while."""

    def __init__(self, total: int, label: str) -> None:
        self._total, self._label, self._done = total, label, 0
        self._started = time.time()
        self._bar: Any = None
        self._lock = threading.Lock()
        self._timer = threading.Timer(_QUIET_SECONDS, self._show)
        self._timer.daemon = True
        # Whoever can stop the work, such as the workbench, shows its own progress.
        if not _stops.get():
            self._timer.start()

    def _show(self) -> None:
        from tqdm import tqdm

        with self._lock:
            if not self._timer.finished.is_set():
                form = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
                self._bar = tqdm(total=self._total, desc=self._label, bar_format=form, leave=False)
                self._bar.start_t = self._started
                self._bar.update(self._done)

    def step(self) -> None:
        with self._lock:
            self._done += 1
            if self._bar is not None:
                self._bar.update()

    def close(self) -> None:
        with self._lock:
            self._timer.cancel()
            if self._bar is not None:
                self._bar.close()


def each(
    work: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Sequence[Task],
    n_jobs: int | None,
    label: str,
) -> Iterator[Result]:
    """Yield ``work(shared, task)`` in order. A cluster gets ``shared`` once for each worker."""
    progress = _Progress(len(tasks), label)
    try:
        for result in _in_parallel(work, shared, tasks, n_jobs):
            progress.step()
            yield result
    finally:
        progress.close()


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


def spans(count: int, size: int) -> Iterator[slice]:
    """Cut ``count`` items into steps of ``size``, with a checkpoint before each."""
    size = max(1, size)
    for start in range(0, count, size):
        checkpoint()
        yield slice(start, min(start + size, count))
