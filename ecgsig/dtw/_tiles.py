"""Cut a distance matrix into tiles and share them among threads."""

import math
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.dtw._kernels import Tile
from ecgsig.dtw._simd import lanes

MIN_TILE_CELLS = 4_000_000  # About 0.1 ms, which repays waking a thread.
MAX_TILE_CELLS = 2_000_000_000  # Python sees Ctrl-C only between tiles.
TILES_PER_THREAD = 16  # Columns are cut too when the rows alone would give fewer.
MAX_THREADS = 512  # For all callers together; more than any machine has cores.
MAX_ROOM_BYTES = 2**26  # Past this, series are taken one at a time, so that memory stays near the input's.
CACHE_LINE = 64  # bytes; a vector that straddles two lines costs two accesses


def cut(rows: int, columns: int, *, row_step: int, pair_cells: int, threads: int) -> list[Tile]:
    """Tiles that cover the matrix, each a multiple of `row_step` rows high.

    They shrink towards the end, so that threads seldom need the GIL and yet finish together.
    """
    least, most = (max(1, cells // (row_step * pair_cells)) for cells in (MIN_TILE_CELLS, MAX_TILE_CELLS))
    if threads == 1:
        least = most
    sweeps = columns * math.ceil(rows / row_step)
    width = min(columns, most, max(least, sweeps // (threads * TILES_PER_THREAD)))
    tiles, top = [], 0
    while top < rows:
        half_a_share = (rows - top) // (2 * threads * row_step)
        bottom = min(rows, top + row_step * min(max(1, least // width, half_a_share), most // width))
        tiles += [(top, bottom, left, min(left + width, columns)) for left in range(0, columns, width)]
        top = bottom
    return tiles


def vector_lanes(longest: int, dtype: np.dtype[Any]) -> int:
    """How many series of up to `longest` values are worked on together."""
    count = lanes(dtype.itemsize)
    return count if 2 * longest * count * dtype.itemsize <= MAX_ROOM_BYTES else 1


def make_room(longest: int, dtype: np.dtype[Any]) -> Floats:
    """One thread's working vectors, starting on a cache line."""
    count = vector_lanes(longest, dtype)
    size = 2 * longest * count
    room = np.zeros(size + CACHE_LINE, dtype)
    skip = -room.ctypes.data % CACHE_LINE // dtype.itemsize
    return room[skip : skip + size].reshape((-1, count) if count > 1 else -1)


def share(
    tiles: list[Tile], fill: Callable[[Tile, Floats], None], room: Callable[[], Floats], threads: int
) -> None:
    """Call `fill` on every tile, from up to `threads` threads, this one included, each with a `room`."""
    waiting = deque(tiles)

    def work() -> None:
        own = room()
        try:
            while True:
                try:
                    tile = waiting.popleft()
                except IndexError:
                    return
                fill(tile, own)
        finally:
            waiting.clear()  # After an error or Ctrl-C, the other threads stop too.

    others = [_pool(os.getpid()).submit(work) for _ in range(min(threads, len(tiles)) - 1)]
    work()
    for other in others:
        if not other.cancel():
            other.result()


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Threads that start on demand and then stay, since starting one costs a tenth of a 3 ms matrix.

    A forked child inherits no threads, so each process has its own pool.
    """
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="ecgsig-dtw")
