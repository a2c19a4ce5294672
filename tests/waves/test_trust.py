"""Intervals that a study can trust."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly

import ecgsig
from ecgsig.errors import InputError
from tests.signals import sinus, steady


def test_qtc_uses_the_intervals_before_the_measured_beats():
    fast_s = 60 + 0.45 * np.arange(60)
    signal = sinus(np.r_[0.5:60:1, fast_s], 88)
    beats = ecgsig.label(signal, 360)
    row = ecgsig.measure(
        signal, 360, beats=replace(beats, labels=np.where(beats.times_s > 59.8, "S", "N"))
    ).iloc[0]
    assert row.rr_ms == pytest.approx(1000, abs=2) and row.rate_bpm > 75
    assert row.qtc_bazett_ms == pytest.approx(row.qt_ms, abs=1) and 0 < row.qt_spread_ms < 40


def test_only_the_normal_beats_give_the_same_intervals(sample_signal):
    beats = ecgsig.label(sample_signal, 360)
    whole, normal = (
        ecgsig.measure(sample_signal, 360, beats=x).iloc[0] for x in (beats, beats[beats.labels == "N"])
    )
    assert normal.rr_ms == whole.rr_ms and normal.qtc_bazett_ms == pytest.approx(whole.qtc_bazett_ms, abs=5)


def test_another_recordings_beats_are_refused(sample_signal):
    first, second = sample_signal[:36_000], sample_signal[36_000:72_000]
    beats = ecgsig.label(first, 360)
    with pytest.raises(InputError, match="pass the beats of this recording"):
        ecgsig.measure(second, 360, beats=beats)
    noisy = -first + np.random.default_rng(0).normal(0, 0.3, len(first))
    assert ecgsig.measure(noisy, 360, beats=beats).beats[0] == len(beats)


def test_without_a_t_wave_qt_is_empty_with_the_reason():
    t = np.arange(20 * 360) / 360
    since_s = (t - 0.5 + 0.45) % 0.9 - 0.45
    signal = np.exp(-((since_s / 0.015) ** 2)) + 0.12 * np.exp(-(((since_s + 0.16) / 0.03) ** 2))
    row = ecgsig.measure(signal + np.random.default_rng(0).normal(0, 0.01, len(t)), 360).iloc[0]
    assert (
        np.isnan([row.qt_ms, row.qtc_bazett_ms]).all() and row.unmeasured.startswith("QT: ") and row.pr_ms > 0
    )


def test_at_100_hz_marks_lie_between_the_samples():
    signal = resample_poly(sinus(steady(70, 20), 20), 100, 360)
    assert ecgsig.measure(signal, 100).qrs_ms[0] % 10 > 0
    assert ecgsig.delineate(signal, 100).qrs_onset.mod(1).nunique() > 10


def test_100_hz_gives_the_intervals_of_500_hz(database):
    changes = []
    for header in sorted(database("chapman").rglob("*.hea"))[::8]:
        signal = ecgsig.read(header).read()
        fine, coarse = (
            ecgsig.median_beat(resample_poly(signal, fs, 500, padtype="line"), fs) for fs in (500, 100)
        )
        changes.append([coarse.intervals_ms[name] - fine.intervals_ms[name] for name in ("pr", "qrs", "qt")])
    assert np.abs(np.nanmean(changes, axis=0)).max() < 2


def test_a_p_wave_on_the_t_wave_gives_a_long_pr_and_a_flat_t_wave_no_guess(database):
    assert ecgsig.measure(ecgsig.read(database("mitdb") / "109")).pr_ms[0] > 200
    signal = ecgsig.read(database("mitdb") / "222").read()
    first, second = (ecgsig.measure(x, 360).qt_ms[0] for x in (signal, signal[1:]))
    assert not abs(first - second) > 15


def test_every_other_patients_beats_are_refused_and_the_references_own_never(database):
    paths = [database("mitdb") / str(name) for name in ecgsig.scoring.splits.DS1]
    for path, other in zip(paths, paths[1:] + paths[:1], strict=True):
        record = ecgsig.read(path)
        assert ecgsig.median_beat(record, beats=ecgsig.read_beats(path, "atr")).count
        with pytest.raises(InputError):
            ecgsig.median_beat(record, beats=ecgsig.read_beats(other, "atr"))
