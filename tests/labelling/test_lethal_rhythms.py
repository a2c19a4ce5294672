"""A lethal rhythm never looks normal, nor merely unreadable."""

import numpy as np
import pytest
from scipy.signal import firwin

import ecgsig
from ecgsig.labelling import pieces
from tests.signals import FS, errors, median_pvc, normal_beat, sinus, steady, with_beats


@pytest.fixture(scope="module")
def pvc():
    return median_pvc()


def seconds_of(beats, *kinds):
    return beats.spans_of(*kinds).covered / beats.fs


@pytest.mark.parametrize("sinus_s", [0, 20, 100])
@pytest.mark.parametrize("per_minute", [130, 180])
def test_a_sustained_ventricular_tachycardia_is_never_the_normal_beat(pvc, sinus_s, per_minute):
    times = sinus_s + steady(per_minute, 100)
    beats = ecgsig.label(with_beats(sinus(steady(70, sinus_s), sinus_s + 100), pvc, times), fs=FS)
    assert seconds_of(beats, "vt") > 90
    assert np.mean(beats.labels[beats.times_s > sinus_s] == "V") > 0.95
    assert np.sum(beats.labels[beats.times_s < sinus_s] != "N") <= 1
    assert "ventricular tachycardia" in beats.warnings[0]


@pytest.mark.parametrize("sinus_s", [0, 20])
def test_a_slow_ventricular_rhythm_is_v_and_no_tachycardia(pvc, sinus_s):
    signal = with_beats(sinus(steady(70, sinus_s), sinus_s + 120), pvc, sinus_s + steady(40, 120))
    beats = ecgsig.label(signal, fs=FS)
    assert np.mean(beats.labels[beats.times_s > sinus_s] == "V") > 0.9
    assert not beats.spans


@pytest.mark.parametrize("per_minute", [50, 75, 105])
def test_bundle_branch_block_at_an_ordinary_rate_is_normal(per_minute):
    lag = np.arange(-72, 130)
    at, signal = np.rint(steady(per_minute, 90) * FS).astype(int), sinus([], 90)
    signal[at[:, None] + lag] += np.interp(lag - np.clip(lag, -32, 32) / 2, lag, normal_beat())
    assert set(ecgsig.label(signal, fs=FS).labels) == {"N"}


def test_a_tachycardia_of_the_patients_pvc_stays_ventricular_for_many_pieces(pvc, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_S", 120.0)
    times, fast = steady(65, 100), 100 + steady(150, 900)
    early = np.arange(len(times)) % 9 == 4
    signal = with_beats(sinus(times[~early], 1000), pvc, np.append(times[early] - 0.35, fast))
    beats = ecgsig.label(signal, fs=FS)
    assert beats.labels[beats.times_s > 100].tolist() == ["V"] * len(fast)
    assert [(x.kind, round((x.stop - x.start) / FS, -1)) for x in beats.spans] == [("vt", 900)]


def test_the_normal_complex_at_a_slow_rate_with_no_p_wave_is_not_ventricular():
    signal, without_p = sinus(steady(70, 60), 360), normal_beat()[50:]
    at = np.rint((60 + steady(39, 300)) * FS).astype(int)
    signal[at[:, None] + np.arange(-22, 130)] += without_p - np.linspace(without_p[0], 0, len(without_p))
    beats = ecgsig.label(signal, fs=FS)
    assert np.sum(beats.times_s > 60) == len(at)
    assert "V" not in beats.labels


@pytest.mark.parametrize("name", ["long-vt-116", "long-vt-201"])
def test_recorded_tachycardias_that_outnumber_the_normal_beats(database, name):
    beats = ecgsig.label(ecgsig.read(database("faults") / "signals" / name))
    assert beats.labels[beats.times_s > 600.2].tolist() == ["V"] * 1198
    assert len(beats.spans_of("vt").crop(600 * FS, beats.length)) == 1


def test_a_recorded_junctional_rhythm_holds_no_v(database):
    beats = ecgsig.label(ecgsig.read(database("faults") / "signals" / "junctional-39"))
    assert len(late := beats.labels[beats.times_s > 60]) == 195
    assert "V" not in late


@pytest.mark.parametrize("name", ["418", "427", "430"])
def test_no_complex_of_a_real_tachycardia_is_counted_twice(database, name):
    record = ecgsig.read(database("vfdb") / name)
    assert np.diff(ecgsig.detect_peaks(record)).min() > 0.15 * record.fs


@pytest.mark.parametrize("seed", range(5))
def test_no_two_beats_lie_within_150_ms(pvc, seed, monkeypatch):
    """Notched complexes at any distance from each other, across seams."""
    monkeypatch.setattr(pieces, "PIECE_S", 20.0)
    monkeypatch.setattr(pieces, "_SHORTEST_S", 20.0)
    times = 1 + np.cumsum(np.random.default_rng(seed).uniform(0.05, 0.6, 300))
    signal = with_beats(sinus([], times[-1] + 1), pvc + np.roll(pvc, 15 + 8 * seed), times)
    assert np.diff(ecgsig.detect_peaks(np.append(sinus(steady(70, 30), 30), signal), fs=FS)).min() > 0.15 * FS


def silenced(start_s, stop_s, seconds, *, p_waves=False):
    times = steady(70, seconds)
    lost = (times > start_s) & (times < stop_s)
    signal = sinus(times[~lost], seconds)
    for at in np.rint(times[lost] * FS).astype(int) if p_waves else ():
        signal[at - 72 : at - 22] += 0.15 * np.hanning(50)
    return times[~lost], signal


@pytest.mark.parametrize("p_waves", [False, True])
@pytest.mark.parametrize(
    ("start_s", "stop_s"), [(40, 45), (40, 60), (40, 70), (20, 130), (0, 20), (135, 150)]
)
def test_asystole_of_any_length_and_at_either_end(start_s, stop_s, p_waves):
    times, signal = silenced(start_s, stop_s, 150, p_waves=p_waves)
    beats = ecgsig.label(signal, fs=FS)
    assert errors(times, beats.times_s) == (0, 0)
    (span,) = beats.spans
    assert (span.kind, span.start / FS, span.stop / FS) == (
        "asystole",
        pytest.approx(start_s, abs=1),
        pytest.approx(stop_s, abs=1),
    )
    summary = ecgsig.summarise(beats)
    assert summary.pauses == 1
    assert summary.longest_rr_s == pytest.approx(stop_s - start_s, abs=2)
    assert summary.hr_min_bpm < 67
    assert "asystole" in beats.warnings[0]


def test_an_asystole_outlasts_its_piece(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_S", 120.0)
    beats = ecgsig.label(silenced(60, 600, 600)[1], fs=FS)
    assert seconds_of(beats, "asystole") == pytest.approx(540, abs=2)
    assert any("may be a lead that has fallen off" in warning for warning in beats.warnings)


def test_a_flat_line_is_unreadable_with_a_warning_and_missing_samples_need_none():
    signal = sinus(steady(70, 90), 90)
    for fill, warned in ((0.0, True), (np.nan, False)):
        signal[40 * FS : 60 * FS] = fill
        beats = ecgsig.label(signal, fs=FS)
        assert {span.kind for span in beats.spans} == {"unreadable"}
        assert any("cannot be told from asystole" in warning for warning in beats.warnings) == warned


@pytest.mark.parametrize(
    ("name", "kind", "least_s"),
    [
        ("asystole-20s", "asystole", 19),
        ("asystole-at-end", "asystole", 11),
        ("p-waves-only-30s", "asystole", 29),
        ("sinus-then-vt", "vt", 110),
        ("vt-alone", "vt", 30),
    ],
)
def test_recorded_cases(database, name, kind, least_s):
    assert seconds_of(ecgsig.label(ecgsig.read(database("faults") / "signals" / name)), kind) > least_s


def test_given_positions_leave_asystole_marked_and_unmarked_beats_do_not_become_one():
    times = steady(70, 60)
    left = times[(times < 25) | (times > 35)]
    at = np.rint(left * FS).astype(int)
    assert seconds_of(ecgsig.label(sinus(left, 60), fs=FS, at=at), "asystole") > 9
    assert not ecgsig.label(sinus(times, 60), fs=FS, at=at).spans


@pytest.mark.parametrize("per_minute", [55, 70, 90, 105])
def test_a_ventricular_rhythm_at_an_ordinary_rate_with_nothing_to_compare_it_with(pvc, per_minute):
    beats = ecgsig.label(with_beats(sinus([], 60), pvc, steady(per_minute, 60)), fs=FS)
    assert np.mean(beats.labels == "V") > 0.95


def torsades(seconds, hz=4.0):
    """Blunt waves about as tall as the sample's QRS complexes, which wax, wane and turn."""
    t = np.arange(round(seconds * FS)) / FS
    phase = 2 * np.pi * hz * t + 1.2 * np.sin(2.9 * t)
    return (0.9 + 0.35 * np.sin(2.1 * t)) * (np.sin(phase) + 0.25 * np.sin(2 * phase + 1.3 * t))


@pytest.mark.parametrize("hz", [3.0, 4.0, 5.0])
@pytest.mark.parametrize("seconds", [3, 8])
def test_a_brief_polymorphic_tachycardia_is_marked(seconds, hz):
    signal = silenced(30, 30 + seconds, 60)[1]
    signal[30 * FS : (30 + seconds) * FS] += torsades(seconds, hz)
    beats = ecgsig.label(signal, fs=FS)
    assert beats.spans_of("vt", "vf").crop(30 * FS, (30 + seconds) * FS).covered > 0.6 * seconds * FS
    assert set(beats.labels[np.abs(beats.times_s - 30 - seconds / 2) > seconds / 2 + 1]) == {"N"}


@pytest.mark.parametrize(("before_s", "after_s"), [(0, 0), (50, 0), (0, 50)])
def test_an_attack_needs_no_beat_beside_it_and_shows_the_silence_to_be_asystole(before_s, after_s):
    signal = sinus([], before_s + 6 + after_s)
    signal[before_s * FS : (before_s + 6) * FS] += torsades(6)
    beats = ecgsig.label(signal, fs=FS)
    assert seconds_of(beats, "vt", "vf") > 4
    assert seconds_of(beats, "asystole") >= 0.9 * (before_s + after_s)


def test_a_late_t_wave_does_not_make_an_asystole_unreadable():
    times = steady(45, 90)
    times = times[(times < 40) | (times > 44)]
    signal, t = sinus(times, 90), np.arange(90 * FS) / FS
    signal += 0.9 * np.exp(-0.5 * ((t[:, None] - times - 0.52) / 0.035) ** 2).sum(axis=1)
    at = np.rint(times * FS).astype(int)
    assert seconds_of(ecgsig.label(signal, fs=FS, at=at), "asystole") == pytest.approx(5.3, abs=0.2)


def test_a_recording_that_is_silent_throughout_names_asystole():
    beats = ecgsig.label(sinus([], 30), fs=FS)
    assert not len(beats)
    assert sum("cannot be told from asystole" in warning for warning in beats.warnings) == 1


def monitor_spikes(times_s, seconds, height):
    """A pacemaker's spikes as a bedside monitor draws them: tall, and ringing from its 40 Hz filter."""
    impulses = np.zeros(seconds * FS)
    impulses[np.rint(times_s * FS).astype(int)] = 1
    ringing = np.convolve(np.gradient(impulses), firwin(73, 40, fs=FS), mode="same")
    return height * ringing / ringing.max()


@pytest.mark.parametrize("atrial", [False, True])
def test_a_monitors_pacing_spikes_make_the_beats_paced_and_are_no_beats_themselves(pvc, atrial):
    times = np.arange(0.6, 59, 0.85)
    signal = with_beats(sinus([], 60), pvc, times) + monitor_spikes(times - 0.09, 60, 3)
    beats = ecgsig.label(signal + atrial * monitor_spikes(times - 0.3, 60, 2), fs=FS)
    assert sum(errors(times, beats.times_s, 0.15)) <= 2
    assert np.mean(beats.labels == "Q") > 0.9


def test_a_pacemaker_that_captures_nothing_leaves_asystole(pvc):
    times = np.arange(0.6, 59, 0.85)
    captured = times[(times < 30) | (times > 40)]
    signal = with_beats(sinus([], 60), pvc, captured) + monitor_spikes(times - 0.09, 60, 2)
    beats = ecgsig.label(signal, fs=FS)
    assert seconds_of(beats, "asystole") > 8


def test_a_burst_of_noise_does_not_cost_a_paced_recording_its_beats(pvc):
    times = np.arange(0.6, 59, 0.85)
    signal = with_beats(sinus([], 60), pvc, times) + monitor_spikes(times - 0.09, 60, 3)
    signal[30 * FS : 36 * FS] = np.random.default_rng(0).normal(0, 0.3, 6 * FS).cumsum()
    assert np.sum(ecgsig.label(signal, fs=FS).labels == "Q") > 55
