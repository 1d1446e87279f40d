"""Arithmetic on 16 floats at once, for compiled code.

Left to itself, the compiler spends more time entering and leaving a loop of 100 floats than in it. Spelling the lanes
out also fixes the order of every sum. LLVM maps them to whatever registers the processor has.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from malmoi.support.arrays import Array

LANES = 16
_BYTES = 4 * LANES
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)


def zero_rows(rows: int, dim: int) -> Array:
    """A matrix whose rows are padded to whole lanes and start on a cache line."""
    width = (dim + LANES - 1) // LANES * LANES
    memory = np.zeros(rows * width + LANES, dtype=np.float32)
    bytes_to_boundary = -memory.ctypes.data % _BYTES
    skip = bytes_to_boundary // memory.itemsize
    return memory[skip : skip + rows * width].reshape(rows, width)


# numba's name for `_VECTOR`. Made with type(), because mypy refuses to subclass an untyped class.
_Lanes = type("Lanes", (types.Type,), {})
_lanes = _Lanes("float32x16")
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
def registers(_: Any, count: Any) -> Any:
    """Room for a constant number of rows of lanes. Unlike an array's, the compiler can keep it in registers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        memory = cgutils.alloca_once(builder, ir.ArrayType(_VECTOR, count.literal_value))
        return builder.bitcast(memory, ir.FloatType().as_pointer())

    return types.CPointer(types.float32)(count), emit
