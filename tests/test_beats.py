import pickle
from dataclasses import replace

import numpy as np
import pytest

import ecgsig
from ecgsig import Beats, Span, Spans
from ecgsig.errors import InputError

ARRAYS = ("samples", "labels", "confidence", "probabilities", "traits", "reviewed", "quality")


@pytest.fixture
def beats():
    rng = np.random.default_rng(0)
    return Beats(
        100 * np.arange(1, 7),
        np.array(list("NVNNVS")),
        rng.random(6),
        fs=100,
        length=1000,
        spans=(Span("unreadable", 700, 800), Span("af", 0, 450)),
        probabilities=rng.random((6, 5)),
        traits=rng.random((6, 2)),
        reviewed=np.arange(6) == 1,
        quality=rng.random(6),
        notices=("Lead 2 is no ECG.",),
    )


def test_spans_are_always_spans(beats):
    for each in (beats, pickle.loads(pickle.dumps(beats))):
        assert isinstance(each.spans, Spans) and [span.kind for span in each.spans] == ["af", "unreadable"]


@pytest.mark.parametrize("key", [slice(3), slice(1, None, 2), slice(0), [1, -1], [], np.arange(6) > 3, -1])
def test_beats_are_chosen_as_from_an_array(beats, key):
    chosen = beats[key]
    for name in ARRAYS:
        assert np.array_equal(
            getattr(chosen, name), getattr(beats, name)[[-1] if isinstance(key, int) else key]
        )
    assert (chosen.spans, chosen.length, chosen.notices) == (beats.spans, beats.length, beats.notices)


def test_a_choice_out_of_order_or_range_is_refused(beats):
    with pytest.raises(InputError, match="time order"):
        beats[::-1]
    with pytest.raises(IndexError):
        beats[6]


def test_parts_join_into_the_whole(beats):
    is_v = beats.labels == "V"
    whole = beats[is_v].join(beats[:0], beats[~is_v])
    assert all(np.array_equal(getattr(whole, name), getattr(beats, name)) for name in ARRAYS)
    assert (whole.spans, whole.notices) == (beats.spans, beats.notices)


def test_joining_keeps_what_every_beat_has(beats):
    joined = beats.join(Beats(np.array([50]), np.array(["Q"]), np.ones(1), 100, 1000))
    assert ("".join(joined.labels), joined.quality, joined.traits) == ("QNVNNVS", None, None)
    assert np.flatnonzero(joined.reviewed).tolist() == [2]
    with pytest.raises(InputError, match="one recording"):
        beats.join(replace(beats, fs=200))


def test_it_prints_in_one_line(beats):
    assert repr(beats) == "<Beats: 6 (N 3, S 1, V 2) in 10 s at 100 Hz; spans: af 1, unreadable 1>"
    assert repr(replace(beats[:0], spans=())) == "<Beats: 0 in 10 s at 100 Hz>"


def test_warnings_come_gravest_first(beats):
    assert beats.warnings == beats.notices
    spans = [
        ("vt", 0, 50),
        ("vt", 60, 100),
        ("asystole", 100, 200),
        ("vf", 200, 400),
        ("unreadable", 400, 1000),
    ]
    assert replace(beats[:0], spans=[Span(*span) for span in spans]).warnings == (
        "Suspected ventricular flutter or fibrillation for 2 s.",
        "Suspected asystole for 1 s.",
        "Suspected ventricular tachycardia for 0.5 s in the longest of 2 episodes.",
        "No beats were found.",
        "Most of the recording is unreadable (60%).",
        "Lead 2 is no ECG.",
    )


def test_lists_are_taken_as_arrays():
    beats = Beats([360, 720], ["N", "V"], [1, 1], fs=360, length=1080)
    assert beats[beats.labels == "V"].times_s.tolist() == [2]


@pytest.mark.parametrize(
    ("samples", "labels", "confidence"),
    [([720, 360], ["N", "V"], [1, 1]), ([360, 720], "NV", [1, 1]), ([360, 720], ["N", "V"], [1])],
)
def test_beats_out_of_order_or_with_values_missing_are_refused(samples, labels, confidence):
    with pytest.raises(InputError, match="must be"):
        Beats(samples, labels, confidence, fs=360, length=3600)


def test_a_choice_has_no_interval_across_the_beats_that_it_left_out_and_no_summary():
    beats = Beats(np.arange(1, 8) * 300, np.array(list("NNVNNNN")), np.ones(7), 360, 2400)
    normal, others = beats[beats.labels == "N"], beats[beats.labels != "N"]
    assert np.isnan(normal.rr_s).tolist() == [True, False, True, False, False, False]
    assert normal.nn_intervals(clean=False).tolist() == beats.nn_intervals(clean=False).tolist()
    with pytest.raises(InputError, match=r"6 of a recording's 7 beats.*crop"):
        ecgsig.summarise(normal)
    assert ecgsig.summarise(normal.join(others)) == ecgsig.summarise(beats) == ecgsig.summarise(beats[:])
    assert normal.as_complete().rr_s[2] == 600 / 360


def test_a_crop_is_a_recording_of_its_own():
    spans = [Span("af", 1500, 3000), Span("unreadable", 3300, 3500)]
    beats = Beats(np.arange(1, 11) * 300, np.full(10, "N"), np.ones(10), 100, 3600, spans)
    part = beats.crop(9, 21)
    assert (part.samples.tolist(), part.length, part.spans) == (
        [0, 300, 600, 900],
        1200,
        (Span("af", 600, 1200),),
    )
    assert (ecgsig.summarise(part).af_burden_pct, ecgsig.summarise(beats.crop(0, 12)).af_burden_pct) == (
        50,
        0,
    )
    assert beats.crop(30, 99).length == beats.crop(30).length == 600
    for start_s, stop_s in ((-1, 5), (5, 5), (36, 40), ("1", 2)):
        with pytest.raises(InputError, match="crop takes"):
            beats.crop(start_s, stop_s)
