import re

import numpy as np
import pytest

from ecgsig import io
from ecgsig.errors import InputError
from ecgsig.rhythm import RhythmSettings, find_episodes


def found(beats, *settings):
    return [(episode.kind, episode.first, episode.last) for episode in find_episodes(beats, *settings)]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("NVN", []),
        ("VVN", [("v_couplet", 0, 1)]),
        ("NVVV", [("v_run", 1, 3)]),
        ("NFVVN", [("v_run", 1, 3)]),
        ("NFFFN", []),
        ("NSSNSSSS", [("s_couplet", 1, 2), ("s_run", 4, 7)]),
        ("NVNVN", []),
        ("NVNVNVN", [("v_bigeminy", 1, 5)]),
        ("VNVNVVNV", [("v_couplet", 4, 5)]),
        ("SNNSNNS", [("s_trigeminy", 0, 6)]),
        ("VNNVNNVNVNV", [("v_trigeminy", 0, 6), ("v_bigeminy", 6, 10)]),
    ],
)
def test_patterns(make_beats, labels, expected):
    assert found(make_beats(labels)) == expected


def test_agrees_with_regular_expressions_on_random_rhythms(make_beats):
    labels = "".join(np.random.default_rng(0).choice(list("NNNNVVS"), 5000))
    episodes = found(make_beats(labels))
    for kind, pattern in {
        "v_couplet": "(?<!V)VV(?!V)",
        "v_run": "V{3,}",
        "s_run": "S{3,}",
        "v_bigeminy": "(?<!V)V([NS]V(?!V)){2,}",
        "v_trigeminy": "(?<!V)V([NS]{2}V(?!V)){2,}",
    }.items():
        expected = [(kind, match.start(), match.end() - 1) for match in re.finditer(pattern, labels)]
        assert expected
        assert [episode for episode in episodes if episode[0] == kind] == expected


@pytest.mark.parametrize("kind", ["unreadable", "vf"])
def test_nothing_continues_across_unknown_beats(make_beats, kind):
    gap = [(kind, 1700, 1800)]
    assert found(make_beats("VVVV", spans=gap)) == [("v_couplet", 0, 1), ("v_couplet", 2, 3)]
    assert found(make_beats("VNVNV", spans=gap)) == []
    assert found(make_beats("NNN", [1000, 5000], spans=gap)) == []


def test_a_pause_is_over_two_seconds_even_in_atrial_fibrillation(make_beats):
    (pause,) = find_episodes(make_beats("NNN", [2000, 2001], spans=[("af", 0, 5000)]))
    assert (pause.kind, pause.first, pause.last, pause.duration_s) == ("pause", 1, 2, pytest.approx(2.001))


def test_thresholds_can_be_changed(make_beats):
    beats = make_beats("VVVN", [400, 400, 1600])
    assert found(beats, RhythmSettings(pause_s=1.5, run_beats=4)) == [("pause", 2, 3)]
    with pytest.raises(InputError, match="run_beats"):
        RhythmSettings(run_beats=2)


@pytest.mark.parametrize(
    ("record", "note", "kind"),
    [
        ("203", "(VT", "v_run"),
        ("205", "(VT", "v_run"),
        ("223", "(VT", "v_run"),
        ("209", "(SVTA", "s_run"),
        ("119", "(B", "v_bigeminy"),
        ("201", "(T", "v_trigeminy"),
    ],
)
def test_episodes_are_those_of_the_reference_rhythm_annotations(database, record, note, kind):
    annotations = io.read_annotations(database("mitdb") / record, "atr")
    beats = io.annotations_to_beats(annotations, fs=360, length=650_000)
    onsets = annotations.samples[np.asarray(annotations.notes) == note]
    starts = [beats.samples[episode.first] for episode in find_episodes(beats) if episode.kind == kind]
    assert len(starts) == len(onsets)
    assert np.abs(starts - onsets).max() < 3 * 360  # The reference opens a pattern at a normal beat.
