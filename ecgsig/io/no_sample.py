"""Find the value that a device writes where it has no sample."""

import numpy as np

from ecgsig.arrays import Floats

# The ends of an integer's range, or nines. Either may be negative, or in thousandths.
USUAL = {*(2**bits - less for bits in (15, 16, 23, 24, 31, 32) for less in (0, 1)), 999, 9999, 99999}
USUAL_JUMP, OTHER_JUMP = 1.5, 5  # How far it lies from its neighbours, in ranges of the signal.
MIN_SAMPLES = 100  # Fewer do not show a signal's range.


def no_sample_values(samples: Floats) -> set[float]:
    """The extremes that the signal jumps to from afar. One that it is clipped at, it comes near to first."""
    samples, found = samples[~np.isnan(samples)], set()
    for value in {samples.min(), samples.max()} if len(samples) else ():
        is_it = samples == value
        is_usual = bool({abs(value), round(abs(value) * 1000, 6)} & USUAL)
        if (is_usual or is_it.sum() > 2) and np.sum(~is_it) >= MIN_SAMPLES:
            jump = np.median(np.abs(np.diff(samples)[np.diff(is_it)]))
            low, high = np.quantile(samples[~is_it], [0.01, 0.99])
            if low < high and jump > (USUAL_JUMP if is_usual else OTHER_JUMP) * (high - low):
                found.add(float(value))
    return found
