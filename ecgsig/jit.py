"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything but "nnan" and "ninf": kernels use NaN for missing values and infinity for borders.
FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache the machine code where a folder is writable."""
    return _compile(function, fastmath=FAST_MATH)


def exact_kernel(function: Function) -> Function:
    """A `kernel` whose arithmetic is done as written, for results that must agree to the last bit."""
    return _compile(function, fastmath=False)


def _compile(function: Function, *, fastmath: set[str] | bool) -> Function:
    options = {"nogil": True, "fastmath": fastmath, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found no writable folder
        return cast(Function, numba.njit(**options)(function))
