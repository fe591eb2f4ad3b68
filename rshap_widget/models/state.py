"""A checksum of all that a model holds. It says when to ask the model whether it has changed."""

import pickle
import sys
import sysconfig
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from rshap_widget.models.lightgbm_state import booster_state

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
# A function can reach these through its globals, and they hold nothing of a model.
_UNRELATED = ("logging", "threading", "rshap_widget.explainer", "rshap_widget.ui")
# These keep their state in native code, or keep caches beside it. Their own pickles have it right.
_PICKLED_WHOLE = ("lightgbm.basic", "catboost", "pandas")
# These hold other objects outside their own attributes.
_HOLDERS = (dict, list, tuple, set, MethodType, partial)
_MOST_OBJECTS = 100_000
_MOST_PICKLED_BYTES = 1 << 27
_MOST_ARRAY_BYTES = 1 << 25


class _Checksum:
    """A file that keeps only the checksum of what is written to it."""

    def __init__(self) -> None:
        self.value = 0
        self._size = 0

    def write(self, data: Any) -> None:
        self._size += memoryview(data).nbytes
        if self._size > _MOST_PICKLED_BYTES:
            raise pickle.PicklingError("too large")
        self.value = zlib.crc32(data, self.value)


def _array_checksum(array: Any) -> int:
    cells = array.ravel(order="K")
    stride = array.nbytes // _MOST_ARRAY_BYTES + 1
    return zlib.crc32(np.ascontiguousarray(cells[::stride]).view(np.uint8).data)


def _names_in(code: CodeType) -> list[str]:
    names = list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += _names_in(constant)
    return names


def _function_state(function: FunctionType) -> list[Any]:
    """A function's code and closure, and for the user's own, the globals that it names."""
    code = function.__code__
    state = [hash(code), function.__defaults__, function.__kwdefaults__, vars(function)]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The cell is still empty.
            state.append(cell.cell_contents)
    if code.co_filename.startswith(_INSTALLED):
        return state
    names = _names_in(code)
    state += [function.__globals__.get(name) for name in names]
    for module in [value for value in state if isinstance(value, ModuleType)]:
        state += [vars(module).get(name) for name in names]
    return state


def _class_state(kind: type) -> list[Any]:
    """A class's name, and for the user's own, its methods and attributes."""
    path = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    if path.startswith(_INSTALLED) or kind.__module__ in sys.stdlib_module_names:
        return [kind.__qualname__]
    members = [value for name, value in vars(kind).items() if not name.startswith("__")]
    return [kind.__qualname__, kind.__bases__, vars(kind).get("__call__"), members]


def _library_state(value: Any) -> Any:
    """The state of an object whose attributes or pickle would mislead or be slow, or ``None``."""
    kind = type(value)
    module = str(kind.__module__)
    if module.startswith("statsmodels") and hasattr(value, "params"):
        # Results also hold their training data, and statistics that are cached when first read.
        return np.asarray(value.params), getattr(value.model, "family", None)
    if hasattr(kind, "save_raw"):  # An XGBoost booster, whose pickle is slower.
        return zlib.crc32(value.save_raw()), value.save_config()
    if module.startswith("sklearn.neighbors") and hasattr(kind, "get_arrays"):
        return value.get_arrays()  # A search tree also counts its queries.
    if module == "lightgbm.basic" and kind.__name__ == "Booster":
        return booster_state(value)
    return None


def _state_of(value: Any) -> Any:
    kind = type(value)
    module = str(kind.__module__)
    if issubclass(kind, np.ndarray) and not value.dtype.hasobject:
        return value.shape, _array_checksum(np.asarray(value))
    if kind is FunctionType:
        return _function_state(value)
    if issubclass(kind, type):
        return _class_state(value)
    if issubclass(kind, ModuleType | Iterator) or module.startswith(_UNRELATED):
        return kind
    state = _library_state(value)
    if state is not None:
        return state
    whole = module.startswith(_PICKLED_WHOLE) or issubclass(kind, _HOLDERS)
    if not whole and getattr(value, "__dict__", None):
        return kind, vars(value)
    return _pickled_state(value)


def _pickled_state(value: Any) -> Any:
    kind = type(value)
    try:
        recipe = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
    except Exception:  # noqa: BLE001
        return kind  # A lock, a connection or a handle.
    if isinstance(recipe, str):
        return recipe
    return kind, [list(part) if isinstance(part, Iterator) else part for part in recipe[1:]]


class _StatePickler(pickle.Pickler):
    """Writes any object's state, in a form that is never loaded."""

    objects = 0

    def reducer_override(self, value: Any) -> Any:
        if value is list:
            return NotImplemented
        self.objects += 1
        if self.objects > _MOST_OBJECTS:
            raise pickle.PicklingError("too large")
        return list, (), _state_of(value)


def state_checksum(model: Any) -> int | None:
    """A number that changes with the model's state, or ``None`` if that cannot be read."""
    checksum = _Checksum()
    try:
        _StatePickler(checksum, pickle.HIGHEST_PROTOCOL).dump(model)
    except Exception:  # noqa: BLE001
        return None  # The user's objects may raise anything. Predictions then have to decide.
    return checksum.value
