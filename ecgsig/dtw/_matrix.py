"""Distances between sets of series."""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import (
    Batch,
    SeriesSet,
    as_batch,
    as_radius,
    as_threads,
    flat,
    result_type,
    shared_channels,
    working_type,
)
from ecgsig.dtw._lanes import (
    Chosen,
    band_cells,
    gather,
    make_fence,
    make_room,
    open_band,
    vector_lanes,
    width_of,
)
from ecgsig.dtw._recurrence import sweep
from ecgsig.dtw._scale import exponents, is_ordinary, scaled
from ecgsig.dtw._tiles import Tile, cut, interruptibly, share
from ecgsig.jit import exact_kernel
from ecgsig.simd import get_lane, is_set, lanes, store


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
    numpy.ndarray
        ``(len(x), len(y))`` distances: float32 if both inputs are, and otherwise float64.

    Examples
    --------
    >>> from ecgsig import dtw
    >>> dtw.distance_matrix([[0, 5, 0, 0], [0, 3, 0]], [[0, 0, 5, 0]]).tolist()
    [[0.0], [2.0]]
    """
    first = as_batch(x, "x")
    second = first if y is None else as_batch(y, "y")
    dtype = result_type(first.values, second.values)
    found = distances(*prepare(first, second, "y"), as_radius(radius), as_threads(threads))
    return found.astype(dtype, order="C", copy=False)


def prepare(x: Batch, y: Batch, y_name: str) -> tuple[Batch, Batch, bool]:
    """Both sets, checked and in the working type, and whether they can do without scaling."""
    shared_channels(x.channels, y.channels)
    dtype = working_type(x.values, y.values, x.longest + y.longest)
    first = x.holding(flat(x.values, dtype))
    second = first if y is x else y.holding(flat(y.values, dtype))
    ordinary = is_ordinary(first.values, x.bounds) and is_ordinary(second.values, y.bounds)
    if not ordinary:  # Refuse NaN before any work is done.
        exponents(first.values, x.bounds, "x")
        exponents(second.values, y.bounds, y_name)
    return first, second, ordinary


def distances(x: Batch, y: Batch, ordinary: bool, radius: int, threads: int) -> Floats:
    """The matrix of two prepared sets."""
    if len(x.order) < min(len(y.order), lanes(x.values.itemsize)):  # The other set fills the lanes better.
        return distances(y, x, ordinary, radius, threads).T
    out = np.zeros((len(x.order), len(y.order)), x.values.dtype)
    if ordinary:
        _fill(x, y, y is x, radius, threads, out)
        return out
    x_powers, y_powers = exponents(x.values, x.bounds, "x"), exponents(y.values, y.bounds, "y")
    row_powers, column_powers = x_powers[x.order], y_powers[y.order]
    for power in np.union1d(x_powers, y_powers):  # A pair is scaled as the larger of its two series asks.
        first, second = (b.holding(flat(scaled(b.values, -power), out.dtype)) for b in (x, y))
        for rows, columns, mirror in (
            (row_powers == power, column_powers == power, y is x),
            (row_powers == power, column_powers < power, False),
            (row_powers < power, column_powers == power, False),
        ):
            if rows.any() and columns.any():
                chosen = first._replace(order=x.order[rows]), second._replace(order=y.order[columns])
                _fill(*chosen, mirror, radius, threads, out)
    return scaled(out, np.maximum.outer(x_powers, y_powers))


def _fill(x: Batch, y: Batch, mirror: bool, radius: int, threads: int, out: Floats) -> None:
    """Compute the rows and columns of `out` that are in the two orders."""
    count, pair_cells = vector_lanes(x.longest, out.dtype), band_cells(x, y, radius)
    channels = shared_channels(x.channels, y.channels)

    def fill(tile: Tile, halt: Ints) -> None:
        room, fence = make_room(2, x.longest, count, out.dtype), make_fence(x, y.longest, count)
        fill_tile(x[:3], y[:3], channels, radius, mirror, out, tile, room, fence, halt)

    rows, columns = len(x.order), len(y.order)
    cells = (rows + count - 1) // count * columns * pair_cells
    if threads == 1:
        interruptibly(cells, fill, (0, rows, 0, columns))
    else:
        tiles = cut(rows, columns, row_step=count, pair_cells=pair_cells, threads=threads)
        share(tiles, fill, threads=threads, cells=cells)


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
    fence: Floats | None,
    halt: Ints,
) -> None:
    """Write a tile's distances into `out`.

    With `mirror`, `xs` and `ys` are the same, and each pair is computed once and written twice.
    """
    x_order, (y, y_bounds, y_order) = xs[2], ys
    done, x_stop, y_start, y_stop = tile
    block, row = room[0], room[1]
    while done < x_stop and not is_set(halt):
        used, n, shortest = gather(xs, done, x_stop, channels, block, fence)
        for other in range(max(y_start, done + 1) if mirror else y_start, y_stop):
            q = y_order[other]
            series = y[y_bounds[q] : y_bounds[q + 1]]
            band = open_band(n, shortest, len(series) // width_of(channels), radius, row, fence)
            store(row, 0, sweep(band, (block, series, channels, row), fence, halt))
            for lane in range(min(used, other - done) if mirror else used):
                p = x_order[done + lane]
                out[p, q] = get_lane(row, 0, lane)
                if mirror:
                    out[q, p] = out[p, q]
        done += used
