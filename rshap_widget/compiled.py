"""How kernels are compiled: cached, free of the GIL, and announced on first use."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing the whole compiler, which takes 0.2 s."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _compile(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # Where no folder is writable, each process compiles for itself.
    with suppress(RuntimeError):
        dispatcher._cache = _QuickCache(function)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a function. Sums may be reordered to vectorise; NaN keeps its meaning."""
    return _compile(function, fastmath={"reassoc", "contract"})


def inner(function: Function) -> Function:
    """Compile a step of a hot loop. It may not allocate, and so counts no references."""
    return _compile(function, fastmath={"reassoc", "contract"}, _nrt=False, forceinline=True)


def _population_count(_context: Any, _word: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), generate


def _trailing_zeros(_context: Any, _word: Any) -> Any:
    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], target.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), generate


count_bits: Callable[[np.uint64], int] = intrinsic(_population_count)
lowest_bit: Callable[[np.uint64], int] = intrinsic(_trailing_zeros)


class _Announcer(event.Listener):  # type: ignore[misc]
    announced = False

    def on_start(self, compiling: Any) -> None:
        module = compiling.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("rshap_widget") and not self.announced:
            self.announced = True
            print("rshap-widget: compiling kernels for this machine (once).", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        """Only the start is worth a message."""


event.register("numba:compile", _Announcer())
