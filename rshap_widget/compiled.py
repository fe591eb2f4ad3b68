"""How kernels are compiled: cached, free of the GIL, and announced on first use."""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic

from rshap_widget.notebook_line import NotebookLine, in_notebook

Function = TypeVar("Function", bound=Callable[..., Any])
_IMPORT = re.compile(r"^from (rshap_widget\S*) import (.*)", re.MULTILINE)
_COMPILING = "rshap-widget: compiling kernels for this machine (once)."


def _sources_digest() -> str:
    """A hash of each module that holds a kernel, and of each that one of those imports."""
    package = Path(__file__).parent
    sources = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts): path.read_bytes()
        for path in package.rglob("*.py")
    }
    names = {name for name, text in sources.items() if f"from {__name__} ".encode() in text}
    for name in list(names):
        for module, members in _IMPORT.findall(sources[name].decode()):
            names.update([module, *(f"{module}.{member}" for member in members.split(", "))])
    digest = hashlib.sha256(b"".join(sources.get(name, b"") for name in sorted(names)))
    return digest.hexdigest()[:12]


_SOURCES_DIGEST = _sources_digest()


def _compile(function: Function, **options: Any) -> Function:
    # A kernel's machine code holds the functions and constants that it uses from other files, but
    # numba watches only its own. The cache goes by this name, so any change makes a new entry.
    function.__qualname__ += f"_{_SOURCES_DIGEST}"
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # Where no folder is writable, each process compiles for itself.
        dispatcher.enable_caching()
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


def _is_ours(compiling: Any) -> bool:
    module = compiling.data["dispatcher"].py_func.__module__ or ""
    return module.startswith("rshap_widget")


class _Announcer(event.Listener):  # type: ignore[misc]
    """A terminal is told once. A notebook shows the notice only while a kernel compiles."""

    def __init__(self) -> None:
        self._printed = False
        self._line = NotebookLine()
        # A kernel compiles those that it calls. numba's lock keeps other threads out meanwhile.
        self._depth = 0

    def on_start(self, compiling: Any) -> None:
        if not _is_ours(compiling):
            return
        self._depth += 1
        if in_notebook():
            self._line.write(_COMPILING)
        elif not self._printed:
            self._printed = True
            print(_COMPILING, file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        if not _is_ours(compiling):
            return
        self._depth -= 1
        if self._depth == 0 and in_notebook():
            self._line.write("")


event.register("numba:compile", _Announcer())
