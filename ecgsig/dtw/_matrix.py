"""Distances between sets of series."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import (
    Batch,
    SeriesSet,
    as_batch,
    as_count,
    as_radius,
    flat,
    result_type,
    shared_channels,
    working_type,
)
from ecgsig.dtw._kernels import fill_tile
from ecgsig.dtw._scale import exponents, is_ordinary, scaled
from ecgsig.dtw._simd import lanes
from ecgsig.dtw._tiles import cut, make_room, share, vector_lanes

NEAREST_DISTANCES = 2**23  # How many distances `nearest` holds at once: 64 MB in float64.


class Nearest(NamedTuple):
    """For each series, the number of its nearest template and the distance to it."""

    indices: Ints
    distances: Floats


def distance_matrix(
    x: SeriesSet, y: SeriesSet | None = None, *, radius: int | None = None, threads: int | None = 1
) -> Floats:
    """The `distance` from each series of `x` to each series of `y`.

    Parameters
    ----------
    x, y
        ``(series, samples)``, ``(series, samples, channels)``, or a list of series of different lengths.
        Without `y`, `x` is compared with itself, at half the work.
    radius
        As for `distance`.
    threads
        The most threads to use; None means one for each core. The result does not depend on it.

    Returns
    -------
    ``(len(x), len(y))`` distances: float32 if both inputs are, and otherwise float64.
    """
    first = as_batch(x, "x")
    second = first if y is None else as_batch(y, "y")
    dtype = result_type(first.values, second.values)
    found = _distances(*_prepare(first, second, "y"), as_radius(radius), _as_threads(threads))
    return found.astype(dtype, order="C", copy=False)


def nearest(
    x: SeriesSet, templates: SeriesSet, *, radius: int | None = None, threads: int | None = 1
) -> Nearest:
    """The nearest of `templates` to each series of `x`, and the first of them in a tie.

    The arguments are those of `distance_matrix`. The whole matrix is never held in memory.
    """
    first, second = as_batch(x, "x"), as_batch(templates, "templates")
    result = Nearest(
        np.empty(first.size, np.int64), np.empty(first.size, result_type(first.values, second.values))
    )
    first, second, ordinary = _prepare(first, second, "templates")
    step = max(lanes(first.values.itemsize), NEAREST_DISTANCES // second.size)
    for start in range(0, first.size, step):
        part = first.part(start, start + step)
        found = _distances(part, second, ordinary, as_radius(radius), _as_threads(threads))
        result.indices[start : start + step] = found.argmin(axis=1)
        result.distances[start : start + step] = found.min(axis=1)
    return result


def _as_threads(threads: int | None) -> int:
    if threads is not None:
        return as_count(threads, "threads", least=1)
    from loky import cpu_count  # It honours affinity and container quotas, but is slow to import.

    return cpu_count()


def _prepare(x: Batch, y: Batch, y_name: str) -> tuple[Batch, Batch, bool]:
    """Both sets, checked and in the working type, and whether they can do without scaling."""
    shared_channels(x.channels, y.channels)
    dtype = working_type(x.values, y.values, x.longest + y.longest)
    first = Batch(flat(x.values, dtype), *x[1:])
    second = first if y is x else Batch(flat(y.values, dtype), *y[1:])
    ordinary = is_ordinary(first.values, x.bounds) and is_ordinary(second.values, y.bounds)
    if not ordinary:  # Refuse NaN before any work is done.
        exponents(first.values, x.bounds, "x")
        exponents(second.values, y.bounds, y_name)
    return first, second, ordinary


def _distances(x: Batch, y: Batch, ordinary: bool, radius: int, threads: int) -> Floats:
    if x.size < min(y.size, lanes(x.values.itemsize)):  # The other set fills the lanes better.
        return _distances(y, x, ordinary, radius, threads).T
    out = np.zeros((x.size, y.size), x.values.dtype)
    rows, columns = x.by_length(), y.by_length()
    fill = partial(_fill, radius=radius, threads=threads, out=out)
    if ordinary:
        fill(x, rows, y, columns, mirror=y is x)
        return out
    x_powers, y_powers = exponents(x.values, x.bounds, "x"), exponents(y.values, y.bounds, "y")
    row_powers, column_powers = x_powers[rows], y_powers[columns]
    for power in np.union1d(x_powers, y_powers):  # A pair is scaled as the larger of its two series asks.
        first, second = (b._replace(values=flat(scaled(b.values, -power), out.dtype)) for b in (x, y))
        at_rows, at_columns = rows[row_powers == power], columns[column_powers == power]
        fill(first, at_rows, second, at_columns, mirror=y is x)
        fill(first, at_rows, second, columns[column_powers < power], mirror=False)
        fill(first, rows[row_powers < power], second, at_columns, mirror=False)
    return scaled(out, np.maximum.outer(x_powers, y_powers))


def _fill(
    x: Batch, rows: Ints, y: Batch, columns: Ints, *, mirror: bool, radius: int, threads: int, out: Floats
) -> None:
    """Compute the given rows and columns of `out`."""
    if not len(rows) or not len(columns):
        return
    n, m = x.longest // x.channels, y.longest // y.channels
    pair_cells = min(n * m, max(n, m) * (2 * radius + 1 + abs(n - m))) * x.channels
    row_step = vector_lanes(x.longest, out.dtype)
    tiles = cut(len(rows), len(columns), row_step=row_step, pair_cells=pair_cells, threads=threads)
    xs, ys = (x.values, x.bounds, rows), (y.values, y.bounds, columns)
    fill = partial(fill_tile, xs, ys, shared_channels(x.channels, y.channels), radius, mirror, out)
    share(tiles, fill, partial(make_room, x.longest, out.dtype), threads)
