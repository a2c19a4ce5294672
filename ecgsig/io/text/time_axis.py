"""Find the sampling period and the gaps in a column of times, which may be rounded or arrive in packets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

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


@dataclass(frozen=True, eq=False)
class Sampling:
    """Evenly sampled runs of rows, in the unit of the times.

    Attributes
    ----------
    period
        The time between samples, and ``precision`` its relative uncertainty.
    edges, origins
        Where the runs start and end in rows, and the time at which each starts.
    restarts
        The rows at which the time starts again from zero, as a new block does.
    tick, scatter, worst_row
        The clock's usual step, how far its times stray from the grid, and where they stray most.
    """

    period: float
    precision: float
    edges: Positions
    origins: Floats
    restarts: list[int]
    tick: float
    scatter: float
    worst_row: int

    def rate(self, unit_s: float) -> float:
        """The roundest rate in hertz that the times support: 360, and not 360.0002."""
        exact = 1 / (self.period * unit_s)
        rounded = (round(exact, digits) for digits in range(7))
        return next((rate for rate in rounded if abs(rate - exact) <= self.precision * exact), exact)

    def runs(self, fs: float, block_starts_s: Floats | None = None) -> Runs:
        """The runs at their places in a record of this rate. Blocks with no known start follow on at once."""
        longest = np.diff(self.edges).max()
        allowed = (MAX_SCATTER_S * fs + MAX_WANDER * longest) * self.period + self.tick
        if self.scatter > allowed:
            raise UnevenTimesError("is not evenly spaced", self.worst_row)
        positions = self.origins / self.period
        for block, run in enumerate(np.searchsorted(self.edges, self.restarts), 1):
            stated = 0 if block_starts_s is None else (block_starts_s[block] - block_starts_s[0]) * fs
            end = positions[run - 1] + self.edges[run] - self.edges[run - 1]
            positions[run:] += np.fmax(end - positions[run], stated)
        return Runs.at(self.edges, positions)


def complete(times: Spool, *, is_counter: bool) -> Spool:
    """A time for every row. Rows that lack one share their packet's, or else lie between their neighbours."""
    completed = Spool()
    for span, own in windows(len(times)):
        part = times[span]
        rows, timed = np.arange(len(part)), np.flatnonzero(~np.isnan(part))
        if len(timed) < 2:
            raise UnevenTimesError("does not advance", span.start)
        if len(timed) < 0.9 * len(part):
            part = part[timed[np.maximum(np.searchsorted(timed, rows, "right") - 1, 0)]]
        elif len(timed) < len(part):
            part = np.interp(rows, timed, part[timed])
        if is_counter:
            part = unwrap_counter(part)
            part += completed[-1:][0] - part[own.start - 1] if own.start else 0
        completed.append(part[own])
    return completed


def find_sampling(times: Floats | Spool) -> Sampling:
    """Raises `UnevenTimesError` if ``times``, which are finite, stand still or go back other than to zero."""
    edges, restarts, ticks = [np.array([0, len(times)])], [], []
    for span, own in windows(len(times)):
        is_gap, is_restart, tick = _breaks(times[span], span.start)
        firsts = np.flatnonzero((is_gap | is_restart)[own]) + own.start
        edges.append(firsts + span.start + 1)
        restarts += edges[-1][is_restart[firsts]].tolist()
        ticks.append(tick)
    return _fit(times, np.sort(np.concatenate(edges)), restarts, float(np.median(ticks)))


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
    if steps.min() < SHORTEST * tick or _is_bursty(steps, is_gap):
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


def _is_bursty(steps: Floats, is_gap: Mask) -> bool:
    """Whether rows were stamped as they arrived: many at almost one time, and then a wait."""
    waits = np.flatnonzero(is_gap)
    if len(waits) <= 5:
        return False
    rows = np.median(np.diff(waits))
    return bool(rows <= MAX_PACKET_ROWS and np.median(steps[waits]) > 2 * rows * np.median(steps))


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


def _fit(times: Floats | Spool, edges: Positions, restarts: list[int], tick: float) -> Sampling:
    """One least-squares slope for all runs, and an intercept for each."""
    sizes, zero = np.diff(edges), times[:1][0]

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
    precision = max(2 * (squares / len(times)) ** 0.5 / period, 0.01) / int(sizes.max())
    origins = centres - period * (sizes - 1) / 2 + (zero if restarts else 0)
    return Sampling(period, precision, edges, origins, restarts, tick, float(np.median(scatters)), worst[1])
