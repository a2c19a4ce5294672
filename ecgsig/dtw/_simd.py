"""SIMD values for numba kernels, as LLVM vectors.

numba's loop vectoriser keeps a recurrence's state in memory and leaves a scalar remainder. With explicit
vectors the state stays in registers and every lane runs the same instructions. LLVM splits a vector into
whatever registers the processor has, so nothing here belongs to one instruction set.

A ``(count, lanes(itemsize))`` array holds one vector a row. A ``(count,)`` array holds vectors of one lane,
which lets the same kernel serve a single pair.

numba does not notice an edit here: delete this folder's ``__pycache__`` after making one.
"""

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


def _row_pointer(context: Any, builder: Any, array_type: types.Array, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    row = context.get_value_type(_row_type(array_type))
    return builder.gep(builder.bitcast(data, row.as_pointer()), [index], source_etype=row)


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
def first_lane(_: Any, vector: Any) -> Any:
    """``vector[0]``, as a number."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.extract_element(arguments[0], cgutils.int32_t(0))

    return vector.dtype(vector), emit


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The lesser in each lane, of numbers that are neither negative nor NaN.

    Such floats order as their bit patterns do, and an integer minimum leaves the multiply-add pipes free.
    It is one instruction for 32 bits everywhere, but for 64 bits only with AVX-512.
    """
    as_integers = a.count > 1 and (a.dtype.bitwidth == 32 or _AVX512)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if not as_integers:
            return _call(builder, "minnum", a, arguments, ("nnan", "nsz"))
        integers = ir.VectorType(ir.IntType(a.dtype.bitwidth), a.count)
        left, right = (builder.bitcast(argument, integers) for argument in arguments)
        return builder.bitcast(
            builder.select(builder.icmp_signed("<", left, right), left, right), arguments[0].type
        )

    return a(a, a), emit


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
