from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from tests.signals import FS, normal_beat, sinus, steady


def with_fibrillation(before_s, lasting_s, after_s, seed):
    """Sinus rhythm around an attack with no P waves. Also gives the times of its first and last beats."""
    attack = before_s + np.cumsum(np.random.default_rng(seed).uniform(0.38, 0.85, 400))
    attack = attack[attack < before_s + lasting_s]
    seconds = attack[-1] + 1 + after_s
    signal = sinus(np.append(steady(65, before_s + 0.5), attack[-1] + 0.8 + steady(65, after_s)), seconds)
    t, without_p = np.arange(len(signal)) / FS, normal_beat()[50:]
    ripple = 0.04 * np.sin(2 * np.pi * 6 * t + 2 * np.sin(2 * np.pi * 0.7 * t))
    signal += ripple * (t > before_s) * (t < attack[-1])
    for at in np.rint(attack * FS).astype(int):
        signal[at - 22 : at + 130] += without_p - np.linspace(without_p[0], 0, len(without_p))
    return signal, attack[0], attack[-1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("lasting_s", [10, 40])
def test_a_short_attack_of_fibrillation_is_found_to_within_a_few_beats_and_holds_no_s(lasting_s, seed):
    signal, first_s, last_s = with_fibrillation(60, lasting_s, 60, seed)
    beats = ecgsig.label(signal, fs=FS)
    (span,) = beats.spans
    assert span.kind == "af"
    assert [span.start / FS, span.stop / FS] == pytest.approx([first_s, last_s], abs=4)
    assert "S" not in beats.labels[beats.spans.holds(beats.samples)]


@pytest.mark.parametrize(("depth", "breath_s"), [(0.12, 4), (0.2, 5), (0.25, 10), (0.2, 3.5)])
def test_sinus_arrhythmia_is_normal(depth, breath_s):
    times = [0.5]
    while times[-1] < 120:
        times.append(times[-1] + 0.95 * np.exp(depth * np.sin(2 * np.pi * times[-1] / breath_s)))
    beats = ecgsig.label(sinus(times, times[-1] + 1), fs=FS)
    assert beats.labels.tolist() == ["N"] * len(times)
    assert not beats.spans


def test_a_lone_pvc_in_ten_seconds_does_not_follow_the_normal_beats(sample_signal):
    beats = ecgsig.label(sample_signal, fs=FS)
    pvcs = beats.samples[(beats.labels == "V") & (beats.confidence > 0.95)]
    pvcs = pvcs[np.diff(pvcs, append=0) > 0.9 * FS][1:9]
    for at in pvcs:
        signal = sinus(np.delete(steady(70, 10), 5), 10)
        pvc, start = sample_signal[at - 50 : at + 170], round(4.35 * FS)
        signal[start : start + len(pvc)] += pvc - np.linspace(pvc[0], pvc[-1], len(pvc))
        assert "".join(ecgsig.label(signal, fs=FS).labels) == "NNNNNVNNNNN"
    assert len(pvcs) == 8


def test_the_atrial_context_chooses_between_n_and_s_and_nothing_else(sample_signal):
    model = ecgsig.load_model()

    def labels(share):
        decisions = replace(model.settings.decisions, atrial_shares=(0.0, 0.0, share, 0.0))
        settings = replace(model.settings, decisions=decisions)
        return ecgsig.label(sample_signal, fs=FS, model=replace(model, settings=settings)).labels

    against, favouring = labels(-1e9), labels(1e9)
    assert "S" not in against and np.sum(favouring == "S") > 100
    assert np.array_equal(np.where(favouring == "S", "N", favouring), against)


def test_a_real_sinus_rhythm_that_speeds_up_smoothly_is_normal(database):
    beats = ecgsig.label(ecgsig.read(database("faults") / "signals" / "sinus-speeding-up"))
    assert "".join(beats.labels[11:]) == "N" * 48  # Before these, one interval is abruptly 37% shorter.
