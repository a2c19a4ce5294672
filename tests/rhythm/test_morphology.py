from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from ecgsig.rhythm import with_morphology


@pytest.fixture(scope="module")
def labelled():
    record = ecgsig.read(ecgsig.SAMPLE)
    return record, ecgsig.label(record)


def test_only_v_beats_have_a_group_and_the_largest_comes_first(labelled, sample_signal):
    _, beats = labelled
    assert np.array_equal(beats.morphology > 0, beats.labels == "V")
    usual = beats[beats.morphology == 1].as_complete()
    signal, turned = sample_signal.copy(), np.arange(len(usual)) % 3 == 0
    for at in usual.samples[turned]:
        beat = signal[at - 80 : at + 80]
        beat[:] = 2 * np.linspace(beat[0], beat[-1], len(beat)) - beat
    jittered = replace(usual, samples=usual.samples + np.random.default_rng(0).integers(-12, 13, len(usual)))
    grouped = with_morphology(jittered, ecgsig.Record.from_array(signal, fs=360))
    assert grouped.morphology.tolist() == (1 + turned).tolist()
    assert ecgsig.summarise(grouped).v_morphologies == 2


def test_groups_follow_corrections(labelled):
    record, beats = labelled
    corrections = ecgsig.Corrections.for_record(record).relabel(beats.samples[beats.labels == "N"][:20], "V")
    corrected = corrections.relabel(beats.samples[beats.labels == "V"][:5], "N").apply(beats, record)
    assert np.array_equal(corrected.morphology > 0, corrected.labels == "V")
    assert corrected.morphology.max() > beats.morphology.max()


def test_a_gap_does_no_harm(labelled):
    record, beats = labelled
    nothing = ecgsig.Record.from_array(np.full(record.length, np.nan), fs=360)
    assert with_morphology(beats, nothing).morphology.max() == 1


@pytest.mark.parametrize(("name", "uniform"), [("119", True), ("106", False)])
def test_the_database_s_own_notes(database, name, uniform):
    beats = ecgsig.label(ecgsig.read(database("mitdb") / name))
    assert (ecgsig.summarise(beats).v_morphologies == 1) == uniform
