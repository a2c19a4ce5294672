"""How every numba kernel is compiled."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from ecgsig import __version__

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything but "nnan" and "ninf": kernels use NaN for missing values and infinity for borders.
FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}

COMPILING = "Compiling for this processor; later runs start faster."
COMPILING_UNCACHED = (
    "Compiling for this processor; set NUMBA_CACHE_DIR to a writable folder to do so only once."
)


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache the machine code where a folder is writable."""
    return _compile(function, fastmath=FAST_MATH)


def exact_kernel(function: Function) -> Function:
    """A `kernel` whose arithmetic is done as written, for results that must agree to the last bit."""
    return _compile(function, fastmath=False)


def _compile(function: Function, *, fastmath: set[str] | bool) -> Function:
    options: dict[str, Any] = {"nogil": True, "fastmath": fastmath, "error_model": "numpy"}
    # numba names a cache file after the function and checks only that function's source file. With the
    # release in the name, an upgrade never runs code that was inlined from another file's old version.
    name = function.__qualname__
    function.__qualname__ = f"{name}-{__version__}"
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found no writable folder
        return cast(Function, numba.njit(**options)(function))
    finally:
        function.__qualname__ = name


def announce_compilation(say: Callable[[str], object]) -> AbstractContextManager[object]:
    """Within the ``with`` block, call `say` once with a notice if any thread has to compile a kernel.

    Kernels loaded from the cache do not count, nor do other packages' kernels.
    """
    return event.install_listener("numba:compile", _Announcer(say))


class _Announcer(event.Listener):
    def __init__(self, say: Callable[[str], object]) -> None:
        self._say = say
        self._said = False  # numba compiles under one lock, so this needs none

    def on_start(self, started: event.Event) -> None:
        dispatcher = started.data["dispatcher"]
        if not self._said and dispatcher.py_func.__module__.startswith("ecgsig."):
            self._said = True
            self._say(COMPILING if dispatcher.stats.cache_path else COMPILING_UNCACHED)

    def on_end(self, ended: event.Event) -> None:
        pass
