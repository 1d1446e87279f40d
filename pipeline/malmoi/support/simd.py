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
    width = -(-dim // LANES) * LANES
    memory = np.zeros(rows * width + LANES, dtype=np.float32)
    skip = -memory.ctypes.data % _BYTES // 4
    return memory[skip : skip + rows * width].reshape(rows, width)


_Lanes = type("Lanes", (types.Type,), {})
_lanes = _Lanes("float32x16")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` takes the arguments' types, and gives a signature and a function that emits the code."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(define))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, args[0])
    row_start = builder.mul(args[1], builder.extract_value(matrix.shape, 1))
    return builder.bitcast(
        builder.gep(matrix.data, [builder.add(row_start, args[2])]), _VECTOR.as_pointer()
    )


def _call(builder: Any, name: str, result: Any, args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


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
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, _INT(1), _INT(3), _INT(1)])

    return types.void(matrix, types.intp, types.intp), emit


@_instruction
def spread(_: Any, value: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))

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
        while half := rest.type.count // 2:
            picks = (
                ir.VectorType(_INT, half)(list(range(start, start + half))) for start in (0, half)
            )
            rest = builder.fadd(*(builder.shuffle_vector(rest, rest, pick) for pick in picks))
        return builder.extract_element(rest, _INT(0))

    return types.float32(_lanes), emit


@_instruction
def registers(_: Any, count: Any) -> Any:
    """Room for a constant number of rows of lanes. Unlike an array's, the compiler can keep it in registers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        memory = cgutils.alloca_once(builder, ir.ArrayType(_VECTOR, count.literal_value))
        return builder.bitcast(memory, ir.FloatType().as_pointer())

    return types.CPointer(types.float32)(count), emit
