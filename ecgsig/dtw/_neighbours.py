"""The nearest series of a set."""

from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import SeriesSet, as_batch, as_radius, as_threads, result_type
from ecgsig.dtw._matrix import distances, prepare
from ecgsig.dtw._simd import lanes

NEAREST_DISTANCES = 2**23  # How many distances `nearest` holds at once: 64 MB in float64.


class Nearest(NamedTuple):
    """For each series, the number of its nearest template and the distance to it."""

    indices: Ints
    distances: Floats


def nearest(
    x: SeriesSet, templates: SeriesSet, *, radius: int | None = None, threads: int | None = 1
) -> Nearest:
    """The nearest of `templates` to each series of `x`, and the first of them in a tie.

    The arguments are those of `distance_matrix`. The whole matrix is never held in memory.
    """
    first, second = as_batch(x, "x"), as_batch(templates, "templates")
    result = Nearest(
        np.empty(len(first.order), np.int64),
        np.empty(len(first.order), result_type(first.values, second.values)),
    )
    first, second, ordinary = prepare(first, second, "templates")
    step = max(lanes(first.values.itemsize), NEAREST_DISTANCES // len(second.order))
    for start in range(0, len(first.order), step):
        part = first.part(start, start + step)
        found = distances(part, second, ordinary, as_radius(radius), as_threads(threads))
        result.indices[start : start + step] = found.argmin(axis=1)
        result.distances[start : start + step] = found.min(axis=1)
    return result
