"""Noticing complexes that come too fast for a resting human heart, at the stated sampling rate.

They are sought in the original samples, since the working rate would blur them away.
"""

from typing import NamedTuple

import numpy as np

from ecgsig.arrays import Floats
from ecgsig.detection.candidates import strongest
from ecgsig.leads.running import median

FAST_BPM = 110
"""A slower heart is taken for a human one, however narrow its complexes."""

_EXAMINED_S = 6.0
_CLOSEST_S = 0.035  # Between beats. A shrew's are 40 ms apart, and the crests of mains hum 20.
_LEVEL_SHARE = 0.15  # Most slopes are below this share of the steepest, unlike in noise or fibrillation.
_ONE_BEAT = 0.4  # Of the longer intervals. Steep slopes that are closer belong to one complex, or its P or T.
_LEAST_BEATS, _LEAST_COVERED, _ALIKE = 8, 0.6, 0.8


class Complexes(NamedTuple):
    """The samples of a lead in which like complexes come at this rate."""

    excerpt: slice
    rate_bpm: float


def fast_complexes(lead: Floats, fs: float) -> Complexes | None:
    """From the first of a few excerpts that shows a run of like complexes, if those come fast."""
    length = min(round(_EXAMINED_S * fs), len(lead))
    for place in (0.5, 0.2, 0.8)[: len(lead) // length]:
        start = round(place * (len(lead) - length))
        if rate_bpm := _rate_bpm(lead[start : start + length], fs):
            return Complexes(slice(start, start + length), rate_bpm) if rate_bpm > FAST_BPM else None
    return None


def _rate_bpm(x: Floats, fs: float) -> float | None:
    if len(x) < fs:
        return None
    slopes = np.abs(x[1:] - x[:-1])
    ordered = np.sort(slopes)
    steepest = ordered[-1 - len(x) // 200]
    at = (slopes > steepest / 2).nonzero()[0]
    at = at[strongest(at, slopes[at], _CLOSEST_S * fs)]
    if len(at) < 2 or ordered[len(x) // 2] > _LEVEL_SHARE * steepest:
        return None
    at = at[strongest(at, slopes[at], _ONE_BEAT * np.sort(at[1:] - at[:-1])[3 * (len(at) - 1) // 4])]
    usual = median((at[1:] - at[:-1]).astype(float))[0]
    if (rate_bpm := float(60 * fs / usual)) <= FAST_BPM:
        return rate_bpm
    is_run = len(at) >= _LEAST_BEATS and len(at) * usual > _LEAST_COVERED * len(x)
    reach = max(int(usual) // 4, 2)
    windows = np.abs(np.diff(x[np.clip(at[:, None] + np.arange(-reach, reach + 1), 0, len(x) - 1)]))
    return rate_bpm if is_run and _likeness(windows) > _ALIKE else None


def _likeness(windows: Floats) -> float:
    """The median correlation of ``(complexes, samples)`` with the most typical one."""
    windows = windows - windows.mean(axis=1, keepdims=True)
    windows /= np.linalg.norm(windows, axis=1, keepdims=True) + 1e-12
    return float(median(windows @ windows.T).max())
