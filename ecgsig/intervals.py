"""Beats of which only the intervals are known, as a chest strap exports them."""

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats, Labels
from ecgsig.beats import Beats
from ecgsig.errors import InputError
from ecgsig.record import MAX_DAYS
from ecgsig.spans import Spans

FS = 1000.0
USUAL_S = (0.05, 3.0)  # The median interval, from a mouse's to a complete block's. In ms it lies far above.
_LATE_S = 0.05  # An interval that ends this much later than its length explains follows a gap.


def from_intervals(intervals: ArrayLike, labels: Labels | None = None, ends_s: Floats | None = None) -> Beats:
    """Every beat is N unless there are ``labels``, one for the beat that ends each interval.

    An interval that is NaN or 0 is a gap. It is as long as the median one unless ``ends_s`` gives times.
    """
    try:
        given = np.array(intervals, float)
    except (TypeError, ValueError):
        given = np.empty(0)
    given = given[:, 0] if given.shape[1:] == (1,) else given
    if given.ndim != 1 or not np.any(given > 0) or np.any((given < 0) | np.isinf(given)):
        raise InputError("expected beats or RR intervals: a column of numbers, of which none is negative")
    median = float(np.median(given[given > 0]))
    unit_s = next((x for x in (1, 1e-3) if USUAL_S[0] <= median * x <= USUAL_S[1]), None)
    if unit_s is None:
        raise InputError(f"RR intervals must be in seconds or milliseconds, but their median is {median:g}")
    steps_s, is_gap = np.where(given > 0, given, median) * unit_s, ~(given > 0)
    labels = np.full(len(given), "N") if labels is None else labels
    if ends_s is not None:
        elapsed_s = np.diff(ends_s, prepend=0 if is_gap[0] else ends_s[0] - steps_s[0])
        is_gap |= elapsed_s > steps_s + _LATE_S
        steps_s = np.where(is_gap, np.maximum(elapsed_s, 2 / FS), steps_s)
    at = FS * np.concatenate(([0], steps_s.cumsum()))
    if at[-1] > FS * 86_400 * MAX_DAYS:
        raise InputError(f"the RR intervals add up to more than the limit of {MAX_DAYS} days")
    samples = np.rint(at).astype(np.int64)
    gaps = Spans.from_bounds("unreadable", np.column_stack((samples[:-1] + 1, samples[1:]))[is_gap])
    return Beats(
        samples,
        np.append("N", labels),
        np.ones(len(at)),
        FS,
        int(samples[-1]) + 1,
        gaps,
        offsets=at - samples,
    )
