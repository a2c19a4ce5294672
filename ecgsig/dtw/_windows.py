"""Distances from a query to every z-normalised window of a signal. Consecutive windows share a vector."""

import math
from typing import Any, NamedTuple

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.dtw._bounds import Margin, add_excess, allow, envelopes, rounding_margin, squared_limit
from ecgsig.dtw._inputs import FLOAT64, flat, shared_channels
from ecgsig.dtw._lanes import inlined, make_room, open_band, vector_lanes, width_of
from ecgsig.dtw._recurrence import pruned_sweep
from ecgsig.dtw._scale import exponents, scaled
from ecgsig.dtw._tiles import share
from ecgsig.jit import exact_kernel
from ecgsig.simd import (
    add_squared_difference,
    any_within,
    get_lane,
    if_less,
    is_set,
    lane_count,
    load,
    load_run,
    spread,
    square_root,
    store,
)

WINDOWS_A_JOB = 8192  # A multiple of any number of lanes.
CHECK_EVERY = 8  # values, while a bound is added up
RUN = 16  # Samples whose sums are taken once, for all the windows that hold them.


class Query(NamedTuple):
    """A z-normalised query, flat, with what prunes windows against it."""

    values: Floats
    lower: Floats
    upper: Floats
    telling: Ints  # The places where the envelope is furthest from 0, and so from most windows, come first.
    margin: Margin
    radius: int


class Stretch(NamedTuple):
    """``(channels, samples)`` of the signal, its envelope, and sums over the `RUN` from each sample."""

    values: Floats
    lower: Floats
    upper: Floats
    sums: Floats  # Both are of the differences from the run's first sample.
    squares: Floats


def make_query(query: Floats, radius: int) -> Query:
    """Normalised by the windows' own arithmetic, so that it is at distance 0 from a copy of itself."""
    signal, room = _by_channel(query, 0)[0], np.empty(query.size)
    _normalise(
        _stretch(signal, 0), shared_channels(len(signal), len(signal)), np.empty(3 * len(signal)), room
    )
    values = flat(room, FLOAT64)
    lower, upper = envelopes(values, len(values), len(signal), radius)
    telling = np.argsort(np.minimum(-lower, upper), kind="stable")
    return Query(values, lower, upper, telling, rounding_margin(2 * len(values), FLOAT64), radius)


def window_distances(query: Query, piece: Floats, limit: float, threads: int) -> Floats:
    """Exact within `limit`, some greater number beyond it, and NaN for a window with a gap."""
    size, count = len(query.values), vector_lanes(len(query.values), FLOAT64)
    signal, gaps = _by_channel(piece, count)
    length, channels = size // len(signal), shared_channels(len(signal), len(signal))
    windows = len(piece) - length + 1
    found = np.zeros(math.ceil(windows / count) * count)
    found[windows:] = np.nan
    if gaps is not None:
        found[:windows][gaps[length:] > gaps[:-length]] = np.nan

    def fill(start: int, halt: Ints) -> None:
        room, moments = make_room(3, size, count, FLOAT64), make_room(1, 3 * len(signal), count, FLOAT64)[0]
        out = found[start : start + WINDOWS_A_JOB]
        stretch = _stretch(signal[:, start : start + len(out) + length], min(query.radius, length))
        _fill(stretch, query, channels, limit, room, moments, out, halt)

    cells = len(found) // count * size * min(length, 2 * query.radius + 1)
    share(range(0, windows, WINDOWS_A_JOB), fill, threads=threads, cells=cells)
    return found[:windows]


def _by_channel(piece: Floats, spare: int) -> tuple[Floats, Ints | None]:
    """``(channels, samples + spare)`` values that can be squared; and the gaps before each sample, if any."""
    signal, gaps = np.zeros((piece.size // len(piece), len(piece) + spare)), None
    signal[:, : len(piece)] = piece.T
    finite = np.isfinite(signal)
    if not finite.all():
        signal[~finite] = 0
        gaps = np.concatenate([[0], np.cumsum(~finite[:, : len(piece)].all(axis=0))])
    for channel in signal:
        if power := exponents(channel, None, "series")[0]:
            channel[:] = scaled(channel, -power)
    return signal, gaps


def _stretch(signal: Floats, radius: int) -> Stretch:
    """Each pass doubles the envelope's reach."""
    values, width = np.ascontiguousarray(signal), 1
    before, after = (edge.repeat(radius, axis=1) for edge in (values[:, :1], values[:, -1:]))
    lower = upper = np.concatenate((before, values, after), axis=1)
    while step := min(width, 2 * radius + 1 - width):
        lower, upper = (
            np.minimum(lower[:, step:], lower[:, :-step]),
            np.maximum(upper[:, step:], upper[:, :-step]),
        )
        width += step
    _sum_runs(values, sums := np.empty_like(values), squares := np.empty_like(values))
    return Stretch(values, lower, upper, sums, squares)


@exact_kernel
def _sum_runs(values: Floats, sums: Floats, squares: Floats) -> None:
    for channel in range(len(values)):
        for start in range(values.shape[1] - RUN + 1):
            total = squared = 0.0
            for j in range(1, RUN):
                difference = values[channel, start + j] - values[channel, start]
                total, squared = total + difference, squared + difference * difference
            sums[channel, start], squares[channel, start] = total, squared


@inlined
def _measure(stretch: Stretch, start: int, length: int, moments: Floats) -> None:
    """For each channel of the windows from `start` on: the first sample, the mean from there, and 1 / SD.

    Measured from its own first sample, a window loses nothing to an offset, and a flat one is exactly 0.
    """
    signal, zero, count = stretch.values, spread(0, moments), spread(length, moments)
    for channel in range(len(signal)):
        at, total, squares = channel * signal.shape[1] + start, zero, zero
        origin = load_run(signal, at, moments)
        for j in range(at, at + length - RUN + 1, RUN):
            step, own = load_run(signal, j, moments) - origin, load_run(stretch.sums, j, moments)
            moved = own + spread(RUN, moments) * step
            total, squares = (
                total + moved,
                squares + (load_run(stretch.squares, j, moments) + step * (own + moved)),
            )
        for j in range(length - length % RUN, length):
            value = load_run(signal, at + j, moments)
            total, squares = total + (value - origin), add_squared_difference(squares, value, origin)
        mean = total / count
        variance = squares / count - mean * mean
        store(moments, 3 * channel, origin)
        store(moments, 3 * channel + 1, mean)
        store(
            moments,
            3 * channel + 2,
            if_less(zero, variance, spread(1, moments) / square_root(variance), zero),
        )


@inlined
def _value(k: int, signal: Floats, start: int, channels: int | None, moments: Floats) -> Any:
    """Value `k` of the flat, normalised windows from `start` on."""
    j, channel = divmod(k, width_of(channels))
    raw = load_run(signal, channel * signal.shape[1] + start + j, moments)
    return (raw - load(moments, 3 * channel) - load(moments, 3 * channel + 1)) * load(
        moments, 3 * channel + 2
    )


@exact_kernel
def _normalise(stretch: Stretch, channels: int | None, moments: Floats, values: Floats) -> None:
    _measure(stretch, 0, stretch.values.shape[1], moments)
    for k in range(len(values)):
        store(values, k, _value(k, stretch.values, 0, channels, moments))


@inlined
def _may_match(
    stretch: Stretch, start: int, query: Query, channels: int | None, limit: float, moments: Floats
) -> bool:
    """Whether Keogh's bound is within the squared `limit` both ways round, in any lane."""
    total, allowed = spread(0, moments), spread(limit, moments)
    for done in range(len(query.telling)):  # A few values usually tell.
        k = query.telling[done]
        lower, upper = spread(query.lower[np.uintp(k)], moments), spread(query.upper[np.uintp(k)], moments)
        total = add_excess(total, _value(k, stretch.values, start, channels, moments), lower, upper)
        if (done + 1) % CHECK_EVERY == 0 and not any_within(total, allowed):
            return False
    total = if_less(allowed, total, total, spread(0, moments))
    for done in range(len(query.telling)):
        k = query.telling[done]
        lower, upper = (
            _value(k, stretch.lower, start, channels, moments),
            _value(k, stretch.upper, start, channels, moments),
        )
        total = add_excess(total, spread(query.values[np.uintp(k)], moments), lower, upper)
        if (done + 1) % CHECK_EVERY == 0 and not any_within(total, allowed):
            return False
    return True


@exact_kernel
def _fill(
    stretch: Stretch,
    query: Query,
    channels: int | None,
    limit: float,
    room: Floats,
    moments: Floats,
    out: Floats,
    halt: Ints,
) -> None:
    """Add to `out`, which holds 0 or NaN, the distances of the stretch's windows."""
    block, row, allowed, count = room[0], room[1], room[2], lane_count(moments)
    n, squared = len(block) // width_of(channels), squared_limit(limit, query.margin)
    for done in range(0, len(out), count):
        if is_set(halt):
            return
        if not any_within(load_run(out, done, row), spread(0, row)):
            continue
        found = spread(np.inf, row)
        _measure(stretch, done, n, moments)
        if _may_match(stretch, done, query, channels, squared, moments):
            for k in range(len(block)):
                store(block, k, _value(k, stretch.values, done, channels, moments))
            allow(block, channels, query.lower, query.upper, squared, allowed)
            band = open_band(n, n, n, query.radius, row, None)
            found = pruned_sweep(band, (block, query.values, channels, row), None, allowed, halt)
        store(row, 0, found)
        for lane in range(count):
            out[np.uintp(done + lane)] += get_lane(row, 0, lane)
