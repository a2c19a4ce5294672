"""Sending rows down trees, many at a time in SIMD lanes.

Every row visits every split. That is more work than walking down, but it needs no branch. A row's place in a
tree is 32 bits: those of its leaf's value, or until then those of a NaN that names its node.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel

intrinsic: Any = extending.intrinsic  # Its stub does not know that callers leave out the first parameter.

UNDECIDED = 0x7FC00000
"""The place of node 0. Those of the other nodes follow."""

SPLIT = np.dtype(
    [("column", "i4"), ("here", "i4"), ("passed", "i4"), ("failed", "i4"), ("sign", "f4"), ("limit", "f4")]
)
"""A row at the place ``here`` goes to ``passed`` if ``sign * row[column] < limit``, else to ``failed``."""

_LANES = 64  # Four registers with AVX-512, eight with AVX2.


def sum_trees(matrix: Floats, splits: Ints, roots: Ints, stops: Ints) -> Floats:
    """The sum of each row's leaves. Each tree has its first place, and the stop of its `SPLIT` records."""
    columns, rows = matrix.shape
    sums, block = np.zeros(rows + -rows % _LANES, np.float32), np.zeros((columns, _LANES), np.float32)
    _sum_trees(np.ascontiguousarray(matrix, np.float32), splits, roots, stops, block, sums)
    return sums[:rows]


@kernel
def _sum_trees(matrix: Floats, splits: Ints, roots: Ints, stops: Ints, block: Floats, sums: Floats) -> None:
    for start in range(0, matrix.shape[1], _LANES):
        for column in range(len(matrix)):
            values = matrix[column, start : start + _LANES]
            for row in range(len(values)):
                block[column, row] = values[row]
        total, first = sums[start:], 0
        for tree in range(len(roots)):
            _add_tree(block, splits, total, roots[tree], first, stops[tree])
            first = stops[tree]


@intrinsic
def _add_tree(_: Any, block: Any, splits: Any, total: Any, root: Any, first: Any, stop: Any) -> Any:
    """Add to ``total`` the leaves that the rows of ``block`` reach by ``splits[first:stop]``.

    As a loop, the places would be kept in memory. As an LLVM vector they stay in registers.
    """
    places, numbers = ir.VectorType(cgutils.int32_t, _LANES), ir.VectorType(ir.FloatType(), _LANES)
    fields = ir.ArrayType(cgutils.int32_t, SPLIT.itemsize // 4)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def pointer(argument: int, item: Any, index: Any) -> Any:
            data = context.make_array(signature.args[argument])(context, builder, arguments[argument]).data
            return builder.gep(builder.bitcast(data, item.as_pointer()), [index], source_etype=item)

        def spread(bits: Any, vector: Any = places) -> Any:
            one = builder.insert_element(places(ir.Undefined), bits, cgutils.int32_t(0))
            return builder.bitcast(builder.shuffle_vector(one, one, places(None)), vector)

        place = cgutils.alloca_once_value(builder, spread(arguments[3]))
        with cgutils.for_range_slice(builder, arguments[4], arguments[5], cgutils.intp_t(1)) as (index, _):
            split = builder.load(pointer(1, fields, index), align=4)
            column, here, passed, failed, sign, limit = cgutils.unpack_tuple(builder, split)
            tested = builder.fmul(spread(sign, numbers), builder.load(pointer(0, numbers, column), align=4))
            passes = builder.fcmp_ordered("<", tested, spread(limit, numbers))
            child, now = builder.select(passes, spread(passed), spread(failed)), builder.load(place)
            builder.store(builder.select(builder.icmp_signed("==", now, spread(here)), child, now), place)
        sums, leaves = pointer(2, numbers, cgutils.int32_t(0)), builder.bitcast(builder.load(place), numbers)
        builder.store(builder.fadd(builder.load(sums, align=4), leaves), sums, align=4)

    return types.void(block, splits, total, types.int32, types.intp, types.intp), emit
