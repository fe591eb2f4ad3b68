"""Make a change to one state in another that has moved on since: a three-way merge."""

from collections import Counter
from collections.abc import Hashable
from typing import Any, TypeVar

from rshap_widget.question.conditions import BaseCondition
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.utilities import Utilities

Part = TypeVar("Part")
_ABSENT: Any = object()


class MergeError(Exception):
    """Both sides changed the same thing."""


def merged(base: Part, wanted: Part, now: Part) -> Part:
    """``now``, with what differs between ``base`` and ``wanted`` changed likewise."""
    if now == base:
        return wanted
    if wanted in (base, now):
        return now
    if not type(base) is type(wanted) is type(now):
        raise MergeError
    parts: Any = _merged_parts(base, wanted, now)
    return parts  # type: ignore[no-any-return]


def _merged_parts(base: Any, wanted: Any, now: Any) -> Any:
    if isinstance(now, BaseCondition | CausalGraph):
        raise MergeError  # Their parts mean nothing apart from each other.
    if isinstance(now, Utilities):
        return _merged_tables(base, wanted, now)
    if isinstance(now, Frozen):
        return now.replace(**_merged_items(dict(base), dict(wanted), dict(now)))
    if isinstance(now, dict):
        return _merged_items(base, wanted, now)
    if isinstance(now, tuple) and all(isinstance(each, Frozen) for each in (*base, *wanted, *now)):
        return tuple(_merged_items(_by_key(base), _by_key(wanted), _by_key(now)).values())
    raise MergeError


def _merged_items(base: dict[Any, Any], wanted: dict[Any, Any], now: dict[Any, Any]) -> Any:
    """An item that comes back takes its old place."""
    keys = list(now)
    for position, key in enumerate(wanted):
        if key not in now:
            keys.insert(position, key)
    items = {key: merged(*(side.get(key, _ABSENT) for side in (base, wanted, now))) for key in keys}
    return {key: item for key, item in items.items() if item is not _ABSENT}


def _subject(item: Frozen) -> Hashable:
    """A candidate's name, the column of a change or a condition, or else its kind."""
    for field in ("name", "feature", "column"):
        if field in type(item).model_fields:
            return getattr(item, field)  # type: ignore[no-any-return]
    return type(item)


def _by_key(items: tuple[Frozen, ...]) -> dict[Hashable, Frozen]:
    seen: Counter[Hashable] = Counter()
    keyed: dict[Hashable, Frozen] = {}
    for item in items:
        subject = _subject(item)
        keyed[subject, seen[subject]] = item
        seen[subject] += 1
    return keyed


def _merged_tables(base: Utilities, wanted: Utilities, now: Utilities) -> Utilities:
    if len({(table.actions, table.outcomes) for table in (base, wanted, now)}) > 1:
        raise MergeError
    values = [
        [merged(*cells) for cells in zip(*rows, strict=True)]
        for rows in zip(base.values, wanted.values, now.values, strict=True)
    ]
    return now.replace(values=values)
