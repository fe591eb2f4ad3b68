"""Vectors of eight floats or eight words, for loops that the compiler would leave scalar.

They are LLVM's own vector types, which it lowers to whatever the processor has. Floats take ``+``
and ``*``, and words ``+``, ``&`` and ``^``. These work only inside a kernel, and check no bounds:

>>> def sum_of_squares(numbers):
...     return total(load(numbers, 0) * load(numbers, 0))
>>> numba.njit(sum_of_squares)(np.arange(8.0))
140.0
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import DTypeLike, NDArray

from rshap_widget.compiled import inner

LANES = 8
Lanes = Any
"""A vector, which exists only in compiled code."""
_CACHE_LINE = 64


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        lane = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, LANES))


@inner
def whole_vectors(count: int) -> int:
    """A count, rounded up to fill its last vector."""
    return (count + LANES - 1) & -LANES


def aligned(shape: tuple[int, ...], dtype: DTypeLike = float) -> NDArray[Any]:
    """An empty array on a line of cache. A vector that straddles two takes twice as long."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    return room[start : start + size].view(dtype).reshape(shape)


def _address(target: Any, builder: Any, array: Any, arguments: Any) -> Any:
    start = target.make_array(array)(target, builder, arguments[0]).data
    vector = target.get_value_type(_LanesType(array.dtype))
    return builder.bitcast(builder.gep(start, [arguments[1]]), vector.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(order))


def _load(_context: Any, array: Any, _start: Any) -> Any:
    """Eight cells of a contiguous array, from ``start`` on in the order of memory."""

    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_address(target, builder, array, arguments), align=8)

    return _LanesType(array.dtype)(array, numba.int64), generate


def _store(_context: Any, array: Any, _start: Any, _vector: Any) -> Any:
    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(target, builder, array, arguments), align=8)

    return numba.void(array, numba.int64, _LanesType(array.dtype)), generate


def _spread(_context: Any, number: Any) -> Any:
    """One number in every lane."""

    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = target.get_value_type(signature.return_type)(None)
        first = builder.insert_element(zeros, arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return _LanesType(number)(number), generate


def _folded(builder: Any, terms: Any, lanes: int) -> Any:
    """Add the halves of a vector, until so many lanes are left."""
    add = builder.fadd if terms.type.element == ir.DoubleType() else builder.add
    while terms.type.count > lanes:
        half = terms.type.count // 2
        low = _shuffle(builder, terms, terms, list(range(half)))
        high = _shuffle(builder, terms, terms, list(range(half, 2 * half)))
        terms = add(low, high)
    return terms


def _total(_context: Any, vector: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.extract_element(_folded(builder, arguments[0], 1), ir.IntType(32)(0))

    return vector.dtype(vector), generate


def _masked_sums(_context: Any, _word: Any, values: Any) -> Any:
    """Lanes whose total is that of those of 64 contiguous floats whose bits are set."""

    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word, array = arguments
        floats = ir.VectorType(ir.DoubleType(), 64)
        start = target.make_array(values)(target, builder, array).data
        loaded = builder.load(builder.bitcast(start, floats.as_pointer()), align=8)
        mask = builder.bitcast(word, ir.VectorType(ir.IntType(1), 64))
        return _folded(builder, builder.select(mask, loaded, floats(None)), LANES)

    return _LanesType(numba.float64)(numba.uint64, values), generate


def _bit_counts(_context: Any, words: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [arguments[0].type])
        count = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i64")
        return builder.call(count, arguments)

    return words(words), generate


def _transposed(_context: Any, vectors: Any) -> Any:
    """Eight vectors as the lines of a square, and its columns back."""

    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        lines = cgutils.unpack_tuple(builder, arguments[0])
        # Each round swaps one bit of a cell's line with that bit of its lane.
        for bit in (1, 2, 4):
            low = [LANES + lane - bit if lane & bit else lane for lane in range(LANES)]
            high = [lane + bit for lane in low]
            lines = [
                _shuffle(
                    builder, lines[line & ~bit], lines[line | bit], high if line & bit else low
                )
                for line in range(LANES)
            ]
        return target.make_tuple(builder, vectors, lines)

    return vectors(vectors), generate


def _define(operation: Any, dtype: Any, instruction: str) -> None:
    vector = _LanesType(dtype)

    def typed(_context: Any, _left: Any, _right: Any) -> Any:
        def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments)

        return vector(vector, vector), generate

    compiled = intrinsic(typed)

    def apply(left: Any, right: Any) -> Any:
        return compiled(left, right)

    def choose(left: Any, right: Any) -> Any:
        return apply if left == right == vector else None

    overload(operation)(choose)


_define(operator.add, numba.float64, "fadd")
_define(operator.iadd, numba.float64, "fadd")
_define(operator.mul, numba.float64, "fmul")
_define(operator.add, numba.uint64, "add")
_define(operator.iadd, numba.uint64, "add")
_define(operator.and_, numba.uint64, "and_")
_define(operator.xor, numba.uint64, "xor")

load: Callable[[NDArray[Any], Any], Lanes] = intrinsic(_load)
store: Callable[[NDArray[Any], Any, Lanes], None] = intrinsic(_store)
spread: Callable[[Any], Lanes] = intrinsic(_spread)
total: Callable[[Lanes], Any] = intrinsic(_total)
masked_sums: Callable[[np.uint64, NDArray[Any]], Lanes] = intrinsic(_masked_sums)
bit_counts: Callable[[Lanes], Lanes] = intrinsic(_bit_counts)
transposed: Callable[[tuple[Lanes, ...]], tuple[Lanes, ...]] = intrinsic(_transposed)
