"""A bounded cache that threads can share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """Keeps the latest ``size`` values. Threads that want the same key compute it once."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = threading.Lock()
        self._slots: OrderedDict[Hashable, tuple[threading.RLock, list[Value]]] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            lock, held = self._slots.setdefault(key, (threading.RLock(), []))
            self._slots.move_to_end(key)
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        with lock:
            if not held:
                held.append(compute())
            return held[0]

    def __contains__(self, key: Hashable) -> bool:
        slot = self._slots.get(key)
        return slot is not None and bool(slot[1])

    def __len__(self) -> int:
        return len(self._slots)

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self._size,)


class locked_cached_property(Generic[Value]):  # noqa: N801
    """``cached_property`` with a lock for each object, so that threads do the work once."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, owner: Any, _type: object = None) -> Value:
        name = self._compute.__name__
        if owner is None:
            return self  # type: ignore[return-value]
        pending: Cache[Value] = vars(owner).setdefault("_being_computed", Cache(64))
        value = vars(owner)[name] = pending.get(name, lambda: self._compute(owner))
        return value
