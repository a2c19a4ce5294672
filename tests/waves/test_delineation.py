from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly

import ecgsig
from benchmarks.waves import ludb, scores
from ecgsig.errors import InputError
from ecgsig.waves import delineation
from tests.signals import FS
from tests.waves.drawn import beats_at, train

PEAKS_S = 1 + 0.9 * np.arange(20)
P_WAVE = ["p_onset", "p_peak", "p_offset"]


def marks_ms(signal, peaks_s=PEAKS_S, **options):
    """From each R peak."""
    marks = ecgsig.delineate(signal, FS, beats=beats_at(peaks_s, signal, **options))
    return marks.sub(marks.index, axis=0) * 1000 / FS


def test_the_sample_has_ordered_marks_and_wide_ventricular_beats():
    record = ecgsig.read(ecgsig.SAMPLE)
    beats, marks = ecgsig.label(record), ecgsig.delineate(record)
    assert list(marks) == [*P_WAVE, "qrs_onset", "qrs_offset", "t_peak", "t_offset"]
    assert marks.index.tolist() == beats.samples.tolist()
    assert not (marks.ffill(axis=1).diff(axis=1) < 0).any(axis=None)
    normal, ventricular = (marks[beats.labels == label] * 1000 / FS for label in "NV")
    assert 60 < (normal.qrs_offset - normal.qrs_onset).median() < 110
    assert (ventricular.qrs_offset - ventricular.qrs_onset).median() > 130
    assert 120 < (normal.qrs_onset - normal.p_onset).median() < 200
    assert normal.p_onset.notna().mean() > 0.85
    assert ventricular.p_onset.notna().mean() < 0.25


def test_marks_follow_each_beats_own_waves():
    moved_ms = np.resize([0, 0, 30, 0, 0], 20)
    marks = marks_ms(train(PEAKS_S, 20, p_early_s=moved_ms / 1000, t_late_s=moved_ms[::-1] / 1000))
    np.testing.assert_allclose(marks.p_onset.median() - marks.p_onset, moved_ms, atol=9)
    np.testing.assert_allclose(marks.t_offset - marks.t_offset.median(), moved_ms[::-1], atol=9)
    assert np.ptp(marks.qrs_onset) < 4


def test_an_absent_p_wave_is_absent():
    assert marks_ms(train(PEAKS_S, 20, p_gain=0))[P_WAVE].isna().all(axis=None)
    one_lacks = marks_ms(train(PEAKS_S, 20, p_gain=np.arange(20) != 7))
    assert np.flatnonzero(one_lacks.p_onset.isna()).tolist() == [7]
    assert one_lacks.t_offset.notna().all()


def test_fibrillation_waves_are_no_p_waves():
    peaks_s = 1 + np.cumsum(np.random.default_rng(1).uniform(0.5, 1.1, 20))
    t = np.arange(20 * FS) / FS
    waves = 0.06 * np.sin(2 * np.pi * 6.3 * t + 2 * np.sin(3 * t))
    assert marks_ms(train(peaks_s, 20, p_gain=0) + waves, peaks_s).p_onset.isna().all()


@pytest.mark.parametrize("kind", ["vf", "unreadable"])
def test_nothing_is_marked_in_obscured_time(kind):
    signal = train(PEAKS_S, 20)
    span = ecgsig.Span(kind, round((PEAKS_S[4] + 0.2) * FS), round((PEAKS_S[8] - 0.1) * FS))
    marks = ecgsig.delineate(signal, FS, beats=beats_at(PEAKS_S, signal, spans=[span]))
    assert not ((marks >= span.start) & (marks < span.stop)).any(axis=None)
    assert np.flatnonzero(marks.qrs_onset.isna()).tolist() == [5, 6, 7]


@pytest.mark.parametrize(("fs", "gain"), [(128, 1), (1000, 1e-6), (360, 1e9)])
def test_rate_and_scale_do_not_matter(fs, gain):
    signal = train(PEAKS_S, 20)
    expected, marks = ecgsig.delineate(signal, FS), ecgsig.delineate(gain * resample_poly(signal, fs, FS), fs)
    np.testing.assert_allclose(marks.to_numpy() / fs, expected.to_numpy() / FS, atol=0.016)


def test_dead_and_noisy_leads_change_little():
    signal = train(PEAKS_S, 20)
    noise = np.random.default_rng(1).normal(0, 1, len(signal))
    first, second = signal.copy(), signal.copy()
    first[: round(9.6 * FS)], second[round(11.4 * FS) :] = np.nan, np.nan
    leads = np.column_stack([np.zeros_like(signal), noise, first, second])
    np.testing.assert_allclose(marks_ms(leads), marks_ms(signal), atol=12)


def test_a_long_record_is_read_in_pieces(monkeypatch):
    signal, spans = train(PEAKS_S, 20), []
    record, beats = ecgsig.Record.from_array(signal, fs=FS), beats_at(PEAKS_S, signal)
    watched = replace(
        record, source=lambda start, stop: spans.append(stop - start) or record.source(start, stop)
    )
    whole = ecgsig.delineate(record, beats=beats)
    monkeypatch.setattr(delineation, "MOST_VALUES", 5 * FS)
    np.testing.assert_allclose(ecgsig.delineate(watched, beats=beats), whole, atol=3)
    assert max(spans) <= (5 + 2 * delineation.MARGIN_S) * FS


def test_no_beats_no_signal_and_waves_beyond_the_ends():
    assert ecgsig.delineate(np.zeros(3600), FS).shape == (0, 7)
    assert marks_ms(np.full(7200, np.nan)).isna().all(axis=None)
    peaks_s = PEAKS_S - 0.9
    marks = marks_ms(train(peaks_s, peaks_s[-1] + 0.15), peaks_s)
    assert np.isnan(marks.p_onset.iloc[0]) and np.isnan(marks.t_offset.iloc[-1])
    assert marks.qrs_onset.notna().all()


def test_a_fast_heart_gets_the_same_samples():
    signal = train(PEAKS_S, 20)
    assert ecgsig.delineate(signal, 8 * FS, time_scale=8).equals(ecgsig.delineate(signal, FS))


def test_beats_must_be_the_recordings_own():
    signal = train(PEAKS_S, 20)
    with pytest.raises(InputError, match="the beats are of a recording with 7199"):
        ecgsig.delineate(signal, FS, beats=beats_at(PEAKS_S, signal[1:]))
    with pytest.raises(InputError, match="at=peaks"):
        ecgsig.delineate(signal, FS, beats=[360, 720])


def test_agrees_with_ludb(database):
    """These are training records, so this holds the plumbing, and says nothing of accuracy."""
    database("ludb")
    tally = scores.Tally()
    for number in range(10, 201, 20):
        marks = ecgsig.delineate(ecgsig.read(ludb.path_of(number), lead="ii"))
        tally.add(ludb.reference(number, "ii"), marks.to_numpy())
    for mark, limit_ms in zip(scores.BOUNDARIES, (14, 14, 11, 12, 22), strict=True):
        assert tally.f1(mark) > 97 and tally.rms_ms(mark) < limit_ms
