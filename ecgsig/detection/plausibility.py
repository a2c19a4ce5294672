"""Noticing a heart that cannot be human at the stated sampling rate.

It is sought in the original samples, since the working rate would blur its beats away.
"""

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.detection.candidates import strongest
from ecgsig.leads.running import median

_EXAMINED_S = 6.0
_FASTEST_BPM = 320  # No human ventricle sustains distinct beats beyond about 300 a minute.
_NARROWEST_S, _FAST_BPM = 0.008, 150  # An R wave at half height. A pacemaker's spikes are narrow, but slow.
_CLOSEST_S = 0.035  # Between beats. A shrew's are 40 ms apart, and the crests of mains hum 20.
_LEVEL_SHARE = 0.15  # Most slopes are below this share of the steepest, unlike in noise or fibrillation.
_REGULAR, _MOST = 0.15, 0.8  # A regular heart has that share of its intervals within 15% of their median.
# An irregular one has that share within a half, few gaps, and complexes that correlate this well. These flag
# nine in ten stretches of training Holter at six times their rate, and one in 3,000 at their own.
_IRREGULAR, _MANY, _ALIKE = 0.5, 0.7, 0.8
_LEAST_BEATS = 8


def inhuman_rate(lead: Floats, fs: float) -> float | None:
    """The beats a minute in the middle of a lead, if they are too fast or too narrow for a human heart."""
    half = round(_EXAMINED_S * fs / 2)
    x = lead[max(len(lead) // 2 - half, 0) :][: 2 * half]
    if len(x) < fs:
        return None
    slopes = np.abs(x[1:] - x[:-1])
    ordered = np.sort(slopes)
    steepest = ordered[-1 - len(x) // 200]
    at = (slopes > steepest / 2).nonzero()[0]
    at = at[strongest(at, slopes[at], _CLOSEST_S * fs)]
    if len(at) < _LEAST_BEATS or ordered[len(x) // 2] > _LEVEL_SHARE * steepest:
        return None
    intervals = (at[1:] - at[:-1]).astype(float)
    usual = median(intervals)[0]
    rate_bpm = 60 * fs / usual
    off = np.abs(intervals / usual - 1)
    if rate_bpm < _FAST_BPM or min(np.mean(off < _IRREGULAR), len(at) * usual / len(x)) < _MANY:
        return None
    cycles = x[np.clip(at[:, None] + np.arange(int(usual)) - int(usual) // 2, 0, len(x) - 1)]
    if np.mean(off < _REGULAR) < _MOST and _likeness(cycles) < _ALIKE:
        return None
    beat = np.abs(np.median(cycles - np.median(cycles, axis=1, keepdims=True), axis=0))
    narrow = np.count_nonzero(beat > beat.max() / 2) < _NARROWEST_S * fs
    return float(rate_bpm) if rate_bpm > _FASTEST_BPM or narrow else None


def _likeness(cycles: Floats) -> float:
    """The median correlation of the cycles' middle halves with the most typical one."""
    quarter = cycles.shape[1] // 4
    middles = cycles[:, quarter : cycles.shape[1] - quarter]
    middles = middles - middles.mean(axis=1, keepdims=True)
    middles /= np.linalg.norm(middles, axis=1, keepdims=True) + 1e-12
    return float(np.median(middles @ middles.T, axis=1).max())
