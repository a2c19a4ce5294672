"""Statistics over sliding windows."""

import numpy as np

from ecgsig.arrays import Floats, Mask
from ecgsig.jit import kernel


def running_quantile(values: Floats, before: int, after: int, quantile: float = 0.5) -> Floats:
    """The quantile of ``values[i - before : i + after + 1]`` along the last axis, ignoring NaN."""
    rows = np.ascontiguousarray(values, np.float32).reshape(-1, max(values.shape[-1], 1))
    out = np.empty_like(rows)
    _quantiles(rows, before, after, quantile, out)
    return out.reshape(values.shape)


def running_mean(values: Floats | Mask, before: int, after: int) -> Floats:
    """The mean of ``values[i - before : i + after + 1]`` along the last axis, ignoring NaN."""
    rows = np.ascontiguousarray(values, np.float32).reshape(-1, max(values.shape[-1], 1))
    out = np.empty_like(rows)
    _means(rows, before, after, out)
    return out.reshape(values.shape)


def median(values: Floats) -> Floats:
    """The median along the last axis, which is kept with length one. NaN is ignored without a warning."""
    ordered = np.sort(values, axis=-1)
    count = np.count_nonzero(ordered == ordered, axis=-1, keepdims=True)
    middle = np.concatenate((np.maximum(count - 1, 0) // 2, count // 2), axis=-1)
    return np.take_along_axis(ordered, middle, axis=-1).mean(axis=-1, keepdims=True)


def shifted(values: Floats, by: int) -> Floats:
    """``values[i + by]`` along the last axis, NaN beyond the ends."""
    out = np.full(values.shape, np.nan, np.float32)
    if by > 0:
        out[..., :-by] = values[..., by:]
    else:
        out[..., -by:] = values[..., : by or None]
    return out


@kernel
def _quantiles(rows: Floats, before: int, after: int, quantile: float, out: Floats) -> None:
    length = rows.shape[1]
    ordered = np.empty(before + after + 2, np.float32)
    for row in range(len(rows)):
        count = 0
        for i in range(-after, length):
            if i + after < length and not np.isnan(rows[row, i + after]):
                entering, at = rows[row, i + after], count
                while at > 0 and ordered[at - 1] > entering:
                    ordered[at] = ordered[at - 1]
                    at -= 1
                ordered[at] = entering
                count += 1
            if i > before and not np.isnan(rows[row, i - before - 1]):
                leaving = rows[row, i - before - 1]
                count -= 1
                for at in range(count):
                    ordered[at] = ordered[at] if ordered[at] < leaving else ordered[at + 1]
            if i >= 0 and count == 0:
                out[row, i] = np.nan
            elif i >= 0:
                rank = quantile * (count - 1)
                low, high = ordered[int(rank)], ordered[min(int(rank) + 1, count - 1)]
                out[row, i] = low + (rank - int(rank)) * (high - low)


@kernel
def _means(rows: Floats, before: int, after: int, out: Floats) -> None:
    length = rows.shape[1]
    for row in range(len(rows)):
        total, count = 0.0, 0
        for i in range(-after, length):
            if i + after < length and np.isfinite(rows[row, i + after]):
                total += rows[row, i + after]
                count += 1
            if i > before and np.isfinite(rows[row, i - before - 1]):
                total -= rows[row, i - before - 1]
                count -= 1
            if i >= 0:
                out[row, i] = total / count if count else np.nan
