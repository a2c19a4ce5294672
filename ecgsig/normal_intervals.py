"""Which intervals between normal beats can be trusted to come from the sinus node.

An interval is judged against the patient's own variability nearby, so that no fixed limit trims sinus
arrhythmia. The limits come from a search over the training records; see benchmarks/variability.py.
"""

import numpy as np

from ecgsig.arrays import Floats, Mask

LEAST_CONFIDENCE, LEAST_QUALITY = 0.5, 0.5  # Of both beats, whatever the interval.
SPREADS = 6.0
EARLY, MISSED = 0.8, 1.85  # Times the median. A lesser lengthening is mostly real.

MEDIAN_OF = 9
SPREAD_OF, SPREAD_EVERY = 91, 15  # The spread is the upper quartile of that many distances from the median.
LEAST_SPREAD = 0.01  # Of the median: the jitter of the marks.


def plausible(rr_s: Floats, normal: Mask, confidence: Floats, quality: Floats) -> Mask:
    """Those of the ``normal`` intervals that are kept. Each array has a value for the beat that ends one."""
    at = np.flatnonzero(normal)
    if not len(at):
        return normal
    intervals = rr_s[at].astype(np.float32)
    median = _quantile_near(intervals, np.arange(len(at)), MEDIAN_OF, 0.5)
    distance, some = np.abs(intervals - median), np.arange(0, len(at), SPREAD_EVERY)
    spread = np.repeat(_quantile_near(distance, some + SPREAD_EVERY // 2, SPREAD_OF, 0.75), SPREAD_EVERY)
    spreads = distance / np.maximum(spread[: len(at)], LEAST_SPREAD * median)
    sure, clean = (np.minimum(values[at], values[at - 1]) for values in (confidence, quality))

    early = (spreads > SPREADS) & (intervals < EARLY * median)
    missed = (spreads > SPREADS) & (intervals > MISSED * median)
    kept = np.append(normal, False)
    kept[at[early | missed | (sure < LEAST_CONFIDENCE) | (clean < LEAST_QUALITY)]] = False
    kept[at[early] + 1] = False  # An early beat spoils the interval after it too.
    return kept[:-1]


def _quantile_near(values: Floats, centres: np.ndarray, count: int, share: float) -> Floats:
    """Of the ``count`` values around each centre, or of the first or last so many."""
    count = min(count, len(values))
    first = np.minimum(np.maximum(centres - count // 2, 0), len(values) - count)
    windows = values[first[:, None] + np.arange(count)]
    windows.sort()
    return windows[:, int(share * (count - 1))]
