"""Write a file so that it stays whose it was.

A finished draft takes the file's place in one step. Where a draft cannot be made the file's equal
in owner, group, permissions and links, the file is written in place.
"""

import errno
import glob
import os
import secrets
import stat
import sys
from contextlib import suppress
from io import FileIO
from pathlib import Path

from rshap_widget.review.turns import lock

__all__ = ["is_read_only", "lock", "write"]

_IS_LINUX = sys.platform == "linux"
_DESCRIPTORS = Path("/proc/self/fd")
_ANY_WRITER = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
# How a system refuses a draft: it is another's file or folder, or the file is a mount point.
_REFUSALS = (errno.EACCES, errno.EPERM, errno.EINVAL, errno.ENOTSUP, errno.EBUSY, errno.EROFS)


def is_read_only(path: Path) -> bool:
    """The system lets root write anything, so the mode is read too."""
    return not (path.stat().st_mode & _ANY_WRITER and os.access(path, os.W_OK))


def _write_all(file: FileIO, content: bytes) -> None:
    while content:
        content = content[file.write(content) :]
    os.fsync(file.fileno())


def _attributes(file: Path | int) -> dict[str, bytes]:
    """The extended attributes, which is where Linux keeps an ACL."""
    return {name: os.getxattr(file, name) for name in os.listxattr(file)}


def _make_equal(draft: int, target: Path) -> None:
    wanted = _attributes(target)
    inherited = _attributes(draft)
    for name in inherited.keys() - wanted.keys():
        os.removexattr(draft, name)
    for name, value in wanted.items() - inherited.items():
        os.setxattr(draft, name, value)
    status = target.stat()
    os.fchown(draft, status.st_uid, status.st_gid)
    os.fchmod(draft, stat.S_IMODE(status.st_mode))


def _open_draft(draft: Path) -> FileIO:
    """With no name where the system can do that, so that a kill leaves nothing."""
    if _IS_LINUX and _DESCRIPTORS.is_dir():
        with suppress(OSError):
            return FileIO(os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "w")
    return FileIO(draft, "x")


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.draft")
    try:
        with _open_draft(draft) as file:
            if target.exists():
                _make_equal(file.fileno(), target)
            _write_all(file, content)
            if not draft.exists():
                # The path is absolute. The descriptor only makes Python call linkat, which follows.
                os.link(_DESCRIPTORS / str(file.fileno()), draft, src_dir_fd=file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _overwrite(target: Path, content: bytes) -> None:
    """JSON and HTML may end in spaces, so the file can be read between any two of these steps."""
    with FileIO(target, "r+") as file:
        size = file.seek(0, os.SEEK_END)
        try:
            # A full disk shows here, before anything is overwritten.
            _write_all(file, b" " * max(len(content) - size, 0))
        except OSError:
            file.truncate(size)
            raise
        file.seek(0)
        _write_all(file, content.ljust(size))
        file.truncate(len(content))


def _write_keeping_access(target: Path, content: bytes) -> None:
    # Only on Linux can Python copy an ACL, and no draft can take over a hard link.
    if target.exists() and (not _IS_LINUX or target.stat().st_nlink > 1):
        _overwrite(target, content)
        return
    try:
        _replace(target, content)
    except OSError as error:
        if error.errno not in _REFUSALS or not target.exists():
            raise
        _overwrite(target, content)


def _clear_drafts(target: Path) -> None:
    for draft in target.parent.glob(f".{glob.escape(target.name)}.????????.draft"):
        # In a sticky folder, only its owner may remove it.
        with suppress(PermissionError):
            draft.unlink()


def write(path: Path, text: str) -> None:
    target = path.resolve()
    with lock(path):
        if target.exists() and is_read_only(target):
            raise PermissionError(f"Cannot save {path.name}: it is read-only.")
        _clear_drafts(target)
        try:
            _write_keeping_access(target, text.encode())
        except OSError as error:
            # The system's message would name the draft.
            raise OSError(error.errno, error.strerror, str(path)) from None
