"""Work off the main thread in which only the newest request counts."""

import logging
import threading
import time
from collections.abc import Callable

from rshap_widget.work import CallerSettings, StoppedError, checkpoint, stoppable

# Jupyter drops messages that come much faster than this, and would leave a stale picture.
_SECONDS_BETWEEN_STARTS = 1 / 16
_running = threading.local()


class LatestOnlyWorker:
    """Threads exist only while there is work. A newer request stops the older ones.

    The work runs under the settings of the thread that made this, whichever thread requests it.
    """

    def __init__(self, work: Callable[[], None]) -> None:
        self._work: Callable[[], None] | None = work
        self._lock = threading.Condition()
        self._stop = threading.Event()
        self._wanted, self._threads, self._started = False, 0, 0.0
        self._pending = False
        self._settings = CallerSettings.of_this_thread()

    def request(self) -> None:
        with self._lock:
            self._stop.set()
            self._wanted = self._pending = self._work is not None
            # A second thread lets new work start while the old is still inside a slow model.
            if self._wanted and self._threads < 2:
                self._threads += 1
                threading.Thread(target=self._run, name="rshap-widget", daemon=True).start()

    def _next(self) -> tuple[Callable[[], None], threading.Event] | None:
        with self._lock:
            while (
                self._wanted
                and (early := self._started + _SECONDS_BETWEEN_STARTS - time.monotonic()) > 0
            ):
                self._lock.wait(early)
            if not self._wanted or self._work is None:
                self._threads -= 1
                return None
            self._wanted, self._started, self._stop = False, time.monotonic(), threading.Event()
            return self._work, self._stop

    def _run(self) -> None:
        _running.worker = self
        while job := self._next():
            work, stop = job
            try:
                with stoppable(stop), self._settings.applied():
                    checkpoint()
                    work()
            except StoppedError:
                pass
            except Exception:
                logging.getLogger(__name__).exception("The workbench could not update.")
            with self._lock:
                self._pending = self._pending and stop.is_set()
                self._lock.notify_all()

    def wait(self) -> None:
        """Return once the newest request is done. The work itself may call this, too."""
        with self._lock:
            while self._pending and getattr(_running, "worker", None) is not self:
                self._lock.wait(0.1)

    def close(self) -> None:
        with self._lock:
            self._work, self._wanted, self._pending = None, False, False
            self._stop.set()
            self._lock.notify_all()
