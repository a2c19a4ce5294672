"""Heart rates over any stretch of a recording, with asystole as time that holds no beat."""

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.beats import Beats
from ecgsig.rhythm.intervals import open_asystoles
from ecgsig.spans import Span

MIN_COVERAGE = 0.5  # A window that is mostly unreadable gives no rate: a few beats would set the extreme.


class Rates:
    """The rates of one recording, in beats a minute.

    A window of ``window_s`` begins at every beat and takes the intervals that start in it. It must end inside
    the recording, and be half covered. An asystole always gives a lowest rate.
    """

    def __init__(self, beats: Beats, window_s: float) -> None:
        rr_s, silent = np.append(beats.rr_s, np.nan)[1:], open_asystoles(beats).bounds
        starts = np.append(beats.samples, silent[:, 0])
        order = np.argsort(starts, kind="stable")
        starts, interval_s = starts[order], np.append(rr_s, np.diff(silent) / beats.fs)[order]
        counts = np.append(0, np.cumsum(np.append(rr_s > 0, np.zeros(len(silent), bool))[order]))
        seconds, window = np.append(0, np.nancumsum(interval_s)), window_s * beats.fs
        # The interval that straddles the end counts, or no window would ever hold a pause longer than itself.
        stops = np.searchsorted(starts, starts + window)
        covered_s = seconds[stops] - seconds[:-1]
        rates = per_minute(counts[stops] - counts[:-1], covered_s)
        usable = (starts + window <= beats.length) & (covered_s >= MIN_COVERAGE * window_s)

        # The window that begins with each asystole, or else the last that the recording has room for.
        own = np.searchsorted(starts, beats.spans_of("asystole").bounds[:, 0], side="right") - 1
        slow = usable.copy()
        slow[np.minimum(own, np.searchsorted(starts, beats.length - window))] = True

        self.longest_s = float(np.nanmax(interval_s)) if seconds[-1] else None
        self._starts, self._window, self._length = starts, round(window), beats.length
        self._rates, self._lowest, self._highest = rates, slow & (covered_s > 0), usable
        self._ends = starts + np.nan_to_num(interval_s) * beats.fs
        self._totals = np.array([counts, seconds])

    def extremes(self, start: int, stop: int) -> dict[Span, float]:
        """The ``lowest`` and ``highest`` of the windows that begin in a stretch, and their rates."""
        first, last = np.searchsorted(self._starts, (start, stop))
        found = {}
        for kind, fit, pick in (("lowest", self._lowest, np.argmin), ("highest", self._highest, np.argmax)):
            if (windows := first + np.flatnonzero(fit[first:last])).size:
                best = windows[pick(self._rates[windows])]
                at = int(self._starts[best])
                found[Span(kind, at, min(at + self._window, self._length))] = float(self._rates[best])
        return found

    def means(self, bounds: Positions) -> Floats:
        """The mean rate of ``(stretches, 2)`` starts and stops. An interval across an edge counts in part."""
        if not len(self._starts):
            return np.full(len(bounds), np.nan)
        at = np.maximum(np.searchsorted(self._starts, bounds, side="right") - 1, 0)
        passed = (bounds - self._starts[at]) / np.maximum(self._ends[at] - self._starts[at], 1)
        before, after = self._totals[:, at], self._totals[:, at + 1]
        counts, seconds = np.diff(before + np.clip(passed, 0, 1) * (after - before))[..., 0]
        return per_minute(counts, seconds)


def per_minute(intervals: Floats, seconds: Floats) -> Floats:
    """NaN where no time was measured."""
    return 60 * intervals / np.where(seconds > 0, seconds, np.nan)
