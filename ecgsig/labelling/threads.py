"""Sharing the pieces of one long record among threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from numbers import Integral
from typing import TypeVar

from ecgsig.errors import InputError

MOST_THREADS = 8
"""Each holds a piece in memory, and beyond this many they wait for the one that reads."""

Item = TypeVar("Item")
Done = TypeVar("Done")


def check_threads(threads: int) -> None:
    if not (isinstance(threads, Integral) and threads >= 1):
        raise InputError(f"threads must be a whole number, at least 1, not {threads!r}")


def in_order(work: Callable[[Item], Done], items: Iterable[Item], threads: int) -> Iterator[Done]:
    """``map(work, items)``, with a few items in work at once. Only the calling thread draws ``items``."""
    threads = min(threads, MOST_THREADS)
    if threads == 1:
        yield from map(work, items)
        return
    pool, waiting = ThreadPoolExecutor(threads), deque[Future[Done]]()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
