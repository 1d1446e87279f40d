"""Arithmetic on 8 or 16 floats at once, for compiled code.

Left to itself, the compiler spends more time entering and leaving a loop of 100 floats than in it. Spelling the lanes
out also fixes the order of every sum. LLVM maps them to whatever registers the processor has.
"""

from collections.abc import Callable
from functools import partial
from itertools import batched
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from malmoi.support.arrays import Array

# With more lanes than a register holds, the compiler runs out of registers.
LANES = 16 if binding.get_host_cpu_features().get("avx512f") else 8
PER_CACHE_LINE = 16  # values of four bytes
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_MATRIX = types.float32[:, ::1]
_INT = ir.IntType(32)


def zero_rows(rows: int, dim: int) -> Array:
    """A matrix whose rows are padded to whole lanes and which starts on a cache line."""
    width = (dim + LANES - 1) // LANES * LANES
    memory = np.zeros(rows * width + PER_CACHE_LINE, dtype=np.float32)
    bytes_to_boundary = -memory.ctypes.data % (4 * PER_CACHE_LINE)
    skip = bytes_to_boundary // memory.itemsize
    return memory[skip : skip + rows * width].reshape(rows, width)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a step of an inner loop into its callers. It may allocate no array.

    It then counts no references to arrays, which is slow when threads share them.
    """
    return cast(Function, njit(function, forceinline=True, error_model="numpy", _nrt=False))


# numba's name for `_VECTOR`. Made with type(), because mypy refuses to subclass an untyped class.
_Lanes = type("Lanes", (types.Type,), {})
_lanes = _Lanes(f"float32x{LANES}")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` takes the arguments' types, and gives a signature and a function that emits the code."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(define))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """A pointer to the lanes at `matrix[row, column]`, which are the first three arguments.

    A flat array counts as one row.
    """
    matrix = context.make_array(signature.args[0])(context, builder, args[0])
    row, column = args[1:3]
    width = builder.extract_value(matrix.shape, signature.args[0].ndim - 1)
    index = builder.add(builder.mul(row, width), column)
    return builder.bitcast(builder.gep(matrix.data, [index]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, args: Any) -> Any:
    function_type = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, args)


@_instruction
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4, typ=_VECTOR)

    return _lanes(matrix, types.intp, types.intp), emit


@_instruction
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=4)

    return types.void(matrix, types.intp, types.intp, _lanes), emit


@_instruction
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start to fetch lanes that will soon be written."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        # For writing (1), into the nearest cache (3), as data (1).
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, _INT(1), _INT(3), _INT(1)])

    return types.void(matrix, types.intp, types.intp), emit


@_instruction
def spread(_: Any, value: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], _INT(0))
        all_from_lane_zero = ir.VectorType(_INT, LANES)(None)
        return builder.shuffle_vector(first, first, all_from_lane_zero)

    return _lanes(types.float32), emit


@_instruction
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, args)

    return _lanes(_lanes, _lanes, _lanes), emit


@_instruction
def multiply(_: Any, a: Any, b: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda context, builder, signature, args: builder.fmul(*args)


@_instruction
def divide(_: Any, a: Any, b: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda context, builder, signature, args: builder.fdiv(*args)


@_instruction
def clip(_: Any, lanes: Any, low: Any, high: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values, lows, highs = args
        values = builder.select(builder.fcmp_ordered(">", values, lows), values, lows)
        return builder.select(builder.fcmp_ordered("<", values, highs), values, highs)

    return _lanes(_lanes, _lanes, _lanes), emit


@_instruction
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, by adding halves."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rest = args[0]
        while rest.type.count > 1:
            half = rest.type.count // 2
            mask = ir.VectorType(_INT, half)
            low = builder.shuffle_vector(rest, rest, mask(list(range(half))))
            high = builder.shuffle_vector(rest, rest, mask(list(range(half, 2 * half))))
            rest = builder.fadd(low, high)
        return builder.extract_element(rest, _INT(0))

    return types.float32(_lanes), emit


@_instruction
def store_totals(_: Any, matrix: Any, row: Any, sums: Any) -> Any:
    """The totals of the 8 rows of `sums` go to a row of 8 in `matrix`, for the price of three."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def fold(a: Any, b: Any, places: list[int], distance: int) -> Any:
            """Of the lanes of `a` and then `b`: those at `places` plus those so much further on."""
            mask = ir.VectorType(_INT, 8)
            left = builder.shuffle_vector(a, b, mask(places))
            right = builder.shuffle_vector(a, b, mask([place + distance for place in places]))
            return builder.fadd(left, right)

        first = context.make_array(sums)(context, builder, args[2]).data
        first = builder.bitcast(first, _VECTOR.as_pointer())
        rows = [builder.load(builder.gep(first, [_INT(n)]), align=4, typ=_VECTOR) for n in range(8)]
        if LANES == 16:
            rows = [fold(lanes, lanes, list(range(8)), 8) for lanes in rows]
        while len(rows) > 2:
            rows = [
                fold(a, b, [0, 2, 8, 10, 4, 6, 12, 14], 1) for a, b in batched(rows, 2, strict=True)
            ]
        totals = fold(rows[0], rows[1], [0, 1, 2, 3, 8, 9, 10, 11], 4)
        address = _address(context, builder, signature, [*args[:2], args[1].type(0)])
        builder.store(totals, builder.bitcast(address, totals.type.as_pointer()), align=4)

    return types.void(matrix, types.intp, sums), emit


@_instruction
def registers(_: Any, count: Any) -> Any:
    """Room for a constant number of rows of lanes. Unlike an array's, the compiler can keep it in registers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        memory = cgutils.alloca_once(builder, ir.ArrayType(_VECTOR, count.literal_value))
        matrix = context.make_array(_MATRIX)(context, builder)
        size = partial(context.get_constant, types.intp)
        context.populate_array(
            matrix,
            data=builder.bitcast(memory, matrix.data.type),
            shape=[size(count.literal_value), size(LANES)],
            strides=[size(4 * LANES), size(4)],
            itemsize=size(4),
            meminfo=None,
        )
        return matrix._getvalue()

    return _MATRIX(count), emit
