"""Tell the user why there is a wait when a kernel is compiled. Listening does not import numba."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

COMPILING = "Compiling for this processor; later runs start faster."
COMPILING_UNCACHED = (
    "Compiling for this processor; set NUMBA_CACHE_DIR to a writable folder to do so only once."
)

_listeners: list[Callable[[str], object]] = []


@contextmanager
def announce_compilation(say: Callable[[str], object]) -> Iterator[None]:
    """Within the ``with`` block, call `say` once with a notice if any thread has to compile a kernel.

    Kernels loaded from the cache do not count, nor do other packages' kernels.
    """
    _listeners.append(say)
    try:
        yield
    finally:
        with suppress(ValueError):  # It has been called.
            _listeners.remove(say)


def announce(*, is_cached: bool) -> None:
    while _listeners:  # numba compiles under one lock, so this needs none.
        _listeners.pop()(COMPILING if is_cached else COMPILING_UNCACHED)
