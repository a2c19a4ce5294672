"""How every numba kernel is compiled."""

import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from ecgsig.version import __version__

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


def nan_free_kernel(function: Function) -> Function:
    """A `kernel` that meets no NaN, which lets a search for the largest or the least be vectorised."""
    return _compile(function, fastmath=FAST_MATH | {"nnan"})


def exact_kernel(function: Function) -> Function:
    """A `kernel` whose arithmetic is done as written, for results that must agree to the last bit."""
    return _compile(function, fastmath=False)


def _compile(function: Function, *, fastmath: set[str] | bool) -> Function:
    # numba checks only the kernel's own source file, and an upgrade may change a kernel or a constant that it
    # takes from another. Cache files are named after the function, so this gives each release its own.
    function.__qualname__ += "_" + re.sub(r"\W", "_", __version__)
    options: dict[str, Any] = {"nogil": True, "fastmath": fastmath, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found no writable folder
        return cast(Function, numba.njit(cache=False, **options)(function))


@kernel
def _nothing() -> None:
    pass


def start_without_blas() -> None:
    """Set numba up without its look for a BLAS, which imports scipy.linalg and is half of the work.

    No kernel needs one. This briefly hides that module from every thread, so it is for a command to call at
    its start, and never for the library.
    """
    if "scipy.linalg" not in sys.modules:
        sys.modules["scipy.linalg"] = cast(Any, None)
        try:
            _nothing()
        finally:
            del sys.modules["scipy.linalg"]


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
