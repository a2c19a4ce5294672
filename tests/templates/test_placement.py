import numpy as np
import pytest

import ecgsig
from ecgsig.templates.alignment import energy_centres
from tests.signals import FS, errors, normal_beat, sinus, steady

TIMES = steady(70, 120) + 0.01 * np.sin(0.9 * np.arange(len(steady(70, 120))))


def rmssd(times_s):
    return np.sqrt(np.mean(np.diff(times_s, 2) ** 2))


def found_s(signal):
    peaks_s = ecgsig.detect_peaks(signal, FS) / FS
    assert errors(TIMES, peaks_s, 0.07) == (0, 0)
    return peaks_s


def test_a_peak_is_on_the_tip_of_its_wave():
    assert np.abs(found_s(sinus(TIMES, 120)) - TIMES).max() <= 2 / FS


@pytest.mark.parametrize("hz", [50, 60])
def test_hum_leaves_the_variability_alone(hz):
    signal = sinus(TIMES, 120)
    hum = 0.5 * np.sin(2 * np.pi * hz * np.arange(len(signal)) / FS)
    assert rmssd(found_s(signal + hum)) == pytest.approx(rmssd(found_s(signal)), rel=0.05)


@pytest.mark.parametrize("apart_s", [0.035, 0.05])
def test_peaks_do_not_hop_between_notches_of_equal_height(apart_s):
    plain, t = sinus(TIMES, 120), np.arange(120 * FS) / FS
    notched, lag_s = plain.copy(), np.arange(-14, 15) / FS
    r_wave = normal_beat()[72 - 14 : 72 + 15].clip(0) * np.hanning(29) ** 0.25
    for at, height in zip(TIMES, np.random.default_rng(0).uniform(0.9, 1.3, len(TIMES)), strict=True):
        notched += height * np.interp(t - at - apart_s, lag_s, r_wave, left=0, right=0)
    taller = [notched[round((at + apart_s) * FS)] > notched[round(at * FS)] for at in TIMES]
    assert 0.15 < np.mean(taller) < 0.85
    assert rmssd(found_s(notched)) == pytest.approx(rmssd(found_s(plain)), rel=0.05)


def test_beats_with_ectopy_are_found_at_160_a_minute(sample_signal):
    peaks = ecgsig.detect_peaks(sample_signal, FS)
    hurried = ecgsig.detect_peaks(sample_signal, 160 / 60 * len(sample_signal) / len(peaks))
    assert sum(errors(peaks / FS, hurried / FS, 0.15)) <= 0.02 * len(peaks)


def test_an_energy_centre_is_the_weighted_mean_of_each_leads_centroid():
    rng = np.random.default_rng(0)
    signal, weight, bell = (rng.random(x, np.float32) for x in ((2, 200), (2, 3), 20))
    peaks, lags = np.array([30, 101, 170]), np.arange(20) - 9.5
    energy = np.array([np.diff(signal[:, at - 10 : at + 11]) ** 2 * bell for at in peaks]).swapaxes(0, 1)
    expected = peaks + np.average(energy @ lags / energy.sum(axis=2), axis=0, weights=weight)
    assert energy_centres(signal, peaks, weight, (bell,)) == pytest.approx(expected, abs=1e-4)
