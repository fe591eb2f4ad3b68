"""How far long work has come, shown as one bar.

Work is a tree of meters. Each part has a weight in the part that it belongs to, and reports its own
share done. No share ever goes back.

>>> whole = Meter()
>>> with running(whole), part(0.5):
...     report(0.5)
...     report(0.1)
...     whole.share
0.25
>>> whole.share
0.5
"""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from rshap_widget.notebook_line import NotebookLine, in_notebook

Item = TypeVar("Item")

_QUIET_SECONDS = 2.0
_BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
_BAR_STEPS = 1000
_SECONDS_BETWEEN_LOGGED_BARS = 10.0


class Meter:
    """The share that is done of some work. Its parts may report from several threads."""

    def __init__(self, whole: "Meter | None" = None, weight: float = 1.0) -> None:
        self.share = 0.0
        self._whole = whole
        self._weight = weight
        self._lock: threading.RLock = threading.RLock() if whole is None else whole._lock

    def reach(self, share: float) -> None:
        with self._lock:
            gain = min(share, 1.0) - self.share
            if gain > 0:
                self.share += gain
                self._pass_on(gain)

    def _pass_on(self, gain: float) -> None:
        if self._whole is not None:
            self._whole.reach(self._whole.share + gain * self._weight)

    def close(self) -> None:
        """The work has ended, in whatever way."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Reports reach threads. A task in another process counts only once it is back."""
        return Meter, ()


def _place() -> dict[str, Any]:
    if in_notebook():
        # Each bar has a line of its own, and need not move a cursor to it.
        return {"file": NotebookLine(), "position": 0}
    if sys.stderr.isatty():
        return {}
    return {"mininterval": _SECONDS_BETWEEN_LOGGED_BARS}


class Bar(Meter):
    """It appears only once the work has gone on for a while."""

    def __init__(self, label: str) -> None:
        super().__init__()
        self._label = label
        self._started = time.time()
        self._bar: Any = None
        self._timer = threading.Timer(_QUIET_SECONDS, self._show)
        self._timer.daemon = True
        self._timer.start()

    def _show(self) -> None:
        from tqdm import tqdm

        with self._lock:
            if not self._timer.finished.is_set():
                options = {"desc": self._label, "bar_format": _BAR_FORMAT, "leave": False}
                # The time left goes by the whole run, since shares come in uneven steps.
                self._bar = tqdm(total=_BAR_STEPS, miniters=0, smoothing=0, **options, **_place())
                self._bar.start_t = self._started
                self._pass_on(0)
                self._bar.refresh()

    def _pass_on(self, gain: float) -> None:
        if self._bar is not None:
            self._bar.update(int(self.share * _BAR_STEPS) - self._bar.n)

    def close(self) -> None:
        with self._lock:
            self._timer.cancel()
            if self._bar is not None:
                self._bar.close()


_running: ContextVar[Meter | None] = ContextVar("running", default=None)


@contextmanager
def running(meter: Meter) -> Iterator[None]:
    """Send this thread's reports to ``meter``. A generator must not yield inside this."""
    token = _running.set(meter)
    try:
        yield
    finally:
        _running.reset(token)


def report(share: float) -> None:
    """Say how much of the running part is done, from 0 to 1."""
    meter = _running.get()
    if meter is not None:
        meter.reach(share)


def new_part(weight: float) -> Meter:
    """A meter for so much of the running part."""
    return Meter(_running.get(), weight)


def meter_for(label: str) -> Meter:
    """A bar of its own, or inside other work a meter for what is left of the running part."""
    meter = _running.get()
    return Bar(label) if meter is None else Meter(meter, 1 - meter.share)


@contextmanager
def part(weight: float) -> Iterator[None]:
    """What is done inside is so much of the running part."""
    meter = new_part(weight)
    with running(meter):
        yield
    meter.reach(1)


@contextmanager
def shown_as(label: str) -> Iterator[None]:
    """One bar for all that is done inside."""
    meter = meter_for(label)
    try:
        with running(meter):
            yield
    finally:
        meter.close()


def as_part(weight: float, items: Iterator[Item]) -> Iterator[Item]:
    """``part`` for a generator, whose steps alternate with other work."""
    meter = new_part(weight)
    while True:
        try:
            with running(meter):
                item = next(items)
        except StopIteration:
            meter.reach(1)
            return
        yield item
