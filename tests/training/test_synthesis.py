import numpy as np
import pytest
from scipy.signal import detrend

import ecgsig
from ecgsig.training.augment.arrests import arrested
from ecgsig.training.augment.distortions import filtered
from ecgsig.training.augment.ectopy import with_ectopy
from ecgsig.training.augment.rhythms import SCRIPTS
from ecgsig.training.augment.synthesis import synthesise
from ecgsig.training.augment.waves import take_apart
from ecgsig.training.strips import Strip, Truth
from tests.signals import FS, errors, sinus, steady

PROMISED = {
    "atrial": "S",
    "tachycardic": "S",
    "mostly_atrial": "S",
    "ventricular": "V",
    "sustained": "V",
    "bursts": "V",
    "junctional": "S",
    "fusing": "F",
    "paced": "Q",
    "competing": "Q",
    "losing_capture": "Q",
    "idioventricular": "V",
    "recurring": "V",
    "septal": "V",
    "escaping": "S",
}


@pytest.fixture(scope="module")
def strip():
    times, whole = steady(70, 120), ecgsig.Spans.from_bounds("marked", [0, 120 * FS])
    return Strip(
        sinus(times, 120)[:, None],
        FS,
        Truth(np.rint(times * FS).astype(int), np.full(len(times), "N"), whole),
    )


def played(strip, script, seed):
    return synthesise(
        take_apart(strip), script, seconds=160, fs=250, recorded=(), rng=np.random.default_rng(seed)
    )


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_made_up_rhythm_has_a_complex_at_each_mark_and_the_class_that_it_promises(strip, script):
    made = played(strip, script, 1)
    around = made.samples[np.clip(made.truth.positions[:, None] + np.arange(-20, 21), 0, 160 * 250 - 1), 0]
    assert np.ptp(around, axis=1).min() > 0.15 * strip.qrs_size()[0]  # A twisting run wanes.
    assert PROMISED.get(script, "N") in made.truth.labels
    assert made.truth.in_af.any() == (script in ("fibrillating", "paroxysmal")) or script == "bursts"
    assert np.array_equal(made.samples, played(strip, script, 1).samples)


def test_made_up_atrial_beats_are_early_and_no_beat_goes_unmarked(strip):
    made = played(strip, "atrial", 3)
    rr, labels = np.diff(made.truth.positions), made.truth.labels[1:]
    assert np.median(rr[labels == "S"]) < 0.93 * np.median(rr[labels == "N"])
    assert sum(errors(made.truth.positions / 250, ecgsig.detect_peaks(made.samples, 250) / 250, 0.1)) <= 1


@pytest.mark.parametrize("seed", range(6))
def test_made_up_asystole_holds_no_beat_and_leaves_the_rest_alone(strip, seed):
    made = arrested(strip, "asystole", take_apart(strip), (), np.random.default_rng(seed))
    silent = made.truth.rhythms.of_kind("asystole")
    inside = silent.holds(np.arange(len(made.samples)))
    assert not silent.holds(made.truth.positions).any()
    assert np.ptp(made.samples[inside]) < 0.4 * strip.qrs_size()[0]
    assert np.array_equal(made.samples[~inside], strip.samples[~inside])


@pytest.mark.parametrize("kind", ["vt", "vf"])
def test_a_made_up_attack_is_unmarked_fast_waves_and_may_border_on_asystole(strip, kind):
    bordered = 0
    for seed in range(16):
        made = arrested(strip, kind, None, (), np.random.default_rng(seed))
        (attack,) = made.truth.rhythms.of_kind(kind)
        waves = detrend(made.samples[attack.start : attack.stop, 0])
        assert 2 < np.abs(np.fft.rfft(waves)).argmax() * FS / len(waves) < 16
        assert not made.truth.marked & [attack]
        assert not made.truth.rhythms.holds(made.truth.positions).any()
        bordered += bool(made.truth.rhythms.of_kind("asystole"))
    assert 0 < bordered < 16


def test_a_spike_that_captures_nothing_is_no_beat_and_counts_as_asystole(strip):
    strips = (played(strip, "paced", seed) for seed in range(20))
    made = next(x for x in strips if x.truth.rhythms.of_kind("asystole"))
    lost = made.truth.rhythms.of_kind("asystole")
    assert not lost.holds(made.truth.positions).any()
    assert "Q" in made.truth.labels


@pytest.mark.parametrize("seed", range(5))
def test_ectopy_put_into_a_real_rhythm_is_early_and_leaves_no_stray_complex(strip, seed):
    made = with_ectopy(strip, take_apart(strip), np.random.default_rng(seed))
    rr, labels = np.diff(made.truth.positions), made.truth.labels[1:]
    assert np.median(rr[np.isin(labels, ["S", "V"])]) < 0.9 * np.median(np.diff(strip.truth.positions))
    found = ecgsig.detect_peaks(made.samples, FS)
    assert sum(errors(made.truth.positions / FS, found / FS, 0.1)) <= 2


@pytest.mark.parametrize("seed", range(5))
def test_a_devices_filter_keeps_the_beats_at_their_marks_and_the_gaps_missing(strip, seed):
    samples = strip.samples.copy()
    samples[:FS] = np.nan
    made = filtered(Strip(samples, strip.fs, strip.truth), np.random.default_rng(seed))
    assert np.array_equal(np.isnan(made.samples), np.isnan(samples))
    marks_s = strip.truth.positions[strip.truth.positions > FS] / FS
    assert sum(errors(marks_s, ecgsig.detect_peaks(made.samples, FS) / FS, 0.1)) <= 1
