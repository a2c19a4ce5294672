"""Recordings whose waves lie where a test puts them, built from the bundled sample's normal beat."""

from dataclasses import replace

import numpy as np

import ecgsig
from tests.signals import FS, normal_beat

LIMB_ANGLES = {"I": 0, "II": 60, "III": 120}
_QRS_FROM, _ST_FROM = 52, 100  # Rows of `normal_beat` that lie between its waves.


def train(peaks_s, seconds, *, p_early_s=0.0, t_late_s=0.0, p_gain=1.0, noise=0.005):
    """Normal beats, each with its P wave moved earlier or scaled, and its T wave moved later."""
    beat, t = normal_beat(), np.arange(round(seconds * FS)) / FS
    lag_s = np.arange(-72, 130) / FS
    p, t_wave = np.zeros((2, len(beat)))
    for wave, rows in ((p, slice(_QRS_FROM)), (t_wave, slice(_ST_FROM, None))):
        wave[rows] = beat[rows] - np.linspace(beat[rows][0], beat[rows][-1], len(beat[rows]))
    signal = np.random.default_rng(0).normal(0, noise, len(t))
    for at, early, late, gain in np.broadcast(peaks_s, p_early_s, t_late_s, p_gain):
        for wave, shift in ((gain * p, -early), (beat - p - t_wave, 0), (t_wave, late)):
            signal += np.interp(t - at - shift, lag_s, wave, left=0, right=0)
    return signal


def beats_at(peaks_s, signal, labels="N", spans=()):
    samples = np.rint(np.multiply(peaks_s, FS)).astype(np.int64)
    labels = np.resize(list(labels), len(samples))
    return ecgsig.Beats(samples, labels, np.ones(len(samples)), FS, len(signal), spans)


def limb_leads(signal, axis_deg, unit="mV"):
    """What the limb leads see of a heart whose vector always points one way."""
    gains = np.cos(np.radians(np.subtract(list(LIMB_ANGLES.values()), axis_deg)))
    record = ecgsig.Record.from_array(np.outer(signal, gains), fs=FS)
    return replace(record, leads=tuple(LIMB_ANGLES), units=(unit,) * 3)
