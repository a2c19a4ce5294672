import warnings
from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from ecgsig import Beats, Span


def sinus(swing_ms=30, count=300):
    """Breathing every five beats, at 1 kHz."""
    rr_ms = np.round(900 + swing_ms * np.sin(2 * np.pi * np.arange(count) / 5.3)).astype(int)
    samples = np.cumsum(rr_ms)
    return Beats(samples, np.full(count, "N"), np.full(count, 0.999), 1000.0, int(samples[-1]) + 500)


def at(values, index, value):
    return np.where(np.arange(len(values)) == index, value, values)


@pytest.mark.parametrize("swing_ms", [0, 30, 250])
def test_sinus_arrhythmia_is_kept_whole(swing_ms):
    beats = sinus(swing_ms)
    assert beats.nn_intervals() == pytest.approx(np.diff(beats.samples))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: x[np.arange(len(x)) != 100].as_complete(),
        lambda x: x.join(replace(x[100], samples=x.samples[[100]] + 400)),
        lambda x: replace(x, samples=at(x.samples, 100, x.samples[100] - 300)),
        lambda x: replace(x, confidence=at(x.confidence, 100, 0.4)),
        lambda x: replace(x, quality=at(np.ones(len(x)), 100, 0.0)),
    ],
    ids=["missed", "extra", "misplaced", "doubtful", "noisy"],
)
def test_one_bad_beat_is_left_out(spoil):
    beats = spoil(sinus())
    summary = ecgsig.summarise(beats)
    assert summary.rmssd_ms == pytest.approx(ecgsig.summarise(sinus()).rmssd_ms, rel=0.01)
    assert 293 < summary.nn_intervals < len(beats.nn_intervals(clean=False)) == len(beats) - 1
    assert summary.nn_left_out_pct == pytest.approx(
        100 - 100 * summary.nn_intervals / (len(beats) - 1), abs=1e-3
    )


def test_neurokit_gives_the_same_figures_across_the_gaps():
    with warnings.catch_warnings(action="ignore"):
        import neurokit2

        beats = replace(beats := sinus(), labels=np.where(np.arange(len(beats)) % 7 == 3, "V", "N"))
        theirs, ours = neurokit2.hrv_time(beats.to_neurokit()).iloc[0], ecgsig.summarise(beats)
    assert ours.nn_left_out_pct > 20
    assert pytest.approx([ours.rmssd_ms, ours.sdnn_ms], abs=1e-3) == [theirs.HRV_RMSSD, theirs.HRV_SDNN]


def test_mne_finds_each_beat_and_rejects_unreadable_time():
    import mne

    beats = sinus(count=10)
    beats = replace(beats, labels=at(beats.labels, 3, "V"), spans=[Span("unreadable", 5500, 5600)])
    raw = mne.io.RawArray(np.zeros((1, beats.length)), mne.create_info(1, 1000, "ecg"), verbose="error")
    events, ids = mne.events_from_annotations(raw.set_annotations(beats.to_mne()), verbose="error")
    assert np.array_equal(events[:, 0], beats.samples) and events[3, 2] == ids["V"]
    assert len(mne.Epochs(raw, events, tmin=-0.2, tmax=0.4, preload=True, verbose="error")) == 9
