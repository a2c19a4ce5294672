"""Put a series in each SIMD lane, and find the band that they share.

A series is flat, with a sample's channels side by side. `channels` is None for one channel, so that numba
compiles that case without the loop over channels. `x` holds a series in each lane; `y` is one series. The
cost table has a column `j` for each sample of `x`, a row `i` for each sample of `y`, and diagonals ``j - i``.

Series of unequal length end in the same column. The shorter begin with infinite values, which no path enters.
Each lane then has a band of its own, and a *fence* holds, for each diagonal, 0 in the lanes whose band it is
in and infinity in the others. Equal lengths pass None for the fence, and numba compiles them without it.
"""

import ctypes
from typing import Any

import numpy as np
from numba.extending import register_jitable

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import Batch
from ecgsig.simd import if_less, lane_count, lanes, load, set_lane, spread, store

Chosen = tuple[Floats, Ints, Ints]
"""``(values, bounds, order)``: series k is ``values[bounds[k]:bounds[k + 1]]``, taken in the given order."""

Band = tuple[int, int, int, int, int]
"""Columns, rows, the lowest and highest diagonal in any lane's band, and the column of the latest start."""

MAX_ROOM_BYTES = 2**26  # Past this, series are taken one at a time, so that memory stays near the input's.
CACHE_LINE = 64  # bytes; a vector that straddles two lines costs two accesses
FENCE_MARGIN = 4  # A strip's spare rows reach three diagonals past the table, and row 0 holds the starts.

# These neither allocate nor keep an array, and counting references would slow both them and the compiler.
inlined = register_jitable(forceinline=True, _nrt=False)


def band_cells(x: Batch, y: Batch, radius: int) -> int:
    """At least as many squared differences as any pair of the two sets needs."""
    n, m = x.longest // x.channels, y.longest // y.channels
    skew = max(x.longest - y.shortest, y.longest - x.shortest) // x.channels
    return min(n * m, max(n, m) * (2 * radius + 1 + skew)) * x.channels


def vector_lanes(longest: int, dtype: np.dtype[Any]) -> int:
    """How many series of up to `longest` values are worked on together."""
    count = lanes(dtype.itemsize)
    return count if 2 * longest * count * dtype.itemsize <= MAX_ROOM_BYTES else 1


def make_room(parts: int, rows: int, count: int, dtype: np.dtype[Any]) -> Floats:
    """`parts` arrays of `rows` vectors of `count` lanes, on cache lines. Spare lanes compute on the zeros."""
    room = np.zeros(parts * rows * count + CACHE_LINE, dtype)
    address = ctypes.addressof(ctypes.c_char.from_buffer(room.data))  # `room.ctypes` is far slower.
    skip = -address % CACHE_LINE
    return np.ndarray((parts, rows, count) if count > 1 else (parts, rows), dtype, room, skip)


def make_fence(x: Batch, longest: int, count: int) -> Floats | None:
    """Room for the fence that `count` lanes of `x` need against series of up to `longest` values."""
    if not x.ragged:
        return None
    return make_room(1, (x.longest + longest) // x.channels + FENCE_MARGIN, count, x.values.dtype)[0]


@inlined
def width_of(channels: int | None) -> int:
    return 1 if channels is None else channels


@inlined
def gather(
    xs: Chosen, start: int, stop: int, channels: int | None, block: Floats, fence: Floats | None
) -> tuple[int, int, int]:
    """Move the next series from ``order[start:stop]``, which is shortest first, into the lanes of `block`.

    Returns how many were taken, and the samples in the longest and the shortest.
    """
    values, bounds, order = xs
    used, width = min(lane_count(block), stop - start), width_of(channels)
    size = least = bounds[order[start] + 1] - bounds[order[start]]
    if fence is not None:
        for lane in range(used):
            own = bounds[order[start + lane] + 1] - bounds[order[start + lane]]
            if own > 2 * least:  # The shared band would be far wider than any lane's.
                used = lane
                break
            size = own
    for lane in range(used):
        end, padding = bounds[order[start + lane] + 1], 0
        if fence is not None:
            padding = size - (end - bounds[order[start + lane]])
            set_lane(fence, 0, lane, padding // width)
            for k in range(padding):
                set_lane(block, k, lane, np.inf)
        for k in range(padding, size):  # An unsigned index is not tested for being negative.
            set_lane(block, k, lane, values[np.uintp(end - size + k)])
    return used, size // width, least // width


@inlined
def open_band(n: int, shortest: int, m: int, radius: int, row: Floats, fence: Floats | None) -> Band:
    """The band between lanes of `shortest` to `n` samples and `m` rows.

    Sets the fence, and the row above the table as far as the highest diagonal.
    """
    wall, zero = spread(np.inf, row), spread(0, row)
    late, end = n - shortest, n - m
    low, high = min(0, end) - radius, max(late, end) + radius
    for j in range(min(high, n)):
        store(row, j, wall)
    if fence is not None:
        starts = load(fence, 0)
        for j in range(late):  # A path begins at no cost in the cell before its lane's first.
            store(row, j, if_less(spread(j, row), starts, zero, wall))
        for diagonal in range(max(low, 1 - m) - 3, min(high + 4, n)):
            below = if_less(spread(diagonal + radius, row), starts, wall, zero)
            above = if_less(starts, spread(diagonal - radius, row), wall, zero)
            own = below if diagonal < end - radius else above if diagonal > end + radius else zero
            store(fence, fence_row(diagonal, m), own)
    return n, m, low, high, late


@inlined
def fence_row(diagonal: int, m: int) -> int:
    return diagonal + m - 1 + FENCE_MARGIN
