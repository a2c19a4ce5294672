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
        starts, interval_s, window = beats.samples, np.empty(len(beats)), window_s * beats.fs
        interval_s[:-1], interval_s[-1:] = beats.rr_s[1:], np.nan
        ends_in_beat = interval_s > 0
        if silent := open_asystoles(beats):
            at = starts.searchsorted(begins := silent.bounds[:, 0], side="right")
            starts, ends_in_beat = np.insert(starts, at, begins), np.insert(ends_in_beat, at, False)
            interval_s = np.insert(interval_s, at, np.diff(silent.bounds)[:, 0] / beats.fs)
        interval_s[np.isnan(interval_s)] = 0
        self._totals = np.zeros((2, len(starts) + 1))
        self._totals[:, 1:] = np.array([ends_in_beat, interval_s]).cumsum(axis=1)
        counts, seconds = self._totals[0], self._totals[1]
        # The interval that straddles the end counts, or no window would ever hold a pause longer than itself.
        stops = starts.searchsorted(starts + window)
        covered_s = seconds[stops] - seconds[:-1]
        rates = per_minute(counts[stops] - counts[:-1], covered_s)
        usable = (starts + window <= beats.length) & (covered_s >= MIN_COVERAGE * window_s)

        # The window that begins with each asystole, or else the last that the recording has room for.
        slow = usable.copy()
        if asystoles := beats.spans_of("asystole"):
            own = starts.searchsorted(asystoles.bounds[:, 0], side="right") - 1
            slow[np.minimum(own, starts.searchsorted(beats.length - window))] = True

        self.longest_s = float(interval_s.max()) if seconds[-1] else None
        self._starts, self._window, self._length = starts, round(window), beats.length
        self._rates, self._lowest, self._highest = rates, slow & (covered_s > 0), usable
        self._ends = starts + interval_s * beats.fs

    def extremes(self, start: int, stop: int) -> dict[Span, float]:
        """The ``lowest`` and ``highest`` of the windows that begin in a stretch, and their rates."""
        first, last = self._starts.searchsorted((start, stop)).tolist()
        found = {}
        for kind, fit, pick in (("lowest", self._lowest, np.argmin), ("highest", self._highest, np.argmax)):
            if (windows := first + fit[first:last].nonzero()[0]).size:
                best = windows[pick(self._rates[windows])]
                at = int(self._starts[best])
                found[Span(kind, at, min(at + self._window, self._length))] = float(self._rates[best])
        return found

    def means(self, bounds: Positions) -> Floats:
        """The mean rate of ``(stretches, 2)`` starts and stops. An interval across an edge counts in part."""
        if not len(self._starts):
            return np.full(len(bounds), np.nan)
        at = np.maximum(self._starts.searchsorted(bounds, side="right") - 1, 0)
        passed = (bounds - self._starts[at]) / np.maximum(self._ends[at] - self._starts[at], 1)
        before, after = self._totals.take(at, axis=1), self._totals.take(at + 1, axis=1)
        reached = before + passed.clip(0, 1) * (after - before)
        within = reached[..., 1] - reached[..., 0]
        return per_minute(within[0], within[1])


def per_minute(intervals: Floats, seconds: Floats) -> Floats:
    """NaN where no time was measured."""
    return 60 * intervals / np.where(seconds > 0, seconds, np.nan)
