"""Warping paths: note how each cell is best reached, then walk back from the last."""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._lanes import Band, fence_row, inlined, width_of
from ecgsig.dtw._recurrence import Operands, add_cost
from ecgsig.errors import InputError
from ecgsig.simd import add_row, if_less, is_set, load, minimum, spread, store, store_bytes

MAX_PATH_CELLS = 2_000_000_000  # A path takes one byte for each cell of the band.
_BOTH, _X_ONLY, _Y_ONLY = range(3)  # Which series advanced to reach a cell; ties go to the earlier name.


def band_width(longest: int, shortest: int, m: int, radius: int) -> int:
    """The most cells in a row of the band that lanes of those lengths share against `m` samples."""
    return min(longest, 2 * radius + 1 + max(longest, m) - min(shortest, m))


def make_steps(longest: int, shortest: int, m: int, radius: int, count: int) -> Ints:
    """``(rows, cells, lanes)`` room for the steps. Each row starts where its band does."""
    width = band_width(longest, shortest, m, radius)
    if m * width > MAX_PATH_CELLS:
        raise InputError(
            f"a path between series of {longest} and {m} samples needs {m * width / 1e9:.1f} GB, over the "
            f"limit of {MAX_PATH_CELLS / 1e9:g} GB; pass a smaller radius or shorter series"
        )
    return np.empty((m, width, count), np.uint8)


@inlined
def choose_steps(band: Band, operands: Operands, fence: Floats | None, steps: Ints, halt: Ints) -> bool:
    """Fill `steps` for each lane of `x` against `y`. False if halted."""
    n, m, low, high, _ = band
    x, y, channels, row = operands
    wall = spread(np.inf, row)
    for i in range(m):
        if is_set(halt):
            return False
        if i + high < n:
            store(row, i + high, wall)  # the one cell that the row before did not reach
        first, start = max(0, i + low), i * width_of(channels)
        corner = load(row, first - 1) if first else wall if i else spread(0, row)
        left, level, offset = wall, spread(y[start], x), i * steps.shape[1] - first
        for j in range(first, min(n, i + high + 1)):
            up = load(row, j)
            step = if_less(left, corner, spread(_X_ONLY, row), spread(_BOTH, row))
            store_bytes(steps, offset + j, if_less(up, minimum(corner, left), spread(_Y_ONLY, row), step))
            left = add_cost(minimum(minimum(corner, up), left), j, start, level, operands)
            left, corner = add_row(left, fence, fence_row(j - i, m)), up
            store(row, j, left)
    return True


@inlined
def walk_back(steps: Ints, used: int, band: Band, paths: Ints) -> None:
    """Write `used` lanes' paths, from the last cell to row -1, as ``(cells, lanes, 2)`` column and row.

    Each step waits for the one before, so the lanes take turns.
    """
    n, m, low, _, _ = band
    for lane in range(used):
        paths[0, lane, 0], paths[0, lane, 1] = n - 1, m - 1
    for k in range(n + m - 1):
        walking = False
        for lane in range(used):
            j, i = paths[k, lane, 0], paths[k, lane, 1]
            if i >= 0:
                step = steps[np.uintp(i), np.uintp(j - max(0, i + low)), lane]
                i, j, walking = i - (step != _X_ONLY), j - (step != _Y_ONLY), True
            paths[k + 1, lane, 0], paths[k + 1, lane, 1] = j, i
        if not walking:
            return
