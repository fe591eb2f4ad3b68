"""The text of a ``.rshap`` file, to and from a review's contents, and saving it."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from pydantic import ValidationError

from rshap_widget import limits
from rshap_widget.errors import ConflictError, InputError, Worded
from rshap_widget.question.frozen import first_cause
from rshap_widget.review import files
from rshap_widget.review.contents import Contents, Identity, Version
from rshap_widget.review.record import FORMAT_VERSION, Record
from rshap_widget.review.stored import StoredCase
from rshap_widget.review.subjects import subject_of


class ReviewFileError(InputError):
    """A file cannot be read as a review."""


def _refuse_constant(name: str) -> NoReturn:
    raise InputError(f"It is damaged: it holds {name}, where a review has a number or null.")


def _parse(content: bytes) -> dict[str, Any]:
    try:
        stored = json.loads(content, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        if "\n<<<<<<< " in error.doc:
            raise InputError("It holds an unresolved git conflict.") from None
        if '"rshap"' in error.doc or not error.doc.strip():
            raise InputError(
                f"It is cut short or damaged at line {error.lineno}: {error.msg}."
            ) from None
        raise InputError("It is not a review: it is not JSON.") from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError(
            "It is not a review, or is cut short: it is not JSON in Unicode."
        ) from None
    if not isinstance(stored, dict) or stored.get("format") != "rshap":
        raise InputError('It is not a review: it has no "format": "rshap".')
    return stored


def _stored_case(part: dict[str, Any], default_format: int) -> StoredCase:
    return StoredCase.read(part.get("case_format", default_format), part["case"])


def _contents(file: dict[str, Any], file_format: int) -> Contents:
    parts = [file, *file.get("history", ())]
    cases = [_stored_case(part, file_format) for part in parts]
    top, *history = [
        part | {"case": case.in_current_format()} for part, case in zip(parts, cases, strict=True)
    ]
    record = Record.model_validate(top | {"version": FORMAT_VERSION, "history": history})
    current, *signed = [
        Version(part.case, case, part.changed_by)
        for part, case in zip((record, *record.history), cases, strict=True)
    ]
    if record.number is not None:
        signed.insert(record.number - 1, current)
    comments = record.comments
    if file_format == 1:
        comments = tuple(
            each.replace(subject=subject_of(each.on, record.case)) for each in comments
        )
    return Contents(current, tuple(signed), comments, record.signatures, record.selected)


def _interpret(file: dict[str, Any]) -> Contents:
    version = file.get("version", 1)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"It has format {version}, newer than the {FORMAT_VERSION} that this release reads. "
            "Upgrade rshap-widget."
        )
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"It is damaged: {version!r:.60} is no version of the format.")
    try:
        return _contents(file, int(version))
    except ValidationError as error:
        raise InputError(f"It is damaged. {first_cause(error)}") from None
    except KeyError as error:
        raise InputError(f"It is damaged: the key {error} is missing.") from None
    except (TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"It is damaged: {error}.") from None


@contextmanager
def _opening(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ReviewFileError(f"Cannot open {name}. {error}") from None


def from_bytes(content: bytes, name: str) -> Contents:
    """``name`` is the file's, for messages."""
    with _opening(name):
        limits.REVIEW_BYTES.check(len(content))
        return _interpret(_parse(content))


def read(path: Path) -> Contents:
    with _opening(path.name):
        limits.REVIEW_BYTES.check(path.stat().st_size)
    return from_bytes(path.read_bytes(), path.name)


def _plain(version: Version) -> dict[str, Any]:
    plain: dict[str, Any] = {"case": version.stored.content}
    if version.stored.version != FORMAT_VERSION:
        plain["case_format"] = version.stored.version
    if version.changed_by:
        plain["changed_by"] = dict(version.changed_by)
    return plain


def _fits_format_1(contents: Contents) -> bool:
    """Such a file stays in format 1, so that the release which wrote it can still open it."""
    case = contents.current.case
    return (
        contents.current.stored.version == 1
        and not contents.history
        and contents.selected is None
        and all(each.subject == subject_of(each.on, case) for each in contents.comments)
    )


def as_json(contents: Contents) -> str:
    file: dict[str, Any] = {"format": "rshap", "version": FORMAT_VERSION}
    unsaid = set()
    if _fits_format_1(contents):
        file |= {"version": 1, "case": contents.current.stored.content}
        unsaid = {"subject"}
    else:
        file |= _plain(contents.current)
    if contents.selected is not None:
        file["selected"] = contents.selected
    file["comments"] = [each.model_dump(mode="json", exclude=unsaid) for each in contents.comments]
    file["signatures"] = [each.model_dump(mode="json") for each in contents.signatures]
    if contents.history:
        number = contents.number_of(contents.current)
        if number <= len(contents.history):
            file["number"] = number
        file["history"] = [_plain(version) for version in contents.history]
    return json.dumps(file, indent=2, ensure_ascii=False) + "\n"


def _require_one_of(lineage: Collection[Identity], path: Path) -> None:
    try:
        stored = read(path).identity
    except ReviewFileError:
        stored = None
    if stored not in lineage:
        opening = (
            f"{path.name} has changed since this review was opened, or never was its file, "
            "so it was not overwritten."
        )
        raise ConflictError(
            Worded(
                f"{opening} Use merge(Review.load(path)), another name, or overwrite=True.",
                f"{opening} Save under a new name.",
            )
        )


def save(contents: Contents, path: Path, lineage: Collection[Identity] | None) -> None:
    """A file that is there must hold one of ``lineage``. With ``None``, it may hold anything."""
    text = as_json(contents)
    limits.REVIEW_BYTES.check(len(text.encode()))
    with files.lock(path):
        if lineage is not None and path.exists() and path.stat().st_size:
            _require_one_of(lineage, path)
        files.write(path, text)
