"""Sending rows down trees, many at a time in SIMD lanes.

Every row visits every split. That is more work than walking down, but it needs no branch. A row's place in a
tree is the value of the leaf that it would reach by failing every test from there on, so a split has only to
move the rows that pass.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from ecgsig import simd
from ecgsig.arrays import Floats, Ints
from ecgsig.jit import kernel

intrinsic: Any = extending.intrinsic  # Its stub does not know that callers leave out the first parameter.

SPLIT = np.dtype([("column", "i4"), ("limit", "f4"), ("here", "i4"), ("passed", "i4")])
"""A row at the place ``here`` goes to ``passed`` if its ``column`` is below the ``limit``.

Column ``2 * k`` is a matrix's column ``k``, and the next is its negative. A place is the bits of a float32.
"""

_PART = 16  # Rows in a vector: one register with AVX-512, two with AVX2. Those of a short record fit in one.
_LANES = 4 * simd.lanes(4)  # Eight registers, so that each split's wait for the one before is filled.


def sum_trees(matrix: Floats, splits: Ints, trees: Ints) -> Floats:
    """``(forests, rows)`` sums of the leaves that the rows reach.

    ``trees`` is ``(trees, 3)``: each one's forest, its first place, and the stop of its `SPLIT` records.
    """
    columns, rows = matrix.shape
    sums = np.zeros((trees[-1, 0] + 1, rows + _LANES), np.float32)
    room = np.zeros(2 * columns * _LANES + _PART, np.float32)
    _sum_trees(np.ascontiguousarray(matrix, np.float32), splits, trees, room, sums)
    return sums[:, :rows]


@kernel
def _sum_trees(matrix: Floats, splits: Ints, trees: Ints, room: Floats, sums: Floats) -> None:
    start, rows = 0, matrix.shape[1]
    block = room[-np.int64(room.ctypes.data) // 4 % _PART :]  # A vector on two cache lines costs two loads.
    while start < rows:
        lanes = _LANES if rows - start > 2 * _PART else _PART
        for column in range(len(matrix)):
            for row in range(lanes if start + lanes < rows else rows - start):
                value, to = matrix[column, np.uint64(start + row)], 2 * column * _LANES + row
                block[np.uint64(to)], block[np.uint64(to + _LANES)] = value, -value
        first = 0
        for tree in range(len(trees)):
            at, root, stop = trees[tree, 0] * sums.shape[1] + start, trees[tree, 1], trees[tree, 2]
            if lanes == _LANES:
                _add_tree(block, splits, sums, at, root, first, stop, _LANES)
            else:
                _add_tree(block, splits, sums, at, root, first, stop, _PART)
            first = stop
        start += lanes


@intrinsic(prefer_literal=True)
def _add_tree(
    _: Any, block: Any, splits: Any, sums: Any, at: Any, root: Any, first: Any, stop: Any, lanes: Any
) -> Any:
    """Add to the ``sums`` from ``at`` on the leaves that ``lanes`` rows reach by ``splits[first:stop]``.

    As a loop, the places would be kept in memory. As LLVM vectors they stay in registers.
    """
    places, numbers = ir.VectorType(cgutils.int32_t, _PART), ir.VectorType(ir.FloatType(), _PART)
    fields = ir.ArrayType(cgutils.int32_t, len(SPLIT.descr))
    column_type = ir.ArrayType(ir.FloatType(), _LANES)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def pointer(argument: int, item: Any, index: Any, part: int = 0, to: Any = numbers) -> Any:
            data = context.make_array(signature.args[argument])(context, builder, arguments[argument]).data
            found = builder.gep(builder.bitcast(data, item.as_pointer()), [index], source_etype=item)
            return builder.gep(builder.bitcast(found, to.as_pointer()), [index.type(part)], source_etype=to)

        def spread(bits: Any) -> Any:
            one = builder.insert_element(places(ir.Undefined), bits, cgutils.int32_t(0))
            return builder.shuffle_vector(one, one, places(None))

        count = lanes.literal_value // _PART
        parts = [cgutils.alloca_once_value(builder, spread(arguments[4])) for _ in range(count)]
        with cgutils.for_range_slice(builder, arguments[5], arguments[6], cgutils.intp_t(1)) as (index, _):
            split, body = builder.load(pointer(1, fields, index, to=fields), align=4), builder.block
            column, limit, here, passed = cgutils.unpack_tuple(builder, split)
            for part, place in enumerate(parts):
                tested, now = (
                    builder.load(pointer(0, column_type, column, part), align=4),
                    builder.load(place),
                )
                passes = builder.fcmp_ordered("<", tested, builder.bitcast(spread(limit), numbers))
                moves = builder.and_(passes, builder.icmp_signed("==", now, spread(here)))
                builder.store(builder.select(moves, spread(passed), now), place)
        # Unrolled, the loop needs more registers than there are. A loop's options begin with themselves.
        options = builder.module.add_metadata([str(count), ["llvm.loop.unroll.disable"]])
        options.operands = (options, *options.operands[1:])
        body.terminator.set_metadata("llvm.loop", options)
        for part, place in enumerate(parts):
            total = pointer(2, ir.FloatType(), arguments[3], part)
            leaves = builder.bitcast(builder.load(place), numbers)
            builder.store(builder.fadd(builder.load(total, align=4), leaves), total, align=4)

    return types.void(block, splits, sums, types.intp, types.int32, types.intp, types.intp, lanes), emit
