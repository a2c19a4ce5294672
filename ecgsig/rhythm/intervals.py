"""RR intervals and heart rates, never measured across a stretch whose beats are unknown."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ecgsig.arrays import Floats
from ecgsig.beats import OBSCURED, Beats
from ecgsig.rhythm.settings import DEFAULTS

MIN_COVERAGE = 0.5  # A window that is mostly unreadable gives no rate: a few beats would set the extreme.
NEIGHBOURS = 8  # Intervals on each side that set the local rhythm: a few breaths.


def rr_intervals(beats: Beats) -> Floats:
    """The ``(beats,)`` seconds since the previous beat.

    NaN for the first beat, and where an unreadable or ``vf`` span lies between the two.
    """
    before, after = beats.samples[:-1], beats.samples[1:]
    broken = beats.spans_of(*OBSCURED).holds(before, after)
    rr_s = np.full(len(beats), np.nan)
    rr_s[1:] = np.where(broken, np.nan, (after - before) / beats.fs)
    return rr_s


def heart_rates(beats: Beats, *, window_s: float = DEFAULTS.rate_window_s) -> Floats:
    """The ``(beats,)`` beats per minute over the RR intervals that start in the window from each beat on.

    NaN where the window passes the end of the recording, or RR intervals cover less than half of it.
    """
    rr_s = rr_intervals(beats)
    counts, seconds = np.cumsum(rr_s > 0), np.nancumsum(rr_s)
    ends = beats.samples + window_s * beats.fs
    # The interval that straddles the end counts, or no window would ever hold a pause longer than itself.
    last = np.minimum(np.searchsorted(beats.samples, ends), len(beats) - 1)
    covered_s = seconds[last] - seconds
    usable = (ends <= beats.length) & (covered_s >= MIN_COVERAGE * window_s)
    return 60 * (counts[last] - counts) / np.where(usable, covered_s, np.nan)


def relative_intervals(beats: Beats) -> Floats:
    """Each RR interval as a share of the nearby normal-to-normal ones: below 1 for an early beat."""
    rr_s = rr_intervals(beats)
    normal = beats.labels == "N"
    usual = np.flatnonzero((rr_s > 0) & normal & np.roll(normal, 1))
    if not usual.size:
        usual = np.flatnonzero(rr_s > 0)
    if not usual.size:
        return np.full(len(beats), np.nan)
    windows = sliding_window_view(np.pad(rr_s[usual], NEIGHBOURS, mode="reflect"), 2 * NEIGHBOURS + 1)
    # In batches, because a median copies its windows.
    medians = [np.median(batch, axis=1) for batch in np.array_split(windows, 1 + len(windows) // 50_000)]
    return rr_s / np.interp(beats.samples, beats.samples[usual], np.concatenate(medians))
