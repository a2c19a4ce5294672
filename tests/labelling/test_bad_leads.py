"""A bad lead never gives a result, nor spoils that of a good one."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import resample_poly

import ecgsig
from ecgsig.errors import NoEcgError
from tests.signals import FS, agreement, errors, sinus, steady

T = np.arange(120 * FS) / FS
HISS = np.random.default_rng(0).normal(size=len(T))
PHASE = T % 0.85
BAD = {
    "pulse": np.exp(-(((PHASE - 0.25) / 0.1) ** 2))
    + 0.4 * np.exp(-(((PHASE - 0.55) / 0.12) ** 2))
    + 0.002 * HISS,
    "square wave": (T % 1 < 0.2) + 0.002 * HISS,
    "footsteps": np.sin(2 * np.pi * 9 * (T % 0.53)) * np.exp(-(T % 0.53) / 0.07) + 0.02 * HISS,
    "breathing": np.sin(2 * np.pi * 0.25 * T) + 0.005 * HISS,
    "hum": np.sin(2 * np.pi * 50 * T) + 0.005 * HISS,
    "hiss": HISS,
}


@pytest.fixture(scope="module")
def good(sample_signal):
    return sample_signal[: len(T)]


@pytest.mark.parametrize("kind", BAD)
def test_a_signal_that_is_no_ecg_gives_no_beats_and_says_so(kind):
    beats = ecgsig.label(BAD[kind], fs=FS)
    assert len(beats) == 0
    assert {span.kind for span in beats.spans} == {"unreadable"}
    assert {"No beats were found.", "Left out as no ECG: lead 1."} <= set(beats.warnings)


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("kind", BAD)
def test_a_bad_lead_beside_a_good_one_changes_nothing(good, kind, first):
    beats = ecgsig.label(np.column_stack((BAD[kind], good) if first else (good, BAD[kind])), fs=FS)
    assert min(agreement(ecgsig.label(good, fs=FS), beats)) >= 0.98
    assert beats.warnings[-1] == f"Left out as no ECG: lead {2 - first}."


def test_of_twelve_leads_the_best_is_used_at_each_moment():
    times, rng = steady(70, 120), np.random.default_rng(1)
    signal = rng.normal(0, 0.8, (len(T), 12)) + sinus(times, 120)[:, None]
    for lead, start_s in ((9, 0), (4, 38), (11, 76)):
        clean = slice(start_s * FS, (start_s + 44) * FS)
        signal[clean, lead] = sinus(times, 120)[clean]
    beats = ecgsig.label(signal, fs=FS)
    assert errors(times, beats.times_s) == (0, 0)
    assert np.mean(beats.labels == "N") >= 0.98
    assert np.median(beats.quality) > 0.8


def test_quality_falls_with_noise():
    signal = sinus(steady(70, 120), 120) + np.where(T > 60, 0.9, 0) * HISS
    beats = ecgsig.label(signal, fs=FS)
    assert np.all((beats.quality >= 0) & (beats.quality <= 1))
    assert (
        np.median(beats.quality[beats.times_s > 62])
        < 0.5
        < 0.9
        < np.median(beats.quality[beats.times_s < 58])
    )


def test_a_data_frame_has_its_leads_chosen_by_name(good):
    """The column named as a pressure holds a convincing ECG, so only its name can rule it out."""
    frame = pd.DataFrame({"time": T, "ABP": sinus(steady(50, 120), 120), "ECG II": good, "note": "x"})
    assert np.array_equal(ecgsig.label(frame, fs=FS).samples, ecgsig.label(good, fs=FS).samples)
    assert len(ecgsig.label(pd.DataFrame({"mine": good}), fs=FS)) == len(ecgsig.label(good, fs=FS))
    with pytest.raises(NoEcgError, match="columns: ABP"):
        ecgsig.label(frame[["ABP"]], fs=FS)


@pytest.mark.parametrize(
    ("per_minute", "speed", "warned"), [(75, 8, True), (75, 5, True), (60, 4, True), (220, 1, False)]
)
def test_a_heart_that_is_not_human_is_reported(per_minute, speed, warned):
    signal = sinus(steady(per_minute, 120), 120, squeeze=min(1, 90 / per_minute))
    beats = ecgsig.label(resample_poly(signal, 2, 1), fs=2 * FS * speed)
    assert any("too fast or too narrow" in warning for warning in beats.warnings) == warned


def test_no_beat_lies_in_time_that_is_marked_as_having_none(sample_signal):
    signal, plain = sample_signal.copy(), ecgsig.label(sample_signal, fs=FS)
    for number, peak in enumerate(plain.samples[10::12]):
        signal[peak - 6 + number % 12 :][:FS] = np.nan
    beats = ecgsig.label(signal, fs=FS)
    assert len(beats.spans_of("unreadable")) > 30
    assert not beats.spans_of("unreadable", "vf", "asystole").holds(beats.samples).any()


@pytest.mark.parametrize(("speed", "warned"), [(1, False), (6, True)])
def test_so_is_an_irregular_one(speed, warned):
    times = np.cumsum(np.random.default_rng(0).uniform(0.5, 1.1, 140))
    beats = ecgsig.label(sinus(times, times[-1] + 1), fs=FS * speed)
    assert any("too fast or too narrow" in warning for warning in beats.warnings) == warned
