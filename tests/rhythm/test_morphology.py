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
    recurs = (
        np.bincount(beats.template)[beats.template] > 1
    )  # A stray shape joins whichever group is nearest.
    usual = beats[(beats.morphology == 1) & recurs].as_complete()
    signal, turned = sample_signal.copy(), np.arange(len(usual)) % 3 == 0
    for at in usual.samples[turned]:
        beat = signal[at - 80 : at + 80]
        beat[:] = 2 * np.linspace(beat[0], beat[-1], len(beat)) - beat
    jittered = usual.samples + np.random.default_rng(0).integers(-12, 13, len(usual))
    grouped = with_morphology(replace(ecgsig.label(signal, fs=360, at=jittered), labels=usual.labels))
    assert grouped.morphology.tolist() == (1 + turned).tolist()
    assert ecgsig.summarise(grouped).v_morphologies == 2


def test_groups_follow_corrections(labelled):
    record, beats = labelled
    corrections = ecgsig.Corrections.for_record(record).relabel(beats.samples[beats.labels == "N"][:20], "V")
    corrected = corrections.relabel(beats.samples[beats.labels == "V"][:5], "N").apply(beats, record)
    assert np.array_equal(corrected.morphology > 0, corrected.labels == "V")
    assert corrected.morphology.max() > beats.morphology.max()


def test_a_beat_that_a_reviewer_adds_has_no_template_and_no_group(labelled):
    record, beats = labelled
    missed = int(beats.samples[10:12].mean())
    added = (
        ecgsig.Corrections.for_record(record).relabel([missed], "V").apply(beats, record).to_frame().loc[11]
    )
    assert (added["sample"], added["label"]) == (missed, "V")
    assert np.isnan([added["template"], added["morphology"]]).all()


@pytest.mark.parametrize(("name", "uniform"), [("119", True), ("106", False)])
def test_the_database_s_own_notes(database, name, uniform):
    beats = ecgsig.label(ecgsig.read(database("mitdb") / name))
    assert (ecgsig.summarise(beats).v_morphologies == 1) == uniform
