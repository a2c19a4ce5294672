import numpy as np
import pytest
from scipy import signal as scipy_signal

from ecgsig.leads.filters import WORK_HZ, high_pass, low_pass, to_work_rate


@pytest.mark.parametrize("length", [5000, 5001])
@pytest.mark.parametrize(
    ("ours", "kind", "hz"),
    [(high_pass, "highpass", 0.5), (high_pass, "highpass", 9), (low_pass, "lowpass", 22)],
)
def test_butterworth_equals_scipy(ours, kind, hz, length):
    x = np.random.default_rng(0).normal(3, 1, length).astype(np.float32)
    design = scipy_signal.butter(2, hz, kind, fs=WORK_HZ, output="sos")
    expected = scipy_signal.sosfiltfilt(design, x, padtype="even", padlen=round(2 * WORK_HZ / hz))
    assert np.allclose(ours(x, hz), expected, atol=1e-4)


@pytest.mark.parametrize("fs", [100, 128, 256.41, 360, 2000])
def test_resampling_keeps_the_size_and_timing_of_ecg_frequencies(fs):
    def waves(t):
        return np.sin(2 * np.pi * 1.3 * t) + np.cos(2 * np.pi * 21 * t)

    resampled = to_work_rate(waves(np.arange(round(10 * fs)) / fs).astype(np.float32), fs)
    assert abs(len(resampled) - 10 * WORK_HZ) <= 1
    assert np.allclose(resampled[20:-20], waves(np.arange(len(resampled)) / WORK_HZ)[20:-20], atol=0.02)


def test_resampling_equals_scipy_on_a_real_signal(sample_signal):
    expected = scipy_signal.resample_poly(sample_signal, 1, 3, window=scipy_signal.firwin(73, 38, fs=360))
    difference = to_work_rate(sample_signal.astype(np.float32), 360) - expected
    assert np.abs(difference[20:-20]).max() < 0.01 * np.ptp(sample_signal)


@pytest.mark.parametrize("hz", [50, 60])
def test_resampling_removes_mains_hum(hz):
    hum = np.cos(2 * np.pi * hz * np.arange(5000) / 500).astype(np.float32)
    assert np.abs(to_work_rate(hum, 500)[20:-20]).max() < 10 ** (-50 / 20)
