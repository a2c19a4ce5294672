"""Find nearest neighbours without computing most distances.

Every pair first gets a lower bound. A query then meets its candidates a vector at a time, the most promising
first, and skips those whose bound is over the distance of its k-th neighbour so far. That distance also
prunes each table.
"""

import math

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._bounds import Margin, add_excess, allow, envelop, envelopes, rounding_margin, squared_limit
from ecgsig.dtw._inputs import Batch, shared_channels
from ecgsig.dtw._lanes import (
    Chosen,
    band_cells,
    gather,
    inlined,
    make_fence,
    make_room,
    open_band,
    vector_lanes,
    width_of,
)
from ecgsig.dtw._recurrence import pruned_sweep
from ecgsig.dtw._tiles import share
from ecgsig.jit import exact_kernel
from ecgsig.simd import get_lane, greater, is_set, load, spread, store

QUERIES_AT_ONCE = 128  # They share the cost of each candidate's envelope.
MIN_SHARING = 3  # Fewer do better without it.
CANDIDATES_AT_ONCE = 8192  # Bounds and their order then take 16 MB a thread.
PROMISING = 30  # So many candidates, and two more for each neighbour, go first. A full sort costs more.

Best = tuple[Ints, Floats]
"""``(queries, k)`` candidates' numbers and their distances, the nearest first."""


def pruned_neighbours(queries: Batch, candidates: Batch, k: int, radius: int, threads: int) -> Best:
    """The `k` nearest candidates to each query, for prepared sets that need no scaling."""
    rows, columns, dtype = len(queries.order), len(candidates.order), candidates.values.dtype
    indices, found = np.zeros((rows, k), np.int64), np.full((rows, k), np.inf, dtype)
    step = min(QUERIES_AT_ONCE, math.ceil(rows / threads))

    def find(start: int, halt: Ints) -> None:
        best = indices[start : start + step], found[start : start + step]
        _find(queries.part(start, start + step), candidates, radius, best, halt)

    cells = rows * columns * band_cells(queries, candidates, radius)
    share(range(0, rows, step), find, threads=threads, cells=cells)
    return indices, found


def _find(queries: Batch, candidates: Batch, radius: int, best: Best, halt: Ints) -> None:
    size, dtype = candidates.longest, candidates.values.dtype
    count, channels = vector_lanes(size, dtype), shared_channels(queries.channels, candidates.channels)
    room, fence = make_room(3, size, count, dtype), make_fence(candidates, queries.longest, count)
    margin = rounding_margin(size + queries.longest, dtype)
    bounded = size == candidates.shortest == queries.shortest == queries.longest
    envelope = envelopes(queries.values, size, queries.channels, radius) if bounded else None
    parts = math.ceil(len(candidates.order) / CANDIDATES_AT_ONCE)
    for part in range(parts):  # Each part is spread over the whole set, so the first already finds near ones.
        if halt[0]:
            return
        order = candidates.order[part::parts].copy()
        xs, shape = (candidates.values, candidates.bounds, order), (len(queries.order), len(order))
        bounds = np.zeros(shape, dtype)
        if envelope is None:
            ranks = np.tile(np.arange(len(order)), (len(bounds), 1))
        else:
            _bound(xs, queries.values, envelope, channels, radius, room, bounds, halt)
            ranks = bounds.argpartition(min(PROMISING + 2 * best[0].shape[1], len(order)) - 1, axis=1)
        _visit(xs, queries[:3], (bounds, ranks), envelope, channels, radius, margin, room, fence, best, halt)


@exact_kernel
def _bound(
    xs: Chosen,
    y: Floats,
    envelope: tuple[Floats, Floats],
    channels: int | None,
    radius: int,
    room: Floats,
    bounds: Floats,
    halt: Ints,
) -> None:
    """Fill ``(queries, candidates)`` `bounds` with Keogh's bound, whichever way round is greater."""
    block, lower, upper, done = room[0], room[1], room[2], 0
    (y_lower, y_upper), size, result = envelope, len(block), np.empty_like(room[0, :1])
    both_ways = len(bounds) >= MIN_SHARING
    while done < len(xs[2]) and not is_set(halt):
        used = gather(xs, done, len(xs[2]), channels, block, None)[0]
        if both_ways:
            envelop(block, size, width_of(channels), radius, lower, upper)
        for query in range(len(bounds)):
            one_way = other_way = spread(0, block)
            for k in range(size):
                at = np.uintp(query * size + k)
                least, most = spread(y_lower[at], block), spread(y_upper[at], block)
                one_way = add_excess(one_way, load(block, k), least, most)
                if both_ways:
                    other_way = add_excess(other_way, spread(y[at], block), load(lower, k), load(upper, k))
            store(result, 0, greater(one_way, other_way))
            for lane in range(used):
                bounds[query, np.uintp(done + lane)] = get_lane(result, 0, lane)
        done += used


@exact_kernel
def _visit(
    xs: Chosen,
    ys: Chosen,
    ranked: tuple[Floats, Ints],
    envelope: tuple[Floats, Floats] | None,
    channels: int | None,
    radius: int,
    margin: Margin,
    room: Floats,
    fence: Floats | None,
    best: Best,
    halt: Ints,
) -> None:
    """Improve each query's `best` from the candidates, which `ranked` gives bounds and an order."""
    (y, y_bounds, _), (bounds, ranks), block, row, allowed = ys, ranked, room[0], room[1], room[2]
    chosen = np.empty(block.size // len(block), np.int64)
    for query in range(len(bounds)):
        start, stop, done = y_bounds[query], y_bounds[query + 1], 0
        series, indices, found = y[start:stop], best[0][query], best[1][query]
        while not is_set(halt):
            limit, used = squared_limit(found[-1], margin), 0
            while used < len(chosen) and done < ranks.shape[1]:
                rank = np.uintp(ranks[query, done])
                chosen[used] = xs[2][rank]
                used, done = used + (bounds[query, rank] <= limit), done + 1
            if not used:
                break
            taken, n, shortest = gather((xs[0], xs[1], chosen), 0, used, channels, block, fence)
            done -= used - taken  # Only ragged sets leave some, and those have no bounds to skip others by.
            if envelope is None:
                for j in range(n):
                    store(allowed, j, spread(limit, block))
            else:
                allow(block, channels, envelope[0][start:stop], envelope[1][start:stop], limit, allowed)
            band = open_band(n, shortest, len(series) // width_of(channels), radius, row, fence)
            store(row, 0, pruned_sweep(band, (block, series, channels, row), fence, allowed, halt))
            for lane in range(taken):
                _insert(chosen[lane], get_lane(row, 0, lane), indices, found)


@inlined
def _insert(index: int, distance: float, indices: Ints, found: Floats) -> None:
    """Give a candidate its place, if it has one, and move the further ones down."""
    place = len(found)
    while place and (
        distance < found[place - 1] or (distance == found[place - 1] and index < indices[place - 1])
    ):
        if place < len(found):
            indices[place], found[place] = indices[place - 1], found[place - 1]
        place -= 1
        indices[place], found[place] = index, distance
