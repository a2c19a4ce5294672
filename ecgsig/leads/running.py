"""Statistics over sliding windows."""

import math

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.jit import kernel
from ecgsig.simd import lanes

_NARROW, _WIDE = 16, 2 * lanes(4)  # Longer windows are filled up to what the vectorised loop takes at once.
_FEW_ROWS = 6  # Up to this many, a loop in Python is faster than the calls of numpy that would replace it.


def running_quantile(values: Floats, before: int, after: int, quantile: float = 0.5) -> Floats:
    """The quantile of ``values[i - before : i + after + 1]`` along the last axis, ignoring NaN."""
    out, rows = np.empty(values.shape, np.float32), np.asarray(values, np.float32).ravel()
    width = min(before + after + 1, length := values.shape[-1] or 1)
    room = np.empty((2, width + (width > _NARROW) * (-width % _WIDE) + 2), np.float32)
    _quantiles(rows, length, before, after, quantile, room, out.ravel())
    return out


def running_mean(values: Floats | Mask, before: int, after: int) -> Floats:
    """The mean of ``values[i - before : i + after + 1]`` along the last axis, ignoring NaN."""
    out, rows = np.empty(values.shape, np.float32), np.asarray(values, np.float32).ravel()
    length = values.shape[-1] or 1
    _means(rows, length, before, after, np.zeros((2, before + length + after + 1)), out.ravel())
    return out


def median_among(values: Floats, chosen: Mask, reach: int) -> Floats:
    """Along the last axis, the median of the latest ``chosen`` value and ``reach`` more to each side."""
    medians = running_quantile(values.compress(chosen, axis=-1), reach, reach)
    return medians.take(np.add.accumulate(chosen.astype(np.intp)) - 1, axis=-1, mode="clip")


def median(values: Floats) -> Floats:
    """The median along the last axis, which is kept with length one. NaN is ignored without a warning."""
    ordered, count = values.copy(), values.shape[-1]
    ordered.sort()
    out, rows = np.empty((*values.shape[:-1], 1), values.dtype), ordered.reshape(-1, count)
    if len(rows) > _FEW_ROWS and not np.count_nonzero(np.isnan(rows[:, -1])):
        return np.divide(ordered[..., (count - 1) // 2, None] + ordered[..., count // 2, None], 2, out=out)
    for i in range(len(rows)):
        known = int(rows[i].searchsorted(rows[i, -1])) if math.isnan(rows.item(i, -1)) else count
        out.flat[i] = (rows.item(i, (known - 1) // 2) + rows.item(i, known // 2)) / 2
    return out


def shifted(values: Floats, by: int) -> Floats:
    """``values[i + by]`` along the last axis, NaN beyond the ends."""
    out = np.empty(values.shape, np.float32)
    out.fill(np.nan)
    if by > 0:
        out[..., :-by] = values[..., by:]
    else:
        out[..., -by:] = values[..., : by or None]
    return out


def at_times(by_second: Floats, times_s: Floats) -> Floats:
    """A value for each second, interpolated between their middles."""
    return np.interp(times_s, np.arange(len(by_second)) + 0.5, by_second).astype(np.float32)


def filled(values: Floats, fill: float = 0.0) -> Floats:
    """With ``fill`` in place of NaN, at a tenth of the cost of a call to `numpy.nan_to_num`."""
    out = values.copy()
    out[np.isnan(out)] = fill
    return out


@kernel
def _quantiles(
    rows: Floats, length: int, before: int, after: int, quantile: float, room: Floats, out: Floats
) -> None:
    """Keeps the window in order between infinities. A step drops one value and adds one, with no branch."""
    top, missing = np.float32(np.inf), np.float32(np.nan)
    for start in range(0, len(rows), length):
        row, found, count, now, reach = rows[start:], out[start:], 0, np.uint64(0), min(after, length)
        for at in range(room.shape[1]):
            room[0, at] = room[1, at] = top if at else -top
        for i in range(-reach, length):
            entering = row[i + reach] if i + reach < length else missing
            leaving = row[i - before - 1] if i > before else missing
            count += np.isnan(leaving) - np.int64(np.isnan(entering))
            entering, leaving = entering if entering < top else top, leaving if leaving < top else top
            old, now = now, np.uint64(1) - now
            for at in range(room.shape[1] - 2):
                lower, here, higher = room[old, at], room[old, at + 1], room[old, at + 2]
                lower, here = lower if lower < leaving else here, here if here < leaving else higher
                here = here if here < entering else entering
                room[now, at + 1] = lower if lower > here else here
            if i >= 0:
                rank = quantile * (count - 1) if count else 0.0
                low, high = room[now, int(rank) + 1], room[now, min(int(rank) + 2, count)]
                found[i] = low + (rank - int(rank)) * (high - low) if count else missing


@kernel
def _means(rows: Floats, length: int, before: int, after: int, room: Floats, out: Floats) -> None:
    """Differences of cumulative sums, which are held level beyond the ends."""
    sums, counts, width = room[0], room[1], before + after + 1
    for start in range(0, len(rows), length):
        total, count = 0.0, 0
        for i in range(length):
            value, to = rows[np.uint64(start + i)], np.uint64(before + 1 + i)
            total, count = total + (value if abs(value) < np.inf else 0), count + (abs(value) < np.inf)
            sums[to], counts[to] = total, count
        for i in range(before + 1 + length, len(sums)):
            sums[np.uint64(i)], counts[np.uint64(i)] = total, count
        for i in range(length):
            stop = np.uint64(i + width)
            out[np.uint64(start + i)] = np.float32(sums[stop] - sums[i]) / np.float32(
                counts[stop] - counts[i]
            )
