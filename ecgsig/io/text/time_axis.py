"""Find the sampling period and the gaps in a column of times, which may be rounded or arrive in packets."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from ecgsig.arrays import Floats, Mask, Positions
from ecgsig.io.gaps import Runs
from ecgsig.io.spool import Spool, windows

JUMP = 1.5  # A step this many times the usual one has lost a sample.
SHORTEST = 0.45  # Rounding alone makes no step shorter than half the usual one.
MAX_GAP_SHARE = 0.25  # More long steps than this are a second sampling rate.
MAX_PACKET_ROWS = 512
SETTLE_ROWS, SETTLE_PACKETS = 64, 8  # A late timestamp has caught up within these; a gap never does.
NOISE_MARGIN = 10  # A gap stands this far above the usual wobble of the punctual timestamps.
MAX_SCATTER_S = 0.1  # Times further than this from an even grid, over and above their own tick,
MAX_WANDER = 1e-4  # and over and above two crystals' drift, did not come from one sampling rate.


class UnevenTimesError(ValueError):
    """The times are no even sampling. ``row`` is where that shows, counted from 0."""

    def __init__(self, cause: str, row: int) -> None:
        super().__init__(cause)
        self.row = row


class Sampling:
    """Evenly sampled runs of rows in ``times``, which are finite and may go back only to zero.

    ``period`` is the time between samples, in their unit, and ``precision`` its relative uncertainty.
    ``restarts`` are the rows at which the time starts again from zero, as a new block does.
    """

    def __init__(self, times: Floats | Spool) -> None:
        edges, ticks = [np.array([0, len(times)])], []
        self.restarts: list[int] = []
        for span, own in windows(len(times)):
            is_gap, is_restart, tick = _breaks(times[span], span.start)
            firsts = np.flatnonzero((is_gap | is_restart)[own]) + own.start
            edges.append(firsts + span.start + 1)
            self.restarts += edges[-1][is_restart[firsts]].tolist()
            ticks.append(tick)
        self._edges, self._tick = np.sort(np.concatenate(edges)), float(np.median(ticks))
        self._fit(times)

    def rate(self, unit_s: float) -> float:
        """The roundest rate in hertz that the times support: 360, and not 360.0002."""
        exact = 1 / (self.period * unit_s)
        rounded = (round(exact, digits) for digits in range(7))
        return next((rate for rate in rounded if abs(rate - exact) <= self.precision * exact), exact)

    def runs(self, fs: float, block_starts_s: Floats | None = None) -> Runs:
        """The runs at their places in a record of this rate. Blocks with no known start follow on at once."""
        edges = self._edges
        allowed = (MAX_SCATTER_S * fs + MAX_WANDER * np.diff(edges).max()) * self.period + self._tick
        if self._scatter > allowed:
            raise UnevenTimesError("is not evenly spaced", self._worst_row)
        positions = self._origins / self.period
        for block, run in enumerate(np.searchsorted(edges, self.restarts), 1):
            stated = 0 if block_starts_s is None else (block_starts_s[block] - block_starts_s[0]) * fs
            end = positions[run - 1] + edges[run] - edges[run - 1]
            positions[run:] += np.fmax(end - positions[run], stated)
        return Runs.at(edges, positions)

    def _fit(self, times: Floats | Spool) -> None:
        """One least-squares slope for all runs, and an intercept for each."""
        edges, sizes, zero = self._edges, np.diff(self._edges), times[:1][0]

        def pieces() -> Iterator[tuple[Positions, Positions, Floats, Floats]]:
            """Rows, their runs, their distance from the run's middle, and their times."""
            for span, own in windows(len(times)):
                rows = np.arange(own.start, own.stop) + span.start
                runs = np.searchsorted(edges, rows, "right") - 1
                yield rows, runs, rows - (edges[runs] + edges[runs + 1] - 1) / 2, times[span][own] - zero

        centres = sum(np.bincount(runs, part, len(sizes)) for _, runs, _, part in pieces()) / sizes
        moment = sum(float(offsets @ (part - centres[runs])) for _, runs, offsets, part in pieces())
        period = moment / max(float(np.sum(sizes * (sizes**2.0 - 1))) / 12, 0.5)
        if not period > 0:
            raise UnevenTimesError("does not advance", 0)
        squares, scatters, worst = 0.0, [], (0.0, 0)
        for rows, runs, offsets, part in pieces():
            errors = np.abs(part - centres[runs] - period * offsets)
            squares += float(errors @ errors)
            scatters.append(float(np.quantile(errors, 0.9)))
            worst = max(worst, (errors.max(), int(rows[errors.argmax()])))
        self.period, self._scatter, self._worst_row = period, float(np.median(scatters)), worst[1]
        self.precision = max(2 * (squares / len(times)) ** 0.5 / period, 0.01) / int(sizes.max())
        self._origins = centres - period * (sizes - 1) / 2 + (zero if self.restarts else 0)


def complete(times: Spool, unwrap: Callable[[Floats], Floats] | None) -> Spool:
    """A time for every row. Rows that lack one share their packet's, or else lie between their neighbours."""
    completed = Spool()
    for span, own in windows(len(times)):
        given = pd.Series(times[span])
        if given.count() < 2:
            raise UnevenTimesError("does not advance", span.start)
        part = (given.ffill() if given.count() < 0.9 * len(given) else given.interpolate()).bfill().to_numpy()
        if unwrap:
            part = unwrap(part)
            part += completed[-1:][0] - part[own.start - 1] if own.start else 0
        completed.append(part[own])
    return completed


def _breaks(times: Floats, first_row: int) -> tuple[Mask, Mask, float]:
    """The steps that are gaps, those that start a new block, and the usual step."""
    steps = np.diff(times)
    if not np.any(steps > 0):
        raise UnevenTimesError("does not advance", first_row)
    tick = float(np.median(steps[steps > 0]))
    is_restart = (steps < -SETTLE_ROWS * tick) & (np.abs(times[1:]) < JUMP * tick)
    steps[is_restart] = tick
    # A receiver's clock jitters backwards all the time and by little; a reset or a shuffle does not.
    is_jittery = 0.002 < np.mean(steps < 0) < 0.4
    if len(back := np.flatnonzero(steps < (-10 * tick if is_jittery else 0))):
        raise UnevenTimesError("goes back in time", first_row + int(back[0]) + 1)
    is_gap = _exact_gaps(steps, tick)
    # Rows that are stamped as they arrive come in bursts: many at almost one time, and then a wait.
    burst = np.median(np.diff(np.flatnonzero(is_gap))) if is_gap.sum() > 5 else np.inf
    is_bursty = burst <= MAX_PACKET_ROWS and np.median(steps[is_gap]) > 2 * burst * np.median(steps)
    if steps.min() < SHORTEST * tick or is_bursty:
        is_gap = _lasting_gaps(np.cumsum(np.append(0, steps)), steps)
    if is_gap.mean() > MAX_GAP_SHARE and len(steps) > SETTLE_ROWS:
        raise UnevenTimesError("is not evenly spaced", first_row + int(is_gap.argmax()) + 1)
    return is_gap, is_restart, tick


def unwrap_counter(counts: Floats) -> Floats:
    """A counter that starts again, made to rise. Only a binary one says how much was lost as it wrapped."""
    steps = np.diff(counts, prepend=counts[0])
    size = np.ptp(counts) + 1
    is_binary = size == 2 ** np.round(np.log2(size))
    return np.cumsum(np.where(steps < 0, steps + size if is_binary else 1, steps))


def _exact_gaps(steps: Floats, tick: float) -> Mask:
    is_gap = steps > JUMP * tick
    # Whole milliseconds at 900 Hz step by 1, and by 2 at regular intervals. Lost samples are not so regular.
    doubles = np.flatnonzero(is_gap & (steps < (JUMP + 1) * tick))
    spacing = np.diff(doubles)
    if len(spacing) >= 5 and np.mean(np.abs(spacing - np.median(spacing)) <= 1) > 0.8:
        is_gap[doubles] = len(doubles) * np.median(spacing) < len(steps) / 2
    return is_gap


def _lasting_gaps(times: Floats, steps: Floats) -> Mask:
    """The long steps after which even the most punctual timestamps stay late."""
    lag = max(1, min(len(times) // 8, 8192))
    period = max(float(np.median(times[lag:] - times[:-lag])) / lag, 0.0)
    usual = max(float(np.quantile(steps[steps > 0], 0.9, method="lower")), period)
    packet_rows = len(steps) // max(1, int(np.sum(steps > period / 2)))
    window = max(SETTLE_ROWS, SETTLE_PACKETS * packet_rows)
    lateness = times - period * np.arange(len(times))
    floors = np.minimum.reduceat(lateness, np.arange(0, len(times), window))
    noise = float(np.median(np.abs(np.diff(floors)))) if len(floors) > 5 else 0.0
    least = max(JUMP * period, 0.75 * usual, NOISE_MARGIN * noise)

    is_gap = np.zeros(len(steps), bool)
    since = 0
    for at in np.flatnonzero(steps > max(JUMP * usual, least)):
        before, after = lateness[max(since, at - window) : at + 1], lateness[at + 1 : at + 1 + window]
        lasts = after.min() - before.min() > max((steps[at] - usual) / 2, least)
        # At the very end there is no time to catch up, so only a step longer than any delay counts.
        if lasts and (len(after) == window or steps[at] > window * period):
            is_gap[at], since = True, int(at) + 1
    return is_gap
