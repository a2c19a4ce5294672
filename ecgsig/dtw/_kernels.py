"""The DTW recurrence, on bare arrays of finite numbers.

A series is flat, with a sample's channels side by side. `channels` is None for one channel, so that numba
compiles that case without the loop over channels.
"""

from typing import Any

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._simd import VECTOR_BYTES, add_squared_difference, load, minimum, spread, square_root, store
from ecgsig.jit import exact_kernel

CACHE_LINE = 64  # bytes; a vector that straddles two lines costs two accesses


@exact_kernel
def _cell(
    diagonal: Any, up: Any, left: Any, x: Floats, j: int, y: Floats, i: int, channels: int | None
) -> Any:
    """The cheapest way to match sample `j` of each lane of `x` with sample `i` of `y`."""
    total = minimum(minimum(diagonal, up), left)
    if channels is None:
        return add_squared_difference(total, load(x, j), spread(y[np.uintp(i)], x))
    for channel in range(channels):
        level = spread(y[np.uintp(i * channels + channel)], x)
        total = add_squared_difference(total, load(x, j * channels + channel), level)
    return total


@exact_kernel
def _sweep(x: Floats, n: int, y: Floats, m: int, channels: int | None, radius: int, row: Floats) -> None:
    """Leave in ``row[0]`` the distance from each lane of `x` (`n` samples) to `y` (`m` samples).

    The cost table has a row for each sample of `y`. Four rows, a to d, advance together in registers, and only
    the last is stored, so memory is touched once in four cells and four chains of dependent cells overlap.
    """
    below, above = radius + max(0, m - n), radius + max(0, n - m)
    wall = a = b = c = d = spread(np.inf, x)
    for j in range(n):
        store(row, j, wall)
    for i in range(0, m, 4):
        first, last = i - below, i + above  # row a's band; each later row's lies one column further on
        ib, ic, id_ = min(i + 1, m - 1), min(i + 2, m - 1), min(i + 3, m - 1)
        corner = load(row, first - 1) if first > 0 else wall if i else spread(0, x)
        a = b = c = d = wall
        for j in range(max(0, first), min(n, last + 4)):
            up = load(row, j)
            new_a = _cell(corner, up, a, x, j, y, i, channels) if j <= last else wall
            new_b = _cell(a, new_a, b, x, j, y, ib, channels) if first < j <= last + 1 else wall
            new_c = _cell(b, new_b, c, x, j, y, ic, channels) if first + 1 < j <= last + 2 else wall
            d = _cell(c, new_c, d, x, j, y, id_, channels) if first + 2 < j else wall
            corner, a, b, c = up, new_a, new_b, new_c
            store(row, j, d)
    store(row, 0, square_root((d, a, b, c)[m % 4]))


@exact_kernel
def _vectors(count: int, like: Floats) -> Floats:
    """Room for `count` vectors, starting on a cache line."""
    lanes = VECTOR_BYTES // like.itemsize
    room = np.empty((count + 1) * lanes, like.dtype)
    skip = (CACHE_LINE - np.intp(room.ctypes.data) % CACHE_LINE) // like.itemsize
    return room[skip : skip + count * lanes].reshape(count, lanes)


@exact_kernel
def fill_matrix(
    x: Floats, x_spans: Ints, y: Floats, y_spans: Ints, channels: int | None, radius: int, out: Floats
) -> None:
    """Write the distance between each series of `x` and each of `y` into `out`.

    A span is a series' (place in `out`, start, length). Neighbours in `x_spans` that have the same length
    share a vector, one to a lane.
    """
    width = 1 if channels is None else channels
    done = 0
    while done < len(x_spans):
        n = x_spans[done, 2]
        block, row = _vectors(n * width, x), _vectors(n, x)
        lanes = block.shape[1]
        used = 1
        while used < lanes and done + used < len(x_spans) and x_spans[done + used, 2] == n:
            used += 1
        for lane in range(lanes):
            series = x[x_spans[done + min(lane, used - 1), 1] :]
            for k in range(n * width):
                block[k, lane] = series[k]
        for other in range(len(y_spans)):
            _sweep(block, n, y[y_spans[other, 1] :], y_spans[other, 2], channels, radius, row)
            for lane in range(used):
                out[x_spans[done + lane, 0], y_spans[other, 0]] = row[0, lane]
        done += used
