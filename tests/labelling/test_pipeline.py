import numpy as np
import pytest

import ecgsig
from ecgsig.errors import InputError
from tests.signals import FS, errors, normal_beat, sinus, steady


def test_the_result_is_consistent(sample_signal):
    beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    assert np.array_equal(beats.samples, ecgsig.detect_peaks(sample_signal, fs=FS))
    assert np.all(np.diff(beats.samples) > 0)
    assert np.allclose(beats.probabilities.sum(axis=1), 1, atol=1e-5)
    assert np.all((beats.confidence > 0) & (beats.confidence <= beats.probabilities.max(axis=1)))
    assert list(beats.to_frame())[:4] == ["sample", "time_s", "label", "confidence"]


def test_given_positions_are_labelled_as_the_detected_ones(sample_signal):
    found = ecgsig.label(sample_signal, fs=FS)
    given = ecgsig.label(sample_signal, fs=FS, at=found.samples + 3)
    assert np.array_equal(given.samples, found.samples + 3)
    assert np.mean(given.labels == found.labels) > 0.97


def test_a_position_with_no_signal_is_unclassifiable():
    assert ecgsig.label(np.zeros(3600), fs=FS, at=[100, 500]).labels.tolist() == ["Q", "Q"]
    assert len(ecgsig.label(np.zeros(3600), fs=FS, at=[])) == 0


@pytest.mark.parametrize("at", [[5, 3], [-1], [3600], [1.5], [[1]], ["a"]])
def test_wrong_positions_are_refused(at):
    with pytest.raises(InputError, match="at must be"):
        ecgsig.label(np.zeros(3600), fs=FS, at=at)


def test_lead_order_hardly_matters(sample_signal):
    signal = np.column_stack((sample_signal, np.random.default_rng(0).normal(-sample_signal, 0.05)))
    one, other = ecgsig.label(signal, fs=FS), ecgsig.label(signal[:, ::-1], fs=FS)
    assert errors(one.times_s, other.times_s, 0.15) == (0, 0)
    assert np.mean(one.labels == other.labels) > 0.98


@pytest.mark.parametrize("pattern", ["NV", "NVV"])
def test_in_unbroken_bigeminy_or_couplets_the_pvc_is_not_the_dominant_beat(sample_signal, pattern):
    beats = ecgsig.label(sample_signal, fs=FS)
    pvc = np.median(
        sample_signal[beats.samples[beats.labels == "V"][1:-1, None] + np.arange(-40, 130)], axis=0
    )
    pvc -= np.linspace(pvc[0], pvc[-1], len(pvc))
    labels = np.array(list(pattern * 60))
    times = np.cumsum(
        np.where(labels == "N", 1.1, 0.52) + np.random.default_rng(0).normal(0, 0.01, len(labels))
    )
    signal = sinus(times[labels == "N"], times[-1] + 1)
    signal[np.rint(times[labels == "V"] * FS).astype(int)[:, None] + np.arange(-40, 130)] += pvc
    found = ecgsig.label(signal, fs=FS)
    assert len(found) == len(labels)
    assert np.mean(found.labels == labels) > 0.98


def test_a_patient_whose_ordinary_beat_is_wide_is_normal():
    lag = np.arange(-72, 130)
    wide = np.interp(lag - np.clip(lag, -32, 32) / 2, lag, normal_beat())
    at = np.rint(steady(70, 90) * FS).astype(int)
    signal = sinus([], 90)
    signal[at[:, None] + lag] += wide
    assert ecgsig.label(signal, fs=FS).labels.tolist() == ["N"] * len(at)


def test_early_beats_are_s_in_sinus_rhythm():
    early = np.arange(100) % 9 == 5
    times = np.cumsum(np.where(early, 0.55, 0.9) + 0.01 * np.sin(np.arange(100)))
    beats = ecgsig.label(sinus(times, times[-1] + 1), fs=FS)
    assert beats.labels.tolist() == np.where(early, "S", "N").tolist()
    assert not beats.spans


def test_early_beats_are_normal_in_atrial_fibrillation_which_is_marked():
    rng = np.random.default_rng(0)
    at = np.cumsum(rng.uniform(0.45, 1.1, 150) * FS).astype(int)
    t = np.arange(at[-1] + FS) / FS
    signal = sinus([], len(t) / FS) + 0.04 * np.sin(2 * np.pi * 6 * t + 2 * np.sin(2 * np.pi * 0.7 * t))
    without_p = normal_beat()[50:]
    signal[at[:, None] + np.arange(-22, 130)] += without_p - np.linspace(without_p[0], 0, len(without_p))
    beats = ecgsig.label(signal, fs=FS)
    assert np.mean(beats.labels == "N") > 0.97
    assert ecgsig.summarise(beats).af_s > 0.9 * t[-1]
