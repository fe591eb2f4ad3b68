"""A case as its file holds it. Signatures are over this, so no change to a class can lapse them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic_core import to_json

from rshap_widget.review import format_1
from rshap_widget.review.record import FORMAT_VERSION, AnyCase


def _exact_number(digits: str) -> float | int:
    """A whole number as a float, unless that would make it equal to its neighbours."""
    whole = int(digits)
    return float(whole) if abs(whole) <= 2**53 else whole


@dataclass(frozen=True, eq=False)
class StoredCase:
    """The JSON of a case, in the format that it was first written in. It is saved unchanged."""

    version: int
    content: dict[str, Any]

    @classmethod
    def of(cls, case: AnyCase) -> "StoredCase":
        return cls(FORMAT_VERSION, case.model_dump(mode="json"))

    @classmethod
    def read(cls, version: int, content: dict[str, Any]) -> "StoredCase":
        return cls(version, format_1.completed(content) if version == 1 else content)

    def in_current_format(self) -> dict[str, Any]:
        return format_1.migrated(self.content) if self.version == 1 else self.content

    @cached_property
    def digest(self) -> str:
        """The same whatever the layout of the file, the order of its keys, or 1 written as 1.0."""
        whole_number = float if self.version == 1 else _exact_number
        plain = json.loads(to_json(self.content), parse_int=whole_number)
        return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()
