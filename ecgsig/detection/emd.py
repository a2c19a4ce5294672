"""Empirical mode decomposition (Huang and others, 1998), classic and with a masking signal."""

from functools import lru_cache

import numpy as np

from ecgsig.arrays import Floats, Positions
from ecgsig.jit import kernel
from ecgsig.leads.filters import WORK_HZ


def sift(signal: Floats, sifts: int = 1) -> Floats:
    """The first intrinsic mode: subtract the mean of the upper and lower envelopes, ``sifts`` times.

    The envelopes are natural cubic splines through the extrema, held level beyond the outermost ones.
    A plateau is one extremum, at its middle.
    """
    knots, room = np.empty(len(signal) // 2 + 2, np.int64), np.empty((2, len(signal) // 2 + 2))
    for _ in range(sifts):
        source, signal = signal, signal.copy()
        for side in (1.0, -1.0):
            _subtract_half_envelope(source, side, knots, room, signal)
    return signal


def masked_mode(signal: Floats, *, mask_hz: float, amplitude: float) -> Floats:
    """The first mode by masking EMD (Deering and Kaiser, 2005), of a signal at `WORK_HZ`.

    Plain EMD mixes modes on ECG, because a QRS complex is brief and the first mode must hold something
    between beats too. A steady sine fills that mode throughout, so it takes in only what is about as fast as
    the sine. Sifting once with the sine added and once with it subtracted cancels the sine.
    """
    mask = np.resize(_sine(mask_hz) * np.float32(amplitude), len(signal))
    return (sift(signal + mask) + sift(signal - mask)) * np.float32(0.5)


def classic_modes(signal: Floats, *, modes: int, sifts: int) -> Floats:
    """The sum of the first ``modes`` intrinsic modes, by PyEMD."""
    from PyEMD import EMD

    decomposition = EMD(FIXE=sifts, spline_kind="cubic", nbsym=2, extrema_detection="simple")
    decomposition.emd(signal.astype(np.float64), max_imf=modes)
    return decomposition.get_imfs_and_residue()[0].sum(axis=0).astype(np.float32)


@lru_cache(maxsize=4)
def _sine(hz: float) -> Floats:
    """Ten seconds, after which it repeats, so ``hz`` is rounded to a tenth."""
    return np.sin(2 * np.pi * round(hz, 1) / WORK_HZ * np.arange(10 * WORK_HZ)).astype(np.float32)


@kernel
def _subtract_half_envelope(signal: Floats, side: float, knots: Positions, room: Floats, out: Floats) -> None:
    """Subtract from ``out`` half the spline through the maxima of ``side * signal``."""
    count, rising, since = 0, False, 0
    for i in range(1, len(signal)):
        step = np.float32(side) * (signal[i] - signal[i - 1])
        if step != 0:
            knots[np.uint64(count)] = (since + i - 1) // 2  # Written always, and kept by counting it.
            count += rising & (step < 0)
            rising, since = step > 0, i
    if count == 0:
        return

    # The tridiagonal system for the second derivatives, by the Thomas algorithm.
    curvature, upper = room[0], room[1]
    curvature[0] = curvature[count - 1] = upper[0] = 0
    for k in range(1, count - 1):
        left, right = knots[k] - knots[k - 1], knots[k + 1] - knots[k]
        here = np.float64(signal[knots[k]])
        bend = (signal[knots[k + 1]] - here) / right - (here - signal[knots[k - 1]]) / left
        pivot = 1 / (2 * (left + right) - left * upper[k - 1])
        upper[k] = right * pivot
        curvature[k] = (6 * bend - left * curvature[k - 1]) * pivot
    for k in range(count - 2, 0, -1):
        curvature[k] -= upper[k] * curvature[k + 1]

    for i in range(knots[0]):
        out[i] -= signal[knots[0]] / 2
    for k in range(count - 1):
        span = out[knots[k] : knots[k + 1]]
        width, start = len(span), np.float64(signal[knots[k]])
        slope = (signal[knots[k + 1]] - start) / width - width * (2 * curvature[k] + curvature[k + 1]) / 6
        square, cube = curvature[k] / 2, (curvature[k + 1] - curvature[k]) / (6 * width)
        t = 0
        while t < width:  # A while loop is left scalar, which is faster for spans of nine samples.
            span[t] -= (start + t * (slope + t * (square + t * cube))) / 2
            t += 1
    for i in range(knots[count - 1], len(signal)):
        out[i] -= signal[knots[count - 1]] / 2
