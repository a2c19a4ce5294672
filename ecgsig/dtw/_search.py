"""The places in a long series that look most like a query."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._inputs import FLOAT64, as_count, as_radius, as_series, as_threads, flat, shared_channels
from ecgsig.dtw._scale import exponents
from ecgsig.dtw._windows import make_query, window_distances
from ecgsig.errors import InputError
from ecgsig.jit import exact_kernel

FIRST_WINDOWS = 512  # Nothing prunes the first piece. Each later one is as long as all before it,
MOST_WINDOWS = 2**15  # up to this for each thread, which bounds the memory and keeps the limit fresh.
MOST_THREADS = 16
REGROWTH = 1.5  # Matches are chosen anew once the contenders have grown so much, or a large k would be slow.


class Matches(NamedTuple):
    """Where each matching window starts, and its distance from the query, the best first."""

    starts: Ints
    distances: Floats


def search(
    query: ArrayLike, series: ArrayLike, k: int = 1, *, radius: int | None = None, threads: int | None = 1
) -> Matches:
    """The `k` windows of `series` that are nearest to `query` in shape, and do not overlap.

    The query, and each window of its length, are brought to mean 0 and standard deviation 1, channel by
    channel. A constant one becomes zeros. The best window is taken first, then the best that shares no sample
    with it, and so on; the earlier wins a tie.

    Parameters
    ----------
    query
        ``(samples,)`` or ``(samples, channels)``.
    series
        The same, and at least as long. It is read in pieces, so it may be a `numpy.memmap`. A window that
        holds a NaN, infinite or masked value matches nothing.
    k
        The most matches to return.
    radius, threads
        As for `distance_matrix`.

    Returns
    -------
    Matches
        The pair ``(starts, distances)``, each of length `k`, or less when no window is left. Distances are
        float64.

    Examples
    --------
    >>> from ecgsig import dtw
    >>> starts, distances = dtw.search([0, 1, 0], [5, 5, 9, 5, 4, float("nan"), 1, 3, 2], k=2)
    >>> starts.tolist(), distances.round(2).tolist()
    ([1, 6], [0.0, 0.9])
    """
    (pattern, width), (signal, channels) = as_series(query, "query"), as_series(series, "series")
    shared_channels(width, channels)
    k, length = min(as_count(k, "k", least=1), len(signal)), len(pattern)
    reach, threads = as_radius(radius), as_threads(threads)
    if length < 2:
        raise InputError(
            f"the query has shape {pattern.shape}; it needs at least two samples, along its first axis"
        )
    if length > len(signal):
        raise InputError(
            f"the query has {length} samples, and the series only {len(signal)}; the query comes first"
        )
    exponents(flat(pattern, FLOAT64), None, "query")  # Refuses NaN.
    prepared = make_query(pattern, reach)
    limit, kept = math.inf, 0
    parts: list[Matches] = []
    for start, stop in _pieces(len(signal) - length + 1, MOST_WINDOWS * min(threads, MOST_THREADS)):
        found = window_distances(prepared, signal[start : stop + length - 1], limit, threads)
        near = np.flatnonzero(found < limit)
        parts.append(Matches(start + near, found[near]))
        if sum(len(part.starts) for part in parts) > REGROWTH * kept:
            best, contenders = _choose(parts, k, length)
            parts, kept = [contenders], len(contenders.starts)
            limit = float(best.distances[-1]) if len(best.starts) == k else math.inf
    return _choose(parts, k, length)[0]


def _pieces(windows: int, most: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < windows:
        stop = min(windows, start + min(max(start, FIRST_WINDOWS), most))
        yield start, stop
        start = stop


def _choose(parts: list[Matches], k: int, length: int) -> tuple[Matches, Matches]:
    """The matches so far; and, by rising start, the windows that may still become one.

    A later window may displace a match, which frees a window to displace the next, and so on. But none
    displaces two, so the k-th match never gets worse. Fewer than ``2 * length * k`` windows beat it.
    """
    starts, found = map(np.concatenate, zip(*parts, strict=True))
    ranked = np.argsort(found, kind="stable")
    best, seen = _take_apart(starts, ranked, length, k)
    kept = np.sort(ranked[:seen])
    return Matches(starts[best], found[best]), Matches(starts[kept], found[kept])


@exact_kernel
def _take_apart(starts: Ints, ranked: Ints, length: int, k: int) -> tuple[Ints, int]:
    """The first `k` of `ranked` that overlap none taken before, and how many of `ranked` that took."""
    blocked, taken = np.zeros(len(starts), np.bool_), np.empty(min(k, len(ranked)), np.int64)
    count = seen = 0
    while count < k and seen < len(ranked):
        window, seen = ranked[seen], seen + 1
        if not blocked[window]:
            taken[count], count = window, count + 1
            for other in range(max(0, window - length), min(len(starts), window + length)):
                blocked[other] |= abs(starts[other] - starts[window]) < length
    return taken[:count], seen
