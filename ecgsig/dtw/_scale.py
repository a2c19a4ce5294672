"""Keep squared differences from overflowing or vanishing, whatever the unit.

A pair of series whose peak is far from 1 is divided by a power of two, which loses nothing, and its distance
is multiplied back. The power depends on that pair alone, so one wild series cannot spoil the others.
"""

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.errors import InputError
from ecgsig.jit import exact_kernel

# With a peak between 2**-32 and 2**32, float32 holds both the square of its last bit and any path's sum.
SAFE_BITS = 32
_SMALLEST, _LARGEST = 2.0**-SAFE_BITS, 2.0**SAFE_BITS
ALL_ZERO = -2048  # Below every other series' exponent, so that the other series of a pair decides.


@exact_kernel
def is_ordinary(values: Floats, bounds: Ints | None) -> bool:
    """Whether every series is finite and needs no scaling. With no `bounds`, `values` is one series."""
    wild = False
    for k in range(len(values)):
        wild |= not abs(values[k]) < _LARGEST
    for k in range(1 if bounds is None else len(bounds) - 1):
        peak = 0.0
        for value in values if bounds is None else values[bounds[k] : bounds[k + 1]]:
            peak = max(peak, abs(value))
            if peak >= _SMALLEST:
                break
        wild |= 0 < peak < _SMALLEST
    return not wild


def exponents(values: Floats, bounds: Ints | None, name: str) -> Ints:
    """The power of two to divide each series by. Refuses a series that is not finite."""
    peaks = np.maximum.reduceat(np.abs(values), [0] if bounds is None else bounds[:-1])
    finite = np.isfinite(peaks)
    if not finite.all():
        where = name if bounds is None else f"{name}[{finite.argmin()}]"
        raise InputError(f"{where} holds NaN, infinite or masked values; remove or interpolate them")
    step = 2 * SAFE_BITS
    return np.where(peaks > 0, (np.frexp(peaks)[1] + SAFE_BITS - 1) // step * step, ALL_ZERO)


def scaled(values: Floats, exponent: int | Ints) -> Floats:
    """``values * 2**exponent``; what does not fit becomes infinite or zero."""
    with np.errstate(over="ignore", under="ignore"):
        return np.ldexp(values, exponent)
