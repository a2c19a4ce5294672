"""The DTW recurrence, on bare arrays of finite numbers laid out as in `_lanes`.

The table is filled in strips of four rows that stay in registers. Only a strip's last row is stored, and the
four chains of dependent cells overlap in the processor.
"""

from typing import Any

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._lanes import Band, fence_row, inlined, width_of
from ecgsig.simd import (
    add_row,
    add_squared_difference,
    any_within,
    is_set,
    load,
    minimum,
    spread,
    square_root,
    store,
)

Operands = tuple[Floats, Floats, int | None, Floats]
"""`x`, `y`, `channels`, and the row above the current strip."""


@inlined
def add_cost(total: Any, j: int, start: int, level: Any, operands: Operands) -> Any:
    """`total` plus the cost of column `j` against the sample whose first channel is ``level = y[start]``."""
    x, y, channels, _ = operands
    width = width_of(channels)
    total = add_squared_difference(total, load(x, j * width), level)
    for channel in range(1, width):
        level = spread(y[np.uintp(start + channel)], x)  # unsigned: no test for a negative index
        total = add_squared_difference(total, load(x, j * width + channel), level)
    return total


@inlined
def _column(
    previous: Any, j: int, in_band: Any, rows: Any, operands: Operands, fence: Floats | None, top: int
) -> Any:
    """The cells in column `j` of the row above a strip, and of its four rows, a to d.

    `top` is the row of the fence for the cell in row a.
    """
    row, (starts, levels) = operands[3], rows
    corner, a, b, c, d = previous
    up = load(row, j)
    new_a = new_b = new_c = new_d = spread(np.inf, row)
    if in_band[0]:
        new_a = add_cost(minimum(minimum(corner, up), a), j, starts[0], levels[0], operands)
        new_a = add_row(new_a, fence, top)
    if in_band[1]:
        new_b = add_cost(minimum(minimum(a, new_a), b), j, starts[1], levels[1], operands)
        new_b = add_row(new_b, fence, top - 1)
    if in_band[2]:
        new_c = add_cost(minimum(minimum(b, new_b), c), j, starts[2], levels[2], operands)
        new_c = add_row(new_c, fence, top - 2)
    if in_band[3]:
        new_d = add_cost(minimum(minimum(c, new_c), d), j, starts[3], levels[3], operands)
        new_d = add_row(new_d, fence, top - 3)
    store(row, j, new_d)
    return up, new_a, new_b, new_c, new_d


@inlined
def _advance(
    cells: Any, j: int, stop: int, i: int, band: Band, operands: Operands, fence: Floats | None
) -> Any:
    """Take the strip that starts at row `i` through the columns from `j` up to `stop`."""
    x, y, channels, _ = operands
    _, m, low, high, late = band
    first, last = i + low, i + high  # in the top row's band; each later row's lies one column further on
    width = width_of(channels)
    a, b, c, d = i * width, min(i + 1, m - 1) * width, min(i + 2, m - 1) * width, min(i + 3, m - 1) * width
    rows = (a, b, c, d), (spread(y[a], x), spread(y[b], x), spread(y[c], x), spread(y[d], x))
    every = (True, True, True, True)
    if fence is not None:
        while j < stop:  # The lanes' bands differ by no more than their starts do.
            if first + late + 3 <= j <= last - late:
                cells = _column(cells, j, every, rows, operands, None, j)
            else:
                cells = _column(cells, j, every, rows, operands, fence, fence_row(j - i, m))
            j += 1
        return cells
    while j < min(first + 3, stop):  # The rows enter the band one by one,
        entered = (j <= last, first < j <= last + 1, j == first + 2, False)
        cells = _column(cells, j, entered, rows, operands, None, j)
        j += 1
    while j < min(last + 1, stop):  # run together,
        cells = _column(cells, j, every, rows, operands, None, j)
        j += 1
    while j < stop:  # and leave it one by one.
        cells = _column(cells, j, (False, j <= last + 1, j <= last + 2, True), rows, operands, None, j)
        j += 1
    return cells


@inlined
def sweep(band: Band, operands: Operands, fence: Floats | None, halt: Ints) -> Any:
    """The distance from each lane of `x` to `y`."""
    n, m, low, high, _ = band
    row = operands[3]
    wall = spread(np.inf, row)
    cells = (wall, wall, wall, wall, wall)
    for i in range(0, m, 4):
        if is_set(halt):
            break
        first, last = i + low, i + high
        if last < n:
            store(row, last, wall)  # the one cell above the top row that the strip before did not reach
        corner = load(row, first - 1) if first > 0 else wall if i else spread(0, row)
        cells = (corner, wall, wall, wall, wall)
        cells = _advance(cells, max(0, first), min(last + 4, n), i, band, operands, fence)
    return square_root(cells[1 + (m - 1) % 4])


@inlined
def pruned_sweep(band: Band, operands: Operands, fence: Floats | None, allowed: Floats, halt: Ints) -> Any:
    """As `sweep`, to the last bit, in each lane whose cheapest path stays within ``allowed[column]``.

    The other lanes get more than that. A cell over its allowance in every lane is on no such path, so each
    strip starts and stops with the cells that are still within it, and the table is abandoned when none is.
    """
    n, m, low, high, late = band
    row = operands[3]
    wall = spread(np.inf, row)
    cells = (wall, wall, wall, wall, wall)
    for j in range(high, n):
        store(row, j, wall)
    j, live_start, live_stop = 0, 0, late  # Outside these columns, the row above is over its allowance.
    for i in range(0, m, 4):
        if (i and live_start == live_stop) or is_set(halt):
            return wall
        j = start = max(live_start, i + low)
        corner = load(row, start - 1) if start > live_start else wall if i else spread(0, row)
        cells, end = (corner, wall, wall, wall, wall), min(i + high + 4, n)
        while j < end and (j == start or any_within(_least(cells), load(allowed, j - 1))):
            stop = min(max(j, live_stop) + 8, end)  # 8 columns usually hold all that a strip gains
            cells, j = _advance(cells, j, stop, i, band, operands, fence), stop
        live_start, live_stop = start, j
        while live_start < live_stop and not any_within(load(row, live_start), load(allowed, live_start)):
            live_start += 1
        while live_start < live_stop and not any_within(
            load(row, live_stop - 1), load(allowed, live_stop - 1)
        ):
            live_stop -= 1
    return square_root(cells[1 + (m - 1) % 4]) if j == n else wall


@inlined
def _least(cells: Any) -> Any:
    return minimum(minimum(minimum(cells[0], cells[1]), minimum(cells[2], cells[3])), cells[4])
