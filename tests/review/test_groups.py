from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from benchmarks.review import simulate
from ecgsig import Beats, io, scoring
from ecgsig.errors import InputError
from ecgsig.review.groups import default_count, group_beats


@pytest.fixture(scope="module")
def beats(sample_signal):
    return ecgsig.label(sample_signal, fs=360)


def steady(count, **fields):
    samples = 300 * np.arange(1, count + 1)
    return replace(Beats(samples, np.full(count, "N"), np.ones(count), 360, 300 * count + 300), **fields)


def as_sets(parts):
    return {frozenset(part.tolist()) for part in parts}


@pytest.mark.parametrize("dropped", [{}, {"traits": None}, {"traits": None, "probabilities": None}])
@pytest.mark.parametrize("count", [6, 12, 48])
def test_every_beat_is_in_one_group_of_its_own_class(beats, count, dropped):
    groups = group_beats(replace(beats, **dropped), count)
    assert len(groups) == count
    assert sorted(np.concatenate([group.members for group in groups])) == list(range(len(beats)))
    assert all(set(beats.labels[group.members]) == {group.label} for group in groups)
    confidences = [beats.confidence[group.members].mean() for group in groups]
    assert (np.diff(confidences) > -1e-6).all()


def test_never_fewer_groups_than_classes_nor_more_than_beats(beats):
    assert sorted(group.label for group in group_beats(beats, 1)) == sorted(set(beats.labels))
    assert [len(group_beats(steady(count))) for count in (0, 1, 500)] == [0, 1, 1]
    with pytest.raises(InputError, match="at least 1"):
        group_beats(beats, 0)


def test_long_recordings_get_more_groups():
    assert [default_count(hours * 3600) for hours in (0.01, 1, 2, 24, 240)] == [12, 12, 18, 40, 48]


def test_early_beats_are_told_apart_by_timing_alone():
    early = np.arange(10, 200, 10)
    samples = steady(200).samples
    samples[early] -= 100
    groups = group_beats(steady(200, samples=samples), 3)
    assert frozenset(early.tolist()) in as_sets(group.members for group in groups)


def test_groups_are_spent_on_doubtful_beats():
    spread = np.tile([-1.0, 1.0], 100)
    traits = np.column_stack([np.where(np.arange(200) < 160, spread, 20 + spread)])
    probabilities = np.tile([1.0, 0, 0, 0, 0], (200, 1))
    probabilities[160:] = [0.6, 0, 0, 0.4, 0]
    doubted = steady(200, traits=traits, probabilities=probabilities, confidence=probabilities[:, 0])
    assert [len(group) for group in group_beats(doubted, 3)] == [20, 20, 160]
    assert sorted(len(group) for group in group_beats(steady(200, traits=traits), 3)) == [40, 80, 80]


def test_members_run_from_typical_to_outlying():
    (group,) = group_beats(steady(5, traits=np.array([[9.0], [0], [1], [1.5], [3]])), 1)
    assert (group.typical, group.members[-1]) == (3, 0)


def test_beats_that_differ_only_in_their_template_are_told_apart(beats):
    alike = replace(
        beats[np.isin(beats.template, [1, 1 + np.argmax(beats.templates.labels == "V")])],
        traits=None,
        probabilities=None,
    )
    blind = replace(steady(len(alike)), template=alike.template, templates=alike.templates)
    assert [len(set(blind.template[group.members])) for group in group_beats(blind, 2)] == [1, 1]


@pytest.mark.parametrize(("name", "kind", "least_f1"), [("106", "V", 0.97), ("209", "S", 0.85)])
def test_twelve_decisions_recover_a_class_that_the_labels_missed(database, name, kind, least_f1):
    path = database("mitdb") / name
    record = ecgsig.read(path)
    reference = io.annotations_to_beats(io.read_annotations(path, "atr"), fs=record.fs, length=record.length)
    found = ecgsig.label(record)
    blind = replace(
        found, labels=np.full(len(found), "N"), confidence=np.ones(len(found)), probabilities=None
    )
    assert scoring.compare(reference, simulate(record, blind, reference, 12)).score(kind).f1 > least_f1
