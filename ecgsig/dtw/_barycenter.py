"""The average of a set of series under DTW."""

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import (
    FLOAT64,
    Batch,
    SeriesSet,
    as_batch,
    as_count,
    as_radius,
    as_series,
    flat,
    result_type,
    shared_channels,
)
from ecgsig.dtw._lanes import (
    MAX_ROOM_BYTES,
    Chosen,
    gather,
    make_fence,
    make_room,
    open_band,
    vector_lanes,
    width_of,
)
from ecgsig.dtw._paths import band_width, choose_steps, make_steps, walk_back
from ecgsig.dtw._scale import exponents, is_ordinary, scaled
from ecgsig.dtw._tiles import interruptibly
from ecgsig.jit import exact_kernel
from ecgsig.simd import get_lane


def barycenter(
    series: SeriesSet, *, radius: int | None = None, initial: ArrayLike | None = None, iterations: int = 10
) -> Floats:
    """The average of a set of series, by DTW barycenter averaging (DBA).

    Each iteration aligns every series with the average, and replaces each of the average's samples by the
    mean of those aligned with it. That never raises the sum of squared distances, and leads to a local
    minimum.

    Parameters
    ----------
    series
        A set of series, as for `distance_matrix`.
    radius
        As for `distance`.
    initial
        The first average, which sets the result's length. By default it is the series of the median length
        that lies nearest to the plain mean of those.
    iterations
        The most iterations. They end sooner if the average stops changing.

    Returns
    -------
    numpy.ndarray
        ``(samples,)``, or ``(samples, channels)`` for several channels: float32 if `series` is, and otherwise
        float64.

    Examples
    --------
    >>> from ecgsig import dtw
    >>> dtw.barycenter([[0, 5, 0, 0, 0], [0, 0, 6, 0, 0], [0, 0, 0, 7, 0]])
    array([0., 6., 0., 0., 0.])
    """
    batch, reach = as_batch(series, "series"), as_radius(radius)
    iterations, dtype = as_count(iterations, "iterations", least=0), result_type(batch.values, batch.values)
    values = flat(batch.values, FLOAT64)
    power = 0 if is_ordinary(values, batch.bounds) else exponents(values, batch.bounds, "series").max()
    if initial is not None:
        initial, channels = as_series(initial, "initial")
        shared_channels(batch.channels, channels)
        initial = flat(initial, FLOAT64)
        power = max(power, exponents(initial, None, "initial")[0])
    batch = batch.holding(flat(scaled(values, -power), FLOAT64) if power else values)
    average = _most_central(batch) if initial is None else scaled(initial, -power)
    average = scaled(_refine(batch, average, reach, iterations), power).astype(dtype)
    return average if batch.channels == 1 else average.reshape(-1, batch.channels)


def _most_central(batch: Batch) -> Floats:
    sizes = np.diff(batch.bounds)
    size = sizes[batch.order[len(sizes) // 2]]
    alike = (batch.values[np.repeat(sizes == size, sizes)] if batch.ragged else batch.values).reshape(
        -1, size
    )
    offsets = alike - alike.mean(axis=0)
    return alike[np.einsum("ij,ij->i", offsets, offsets).argmin()]


def _refine(batch: Batch, average: Floats, radius: int, iterations: int) -> Floats:
    n, shortest, m = (size // batch.channels for size in (batch.longest, batch.shortest, len(average)))
    cells, count = m * band_width(n, shortest, m, radius), vector_lanes(batch.longest, FLOAT64)
    count = count if cells * count <= MAX_ROOM_BYTES else 1
    steps, paths = make_steps(n, shortest, m, radius, count), np.empty((n + m, count, 2), np.int64)
    room, fence = make_room(2, batch.longest, count, FLOAT64), make_fence(batch, len(average), count)
    channels, work = (
        shared_channels(batch.channels, batch.channels),
        len(batch.order) * cells * batch.channels,
    )
    for _ in range(iterations):
        previous, sums, counts = flat(average, FLOAT64), np.zeros((m, batch.channels)), np.zeros(m)
        interruptibly(
            work, _align, batch[:3], previous, channels, radius, room, fence, steps, paths, sums, counts
        )
        average = (sums / counts[:, None]).ravel()
        if np.array_equal(average, previous):
            break
    return average


@exact_kernel
def _align(
    xs: Chosen,
    average: Floats,
    channels: int | None,
    radius: int,
    room: Floats,
    fence: Floats | None,
    steps: Ints,
    paths: Ints,
    sums: Floats,
    counts: Floats,
    halt: Ints,
) -> None:
    """Add up and count the samples of `xs` that meet each sample of `average`."""
    block, row, width, done = room[0], room[1], width_of(channels), 0
    while done < len(xs[2]):
        used, n, shortest = gather(xs, done, len(xs[2]), channels, block, fence)
        band = open_band(n, shortest, len(counts), radius, row, fence)
        if not choose_steps(band, (block, average, channels, row), fence, steps, halt):
            return
        walk_back(steps, used, band, paths)
        for lane in range(used):
            for k in range(len(paths)):
                if paths[k, lane, 1] < 0:
                    break
                j, i = paths[k, lane, 0], np.uintp(paths[k, lane, 1])
                counts[i] += 1
                for channel in range(width):
                    sums[i, channel] += get_lane(block, j * width + channel, lane)
        done += used
