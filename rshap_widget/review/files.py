"""Replace a file whole or not at all, and take turns at it."""

import getpass
import hashlib
import os
import secrets
import shutil
import tempfile
from pathlib import Path

from filelock import BaseFileLock, FileLock


def lock(path: Path) -> BaseFileLock:
    """Held from looking at a file to replacing it. It lives elsewhere, to leave no litter."""
    name = hashlib.sha256(f"{getpass.getuser()} {path.resolve()}".encode()).hexdigest()[:24]
    lock_file = Path(tempfile.gettempdir(), f"rshap-{name}.lock")
    return FileLock(lock_file, timeout=30, is_singleton=True)


def write(path: Path, text: str) -> None:
    target = path.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path.name}: there is no folder {path.parent}.")
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
