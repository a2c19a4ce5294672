"""The nearest series of a set."""

from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import Batch, SeriesSet, as_batch, as_count, as_radius, as_threads, result_type
from ecgsig.dtw._lanes import band_cells, vector_lanes
from ecgsig.dtw._matrix import distances, prepare
from ecgsig.dtw._pruning import pruned_neighbours
from ecgsig.errors import InputError

MATRIX_DISTANCES = 2**21  # How many distances are held at once: 16 MB in float64.

# Short of any of these, computing every distance was measured to be about as fast as pruning.
MIN_VECTORS = 2  # of candidates
MIN_CANDIDATES_EACH = 12  # for each neighbour wanted
MIN_BAND = 5  # cells for each value of a series
MIN_QUERY_CELLS = 80_000  # for one query against all the candidates
MIN_CELLS = 2_000_000  # in all

MAX_PRUNED_NEIGHBOURS = 1024  # They are kept in order by insertion.


class Nearest(NamedTuple):
    """For each series, the numbers of its nearest candidates and the distances to them."""

    indices: Ints
    distances: Floats


def nearest(
    x: SeriesSet, templates: SeriesSet, *, radius: int | None = None, threads: int | None = 1
) -> Nearest:
    """The nearest of `templates` to each series of `x`, and the first of them in a tie.

    Parameters
    ----------
    x, templates, radius, threads
        As for `distance_matrix`.

    Returns
    -------
    Nearest
        The pair ``(indices, distances)``, each ``(len(x),)``.

    Examples
    --------
    >>> from ecgsig import dtw
    >>> dtw.nearest([[0, 0, 5, 0], [1, 1, 1, 1]], [[1, 1, 1, 3], [0, 5, 0, 0]])
    Nearest(indices=array([1, 0]), distances=array([0., 2.]))
    """
    found = _neighbours(x, templates, "templates", 1, radius, threads)
    return Nearest(found.indices[:, 0], found.distances[:, 0])


def k_nearest(
    x: SeriesSet, candidates: SeriesSet, k: int = 5, *, radius: int | None = None, threads: int | None = 1
) -> Nearest:
    """The `k` nearest of `candidates` to each series of `x`: the nearest first, and the earlier in a tie.

    The answer is that of sorting each row of `distance_matrix`, but most of that matrix is never computed.

    Parameters
    ----------
    x, candidates, radius, threads
        As for `distance_matrix`.
    k
        From 1 to the number of candidates.

    Returns
    -------
    Nearest
        The pair ``(indices, distances)``, each ``(len(x), k)``.

    Examples
    --------
    >>> from ecgsig import dtw
    >>> dtw.k_nearest([[0, 0, 5, 0]], [[1, 1, 1, 1], [0, 3, 0, 0], [0, 5, 0, 0]], k=2)
    Nearest(indices=array([[2, 1]]), distances=array([[0., 2.]]))
    """
    return _neighbours(x, candidates, "candidates", as_count(k, "k", least=1), radius, threads)


def _neighbours(
    x: SeriesSet, y: SeriesSet, y_name: str, k: int, radius: int | None, threads: int | None
) -> Nearest:
    queries, candidates = as_batch(x, "x"), as_batch(y, y_name)
    if k > len(candidates.order):
        raise InputError(f"k is {k}, but there are only {len(candidates.order)} {y_name}")
    dtype = result_type(queries.values, candidates.values)
    reach, threads = as_radius(radius), as_threads(threads)
    queries, candidates, ordinary = prepare(queries, candidates, y_name)
    if ordinary and _repays_pruning(queries, candidates, k, reach):
        indices, found = pruned_neighbours(queries, candidates, k, reach, threads)
    else:
        step = max(1, MATRIX_DISTANCES // len(candidates.order))
        parts = (queries.part(start, start + step) for start in range(0, len(queries.order), step))
        least = [_least(distances(part, candidates, ordinary, reach, threads), k) for part in parts]
        indices, found = map(np.concatenate, zip(*least, strict=True))
    return Nearest(indices, found.astype(dtype, copy=False))


def _repays_pruning(queries: Batch, candidates: Batch, k: int, radius: int) -> bool:
    count, cells = len(candidates.order), band_cells(queries, candidates, radius)
    return (
        count >= MIN_VECTORS * vector_lanes(candidates.longest, candidates.values.dtype)
        and count >= MIN_CANDIDATES_EACH * k
        and cells >= MIN_BAND * candidates.longest
        and cells * count >= MIN_QUERY_CELLS
        and cells * count * len(queries.order) >= MIN_CELLS
        and k <= MAX_PRUNED_NEIGHBOURS
    )


def _least(matrix: Floats, k: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's `k` least, in order, and the earlier column in a tie."""
    if k == 1:
        return matrix.argmin(axis=1, keepdims=True), matrix.min(axis=1, keepdims=True)
    last = np.partition(matrix, k - 1, axis=1)[:, k - 1, None]
    rows, columns = np.nonzero(matrix <= last)
    ranked = columns[np.lexsort((matrix[rows, columns], rows))]
    indices = ranked[np.searchsorted(rows, np.arange(len(matrix)))[:, None] + np.arange(k)]
    return indices, np.take_along_axis(matrix, indices, axis=1)
