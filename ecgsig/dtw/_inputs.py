"""Check the caller's arguments and lay series out for the kernels."""

import operator
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Ints
from ecgsig.errors import InputError

SeriesSet: TypeAlias = ArrayLike | Sequence[ArrayLike]

NO_BAND = 2**60  # Wider than any series, and safe to add a length to.
# Each addition along a path can lose 2**-24 of a float32 sum, so up to here a distance is right to 1e-4.
MAX_FLOAT32_TERMS = 3000
FEW_SERIES = 512  # For so few, the cost of a call shows beside that of the distances.

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


class Batch(NamedTuple):
    """Series laid end to end: series k is ``values[bounds[k]:bounds[k + 1]]``, channels side by side."""

    values: Floats
    bounds: Ints
    order: Ints  # the numbers of the series to work on, shortest first
    channels: int
    shortest: int  # in values, not samples
    longest: int

    @property
    def ragged(self) -> bool:
        return self.shortest < self.longest

    def holding(self, values: Floats) -> "Batch":
        return Batch(values, *self[1:])

    def part(self, start: int, stop: int) -> "Batch":
        if start == 0 and stop >= len(self.order):
            return self
        bounds = self.bounds[start : stop + 1]
        return _laid_out(self.values[bounds[0] : bounds[-1]], bounds - bounds[0], self.channels)


def as_radius(radius: int | None) -> int:
    return NO_BAND if radius is None else min(as_count(radius, "radius", least=0), NO_BAND)


def as_threads(threads: int | None) -> int:
    if threads is not None:
        return as_count(threads, "threads", least=1)
    from loky import cpu_count  # It honours affinity and container quotas, but is slow to import.

    return cpu_count()


def as_count(value: int, name: str, *, least: int) -> int:
    try:
        if not isinstance(value, bool) and operator.index(value) >= least:
            return operator.index(value)
    except TypeError:
        pass
    raise InputError(f"{name} must be an integer of at least {least}, not {value!r}")


def as_series(series: ArrayLike, name: str) -> tuple[Any, int]:
    """One series as an array, and its number of channels."""
    try:
        array = _as_array(series)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths; expected (samples, channels)") from None
    _check(array, name, (1, 2), "(samples,) or (samples, channels)")
    return array, 1 if array.ndim == 1 else array.shape[1]


def as_batch(series: SeriesSet, name: str) -> Batch:
    """A set of series, from one array or from a sequence of series of any lengths."""
    try:
        array = _as_array(series)
    except ValueError:
        return _join(series, name)
    if array.dtype == object and array.ndim == 1 and array.size:
        return _join(array, name)
    _check(array, name, (2, 3), "(series, samples) or (series, samples, channels)")
    size = array.size // len(array)
    if array.shape[1] == 1 < size:
        raise InputError(
            f"{name} has shape {array.shape}, which means series of one sample and {size} channels; if it is "
            f"(series, channels, samples), as in aeon and sktime, pass np.swapaxes({name}, 1, 2)"
        )
    bounds, order = (_remembered_rows if len(array) <= FEW_SERIES else _rows)(len(array), size)
    return Batch(array.ravel(), bounds, order, size // array.shape[1], size, size)


def shared_channels(first: int, second: int) -> int | None:
    """The number of channels as the kernels take it."""
    if first != second:
        raise InputError(
            f"cannot compare series of {first} and {second} channels; samples come first and channels last"
        )
    return None if first == 1 else first


def result_type(x: Floats, y: Floats) -> np.dtype[Any]:
    """float32 if neither input is more precise, and otherwise float64."""
    single = x.itemsize <= 4 and y.itemsize <= 4 and x.dtype.kind == y.dtype.kind == "f"
    return FLOAT32 if single else FLOAT64


def working_type(x: Floats, y: Floats, terms: int) -> np.dtype[Any]:
    """The type in which to add up that many squared differences."""
    return result_type(x, y) if terms <= MAX_FLOAT32_TERMS else FLOAT64


def flat(array: Floats, dtype: np.dtype[Any]) -> Floats:
    """A flat, read-only view or copy. Every input then has one numba type, and no kernel can change it."""
    view = np.asarray(array, dtype).ravel()
    view.setflags(write=False)
    return view


def _as_array(values: Any) -> Any:
    if type(values) is np.ndarray:
        return values
    parts = (
        values if isinstance(values, list | tuple) and values and hasattr(values[0], "shape") else [values]
    )
    if any(np.ma.is_masked(part) for part in parts):
        return np.ma.filled(np.ma.asarray(values).astype(np.float64), np.nan)
    return np.asarray(values)


def _check(array: Any, name: str, dimensions: tuple[int, int], shapes: str) -> None:
    if array.size == 0:
        raise InputError(f"{name} is empty: its shape is {array.shape}")
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    if array.ndim not in dimensions:
        raise InputError(f"{name} has shape {array.shape}; expected {shapes}")


def _join(series: Any, name: str) -> Batch:
    arrays, channels = zip(*(as_series(one, f"{name}[{k}]") for k, one in enumerate(series)), strict=True)
    if len(set(channels)) > 1:
        raise InputError(
            f"{name} mixes series of {min(channels)} and {max(channels)} channels; "
            "samples come first and channels last, so transpose each if it is (channels, samples)"
        )
    bounds = np.cumsum([0, *(array.size for array in arrays)])
    return _laid_out(np.concatenate(arrays, axis=None), bounds, channels[0])


def _rows(count: int, size: int) -> tuple[Ints, Ints]:
    """The bounds and the order of series that all hold `size` values."""
    return np.arange(0, count * size + 1, size), np.arange(count)


_remembered_rows = lru_cache(maxsize=256)(_rows)


def _laid_out(values: Floats, bounds: Ints, channels: int) -> Batch:
    sizes = np.diff(bounds)
    return Batch(
        values, bounds, np.argsort(sizes, kind="stable"), channels, int(sizes.min()), int(sizes.max())
    )
