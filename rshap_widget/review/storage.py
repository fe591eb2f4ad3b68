"""Read and write ``.rshap`` files. A write is whole or not at all."""

import getpass
import hashlib
import json
import os
import secrets
import shutil
import tempfile
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock
from pydantic import ValidationError

from rshap_widget import limits
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import first_cause
from rshap_widget.review.record import FORMAT_VERSION, Record
from rshap_widget.review.stored import StoredCase


class ReviewFileError(InputError):
    """A file cannot be read as a review."""


class ConflictError(InputError, FileExistsError):
    """Saving would overwrite somebody's work."""


def _parse(content: bytes) -> dict[str, Any]:
    try:
        stored = json.loads(content)
    except json.JSONDecodeError as error:
        if "\n<<<<<<< " in error.doc:
            raise InputError("It holds an unresolved git conflict.") from None
        if '"rshap"' in error.doc or not error.doc.strip():
            raise InputError(
                f"It is cut short or damaged at line {error.lineno}: {error.msg}."
            ) from None
        raise InputError("It is not a review: it is not JSON.") from None
    except (ValueError, RecursionError):
        raise InputError(
            "It is not a review, or is cut short: it is not JSON in Unicode."
        ) from None
    if not isinstance(stored, dict) or stored.get("format") != "rshap":
        raise InputError('It is not a review: it has no "format": "rshap".')
    return stored


def _interpret(file: dict[str, Any]) -> tuple[Record, StoredCase]:
    version = file.get("version", 1)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"It has format {version}, newer than the {FORMAT_VERSION} that this release reads. "
            "Upgrade rshap-widget."
        )
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"It is damaged: {version!r:.60} is no version of the format.")
    try:
        stored = StoredCase.read(int(version), file["case"])
        current = file | {"version": FORMAT_VERSION, "case": stored.in_current_format()}
        return Record.model_validate(current), stored
    except ValidationError as error:
        raise InputError(f"It is damaged. {first_cause(error)}") from None
    except KeyError as error:
        raise InputError(f"It is damaged: the key {error} is missing.") from None
    except (TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"It is damaged: {error}.") from None


def read(path: Path) -> tuple[Record, StoredCase]:
    """What a file says, and its case as it was written."""
    try:
        limits.REVIEW_BYTES.check(path.stat().st_size)
        return _interpret(_parse(path.read_bytes()))
    except InputError as error:
        raise ReviewFileError(f"Cannot open {path.name}. {error}") from None


def as_json(record: Record, stored: StoredCase) -> str:
    remarks = record.model_dump(mode="json", include={"comments", "signatures"})
    file = {"format": record.format, "version": stored.version, "case": stored.content, **remarks}
    return json.dumps(file, indent=2, ensure_ascii=False) + "\n"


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
