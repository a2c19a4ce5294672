"""How every numba kernel is compiled."""

import re
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event, sigutils
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

from ecgsig.compiling import announce
from ecgsig.version import __version__

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything but "nnan" and "ninf": kernels use NaN for missing values and infinity for borders.
FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache the machine code where a folder is writable."""
    return _compile(function, fastmath=FAST_MATH)


def nan_free_kernel(function: Function) -> Function:
    """A `kernel` that meets no NaN, which lets a search for the largest or the least be vectorised."""
    return _compile(function, fastmath=FAST_MATH | {"nnan"})


def exact_kernel(function: Function) -> Function:
    """A `kernel` whose arithmetic is done as written, for results that must agree to the last bit."""
    return _compile(function, fastmath=False)


def signatures_of(module: ModuleType) -> dict[str, list[str]]:
    """Of the module's own kernels that are ready to run, as text for `types_of`."""
    return {
        name: sorted(map(repr, x.signatures))
        for name, x in vars(module).items()
        if isinstance(x, Dispatcher) and x.py_func.__module__ == module.__name__ and x.signatures
    }


def types_of(signature: str) -> tuple[Any, ...]:
    return tuple(sigutils.normalize_signature(signature)[0])


def awaits_caching(dispatcher: Any, types: tuple[Any, ...]) -> bool:
    """Whether a kernel has a cache, and that lacks these types."""
    return bool(dispatcher.stats.cache_path) and not dispatcher._cache.load_overload(
        types, dispatcher.targetctx
    )


def _compile(function: Function, *, fastmath: set[str] | bool) -> Function:
    # numba checks only the kernel's own source file, and an upgrade may change a kernel or a constant that it
    # takes from another. Cache files are named after the function, so this gives each release its own.
    function.__qualname__ += "_" + re.sub(r"\W", "_", __version__)
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(fastmath=fastmath, **options)(function)
    with suppress(RuntimeError):  # numba found no writable folder
        dispatcher.enable_caching()
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


class _Cache(caching.FunctionCache):
    """Loads machine code without first setting up numba's compiler, which takes a third of a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return super().load_overload(sig, _RuntimeOnly(target_context))


class _RuntimeOnly:
    """A target context that gets ready only to run code."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def refresh(self) -> None:
        rtsys.initialize(self._context)


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        dispatcher = started.data["dispatcher"]
        if dispatcher.py_func.__module__.startswith("ecgsig."):
            announce(is_cached=bool(dispatcher.stats.cache_path))

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
