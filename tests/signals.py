"""Test signals with known beats, built from the bundled sample."""

from functools import cache

import numpy as np
import wfdb

import ecgsig
from ecgsig.scoring import match

FS = 360


@cache
def normal_beat():
    """The sample's median normal beat, from 0.2 s before its R peak to 0.36 s after."""
    record = ecgsig.read(ecgsig.SAMPLE)
    beats, signal = ecgsig.label(record), record.read()[:, 0]
    normal = beats.labels == "N"
    peaks = beats.samples[1:-1][normal[:-2] & normal[1:-1] & normal[2:]]
    beat = np.median(signal[peaks[:, None] + np.arange(-72, 130)], axis=0)
    return beat - np.linspace(beat[0], beat[-1], len(beat))


def sinus(times_s, seconds, *, t_wave=0.0, squeeze=1.0):
    """Normal beats at these times over a live baseline. `squeeze` shortens all but the QRS complex."""
    lag_s = np.arange(-72, 130) / FS
    beat = normal_beat() + t_wave * np.exp(-0.5 * ((lag_s - 0.24) / 0.04) ** 2)
    lag_s = np.clip(lag_s, -0.06, 0.06) * (1 - squeeze) + lag_s * squeeze
    t = np.arange(round(seconds * FS)) / FS
    signal = np.random.default_rng(0).normal(0, 0.01, len(t)) + 0.05 * np.sin(2 * np.pi * 0.25 * t)
    for at in times_s:
        near = slice(max(int((at - 0.2) * FS), 0), int((at + 0.4) * FS))
        signal[near] += np.interp(t[near] - at, lag_s, beat, left=0, right=0)
    return signal


def steady(per_minute, seconds):
    """Beat times with a little sinus arrhythmia."""
    times = np.arange(0.5, seconds - 0.5, 60 / per_minute)
    return times + 0.01 * np.sin(times)


def errors(expected_s, found_s, window_s=0.05):
    """How many beats were missed, and how many invented."""
    pairs = match(
        *(np.rint(1000 * np.asarray(s)) for s in (expected_s, found_s)), window=round(1000 * window_s)
    )
    return len(pairs.missed), len(pairs.extra)


def agreement(a, b):
    """The share of all the beats of two results that both found, and of those the share labelled alike."""
    pairs = match(np.rint(1000 * a.times_s), np.rint(1000 * b.times_s), window=75)
    both = len(pairs.test)
    return both / (len(a) + len(b) - both), np.mean(a.labels[pairs.reference] == b.labels[pairs.test])


def write_annotated(folder, name, signal, beats):
    """A WFDB record with `beats` as its reference annotations."""
    folder.mkdir(exist_ok=True, parents=True)
    wfdb.wrsamp(name, FS, ["mV"], ["MLII"], signal[:, None], fmt=["16"], write_dir=str(folder))
    wfdb.wrann(name, "atr", beats.samples, list(beats.labels), write_dir=str(folder))


def two_leads(signal):
    """The signal beside a second view of it: its slope, blended with an inverted and later copy."""
    return np.column_stack((signal, 3 * np.gradient(signal) - 0.5 * np.roll(signal, 4)))


PVC_LAG = np.arange(-40, 130)


@cache
def median_pvc():
    """The sample's median V beat, at `PVC_LAG` from its peak."""
    signal = ecgsig.read(ecgsig.SAMPLE).read()[:, 0]
    beats = ecgsig.label(signal, fs=FS)
    beat = np.median(signal[beats.samples[beats.labels == "V"][1:-1, None] + PVC_LAG], axis=0)
    return beat - np.linspace(beat[0], beat[-1], len(beat))


def with_beats(signal, beat, times):
    for at in np.rint(times * FS).astype(int):
        signal[at + PVC_LAG] += beat
    return signal
