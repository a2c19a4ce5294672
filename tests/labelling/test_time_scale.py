import numpy as np
import pytest
from scipy.signal import resample_poly

import ecgsig
from ecgsig.errors import InputError
from tests.signals import errors, sinus, steady


def test_a_record_played_eight_times_as_fast_gives_the_same_beats(sample_signal):
    human, fast = ecgsig.label(sample_signal, fs=360), ecgsig.label(sample_signal, fs=2880, time_scale=8)
    for name in ("samples", "labels", "confidence", "morphology"):
        assert np.array_equal(getattr(human, name), getattr(fast, name))
    assert (fast.spans, fast.fs) == (human.spans, 2880)
    assert 8 * fast.nn_intervals() == pytest.approx(human.nn_intervals())
    assert np.array_equal(ecgsig.detect_peaks(sample_signal, fs=2880, time_scale=8), human.samples)


@pytest.mark.parametrize(
    ("scale", "message"), [(0, "from 0.1"), (np.nan, "from 0.1"), (8, "45 Hz.*time scale")]
)
def test_a_scale_that_cannot_be_used(sample_signal, scale, message):
    with pytest.raises(InputError, match=message):
        ecgsig.label(sample_signal, fs=360, time_scale=scale)


def test_decisions_on_neighbouring_fast_beats_both_stay(sample_signal, tmp_path):
    record = ecgsig.Record.from_array(sample_signal[:7200], fs=2880)
    beats = ecgsig.label(record, time_scale=8)
    corrections = ecgsig.Corrections.for_record(record, time_scale=8)
    corrections.relabel(beats.samples[[3]], "Q").save(tmp_path / "first.json")
    both = ecgsig.Corrections.load(tmp_path / "first.json").relabel(beats.samples[[4]], "F")
    assert both.apply(beats, record).labels[3:5].tolist() == ["Q", "F"]


@pytest.mark.parametrize("speed", [3, 5, 10])
def test_the_scale_is_found_from_the_signal_and_said(sample_signal, speed):
    human, fast = ecgsig.label(sample_signal, fs=360), ecgsig.label(sample_signal, fs=360 * speed)
    assert speed < fast.time_scale < 1.7 * speed  # The sample's heart beats about 100 times a minute.
    assert sum(errors(human.samples / 360, fast.samples / 360)) < 0.02 * len(human)
    assert any(f"a time scale of {fast.time_scale:g} was used" in x for x in fast.warnings)
    assert np.array_equal(ecgsig.detect_peaks(sample_signal, fs=360 * speed), fast.samples)
    assert ecgsig.label(sample_signal, fs=360 * speed, time_scale=1).time_scale == 1


@pytest.mark.parametrize(("per_minute", "speed"), [(220, 1), (100, 1.6)], ids=["racing", "newborn"])
def test_a_fast_human_heart_stays_human(per_minute, speed):
    times = steady(per_minute, 60)
    beats = ecgsig.label(sinus(times, 60, squeeze=90 / per_minute), fs=360 * speed)
    assert (beats.time_scale, beats.warnings) == (1, ())
    assert sum(errors(times, beats.samples / 360)) <= 1


def test_a_heart_too_fast_for_its_sampling_rate_is_refused():
    coarse = resample_poly(sinus(steady(75, 200), 200), 1, 18)  # 16 samples a beat.
    with pytest.raises(InputError, match=r"750 complexes a minute at 200 Hz.*--fs.*--time-scale"):
        ecgsig.label(coarse, fs=200)


def test_a_folder_keeps_the_scale_that_was_found(sample_signal, tmp_path):
    np.savetxt(file := tmp_path / "mouse.txt", sample_signal)
    (first,) = ecgsig.label_folder(file, tmp_path / "out", fs=2880, pause=0.2).results
    assert first.time_scale == ecgsig.label(sample_signal, fs=2880).time_scale > 8
    written = (tmp_path / "out" / "mouse.beats.csv").stat().st_mtime_ns
    assert list(ecgsig.label_folder(file, tmp_path / "out", fs=2880, pause=0.2).results) == [first]
    assert (tmp_path / "out" / "mouse.beats.csv").stat().st_mtime_ns == written
    (stated,) = ecgsig.label_folder(file, tmp_path / "out", fs=2880, pause=0.2, time_scale=8).results
    assert stated.time_scale == 8
