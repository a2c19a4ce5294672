"""RR intervals and heart rates, never measured across a stretch whose beats are unknown."""

from itertools import compress

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ecgsig.arrays import Floats
from ecgsig.beats import OBSCURED, Beats
from ecgsig.spans import Span, Spans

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


def open_asystoles(beats: Beats) -> Spans:
    """The asystoles that are no RR interval, as an end of the recording or unknown beats bound them."""
    asystoles = beats.spans_of("asystole")
    if not asystoles:
        return asystoles
    is_open = np.isnan(np.append(rr_intervals(beats), np.nan))[asystoles.index_bounds(beats.samples)[:, 0]]
    return Spans(compress(asystoles, is_open))


def extreme_rates(beats: Beats, *, window_s: float) -> dict[Span, float]:
    """The windows of ``lowest`` and ``highest`` heart rate that can be measured, and their beats a minute.

    A window begins at every beat and takes the intervals that start in it, with asystole as time without a
    beat. It must end inside the recording, and be half covered. An asystole always gives a lowest rate.
    """
    rr_s, silent = np.append(rr_intervals(beats), np.nan)[1:], open_asystoles(beats).bounds
    starts = np.append(beats.samples, silent[:, 0])
    order = np.argsort(starts, kind="stable")
    starts, interval_s = starts[order], np.append(rr_s, np.diff(silent) / beats.fs)[order]
    counts = np.append(0, np.cumsum(np.append(rr_s > 0, np.zeros(len(silent), bool))[order]))
    seconds, window = np.append(0, np.nancumsum(interval_s)), window_s * beats.fs
    # The interval that straddles the end counts, or no window would ever hold a pause longer than itself.
    stops = np.searchsorted(starts, starts + window)
    covered_s = seconds[stops] - seconds[:-1]
    rates = 60 * (counts[stops] - counts[:-1]) / np.where(covered_s > 0, covered_s, np.nan)
    usable = (starts + window <= beats.length) & (covered_s >= MIN_COVERAGE * window_s)

    # The window that begins with each asystole, or else the last that the recording has room for.
    own = np.searchsorted(starts, beats.spans_of("asystole").bounds[:, 0], side="right") - 1
    slow = usable.copy()
    slow[np.minimum(own, np.searchsorted(starts, beats.length - window))] = True

    extremes = {}
    for kind, chosen, pick in (("lowest", slow, np.argmin), ("highest", usable, np.argmax)):
        if (windows := np.flatnonzero(chosen & ~np.isnan(rates))).size:
            best = windows[pick(rates[windows])]
            start = int(starts[best])
            extremes[Span(kind, start, min(start + round(window), beats.length))] = float(rates[best])
    return extremes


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
