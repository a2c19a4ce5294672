from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from ecgsig.errors import InputError
from ecgsig.waves.figures import _deflections, column_names
from tests.signals import FS, normal_beat
from tests.waves.drawn import beats_at, limb_leads, train

PEAKS_S = 1 + 0.9 * np.arange(20)


@pytest.fixture(scope="module")
def signal():
    return train(PEAKS_S, 20)


def test_the_median_is_the_normal_beat_despite_wander_and_more_ectopic_beats():
    labels = np.resize(list("NVV"), 20)
    signal = train(PEAKS_S[labels == "N"], 20) - 2 * train(PEAKS_S[labels == "V"], 20)
    signal += 5 + 0.2 * np.arange(len(signal)) / FS
    median = ecgsig.median_beat(
        np.c_[signal, np.zeros_like(signal)], FS, beats=beats_at(PEAKS_S, signal, "NVV")
    )
    assert (median.count, median.label, median.times_s[median.peak]) == (7, "N", 0)
    assert np.ptp(median.signal[median.peak - 72 : median.peak + 130, 0] - normal_beat()) < 0.04
    assert abs(median.signal[int(median.marks["qrs_onset"]) - 3, 0]) < 0.02
    assert np.isnan(median.signal[:, 1]).all()


@pytest.mark.parametrize("axis_deg", [-45, 60, 170])
def test_axes_and_amplitudes(signal, axis_deg):
    beats = beats_at(PEAKS_S, signal)
    row = ecgsig.measure(limb_leads(1000 * signal, axis_deg, "uV"), beats=beats).iloc[0]
    np.testing.assert_allclose([row.p_axis_deg, row.qrs_axis_deg, row.t_axis_deg], axis_deg, atol=1)
    height = np.cos(np.radians(axis_deg)) * (normal_beat().max() - normal_beat()[50])
    assert max(row.i_q_mv, row.i_r_mv, row.i_s_mv, key=abs) == pytest.approx(height, rel=0.06)
    assert np.sign(row.i_t_mv) == np.sign(row.i_p_mv) == np.sign(height)


def test_intervals_and_an_unknown_unit(signal):
    row = ecgsig.measure(limb_leads(signal, 30, unit=""), beats=beats_at(PEAKS_S, signal)).iloc[0]
    assert row.filter(regex="_mv|_deg").isna().all() and "iii_st_mv" in row
    assert row.rate_bpm == pytest.approx(60 / 0.9)
    assert (row.qtc_bazett_ms, row.qtc_fridericia_ms) == pytest.approx(
        row.qt_ms / 0.9 ** np.array([1 / 2, 1 / 3])
    )
    later = train(PEAKS_S, 20, p_early_s=0.08, t_late_s=0.06)
    longer = ecgsig.measure(limb_leads(later, 30), beats=beats_at(PEAKS_S, later)).iloc[0]
    names = ["pr_ms", "qrs_ms", "qt_ms"]
    np.testing.assert_allclose((longer[names] - row[names]).astype(float), [80, 0, 60], atol=15)


def test_a_fast_heart_is_measured_in_true_time(signal):
    slow, fast = ecgsig.measure(signal, FS), ecgsig.measure(signal, 8 * FS, time_scale=8)
    np.testing.assert_allclose(8 * fast.filter(regex="_ms"), slow.filter(regex="_ms"))
    np.testing.assert_allclose(fast.rate_bpm, 8 * slow.rate_bpm)


def test_a_row_for_each_period_and_none_of_it_from_fibrillation(signal):
    beats = beats_at(PEAKS_S, signal, spans=[ecgsig.Span("vf", 6 * FS, 13 * FS)])
    table = ecgsig.measure(signal, FS, beats=beats, period_s=6.5)
    assert table[["start_s", "stop_s"]].to_numpy().tolist() == [[0, 6.5], [6.5, 13], [13, 20]]
    assert table.median_beats.tolist() == [4, 0, 5]  # No interval is known before the first of each.
    assert table.loc[1, "rate_bpm":].isna().all() and table.qt_ms[[0, 2]].notna().all()


def test_little_of_a_long_record_is_read(signal):
    cycle, read = signal[FS : FS + 324], []

    def source(start, stop):
        read.append(stop - start)
        return cycle.take(np.arange(start, stop), mode="wrap")[:, None]

    day = ecgsig.Record("day", FS, 86_400 * FS, ("II",), source)
    beats = replace(beats_at(0.9 * np.arange(96_000), signal), length=day.length)
    assert ecgsig.median_beat(day, beats=beats).count == 240
    assert sum(read) < 600 * FS


def test_no_beats_give_an_empty_row_and_no_median():
    flat = np.zeros(3600)
    assert ecgsig.measure(flat, FS).loc[0, "rate_bpm":].isna().all()
    with pytest.raises(InputError, match="signal has no whole beat"):
        ecgsig.median_beat(flat, FS)


@pytest.mark.parametrize("period_s", [0, 1, np.nan, np.inf, "60"])
def test_a_wrong_period(signal, period_s):
    with pytest.raises(InputError, match="at least 5 seconds"):
        ecgsig.measure(signal, FS, period_s=period_s)


@pytest.mark.parametrize(
    ("qrs", "expected"),
    [
        ([0, -0.1, 1, -0.3, 0], (-0.1, 1, -0.3)),
        ([0, 0.01, -1, 0], (-1, 0, 0)),
        ([0, 0.2, -0.5, 0.9, 0], (0, 0.9, -0.5)),
    ],
    ids=["qRs", "QS", "rsR"],
)
def test_deflections(qrs, expected):
    assert _deflections(np.array(qrs)) == expected


def test_column_names_are_standard_distinct_and_plain():
    assert column_names(["MLII", "ECG II", "aVR", "=cmd|x", "?"]) == ["ii", "ii_2", "avr", "cmd_x", "lead"]
