"""Work off the main thread in which only the newest request counts."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from rshap_widget.progress import Meter, running
from rshap_widget.work import CallerSettings, StoppedError, checkpoint, stoppable

Result = TypeVar("Result")

# Jupyter drops messages that come much faster than this, and would leave a stale picture.
_SECONDS_BETWEEN_STARTS = 1 / 16
# A second thread lets new work start while the old is still inside a slow model.
_MOST_THREADS = 2
_running = threading.local()


def pause(seconds: float) -> None:
    """Within a worker's work: wait, unless a newer request comes first."""
    _running.stop.wait(seconds)
    checkpoint()


class LatestOnlyWorker:
    """Threads exist only while there is work. A newer request stops the older ones.

    The work runs under the settings of the thread that made this, whichever thread requests it.
    """

    def __init__(self, work: Callable[[], None], *, paced: bool = True) -> None:
        """``paced`` is for work that sends to the browser at every request."""
        self._pause = _SECONDS_BETWEEN_STARTS if paced else 0.0
        self._work: Callable[[], None] | None = work
        self._lock = threading.Condition()
        self._stop = threading.Event()
        self._threads = 0
        self._last_start = 0.0
        # Of the newest request: whether it has yet to start, and whether it has yet to finish.
        self._wanted = False
        self._pending = False
        self._settings = CallerSettings.of_this_thread()

    def request(self) -> None:
        with self._lock:
            self._stop.set()
            if self._work is None:
                return
            self._wanted = True
            self._pending = True
            if self._threads < _MOST_THREADS:
                self._threads += 1
                threading.Thread(target=self._run, name="rshap-widget", daemon=True).start()

    def _next(self) -> tuple[Callable[[], None], threading.Event] | None:
        """The work and its stop signal, or ``None`` when this thread should end."""
        with self._lock:
            while self._wanted:
                too_early_by = self._last_start + self._pause - time.monotonic()
                if too_early_by <= 0:
                    break
                self._lock.wait(too_early_by)
            if not self._wanted or self._work is None:
                self._threads -= 1
                return None
            self._wanted = False
            self._last_start = time.monotonic()
            self._stop = threading.Event()
            return self._work, self._stop

    def _run(self) -> None:
        _running.worker = self
        for work, stop in iter(self._next, None):
            _running.stop = stop
            try:
                with stoppable(stop), self._settings.applied():
                    checkpoint()
                    work()
            except StoppedError:
                pass
            except Exception:
                logging.getLogger(__name__).exception("The workbench could not update.")
            with self._lock:
                if not stop.is_set():
                    self._pending = False
                self._lock.notify_all()

    @property
    def is_idle(self) -> bool:
        return not self._pending

    def wait(self) -> None:
        """Return once the newest request is done. The work itself may call this, too."""
        with self._lock:
            while self._pending and getattr(_running, "worker", None) is not self:
                self._lock.wait(0.1)

    def close(self) -> None:
        with self._lock:
            self._work = None
            self._wanted = False
            self._pending = False
            self._stop.set()
            self._lock.notify_all()


def unheard() -> None:
    """The callback while no screen listens."""


class TimedMeter(Meter):
    def __init__(self) -> None:
        super().__init__()
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started


class Follower(LatestOnlyWorker, Generic[Result]):
    """Keeps the latest result of work that yields ever better ones, and tells of each."""

    def __init__(self, work_out: Callable[[], Iterable[Result]], first: Result) -> None:
        super().__init__(lambda: self._follow(work_out))
        self.latest = first
        self.meter = TimedMeter()
        """How far the newest request has come."""
        self.on_result: Callable[[], None] = unheard
        self._telling = threading.Lock()

    def request(self) -> None:
        self.meter = TimedMeter()
        super().request()

    def _follow(self, work_out: Callable[[], Iterable[Result]]) -> None:
        with running(self.meter):
            for result in work_out():
                with self._telling:
                    checkpoint()  # Within the lock, so that no result comes after a newer one.
                    self.latest = result
                    self.on_result()

    def close(self) -> None:
        super().close()
        self.on_result = unheard


class Repeating:
    """Calls ``work`` every so many seconds, until it is closed."""

    def __init__(self, work: Callable[[], None], seconds: float) -> None:
        self._closed = threading.Event()
        threading.Thread(
            target=self._run, args=(work, seconds), name="rshap-widget-files", daemon=True
        ).start()

    def _run(self, work: Callable[[], None], seconds: float) -> None:
        while not self._closed.wait(seconds):
            work()

    def close(self) -> None:
        self._closed.set()
