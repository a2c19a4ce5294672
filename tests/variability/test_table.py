import warnings
from dataclasses import replace

import neurokit2
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lombscargle, resample_poly

import ecgsig
from ecgsig.errors import InputError
from ecgsig.intervals import from_intervals
from ecgsig.variability.spectrum import GRID_HZ, lomb_scargle
from tests.signals import sinus


def modulated_s(seconds):
    times = [0.3]
    while times[-1] < seconds - 1.2:
        waves = np.sin(2 * np.pi * np.array([0.1, 0.25]) * times[-1])
        times.append(times[-1] + 0.8 + waves @ [0.04, 0.02])
    return np.array(times)


@pytest.fixture(scope="module")
def signal():
    return resample_poly(sinus(modulated_s(300), 300), 128, 360)


@pytest.fixture
def natural_ms():
    """Five minutes with slow drift, a wave of blood pressure, breathing and jitter."""
    random, beat = np.random.default_rng(0), np.arange(376)
    drift = np.convolve(random.normal(size=405), np.hanning(30), "valid")
    return 800 + 8 * drift + 25 * np.sin(0.5 * beat) + 15 * np.sin(1.3 * beat) + random.normal(0, 6, 376)


@pytest.mark.parametrize(("missing_s", "within"), [(0, 0.07), (30, 0.15)])
@pytest.mark.parametrize("from_s", [20, 133])
def test_known_waves_of_an_ecg_at_128_hz_have_their_power(signal, missing_s, within, from_s):
    signal = signal.copy()
    signal[128 * from_s : 128 * (from_s + missing_s)] = np.nan
    (row,) = ecgsig.hrv(ecgsig.label(signal, 128)).itertuples()
    assert (row.lf_ms2, row.hf_ms2) == pytest.approx((800, 200), rel=within)
    assert (row.lf_peak_hz, row.hf_peak_hz) == pytest.approx((0.1, 0.25), abs=0.003)
    assert row.nn_covered_pct == pytest.approx(100 - missing_s / 3, abs=1.5) and row.vlf_ms2 < 40
    assert row.lf_nu + row.hf_nu == pytest.approx(100)


def test_whole_samples_do_not_add_to_rmssd():
    times_s = np.cumsum(0.803 + 0.004 * np.sin(1.3 * np.arange(140)))
    beats = ecgsig.label(resample_poly(sinus(times_s, 113), 128, 360), 128)
    true_ms = 1000 * np.sqrt(np.mean(np.diff(times_s, 2) ** 2))
    assert ecgsig.summarise(beats).rmssd_ms == pytest.approx(true_ms, abs=0.5)
    assert ecgsig.summarise(replace(beats, offsets=None)).rmssd_ms > true_ms + 2


def test_a_clean_window_agrees_with_neurokit(natural_ms):
    row = ecgsig.hrv(natural_ms, None).iloc[0]
    assert row.nn_intervals == len(natural_ms)
    given = {"RRI": natural_ms, "RRI_Time": natural_ms.cumsum() / 1000}
    with warnings.catch_warnings(action="ignore"):
        theirs = neurokit2.hrv_time(given).join(neurokit2.hrv_frequency(given, normalize=False)).iloc[0]
        entropy = neurokit2.entropy_sample(natural_ms, 1, 2, 0.2 * natural_ms.std(ddof=1))[0]
        alpha = neurokit2.fractal_dfa(natural_ms, scale=range(4, 17))[0]
    assert [row.mean_nn_ms, row.sdnn_ms, row.rmssd_ms] == pytest.approx(
        theirs[["HRV_MeanNN", "HRV_SDNN", "HRV_RMSSD"]].tolist()
    )
    assert [row.pnn50_pct, row.sd1_ms] == pytest.approx(
        [theirs.HRV_pNN50, theirs.HRV_SDSD / 2**0.5], rel=0.005
    )
    assert [row.lf_ms2, row.hf_ms2] == pytest.approx([theirs.HRV_LF, theirs.HRV_HF], rel=0.15)
    assert row.sample_entropy == pytest.approx(entropy) and row.dfa_alpha1 == pytest.approx(alpha, abs=0.04)


def test_the_periodogram_is_scipys(natural_ms):
    times_s, values = np.delete([natural_ms.cumsum() / 1000, natural_ms - 800], np.s_[90:130], axis=1)
    expected = lombscargle(times_s, values, 2 * np.pi * GRID_HZ)
    np.testing.assert_allclose(lomb_scargle(times_s, values, GRID_HZ), expected, rtol=1e-7)


def test_fluctuations_and_deceleration_equal_their_slow_forms_and_skip_gaps(natural_ms):
    natural_ms[150] = np.nan
    row, runs = ecgsig.hrv(natural_ms, None).iloc[0], (natural_ms[:150], natural_ms[151:])
    boxes = lambda size: np.vstack([np.lib.stride_tricks.sliding_window_view(x, size) for x in runs])  # noqa: E731
    sizes = np.arange(16, 65)
    squares = [np.polyfit(np.arange(n), boxes(n).cumsum(axis=1).T, 1, full=True)[1].mean() / n for n in sizes]
    assert row.dfa_alpha2 == pytest.approx(np.polyfit(np.log(sizes), np.log(squares) / 2, 1)[0])
    rises = [(c + d - a - b) / 4 for a, b, c, d in boxes(4) if b < c <= 1.05 * b]
    assert row.deceleration_capacity_ms == pytest.approx(np.mean(rises))
    assert row.rmssd_ms == pytest.approx(np.sqrt(np.mean(np.diff(boxes(2)) ** 2)))


def test_many_short_gaps_do_not_move_slow_power_into_the_fast_band(natural_ms):
    labels = np.where(np.arange(len(natural_ms)) % 19 == 7, "V", "N")
    whole, gapped = (ecgsig.hrv(from_intervals(natural_ms, x), None).iloc[0] for x in (None, labels))
    assert gapped.nn_covered_pct < 91 and 0.8 < gapped.hf_ms2 / whole.hf_ms2 < 1.05


@pytest.mark.parametrize(("gap", "empty"), [(0, []), (120, ["lf_ms2"]), (280, ["sdnn_ms", "lf_ms2"])])
def test_a_measure_is_empty_where_too_little_is_covered_and_so_is_the_summarys(natural_ms, gap, empty):
    natural_ms[50 : 50 + gap] = np.nan
    beats = from_intervals(natural_ms)
    row, summary = ecgsig.hrv(beats).iloc[0], ecgsig.summarise(beats)
    assert [name for name in ("sdnn_ms", "lf_ms2") if np.isnan(row[name])] == empty
    assert summary.sdnn_ms == (None if "sdnn_ms" in empty else round(row.sdnn_ms, 3))
    assert summary.nn_covered_pct == pytest.approx(100 - gap / 3.76, abs=1)


def test_windows_epochs_and_crops_agree(natural_ms):
    beats = from_intervals(np.tile(natural_ms, 3))
    windows = ecgsig.hrv(beats, 100)
    assert windows.start_s.tolist() == list(range(0, 900, 100)) and windows.hf_ms2.notna().all()
    assert windows[["lf_ms2", "vlf_ms2", "sdann_ms"]].isna().all(axis=None)
    pd.testing.assert_frame_equal(ecgsig.hrv(beats, epochs=windows), windows)
    cropped = ecgsig.hrv(beats.crop(200, 300)).iloc[0]
    assert cropped.iloc[2:].tolist() == pytest.approx(windows.iloc[2, 2:].tolist(), nan_ok=True)


def test_sdann_is_the_spread_of_the_five_minute_means():
    row = ecgsig.hrv(np.repeat([750, 800, 857.2, 800], [400, 375, 350, 376]), None).iloc[0]
    assert (
        row.sdann_ms == pytest.approx(np.std([750, 800, 857.2, 800], ddof=1), abs=0.3)
        and row.sdnn_index_ms < 3
    )


@pytest.mark.parametrize(("count", "expected"), [(4, [np.nan] * 2), (6, [-2.5, 10])])
def test_turbulence_after_lone_v_beats(count, expected):
    after = [780, 780, 780, 790, 800, 810, 820, *[820] * 4, *[810] * 4]
    intervals, labels = [*[800] * 10, 500, 1100, *after] * count, list(("N" * 10 + "V" + "N" * 16) * count)
    row = ecgsig.hrv(from_intervals(intervals, np.array(labels)), None).iloc[0]
    assert row.turbulence_beats == count
    assert [row.turbulence_onset_pct, row.turbulence_slope_ms] == pytest.approx(expected, nan_ok=True)


def test_a_fast_hearts_bands_follow_its_time_scale(natural_ms):
    human = ecgsig.hrv(natural_ms / 1000, None).iloc[0]
    mouse = ecgsig.hrv(replace(from_intervals(natural_ms / 8), time_scale=8), None).iloc[0]
    assert [64 * mouse.lf_ms2, mouse.hf_peak_hz / 8] == pytest.approx(
        [human.lf_ms2, human.hf_peak_hz], rel=0.02
    )


def test_no_beats_and_no_variability_give_rows_and_no_warning():
    assert ecgsig.hrv(ecgsig.Beats([], [], [], 360, 360 * 600)).nn_covered_pct.tolist() == [0, 0]
    row = ecgsig.hrv([800] * 400, None).iloc[0]
    assert (row.sdnn_ms, row.hf_ms2) == pytest.approx((0, 0), abs=1e-9) and np.isnan(
        [row.lf_hf, row.dfa_alpha1]
    ).all()


@pytest.mark.parametrize(
    "arguments",
    [
        {"window_s": -1},
        {"window_s": "5 min"},
        {"epochs": [(9, 3)]},
        {"epochs": [1, 2, 3]},
        {"beats": "a.csv"},
        {"beats": [9e4] * 9},
    ],
)
def test_wrong_arguments(arguments):
    with pytest.raises(InputError):
        ecgsig.hrv(**{"beats": [800] * 99} | arguments)
