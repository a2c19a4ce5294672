"""The DTW recurrence, on bare arrays of finite numbers.

A series is flat, with a sample's channels side by side. `channels` is None for one channel, so that numba
compiles that case without the loop over channels. `x` holds a series in each SIMD lane; `y` is one series.
The cost table has a column `j` for each sample of `x` and a row `i` for each sample of `y`.

The table is filled in strips of four rows that stay in registers. Only a strip's last row is stored, and the
four chains of dependent cells overlap in the processor.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._simd import add_squared_difference, first_lane, load, minimum, spread, square_root, store
from ecgsig.jit import exact_kernel

Chosen = tuple[Floats, Ints, Ints]
"""``(values, bounds, order)``: series k is ``values[bounds[k]:bounds[k + 1]]``, taken in the given order."""

Tile = tuple[int, int, int, int]
"""Start and stop in the order of `x`, then in the order of `y`."""

Operands = tuple[Floats, Floats, int | None, Floats]
"""`x`, `y`, `channels`, and the row above the current strip."""

_inlined = register_jitable(forceinline=True)


@_inlined
def _sample(i: int, operands: Operands) -> tuple[int, Any]:
    """Where sample `i` of `y` starts, and its first channel in every lane. Past the end, the last sample."""
    x, y, channels, _ = operands
    start = min(i * _width(channels), len(y) - _width(channels))
    return start, spread(y[start], x)


@_inlined
def _width(channels: int | None) -> int:
    return 1 if channels is None else channels


@_inlined
def _cell(corner: Any, up: Any, left: Any, j: int, sample: tuple[int, Any], operands: Operands) -> Any:
    """The cost of the cheapest path to a cell, from those of its three neighbours."""
    x, y, channels, _ = operands
    (start, level), width = sample, _width(channels)
    total = add_squared_difference(minimum(minimum(corner, up), left), load(x, j * width), level)
    for channel in range(1, width):
        level = spread(y[np.uintp(start + channel)], x)  # unsigned: no test for a negative index
        total = add_squared_difference(total, load(x, j * width + channel), level)
    return total


@_inlined
def _column(
    previous: Any, j: int, in_band: tuple[bool, bool, bool, bool], rows: Any, operands: Operands
) -> Any:
    """The cells in column `j` of the row above a strip, and of its four rows, a to d."""
    row = operands[3]
    corner, a, b, c, d = previous
    up, wall = load(row, j), spread(np.inf, row)
    new_a = _cell(corner, up, a, j, rows[0], operands) if in_band[0] else wall
    new_b = _cell(a, new_a, b, j, rows[1], operands) if in_band[1] else wall
    new_c = _cell(b, new_b, c, j, rows[2], operands) if in_band[2] else wall
    new_d = _cell(c, new_c, d, j, rows[3], operands) if in_band[3] else wall
    store(row, j, new_d)
    return up, new_a, new_b, new_c, new_d


@_inlined
def _advance(cells: Any, j: int, stop: int, i: int, first: int, last: int, operands: Operands) -> Any:
    """Take the strip that starts at row `i` through the columns from `j` up to `stop`.

    Its top row's band runs from `first` to `last`, and each later row's lies one column further on.
    """
    rows = (
        _sample(i, operands),
        _sample(i + 1, operands),
        _sample(i + 2, operands),
        _sample(i + 3, operands),
    )
    while j < min(first + 3, stop):  # The rows enter the band one by one,
        cells = _column(cells, j, (j <= last, first < j <= last + 1, j == first + 2, False), rows, operands)
        j += 1
    while j < min(last + 1, stop):  # run together,
        cells = _column(cells, j, (True, True, True, True), rows, operands)
        j += 1
    while j < stop:  # and leave it one by one.
        cells = _column(cells, j, (False, j <= last + 1, j <= last + 2, True), rows, operands)
        j += 1
    return cells


@_inlined
def _measure(x: Floats, y: Floats, channels: int | None, radius: int) -> tuple[int, int, int, int]:
    """The table's columns and rows, and how far the band reaches left and right of the diagonal."""
    n, m = len(x) // _width(channels), len(y) // _width(channels)
    return n, m, radius + max(0, m - n), radius + max(0, n - m)


@_inlined
def _sweep(x: Floats, y: Floats, channels: int | None, radius: int, row: Floats) -> None:
    """Leave in ``row[0]`` the distance from each lane of `x` to `y`."""
    n, m, left, right = _measure(x, y, channels, radius)
    operands, wall = (x, y, channels, row), spread(np.inf, x)
    for j in range(min(right, n)):
        store(row, j, wall)
    cells = (wall, wall, wall, wall, wall)
    for i in range(0, m, 4):
        first, last = i - left, i + right
        if last < n:
            store(row, last, wall)  # the one cell above the top row that the strip before did not reach
        corner = load(row, first - 1) if first > 0 else wall if i else spread(0, x)
        cells = (corner, wall, wall, wall, wall)
        cells = _advance(cells, max(0, first), min(last + 4, n), i, first, last, operands)
    store(row, 0, square_root(cells[1 + (m - 1) % 4]))


@exact_kernel
def pair_distance(x: Floats, y: Floats, channels: int | None, radius: int) -> float:
    """The distance between two series, equal to the last bit to that from a lane of `_sweep`.

    No cell of the cheapest path costs more than a whole straight path does, so each strip starts and stops
    with the cells that are still within that bound. Similar series then need only a thin part of the table.
    """
    n, m, left, right = _measure(x, y, channels, radius)
    row = np.full(n, np.inf, x.dtype)
    operands = (x, y, channels, row)
    wall, straight = spread(np.inf, x), spread(0, x)
    for k in range(max(n, m)):
        straight = _cell(straight, straight, straight, min(k, n - 1), _sample(k, operands), operands)
    bound = first_lane(straight)
    cells = (wall, wall, wall, wall, wall)
    live_start = live_stop = 0  # Outside these columns, the row above is over the bound.
    for i in range(0, m, 4):
        first, last = i - left, i + right
        j = start = max(live_start, first)
        corner = load(row, start - 1) if start > live_start else wall if i else spread(0, x)
        cells, end = (corner, wall, wall, wall, wall), min(last + 4, n)
        while j < end and (j == start or first_lane(_least(cells)) <= bound):
            stop = min(max(j, live_stop) + 8, end)  # 8 columns usually hold all that a strip gains
            cells, j = _advance(cells, j, stop, i, first, last, operands), stop
        live_start, live_stop = start, j
        while live_start < live_stop and row[live_start] > bound:
            live_start += 1
        while live_start < live_stop and row[live_stop - 1] > bound:
            live_stop -= 1
    return first_lane(square_root(cells[1 + (m - 1) % 4]))


@_inlined
def _least(cells: Any) -> Any:
    return minimum(minimum(minimum(cells[0], cells[1]), minimum(cells[2], cells[3])), cells[4])


@exact_kernel
def fill_tile(
    xs: Chosen,
    ys: Chosen,
    channels: int | None,
    radius: int,
    mirror: bool,
    out: Floats,
    tile: Tile,
    room: Floats,
) -> None:
    """Write a tile's distances into `out`. Neighbours in `xs` that have the same length share a vector.

    With `mirror`, `xs` and `ys` are the same, and each pair is computed once and written twice. `room` has
    twice as many vectors as the longest of `xs` has values, and holds no NaN: spare lanes compute on it.
    """
    (x, x_bounds, x_order), (y, y_bounds, y_order) = xs, ys
    done, x_stop, y_start, y_stop = tile
    lanes = room.size // len(room)
    by_lane = room.reshape(len(room), lanes)
    while done < x_stop:
        size = x_bounds[x_order[done] + 1] - x_bounds[x_order[done]]
        used = 0
        for p in x_order[done : min(done + lanes, x_stop)]:
            series = x[x_bounds[p] : x_bounds[p + 1]]
            if len(series) != size:
                break
            for k in range(len(series)):
                by_lane[k, used] = series[k]
            used += 1
        block, row, found = room[:size], room[size:], by_lane[size]
        for other in range(max(y_start, done + 1) if mirror else y_start, y_stop):
            q = y_order[other]
            _sweep(block, y[y_bounds[q] : y_bounds[q + 1]], channels, radius, row)
            for lane in range(min(used, other - done) if mirror else used):
                p = x_order[done + lane]
                out[p, q] = found[lane]
                if mirror:
                    out[q, p] = found[lane]
        done += used
