"""A patient's own complex takes over for minutes, in each training patient who has one to give.

The first ten minutes are followed by eight of the patient's PVC at 150 a minute, and the first minute by five
of their normal beat at 39 a minute with no P wave. These are pasted from median beats. Training's own
takeovers are made otherwise, from single beats, but they are of the same kind.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import ecgsig
from benchmarks.databases import reference_of
from ecgsig import Beats, Model
from ecgsig.arrays import Floats, Positions

LEAST_BEATS = 3
HISS = 0.01  # Of the complex's height.
MOSTLY = 0.95  # Of the tachycardia's beats must be V, and of its time `vt`.


def takeovers(path: Path, model: Model | None) -> Iterator[tuple[str, float, float]]:
    record = ecgsig.read(path)
    signal, reference, fs = record.read(), reference_of(path, record), record.fs
    rr_s = reference.rr_s
    roomy = np.append(rr_s[1:] > 0.6, False) & (rr_s > 0.35) & (reference.times_s > 1)
    lone = roomy & (np.roll(reference.labels, 1) == "N")
    pvcs = reference.samples[lone & (reference.labels == "V") & (reference.times_s < 600)]
    if len(pvcs) >= LEAST_BEATS:
        beats, count = _after(signal, fs, 600, median_beat(signal, fs, pvcs, 0.1, 0.3), 150, 480, model)
        holds = np.sum(beats.labels == "V") >= MOSTLY * count
        holds &= beats.spans_of("vt").crop(round(600 * fs), beats.length).covered >= MOSTLY * 480 * fs
        yield "Eight minutes of the patient's PVC at 150 a minute are V and `vt`", holds, 1
    normal = reference.samples[lone & (reference.labels == "N") & (reference.times_s < 60)]
    if len(normal) >= LEAST_BEATS:
        beats, count = _after(signal, fs, 60, median_beat(signal, fs, normal, 0.08, 0.45), 39, 300, model)
        holds = "V" not in beats.labels and len(beats) >= MOSTLY * count
        yield "Five minutes of their normal beat at 39 a minute, with no P wave, hold no V", holds, 1


def median_beat(signal: Floats, fs: float, at: Positions, before_s: float, after_s: float) -> Floats:
    """Of the beats that are like the most typical one, since the median of two shapes is neither."""
    windows = np.nan_to_num(signal[at[:200, None] + np.arange(-round(before_s * fs), round(after_s * fs))])
    windows -= np.linspace(windows[:, 0], windows[:, -1], windows.shape[1], axis=1)
    likeness = np.corrcoef(windows.reshape(len(windows), -1))
    return np.median(windows[likeness[likeness.sum(axis=1).argmax()] > 0.9], axis=0)


def _after(
    signal: Floats, fs: float, start_s: int, beat: Floats, per_minute: int, seconds: int, model: Model | None
) -> tuple[Beats, int]:
    """The labelled beats of the rhythm that takes over, and how many it has."""
    rng, own = np.random.default_rng(0), signal[: round(start_s * fs)]
    made = rng.normal(0, HISS, (round(seconds * fs), own.shape[1])) * np.ptp(beat, axis=0)
    starts_s = np.cumsum(rng.normal(60 / per_minute, 0.005, per_minute * seconds // 60))
    for start in (starts := np.rint(starts_s[starts_s < seconds - 1] * fs).astype(int)):
        made[start : start + len(beat)] += beat
    beats = ecgsig.label(
        np.concatenate((own, made + np.nanmedian(own[-round(fs) :], axis=0))), fs, model=model
    )
    return beats[beats.times_s > start_s + 0.2], len(starts)
