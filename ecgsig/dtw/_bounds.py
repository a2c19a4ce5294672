"""Lower bounds on the distance between series of equal length.

A path meets every sample of one series with some sample of the other that is within the radius. So the sample
costs at least its squared distance from the other's *envelope*: the least and greatest values within the
radius. The sum of those is Keogh's bound.
"""

from typing import Any

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.dtw._lanes import inlined, width_of
from ecgsig.jit import exact_kernel
from ecgsig.simd import add_squared_difference, greater, lesser, load, spread, store

Margin = tuple[float, float]
"""A factor and a term that raise a squared distance above anything that rounding can make of its bounds."""


def rounding_margin(terms: int, dtype: np.dtype[Any]) -> Margin:
    """For sums of up to that many squares. A bound adds them in another order than a path does."""
    precision = np.finfo(dtype)
    return 1 + 4 * (terms + 1) * float(precision.eps), float(precision.tiny)


@inlined
def squared_limit(distance: float, margin: Margin) -> float:
    """A pair with a bound over this is further apart than `distance`, and so does not tie with it either."""
    return np.float64(distance) * distance * margin[0] + margin[1]


@inlined
def envelop(x: Floats, size: int, width: int, radius: int, lower: Floats, upper: Floats) -> None:
    """The envelope of the first `size` values in each lane of `x`. Each pass doubles its reach."""
    for k in range(size):
        store(lower, k, load(x, k))
        store(upper, k, load(x, k))
    for direction in (1, -1):
        reach, wanted = 0, min(radius, size // width) * width
        while reach < wanted:
            step = min(reach + width, wanted - reach)
            for done in range(size - step):
                k = done if direction > 0 else size - 1 - done
                store(lower, k, lesser(load(lower, k), load(lower, k + direction * step)))
                store(upper, k, greater(load(upper, k), load(upper, k + direction * step)))
            reach += step


@exact_kernel
def envelopes(values: Floats, size: int, width: int, radius: int) -> tuple[Floats, Floats]:
    """The lower and upper envelopes of series of `size` values each, laid end to end as they are."""
    lower, upper = np.empty_like(values), np.empty_like(values)
    for start in range(0, len(values), size):
        envelop(values[start:], size, width, radius, lower[start:], upper[start:])
    return lower, upper


@inlined
def add_excess(total: Any, value: Any, lower: Any, upper: Any) -> Any:
    """`total` plus the square of how far `value` lies outside an envelope."""
    return add_squared_difference(total, value, lesser(greater(value, lower), upper))


@inlined
def allow(
    x: Floats, channels: int | None, lower: Floats, upper: Floats, limit: float, allowed: Floats
) -> None:
    """Set what a path may have cost by each column of `x`: `limit`, less the bound on the later columns."""
    width, total = width_of(channels), spread(0, x)
    for j in range(len(lower) // width - 1, -1, -1):
        store(allowed, j, spread(limit, x) - total)
        for channel in range(width):
            k = np.uintp(j * width + channel)
            total = add_excess(total, load(x, k), spread(lower[k], x), spread(upper[k], x))
