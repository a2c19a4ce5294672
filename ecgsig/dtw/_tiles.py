"""Cut work into tiles, share them among threads, and stop them on Ctrl-C."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import numpy as np

from ecgsig.arrays import Ints

Tile = tuple[int, int, int, int]
"""Start and stop in the order of `x`, then in the order of `y`."""
Job = TypeVar("Job")
Result = TypeVar("Result")

MIN_TILE_CELLS = 4_000_000  # About 0.1 ms, which repays waking a thread.
MAX_DEAF_CELLS = 100_000_000  # About 0.2 s. A whole vector of cells takes about as long as one.
TILES_PER_THREAD = 16  # Columns are cut too when the rows alone would give fewer.
MAX_THREADS = 512  # For all callers together; more than any machine has cores.
WAKE_S = 0.1  # On Windows, Ctrl-C does not end a wait.

_NEVER = np.zeros(1, np.uint8)


def cut(rows: int, columns: int, *, row_step: int, pair_cells: int, threads: int) -> list[Tile]:
    """Tiles that cover the matrix, each a multiple of `row_step` rows high.

    They shrink towards the end, so that threads seldom need the GIL and yet finish together.
    """
    least = max(1, MIN_TILE_CELLS // (row_step * pair_cells))
    sweeps = columns * math.ceil(rows / row_step)
    width = min(columns, max(least, sweeps // (threads * TILES_PER_THREAD)))
    tiles, top = [], 0
    while top < rows:
        half_a_share = (rows - top) // (2 * threads * row_step)
        bottom = min(rows, top + row_step * max(1, least // width, half_a_share))
        tiles += [(top, bottom, left, min(left + width, columns)) for left in range(0, columns, width)]
        top = bottom
    return tiles


def interruptibly(cells: int, work: Callable[..., Result], *arguments: object) -> Result:
    """``work(*arguments, halt)``, of up to `cells` vectors of cells, which ends once ``halt[0]`` is set.

    Python cannot raise KeyboardInterrupt inside a kernel, so the main thread hands long work over and waits.
    """
    if cells <= MAX_DEAF_CELLS or threading.current_thread() is not threading.main_thread():
        return work(*arguments, _NEVER)
    halt = np.zeros(1, np.uint8)
    try:
        running = _pool(os.getpid()).submit(work, *arguments, halt)
        while wait([running], WAKE_S).not_done:
            pass
        return running.result()
    finally:
        halt[0] = 1


def share(jobs: Iterable[Job], do: Callable[[Job, Ints], None], *, threads: int, cells: int) -> None:
    """Call ``do(job, halt)`` on every job, from up to `threads` threads. `cells` is for all jobs together."""
    waiting = deque(jobs)

    def work(halt: Ints) -> None:
        try:
            while not halt[0]:
                try:
                    job = waiting.popleft()
                except IndexError:
                    return
                do(job, halt)
        finally:
            waiting.clear()  # After an error, the other threads stop too.

    def lead(halt: Ints) -> None:
        others = [_pool(os.getpid()).submit(work, halt) for _ in range(min(threads, len(waiting)) - 1)]
        work(halt)
        for other in others:
            if not other.cancel():
                other.result()

    interruptibly(cells, lead)


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Threads that start on demand and then stay, since starting one costs a tenth of a 3 ms matrix.

    A forked child inherits no threads, so each process has its own pool.
    """
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="ecgsig-dtw")
