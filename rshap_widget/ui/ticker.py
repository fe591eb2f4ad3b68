"""Tell one browser what is taking a while, and how far it has come."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rshap_widget.progress import running
from rshap_widget.session.worker import Follower, LatestOnlyWorker, TimedMeter, pause

_QUIET_SECONDS = 0.8
_SECONDS_BETWEEN_TICKS = 0.25


def _in_words(name: str, meter: TimedMeter) -> str:
    """The clock moves even while a step reports nothing, as when a kernel compiles."""
    percent = min(int(100 * meter.share), 99)
    clock = f"{meter.seconds:.0f} s"
    return f"{name}: {percent}%, {clock}" if percent else f"{name}: {clock}"


class Ticker:
    def __init__(self, followers: Mapping[str, Follower[Any]], tell: Callable[[str], None]) -> None:
        """``tell`` gets a line of text, which is blank while nothing is slow."""
        self._followers = followers
        self._tell = tell
        self._requests: dict[TimedMeter, str] = {}
        self._ticking = LatestOnlyWorker(self._tick)

    def watch(self) -> None:
        """Some work has started, or is about to."""
        self._ticking.request()

    @contextmanager
    def during(self, name: str) -> Iterator[None]:
        """For work that is done on this thread."""
        meter = TimedMeter()
        self._requests[meter] = name
        self.watch()
        try:
            with running(meter):
                yield
        finally:
            del self._requests[meter]

    def _under_way(self) -> dict[TimedMeter, str]:
        followed = {each.meter: name for name, each in self._followers.items() if not each.is_idle}
        return followed | self._requests

    def _line(self) -> str:
        return " · ".join(
            _in_words(name, meter)
            for meter, name in self._under_way().items()
            if meter.seconds >= _QUIET_SECONDS
        )

    def _tick(self) -> None:
        while True:
            self._tell(self._line())
            pause(_SECONDS_BETWEEN_TICKS)
            if not self._under_way():
                self._tell("")
                return

    def close(self) -> None:
        self._ticking.close()
