"""RR intervals, never measured across a stretch whose beats are unknown."""

from itertools import compress

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ecgsig.arrays import Floats
from ecgsig.beats import Beats
from ecgsig.spans import Spans

NEIGHBOURS = 8  # Intervals on each side that set the local rhythm: a few breaths.


def open_asystoles(beats: Beats) -> Spans:
    """The asystoles that are no RR interval, as an end of the recording or unknown beats bound them."""
    asystoles = beats.spans_of("asystole")
    if not asystoles:
        return asystoles
    is_open = np.isnan(np.append(beats.rr_s, np.nan))[asystoles.index_bounds(beats.samples)[:, 0]]
    return Spans(compress(asystoles, is_open))


def relative_intervals(beats: Beats) -> Floats:
    """Each RR interval as a share of the nearby normal-to-normal ones: below 1 for an early beat."""
    rr_s = beats.rr_s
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
