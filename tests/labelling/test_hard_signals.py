import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, resample_poly, sosfilt

import ecgsig
from tests.signals import FS, agreement, errors, sinus, steady


@pytest.fixture(scope="module")
def plain(sample_signal):
    return ecgsig.label(sample_signal, fs=FS)


def seconds_of(beats, kind):
    return sum(span.stop - span.start for span in beats.spans_of(kind)) / beats.fs


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda x: -x, id="inverted"),
        pytest.param(lambda x: x / 1e3, id="volts"),
        pytest.param(lambda x: x * 1e3, id="microvolts"),
        pytest.param(lambda x: np.rint(x * 200 + 1024).astype(np.int16), id="integers"),
        pytest.param(lambda x: x + 1e7, id="offset"),
        pytest.param(lambda x: x.tolist(), id="list"),
        pytest.param(lambda x: pd.Series(x, index=np.arange(len(x)) + 7), id="series"),
        pytest.param(lambda x: np.column_stack((np.full(len(x), np.nan), 0 * x, x)), id="after dead leads"),
    ],
)
def test_units_polarity_and_container_change_nothing(sample_signal, plain, change):
    beats = ecgsig.label(change(sample_signal), fs=FS)
    assert np.array_equal(beats.samples, plain.samples)
    assert np.mean(beats.labels == plain.labels) > 0.995


@pytest.mark.parametrize(("up", "down"), [(5, 18), (16, 45), (25, 36), (713, 1000), (25, 18), (50, 9)])
def test_any_rate_gives_the_same_beats(sample_signal, plain, up, down):
    found, alike = agreement(plain, ecgsig.label(resample_poly(sample_signal, up, down), fs=FS * up / down))
    assert found >= 0.99
    assert alike >= 0.98


@pytest.mark.parametrize("hz", [50, 60])
def test_mains_hum(sample_signal, plain, hz):
    hum = 0.5 * np.sin(2 * np.pi * hz * np.arange(len(sample_signal)) / FS)
    found, alike = agreement(plain, ecgsig.label(sample_signal + hum, fs=FS))
    assert found >= 0.99
    assert alike >= 0.98


@pytest.mark.parametrize(("band_hz", "lost_share"), [((0.5, 40), 0.1), ((1, 20), 0.1), ((7, 24), 0.3)])
def test_a_devices_own_filter(sample_signal, plain, band_hz, lost_share):
    """A sports strap's band takes from a ventricular beat much of what makes it look wide."""
    sections = butter(2, band_hz, "bandpass", fs=FS, output="sos")
    beats = ecgsig.label(sosfilt(sections, sample_signal - sample_signal[0]), fs=FS)
    assert sum(errors(plain.times_s, beats.times_s, 0.15)) <= 0.01 * len(plain)
    ventricular = [np.isin(x.labels, ["V", "F"]).sum() for x in (beats, plain)]
    assert ventricular[0] == pytest.approx(ventricular[1], rel=lost_share)


def test_clipping(sample_signal, plain):
    assert agreement(plain, ecgsig.label(np.clip(sample_signal, -3, 1.0), fs=FS))[0] >= 0.95
    times = steady(70, 60)
    beats = ecgsig.label(np.clip(sinus(times, 60), -0.2, 0.6), fs=FS)
    assert errors(times, beats.times_s) == (0, 0)
    assert set(beats.labels) == {"N"}


@pytest.mark.parametrize("gain", [10, 0.1])
@pytest.mark.parametrize("when_s", [60.1, 61.0, 62.6])
def test_a_tenfold_change_of_gain(gain, when_s):
    times = steady(72, 120)
    signal = sinus(times, 120)
    signal[round(when_s * FS) :] *= gain
    beats = ecgsig.label(signal, fs=FS)
    assert errors(times, beats.times_s) == (0, 0)
    assert np.mean(beats.labels == "N") >= 0.98


@pytest.mark.parametrize("height", [2.2, -2.2])
def test_a_t_wave_taller_than_the_r_wave(height):
    times = steady(65, 60)
    assert abs(height) > 1.2 * sinus(times, 60).max()
    beats = ecgsig.label(sinus(times, 60, t_wave=height), fs=FS)
    assert errors(times, beats.times_s) == (0, 0)
    assert set(beats.labels) == {"N"}


@pytest.mark.parametrize("per_minute", [25, 30, 40, 60, 100, 150, 200, 250])
def test_slow_and_fast_hearts(per_minute):
    times = steady(per_minute, 60)
    beats = ecgsig.label(sinus(times, 60, squeeze=min(1, 90 / per_minute)), fs=FS)
    assert errors(times, beats.times_s) == (0, 0)
    assert set(beats.labels) <= {"N", "S"}
    assert not beats.spans


@pytest.mark.parametrize("fill", [np.nan, np.inf, 0.0, 5.0])
@pytest.mark.parametrize(("start_s", "stop_s"), [(0, 40), (130, 150), (131, 133), (280, 300)])
def test_a_dead_stretch_holds_no_beats_and_harms_no_others(sample_signal, plain, fill, start_s, stop_s):
    signal = sample_signal.copy()
    signal[start_s * FS : stop_s * FS] = fill
    beats = ecgsig.label(signal, fs=FS)

    def outside(result, margin_s):
        return result.times_s[(result.times_s < start_s - margin_s) | (result.times_s >= stop_s + margin_s)]

    assert len(outside(beats, 0)) == len(beats)
    assert sum(errors(outside(plain, 0.1), outside(beats, 0.1))) <= 3
    assert any(
        s.start <= start_s * FS + 3 and s.stop >= stop_s * FS - 3 for s in beats.spans_of("unreadable")
    )
    assert np.nanmax(beats.rr_s) <= 0.01 + max(2, np.nanmax(plain.rr_s))


@pytest.mark.parametrize(("noise", "kind"), [(0.01, "asystole"), (0.5, "unreadable")])
def test_a_lead_that_falls_off_and_picks_up_noise(noise, kind):
    """Faint hiss is all that asystole leaves too, so that gets the graver name, and a warning."""
    times = steady(70, 180)
    signal = sinus(times, 180)
    signal[60 * FS : 120 * FS] = np.random.default_rng(1).normal(0, noise, 60 * FS)
    beats = ecgsig.label(signal, fs=FS)
    assert errors(times[(times < 60) | (times > 120)], beats.times_s)[0] == 0
    # At the edge, a crest of noise that falls in rhythm cannot be told from a beat.
    assert not np.any((beats.times_s > 61) & (beats.times_s < 119))
    assert seconds_of(beats, kind) == pytest.approx(60, abs=2)
    assert any("fallen off" in warning for warning in beats.warnings) == (kind == "asystole")


def test_a_few_lost_samples_are_bridged(sample_signal, plain):
    signal = sample_signal.copy()
    signal[500::997] = signal[501::997] = np.nan
    beats = ecgsig.label(signal, fs=FS)
    assert agreement(plain, beats)[0] >= 0.995
    assert seconds_of(beats, "unreadable") <= seconds_of(plain, "unreadable") + 1


@pytest.mark.parametrize("fill", [np.nan, 0.0, "noise"])
def test_another_lead_takes_over(fill):
    times = steady(70, 180)
    signal = np.column_stack((sinus(times, 180), -0.5 * sinus(times, 180)))
    dead = np.random.default_rng(1).normal(0, 0.3, 50 * FS) if fill == "noise" else fill
    signal[20 * FS : 70 * FS, 0] = signal[100 * FS : 150 * FS, 1] = dead
    beats = ecgsig.label(signal, fs=FS)
    assert errors(times, beats.times_s, 0.075) == (0, 0)
    assert np.mean(beats.labels == "N") >= 0.98
    assert not beats.spans


def test_a_third_lead_takes_over_from_the_first_two():
    times = steady(70, 120)
    signal = np.column_stack([sinus(times, 120)] * 3)
    signal[40 * FS : 80 * FS, :2] = np.nan
    assert errors(times, ecgsig.detect_peaks(signal, fs=FS) / FS) == (0, 0)


@pytest.mark.parametrize("pause_s", [3, 6, 10])
def test_a_true_pause_is_a_pause(pause_s):
    times = steady(70, 80)
    times[40:] += pause_s - (times[40] - times[39])
    beats = ecgsig.label(sinus(times, 80 + pause_s - 1), fs=FS)
    assert errors(times, beats.times_s) == (0, 0)
    assert [span.kind for span in beats.spans] == ["asystole"] * (pause_s > 4)
    assert np.nanmax(beats.rr_s) == pytest.approx(pause_s, abs=0.02)


@pytest.mark.parametrize("kind", ["flat", "missing", "white", "brown", "hum"])
@pytest.mark.parametrize("seconds", [10, 3600])
def test_no_heart_gives_no_beats(kind, seconds):
    white = np.random.default_rng(2).normal(size=seconds * 200)
    hum = np.sin(2 * np.pi * 50.02 * np.arange(len(white)) / 200) + 0.01 * white
    signal = {
        "flat": 0 * white,
        "missing": np.nan * white,
        "white": white,
        "brown": white.cumsum(),
        "hum": hum,
    }
    beats = ecgsig.label(signal[kind], fs=200)
    assert len(beats) == 0
    assert ecgsig.summarise(beats).unreadable_s == seconds


@pytest.mark.parametrize("band_hz", [(0.5, 40), (1, 10), (5, 15)])
def test_ten_seconds_of_filtered_noise_hardly_ever_give_a_beat(band_hz):
    hiss = np.random.default_rng(3).normal(size=(20, 3000))
    noises = sosfilt(butter(3, band_hz, "bandpass", fs=250, output="sos"), hiss)[:, 500:]
    assert sum(len(ecgsig.label(noise, fs=250)) > 0 for noise in noises) <= 1


@pytest.mark.parametrize("times", [[1.0], [0.5, 1.4], [0.3, 1.0, 1.7]])
def test_two_seconds_with_one_to_three_beats(times):
    beats = ecgsig.label(sinus(times, 2), fs=FS)
    assert errors(times, beats.times_s) == (0, 0)
    assert set(beats.labels) == {"N"}


@pytest.mark.parametrize("length", [1, 2, 3, 5, 20, 100, 400])
def test_almost_no_signal_is_a_result(sample_signal, length):
    beats = ecgsig.label(sample_signal[:length], fs=FS)
    assert len(beats) <= 1 + length // 180
    assert beats.length == length


def test_beats_at_the_very_ends_are_labelled():
    times = np.arange(0.08, 20, 0.8)
    assert errors(times, ecgsig.label(sinus(times, times[-1] + 0.08), fs=FS).times_s) == (0, 0)


@pytest.mark.parametrize("hz", [3.5, 5.0, 7.0])
def test_fibrillation_is_a_span_and_not_beats_or_noise(hz):
    times = steady(70, 90)
    signal = sinus(times, 90)
    t = np.arange(20 * FS) / FS
    phase = 2 * np.pi * hz * t + 1.5 * np.sin(2 * np.pi * 0.3 * t)
    signal[40 * FS : 60 * FS] = (0.5 + 0.2 * np.sin(2 * np.pi * 0.4 * t)) * np.sin(phase)
    beats = ecgsig.label(signal, fs=FS)
    assert seconds_of(beats, "vf") == pytest.approx(20, abs=2)
    assert seconds_of(beats, "unreadable") < 2
    assert not np.any((beats.times_s > 41) & (beats.times_s < 59))


@pytest.mark.parametrize(
    ("signal", "fs", "cause"),
    [
        (np.zeros((2, 3600)), FS, "transpose"),
        (np.zeros((10, 2, 2)), FS, "shape"),
        ([], FS, "shape"),
        ([[1, 2], [3]], FS, "rectangular"),
        (["a", "b"], FS, "real numbers"),
        (np.zeros(3600), None, "pass fs"),
        (np.zeros(3600), 0, "sampling rate"),
        (np.zeros(3600), float("nan"), "sampling rate"),
        (np.zeros(3600), "fast", "sampling rate"),
        ("data/mitdb/100", FS, "ecgsig.read"),
    ],
)
def test_an_unusable_array_gets_an_error_that_names_the_cause(signal, fs, cause):
    with pytest.raises(ecgsig.EcgsigError, match=cause):
        ecgsig.label(signal, fs=fs)
