"""Caches that threads can share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


@dataclass
class _Slot(Generic[Value]):
    lock: threading.RLock = field(default_factory=threading.RLock)
    content: list[Value] = field(default_factory=list)
    """Empty until the value is there, since ``None`` may be a value."""


class Cache(Generic[Value]):
    """Keeps the latest ``size`` values. Threads that want the same key compute it once."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = threading.Lock()
        self._slots: OrderedDict[Hashable, _Slot[Value]] = OrderedDict()

    def _slot(self, key: Hashable) -> _Slot[Value]:
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
            return slot

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        slot = self._slot(key)
        with slot.lock:
            if not slot.content:
                slot.content.append(compute())
            return slot.content[0]

    def peek(self, key: Hashable) -> Value | None:
        """The value, if it is there."""
        content = self._slot(key).content
        return content[0] if content else None

    def put(self, key: Hashable, value: Value) -> None:
        self._slot(key).content = [value]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts empty."""
        return Cache, (self._size,)


class locked_cached_property(Generic[Value]):  # noqa: N801
    """``cached_property`` with a lock for each object, so that threads do the work once."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, owner: Any, _type: object = None) -> Value:
        if owner is None:
            return self  # type: ignore[return-value]
        name = self._compute.__name__
        being_computed: Cache[Value] = vars(owner).setdefault("_being_computed", Cache(64))
        value = being_computed.get(name, lambda: self._compute(owner))
        vars(owner)[name] = value
        return value
