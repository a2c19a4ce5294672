"""SIMD values for numba kernels, as LLVM vectors.

numba's loop vectoriser keeps a recurrence's state in memory and leaves a scalar remainder. With explicit
vectors the state stays in registers and every lane runs the same instructions. LLVM splits a vector into
whatever registers the processor has, so nothing here belongs to one instruction set.

A ``(count, lanes(itemsize))`` array holds one vector a row. A ``(count,)`` array holds vectors of one lane,
which lets the same kernel serve a single pair.

numba does not notice an edit here: delete the package's ``__pycache__`` folders after making one.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # Its stub does not know that callers leave out the first parameter.

_CHOSEN_FEATURES = vars(config)["CPU_FEATURES"]
_AVX512 = "+avx512f" in (get_host_cpu_features() if _CHOSEN_FEATURES is None else _CHOSEN_FEATURES)

# Two registers with AVX-512 or AVX2, four with NEON: enough independent work to hide an instruction's
# latency, and little enough to stay in registers. numba keys its cache on the same feature list.
VECTOR_BYTES = 128 if _AVX512 else 64

_NO_NAN = ("nnan", "nsz")


def lanes(itemsize: int) -> int:
    """How many numbers of that size a vector holds."""
    return VECTOR_BYTES // itemsize


class Vector(types.Type):
    """The numba type of `count` floats that are worked on together."""

    def __init__(self, dtype: types.Float, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Vector({dtype} x {count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _row_type(array: Any) -> Vector:
    return Vector(array.dtype, 1 if array.ndim == 1 else lanes(array.dtype.bitwidth // 8))


def _pointer(context: Any, builder: Any, array_type: types.Array, array: Any, index: Any, unit: Any) -> Any:
    """The address of `index` times `unit` into an array."""
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, unit.as_pointer()), [index], source_etype=unit)


def _row_pointer(context: Any, builder: Any, array_type: types.Array, array: Any, index: Any) -> Any:
    return _pointer(context, builder, array_type, array, index, context.get_value_type(_row_type(array_type)))


def _lane_pointer(
    context: Any, builder: Any, array_type: types.Array, array: Any, row: Any, lane: Any
) -> Any:
    index = builder.add(builder.mul(row, row.type(_row_type(array_type).count)), lane)
    return _pointer(context, builder, array_type, array, index, context.get_value_type(array_type.dtype))


def _call(builder: Any, name: str, vector: Vector, arguments: Any, flags: tuple[str, ...] = ()) -> Any:
    value = arguments[0].type
    function = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(value, [value] * len(arguments)),
        f"llvm.{name}.v{vector.count}f{vector.dtype.bitwidth}",
    )
    return builder.call(function, arguments, fastmath=flags)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """``array[index]`` of a C-contiguous array, unchecked."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, array, *arguments), align=1)

    return _row_type(array)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """``array[index] = vector`` of a C-contiguous array, unchecked."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_pointer(context, builder, array, *arguments[:2]), align=1)

    return types.void(array, types.intp, _row_type(array)), emit


@intrinsic
def spread(_: Any, number: Any, like: Any) -> Any:
    """`number` in every lane of a vector like the rows of the array `like`."""
    vector = _row_type(like)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        empty = context.get_value_type(vector)(ir.Undefined)
        first = builder.insert_element(empty, arguments[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, vector.count)(None))

    return vector(like.dtype, like), emit


@intrinsic
def load_run(_: Any, values: Any, start: Any, like: Any) -> Any:
    """Consecutive `values` from `start` on, as a vector like the rows of `like`, unchecked."""
    vector = _row_type(like)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        first = _pointer(
            context, builder, values, arguments[0], arguments[1], context.get_value_type(vector.dtype)
        )
        row = context.get_value_type(vector)
        return builder.load(builder.bitcast(first, row.as_pointer()), align=1, typ=row)

    return vector(values, types.intp, like), emit


@intrinsic
def store_bytes(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write small whole numbers as vector number `index` of an array of bytes, unchecked."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        row = ir.VectorType(cgutils.int8_t, vector.count)
        whole = builder.fptosi(arguments[2], ir.VectorType(cgutils.int32_t, vector.count))
        builder.store(
            builder.trunc(whole, row),
            _pointer(context, builder, array, arguments[0], arguments[1], row),
            align=1,
        )

    return types.void(array, types.intp, vector), emit


@intrinsic
def lane_count(_: Any, array: Any) -> Any:
    """The number of lanes in a row, as a constant."""
    return types.intp(array), lambda *_: cgutils.intp_t(_row_type(array).count)


@intrinsic
def get_lane(_: Any, array: Any, row: Any, lane: Any) -> Any:
    """``array[row, lane]``, unchecked."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_lane_pointer(context, builder, array, *arguments))

    return array.dtype(array, types.intp, types.intp), emit


@intrinsic
def set_lane(_: Any, array: Any, row: Any, lane: Any, number: Any) -> Any:
    """``array[row, lane] = number``, unchecked."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[3], _lane_pointer(context, builder, array, *arguments[:3]))

    return types.void(array, types.intp, types.intp, array.dtype), emit


@intrinsic
def is_set(_: Any, flag: Any) -> Any:
    """Whether another thread has set the byte ``flag[0]``. The compiler cannot move this out of a loop."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(flag)(context, builder, arguments[0]).data
        return cgutils.is_not_null(builder, builder.load_atomic(data, "monotonic", 1))

    return types.boolean(flag), emit


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The lesser in each lane, of numbers that are neither negative nor NaN.

    Such floats order as their bit patterns do, and an integer minimum leaves the multiply-add pipes free.
    It is one instruction for 32 bits everywhere, but for 64 bits only with AVX-512.
    """
    as_integers = a.count > 1 and (a.dtype.bitwidth == 32 or _AVX512)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if not as_integers:
            return _call(builder, "minnum", a, arguments, _NO_NAN)
        integers = ir.VectorType(ir.IntType(a.dtype.bitwidth), a.count)
        left, right = (builder.bitcast(argument, integers) for argument in arguments)
        return builder.bitcast(
            builder.select(builder.icmp_signed("<", left, right), left, right), arguments[0].type
        )

    return a(a, a), emit


@intrinsic
def lesser(_: Any, a: Any, b: Any) -> Any:
    """The lesser in each lane, of numbers of any sign that are not NaN."""
    return a(a, a), lambda _, builder, __, arguments: _call(builder, "minnum", a, arguments, _NO_NAN)


@intrinsic
def greater(_: Any, a: Any, b: Any) -> Any:
    """The greater in each lane, of numbers of any sign that are not NaN."""
    return a(a, a), lambda _, builder, __, arguments: _call(builder, "maxnum", a, arguments, _NO_NAN)


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """``then if a < b else otherwise`` in each lane."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return a(a, a, a, a), emit


@intrinsic
def any_within(_: Any, a: Any, limit: Any) -> Any:
    """Whether ``a <= limit`` in any lane."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", *arguments), ir.IntType(a.count))
        return cgutils.is_not_null(builder, bits)

    return types.boolean(a, a), emit


@intrinsic
def add_row(_: Any, vector: Any, array: Any, index: Any) -> Any:
    """``vector + array[index]``, unchecked; or just `vector` if `array` is None."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if array == types.none:
            return arguments[0]
        row = builder.load(_row_pointer(context, builder, array, *arguments[1:]), align=1)
        return builder.fadd(arguments[0], row)

    return vector(vector, array, types.intp), emit


@intrinsic
def add_squared_difference(_: Any, total: Any, a: Any, b: Any) -> Any:
    """``total + (a - b) ** 2`` in each lane, fused where the processor can."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        difference = builder.fsub(arguments[1], arguments[2])
        return _call(builder, "fmuladd", total, [difference, difference, arguments[0]])

    return total(total, total, total), emit


@intrinsic
def square_root(_: Any, a: Any) -> Any:
    """The correctly rounded root of each lane."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _call(builder, "sqrt", a, arguments)

    return a(a), emit


def _define(function: Any, instruction: str) -> None:
    """Let an operator work on each lane of two vectors."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)

    extending.type_callable(function)(lambda _: lambda a, b: a if isinstance(a, Vector) and a == b else None)
    extending.lower_builtin(function, Vector, Vector)(emit)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
