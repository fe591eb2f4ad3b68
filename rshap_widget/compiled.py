"""How kernels are compiled: cached, free of the GIL, and announced on first use."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return cast(Function, numba.njit(**options)(function))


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
