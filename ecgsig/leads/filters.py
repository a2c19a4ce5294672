"""Resampling and zero-phase filtering.

These stand in for scipy.signal, whose import alone takes longer than labelling ten records. The tests hold
them to scipy's results.
"""

import math
from functools import lru_cache

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.jit import exact_kernel, kernel

WORK_HZ = 120.0
"""Every recording is analysed at this rate, so that one model serves all rates."""

_CUTOFF_HZ = 38.0  # With the reach below, mains hum at 50 Hz and up loses more than 50 dB.
_REACH_S = 0.1
_KAISER_BETA = 5.0
_PHASES = 64


def to_work_rate(signal: Floats, fs: float) -> Floats:
    """Low-pass ``(samples,)`` and resample it to `WORK_HZ`. Output ``k`` lies at ``k / WORK_HZ`` seconds."""
    taps = _sinc_table(fs)
    resampled = np.empty(work_length(len(signal), fs), np.float32)
    before, after = (edge.repeat(taps.shape[1] // 2) for edge in (signal[:1], signal[-1:]))
    _resample(np.concatenate((before, signal, after)), taps, fs / WORK_HZ, resampled)
    return resampled


def work_length(samples: int, fs: float) -> int:
    return int((samples - 1) * WORK_HZ / fs) + 1


def high_pass(signal: Floats, cutoff_hz: float) -> Floats:
    """Second-order Butterworth high-pass of one lead or of several at `WORK_HZ`, forwards and backwards."""
    return _butterworth(signal, cutoff_hz, high=True)


def low_pass(signal: Floats, cutoff_hz: float) -> Floats:
    """Second-order Butterworth low-pass of one lead or of several at `WORK_HZ`, forwards and backwards."""
    return _butterworth(signal, cutoff_hz, high=False)


@lru_cache(maxsize=16)
def _sinc_table(fs: float) -> Floats:
    """``(phases + 1, taps)`` Kaiser-windowed sincs, one for each position between two input samples."""
    half = 32 * math.ceil(_REACH_S * fs / 32)  # The vectorised loop then leaves no remainder.
    lag_s = (np.arange(-half, half) - np.arange(_PHASES + 1)[:, None] / _PHASES) / fs
    inside = np.clip(1 - (lag_s / _REACH_S) ** 2, 0, None)
    window = np.where(inside > 0, np.i0(_KAISER_BETA * np.sqrt(inside)), 0)
    taps = np.sinc(2 * min(_CUTOFF_HZ, 0.42 * fs) * lag_s) * window
    return (taps / taps.sum(axis=1, keepdims=True)).astype(np.float32)


@kernel
def _resample(padded: Floats, taps: Floats, step: float, out: Floats) -> None:
    for k in range(len(out)):
        first = int(k * step)
        weights = taps[int((k * step - first) * _PHASES + 0.5)]
        span = padded[first : first + len(weights)]
        total = np.float32(0)
        for tap in range(len(weights)):
            total += weights[tap] * span[tap]
        out[k] = total


def _butterworth(signal: Floats, cutoff_hz: float, *, high: bool) -> Floats:
    # Mirroring lets the filter settle before the first real sample.
    pad = min(signal.shape[-1] - 1, round(2 * WORK_HZ / cutoff_hz))
    parts = signal[..., pad:0:-1], signal, signal[..., -2 : -pad - 2 : -1]
    padded = np.concatenate(parts, axis=-1, dtype=np.float32)
    for lead in range(padded.size // padded.shape[-1]):
        for step in (1, -1):
            _biquad(padded if padded.ndim == 1 else padded[lead], step, *_coefficients(cutoff_hz, high))
    return padded[..., pad : pad + signal.shape[-1]]


@lru_cache(maxsize=16)
def _coefficients(cutoff_hz: float, high: bool) -> tuple[float, float, float, float]:
    k = math.tan(math.pi * cutoff_hz / WORK_HZ)
    norm = 1 + math.sqrt(2) * k + k * k
    gain = (1 if high else k * k) / norm
    return gain, (-2 if high else 2) * gain, 2 * (k * k - 1) / norm, (norm - 2 * math.sqrt(2) * k) / norm


@exact_kernel
def _biquad(signal: Floats, step: int, b0: float, b1: float, a1: float, a2: float) -> None:
    """Filter in place in the direction ``step`` with numerator ``b0, b1, b0``, from a steady state."""
    i = 0 if step > 0 else len(signal) - 1
    x1 = x2 = np.float64(signal[i])
    y1 = y2 = x1 * (2 * b0 + b1) / (1 + a1 + a2)
    # Two outputs a step, both from the two before, halves the chain of operations that wait on each other.
    c1, c2 = a1 * a1 - a2, a1 * a2
    for _ in range(len(signal) // 2):
        here, following = np.uint64(i), np.uint64(i + step)
        first, second = np.float64(signal[here]), np.float64(signal[following])
        u, v = b0 * (first + x2) + b1 * x1, b0 * (second + x1) + b1 * first
        y2, y1 = (u - a2 * y2) - a1 * y1, (v - a1 * u + c2 * y2) + c1 * y1
        signal[here], signal[following] = y2, y1
        x1, x2, i = second, first, i + 2 * step
    if len(signal) % 2:
        signal[i] = b0 * (signal[i] + x2) + b1 * x1 - a2 * y2 - a1 * y1
