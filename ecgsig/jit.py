"""How every numba kernel is compiled."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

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
    dispatcher: Any = numba.njit(nogil=True, fastmath=fastmath, error_model="numpy")(function)
    with suppress(RuntimeError):  # numba found no writable folder
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


class _Cache(FunctionCache):
    """What ``cache=True`` installs, with two changes."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Cached code needs only numba's runtime. numba would import its whole compiler here, and scipy with
        # it, which takes a third of a second. It still does so when there is something to compile.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        # numba checks only the kernel's own source file, and an upgrade may change a file that it calls.
        return *super()._index_key(signature, codegen), __version__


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
