"""Cutting windows around beats, and comparing them.

Windows are ``(leads, samples, beats)``. With beats innermost, every sum over samples is vectorised.
"""

from functools import cache

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.jit import exact_kernel, kernel
from ecgsig.leads.filters import WORK_HZ
from ecgsig.leads.running import filled, running_mean

RESTING_RR_S = 0.8  # Stands in where there is no interval at all.
RR_RANGE_S = (0.24, 2.4)  # 250 to 25 beats a minute.
_TINY = np.float32(1e-9)
_TINY_ARRAY = np.array(_TINY)  # numpy takes a scalar half as long again.
_BLOCK = 16  # Windows that are cut side by side, and fill a cache line.


def cut(signal: Floats, first: Floats, length: int, step: Floats | float = 1.0) -> Floats:
    """Windows of ``(leads, samples)`` at ``first + step * arange(length)``, by cubic interpolation."""
    out = np.empty((len(signal), length, len(first)), np.float32)
    signal, first = np.ascontiguousarray(signal, np.float32), np.ascontiguousarray(first, np.float64)
    _cut(signal, first, np.asarray(step, np.float64).ravel(), np.empty((_BLOCK, length), np.float32), out)
    return out


def half_widths(rr_s: Floats, *, neighbours: int | None) -> Floats:
    """Half the mean RR interval around each beat, in working samples. ``None`` takes the mean of all."""
    reach = len(rr_s) if neighbours is None else neighbours
    mean_s = filled(running_mean(rr_s, reach, reach), RESTING_RR_S)
    return mean_s.clip(*RR_RANGE_S) * (WORK_HZ / 2)


def adaptive_windows(signal: Floats, centres: Floats, half_width: Floats, length: int) -> Floats:
    """RR-adaptive windows, each resampled to ``length`` and scaled to 0..1."""
    windows = cut(signal, centres - half_width, length, 2 * half_width / (length - 1))
    windows -= windows.min(axis=1, keepdims=True)
    return ratio(windows, windows.max(axis=1, keepdims=True))


def ratio(numerator: Floats | np.float32, denominator: Floats) -> Floats:
    """A quotient of magnitudes that stays finite when the denominator is zero."""
    return numerator / (denominator + _TINY_ARRAY)


def dot(a: Floats, b: Floats) -> Floats:
    """``(leads, beats)`` inner products of windows. ``b`` may be one window for all beats."""
    if a.shape != b.shape:
        return (b.swapaxes(1, 2) @ a)[:, 0]
    out = np.zeros(a.shape[::2], np.float32)
    _add_products(np.ascontiguousarray(a, np.float32), np.ascontiguousarray(b, np.float32), out)
    return out


def norm(windows: Floats) -> Floats:
    windows, out = np.ascontiguousarray(windows, np.float32), np.zeros(windows.shape[::2], np.float32)
    _add_products(windows, windows, out)
    return np.sqrt(out)


def compare(windows: Floats, others: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """``(leads, beats)``: their `dot` at `unit` norm, the `norm` of their difference, and that of each."""
    out = np.zeros((4, *windows.shape[::2]), np.float32)
    _compare(np.ascontiguousarray(windows, np.float32), np.ascontiguousarray(others, np.float32), out)
    return out[0], out[1], out[2], out[3]


def unit(windows: Floats) -> Floats:
    """Windows scaled to a norm of one, so that `dot` of two is their correlation."""
    out = windows.astype(np.float32, order="C")
    _to_unit(out, np.zeros(windows.shape[::2], np.float32))
    return out


def mean(values: Floats, axis: int = 1) -> Floats:
    """The mean along an axis, which is kept, at half the cost of a call to `numpy.mean`."""
    return np.add.reduce(values, axis, keepdims=True) / values.shape[axis]


def sums_by(values: Floats, group: Ints, count: int) -> Floats:
    """``(..., count)`` sums of ``(..., beats)`` values over the beats of each group."""
    out = np.zeros((values.size // max(len(group), 1), count), np.float32)
    _add_by(np.ascontiguousarray(values, np.float32).reshape(len(out), len(group)), group, out)
    return out.reshape(*values.shape[:-1], count)


def centred(windows: Floats) -> Floats:
    out = windows.astype(np.float32, order="C")
    _centre(out, np.zeros(windows.shape[::2], np.float32))
    return out


def differences(windows: Floats) -> Floats:
    """From each sample to the next."""
    return windows[:, 1:] - windows[:, :-1]


def detrended(windows: Floats) -> Floats:
    """Centring first makes a level window zero, where the product alone would leave rounding errors."""
    return _without_trend(windows.shape[1]) @ centred(windows)


@cache
def _without_trend(length: int) -> Floats:
    line = np.vander(np.arange(length), 2)
    return (np.eye(length) - line @ np.linalg.pinv(line)).astype(np.float32)


@cache
def taper(length: int) -> Floats:
    """``(1, length, 1)`` weights that are flat in the middle and fall towards both ends."""
    return np.sqrt(np.hanning(length + 2)[1:-1]).astype(np.float32)[None, :, None]


def cosines(length: int, first: int, stop: int) -> Floats:
    """``(stop - first, length)`` orthonormal cosines of ``first`` half-cycles and up."""
    basis = np.cos(np.pi * np.arange(first, stop)[:, None] * (np.arange(length) + 0.5) / length)
    return (basis / np.linalg.norm(basis, axis=1, keepdims=True)).astype(np.float32)


def project(windows: Floats, basis: Floats) -> Floats:
    """Windows as ``(leads, len(basis), beats)`` coefficients: shorter and smoother, with distances kept."""
    return basis @ windows


@kernel
def _add_by(values: Floats, group: Ints, out: Floats) -> None:
    for beat in range(len(group)):
        for row in range(len(values)):
            out[row, np.uint64(group[beat])] += values[row, beat]


@kernel
def _add_products(a: Floats, b: Floats, out: Floats) -> None:
    leads, length, beats = a.shape
    for lead in range(leads):
        for sample in range(length):
            for beat in range(beats):
                out[lead, beat] += a[lead, sample, beat] * b[lead, sample, beat]


@kernel
def _compare(a: Floats, b: Floats, out: Floats) -> None:
    leads, length, beats = a.shape
    for lead in range(leads):
        fit, distance, size, other_size = out[0, lead], out[1, lead], out[2, lead], out[3, lead]
        for sample in range(length):
            for beat in range(beats):
                x, y = a[lead, sample, beat], b[lead, sample, beat]
                fit[beat] += x * y
                distance[beat] += (x - y) * (x - y)
                size[beat] += x * x
                other_size[beat] += y * y
        for beat in range(beats):
            distance[beat] = np.sqrt(distance[beat])
            size[beat], other_size[beat] = np.sqrt(size[beat]), np.sqrt(other_size[beat])
            fit[beat] /= (size[beat] + _TINY) * (other_size[beat] + _TINY)


@kernel
def _to_unit(windows: Floats, gain: Floats) -> None:
    _add_products(windows, windows, gain)
    leads, length, beats = windows.shape
    for lead in range(leads):
        for beat in range(beats):
            gain[lead, beat] = np.float32(1) / (np.sqrt(gain[lead, beat]) + _TINY)
        for sample in range(length):
            for beat in range(beats):
                windows[lead, sample, beat] *= gain[lead, beat]


@exact_kernel
def _centre(windows: Floats, level: Floats) -> None:
    leads, length, beats = windows.shape
    for lead in range(leads):
        for sample in range(length):
            for beat in range(beats):
                level[lead, beat] += windows[lead, sample, beat]
        for beat in range(beats):
            level[lead, beat] /= np.float32(length)
        for sample in range(length):
            for beat in range(beats):
                windows[lead, sample, beat] -= level[lead, beat]


@kernel
def _cubic_weights(share: float) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    """Catmull-Rom weights of four samples, a ``share`` of the way from the second to the third."""
    t, half = np.float32(share), np.float32(0.5)
    rest = np.float32(1) - t
    before, after = -half * t * rest * rest, -half * t * t * rest
    return before, rest - before - before + after, t + before - after - after, after


@kernel
def _at(x: Floats, position: float) -> np.float32:
    """The signal between its samples. It is held level beyond its ends."""
    last = len(x) - 1
    position = min(max(position, 0.0), last)
    i = int(position)
    a, b, c, d = _cubic_weights(position - i)
    return (
        a * x[np.uint64(max(i - 1, 0))]
        + b * x[np.uint64(i)]
        + c * x[np.uint64(min(i + 1, last))]
        + d * x[np.uint64(min(i + 2, last))]
    )


@kernel
def cut_one(x: Floats, first: float, step: float, out: Floats) -> None:
    """One window of one lead, for other kernels. At a step of 1, its samples share their weights."""
    if step == 1 and 1 <= first < len(x) - len(out) - 3:
        a, b, c, d = _cubic_weights(first - int(first))
        span = x[int(first) - 1 :]
        for i in range(len(out)):
            out[i] = a * span[i] + b * span[i + 1] + c * span[i + 2] + d * span[i + 3]
    else:
        for i in range(len(out)):
            out[i] = _at(x, first + step * i)


@kernel
def _cut(signal: Floats, first: Floats, steps: Floats, block: Floats, out: Floats) -> None:
    """There is a step for each beat, or one for all."""
    for lead in range(len(signal)):
        for start in range(0, len(first), _BLOCK):
            count = min(_BLOCK, len(first) - start)
            for row in range(count):
                cut_one(signal[lead], first[start + row], steps[min(start + row, len(steps) - 1)], block[row])
            for i in range(out.shape[1]):
                for row in range(count):
                    out[lead, i, np.uint64(start + row)] = block[row, i]
