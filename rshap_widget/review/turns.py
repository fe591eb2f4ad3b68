"""Take turns at saving: between threads, between processes and between users."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.02
_held: set[tuple[int, Path]] = set()

if sys.platform == "win32":

    @contextmanager
    def turn_in(folder: Path) -> Iterator[None]:
        """Windows cannot lock a folder. There, filelock removes its file afterwards."""
        with FileLock(folder / ".rshap.lock", timeout=_PATIENCE_SECONDS):
            yield

else:
    import fcntl

    def _wait_for(descriptor: int, folder: Path) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            time.sleep(_POLL_SECONDS)
        raise TimeoutError(f"Another program is still saving in {folder}. Try again.")

    @contextmanager
    def turn_in(folder: Path) -> Iterator[None]:
        """Lock the folder itself, which every user can do, and which a kill leaves no trace of."""
        if not os.access(folder, os.R_OK):
            # It cannot be opened, though a file in it may be writable.
            yield
            return
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _wait_for(descriptor, folder)
            yield
        finally:
            # Closing is not enough if a process was forked meanwhile.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Held from looking at a file to writing it. A thread that holds it may take it again."""
    folder = path.resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(f"Cannot save {path.name}: there is no folder {path.parent}.")
    holder = (threading.get_ident(), folder)
    if holder in _held:
        yield
        return
    with turn_in(folder):
        _held.add(holder)
        try:
            yield
        finally:
            _held.remove(holder)
