"""Artefact is never a rhythm, and what is no ventricular beat is never counted as one."""

from collections import Counter

import numpy as np
import pytest
from scipy.signal import square

import ecgsig
from tests.signals import FS, errors, median_pvc, normal_beat, sinus, steady, with_beats

T = np.arange(30 * FS) / FS


def kinds_of(beats):
    return {span.kind for span in beats.spans}


@pytest.mark.parametrize(
    ("start_s", "made"),
    [
        *(
            pytest.param(0, 0.5 * square(2 * np.pi * hz * T), id=f"calibration at {hz} Hz")
            for hz in (1, 2, 3)
        ),
        *(
            pytest.param(30, size * np.sin(2 * np.pi * hz * T), id=f"hum of {size} mV at {hz} Hz")
            for size in (0.3, 2)
            for hz in (50, 60)
        ),
    ],
)
def test_what_takes_the_place_of_the_ecg_is_unreadable(start_s, made):
    times = steady(70, 90)
    signal = sinus(times, 90)
    signal[start_s * FS :][: len(made)] = made + np.random.default_rng(0).normal(0, 0.005, len(made))
    beats = ecgsig.label(signal, fs=FS)
    assert kinds_of(beats) == {"unreadable"}
    assert sum(errors(times[(times < start_s) | (times > start_s + 30)], beats.times_s)) <= 2


@pytest.mark.parametrize("hz", [4.5, 6])
def test_the_beats_that_run_through_a_tremor_are_found(hz):
    signal = sinus(times := steady(70, 90), 90)
    signal[30 * FS : 60 * FS] += 0.5 * np.sin(2 * np.pi * hz * T + np.sin(T))
    beats = ecgsig.label(signal, fs=FS)
    assert not beats.spans_of("vf", "vt", "asystole")
    assert sum(errors(times, beats.times_s)) <= 1


@pytest.mark.parametrize(
    "height",
    [
        0.15,
        0.3,
        pytest.param(
            0.4, marks=pytest.mark.xfail(reason="two of 127 P waves still count as beats", strict=True)
        ),
    ],
)
def test_p_waves_that_outnumber_the_beats_are_no_beats(height):
    signal = with_beats(sinus([], 90), median_pvc(), times := steady(32, 90))
    for at in np.rint(steady(85, 90) * FS).astype(int):
        signal[at : at + 36] += height * np.hanning(36)
    beats = ecgsig.label(signal, fs=FS)
    assert sum(errors(times, beats.times_s, 0.1)) <= 1
    assert not beats.spans


@pytest.mark.parametrize(
    ("name", "labels", "kinds"),
    [
        ("lead-off-hum", {"N": 89}, {"unreadable"}),
        ("loud-start", {"N": 24, "V": 8}, {"unreadable"}),
        ("tremor", {"N": 258}, set()),
        ("scanner-spikes", {"N": 24, "V": 8}, set()),
        ("standstill-low-qrs", {"N": 124}, {"asystole"}),
        ("dual-pacing", {"Q": 140}, set()),
    ],
)
def test_recorded_cases(database, name, labels, kinds):
    beats = ecgsig.label(ecgsig.read(database("faults") / "signals" / name))
    assert (Counter(beats.labels.tolist()), kinds_of(beats), beats.time_scale) == (labels, kinds, 1)


@pytest.mark.parametrize("name", ["calibration-2hz", "calibration-real"])
def test_recorded_calibration_pulses(database, name):
    beats = ecgsig.label(ecgsig.read(database("faults") / "signals" / name))
    assert (30 < beats.times_s[0] < 32, kinds_of(beats)) == (True, {"unreadable"})


def blocked(times, seconds):
    """The normal beat with a QRS complex twice as wide."""
    lag, signal = np.arange(-72, 130), sinus([], seconds)
    for at in np.rint(times * FS).astype(int):
        signal[at + lag] += np.interp(lag - np.clip(lag, -40, 40) * 0.6, lag, normal_beat())
    return signal


def events_of(beats):
    return set(ecgsig.event_table(beats)["kind"])


@pytest.mark.parametrize("name", ["wide-tachycardia-alone", "bundle-branch-block-140"])
def test_a_wide_tachycardia_of_unknown_origin_is_said_to_be_just_that(database, name):
    beats = ecgsig.label(ecgsig.read(database("faults") / "signals" / name))
    assert events_of(beats) == {"wide_tachycardia"}
    assert [x[:24] for x in beats.warnings] == ["Wide-complex tachycardia"]


def test_a_wide_tachycardia_is_explained_by_the_same_beat_at_rest_or_by_a_review():
    record = ecgsig.Record.from_array(blocked(steady(135, 60), 60), fs=FS)
    alone = ecgsig.label(record)
    assert "wide_tachycardia" in events_of(alone)
    reviewed = ecgsig.Corrections.for_record(record).relabel(alone.samples, "V").apply(alone, record)
    assert "wide_tachycardia" not in events_of(reviewed)
    assert [x[:33] for x in reviewed.warnings] == ["Suspected ventricular tachycardia"]
    after_rest = ecgsig.label(blocked(np.append(steady(70, 60), 60 + steady(135, 60)), 120), fs=FS)
    assert not {"wide_tachycardia", "vt"} & events_of(after_rest)
    assert not ecgsig.label(sinus(steady(135, 60), 60, squeeze=0.7), fs=FS).warnings
