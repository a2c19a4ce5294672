import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wfdb.processing import compare_annotations

from ecgsig.errors import InputError
from ecgsig.scoring import match

positions = st.lists(st.integers(0, 2000), max_size=30).map(sorted)


def as_lists(matching):
    return [indices.tolist() for indices in matching]


def test_the_window_includes_its_edge():
    assert as_lists(match([100, 500], [154, 555], window=54)) == [[0], [0], [1], [1]]


def test_the_nearer_of_two_beats_is_the_partner():
    assert as_lists(match([100], [60, 95], window=54)) == [[0], [1], [], [0]]


def test_a_nearer_beat_is_left_to_a_still_better_partner():
    assert as_lists(match([100, 125], [70, 120], window=54)) == [[0, 1], [0, 1], [], []]


def test_a_partner_may_lie_just_outside_the_scored_period():
    assert as_lists(match([1005, 1995], [995, 2005], window=54, start=1000, stop=2000))[:2] == [[0, 1]] * 2


def test_a_test_beat_whose_partner_is_before_the_start_is_not_extra():
    assert as_lists(match([995, 1300], [1005, 1300], window=54, start=1000)) == [[1], [1], [], []]


def test_unsorted_beats_are_refused():
    with pytest.raises(InputError, match="time order"):
        match([5, 1], [], window=1)


@given(positions, positions)
def test_every_beat_is_used_once_and_pairs_are_in_reach(reference, test):
    found = match(reference, test, window=54)
    assert sorted([*found.reference, *found.missed]) == list(range(len(reference)))
    assert sorted([*found.test, *found.extra]) == list(range(len(test)))
    assert all(abs(reference[r] - test[t]) <= 54 for r, t in zip(found.reference, found.test, strict=True))


def test_counts_agree_with_wfdb_on_well_spaced_beats():
    rng = np.random.default_rng(0)
    beats = np.cumsum(rng.integers(250, 400, 500))
    reference = beats[rng.random(500) < 0.9]
    test = (beats + rng.choice([-80, -30, 0, 30, 80], 500))[rng.random(500) < 0.9]
    found, peer = match(reference, test, window=54), compare_annotations(reference, test, 54)
    assert (len(found.test), len(found.missed), len(found.extra)) == (peer.tp, peer.fn, peer.fp)
