import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecgsig.beats import Beats, Span
from ecgsig.errors import InputError, ReadError
from ecgsig.record import Record
from ecgsig.review import document as module
from ecgsig.review.corrections import Corrections

VERSION_1 = """{"format": "ecgsig-corrections", "version": 1, "record": "208", "fingerprint": "abc",
"fs": 360, "length": 3600, "labels": {"V": [900.0, 300], "X": [600]}}"""
VERSION_2 = """{"format": "ecgsig-corrections", "version": 2, "record": "208", "fingerprint": "abc",
"fs": 360, "length": 3600, "labels": {"V": [900.0, 300], "X": [600]}, "singly": [900], "withdrawn": [1200],
"spans": {"added": [["af", 0, 2000]], "removed": [["af", 2000, 2500], ["vf", 10, 20]]}, "saves": [5, 7]}"""


@pytest.fixture(scope="module")
def record(sample_signal):
    return Record.from_array(sample_signal[:3600], fs=360, name="ten seconds")


@pytest.fixture
def empty(record):
    return Corrections.for_record(record)


def beats_at(*samples):
    count = len(samples)
    return Beats(
        np.array(samples, np.int64),
        np.full(count, "N"),
        np.full(count, 0.6),
        fs=360,
        length=3600,
        probabilities=np.tile([0.6, 0.1, 0.1, 0.1, 0.1], (count, 1)),
        traits=np.arange(2.0 * count).reshape(count, 2),
    )


def listed(beats):
    return dict(zip(beats.samples.tolist(), beats.labels.tolist(), strict=True))


def test_relabels_removes_and_marks(record, empty):
    beats = beats_at(300, 600, 900, 1200)
    corrected = empty.relabel([300], "V").relabel(600, "X").relabel([900], "N").apply(beats, record)
    assert listed(corrected) == {300: "V", 900: "N", 1200: "N"}
    assert corrected.reviewed.tolist() == [True, True, False]
    assert corrected.confidence.tolist() == [1, 1, 0.6]
    assert corrected.probabilities[:, 2].tolist() == [1, 0, 0.1]
    assert corrected.traits[:, 0].tolist() == [0, 4, 6]
    assert listed(beats) == dict.fromkeys([300, 600, 900, 1200], "N")


def test_outlives_a_model_that_moves_misses_or_drops_beats(record, empty):
    corrections = empty.relabel([300, 900], "V").relabel([600, 1500], "X")
    corrected = corrections.apply(beats_at(354, 1200, 1555), record)
    assert listed(corrected) == {354: "V", 900: "V", 1200: "N", 1555: "N"}
    assert corrected.reviewed.tolist() == [True, True, False, False]
    assert corrected.traits.shape == (4, 2)
    assert listed(corrections.apply(beats_at(), record)) == {300: "V", 900: "V"}


def test_an_added_beat_has_the_quality_of_its_neighbours(record, empty):
    beats = replace(beats_at(300, 900), quality=np.array([0.2, 0.6]))
    assert empty.relabel([600], "V").apply(beats, record).quality == pytest.approx([0.2, 0.4, 0.6])


def test_tachycardia_and_its_warning_follow_the_labels(record, empty):
    made = empty.relabel([300, 450, 600], "V").apply(beats_at(100, 300, 450, 600), record)
    assert made.spans == (Span("vt", 300, 601),) and "tachycardia" in made.warnings[0]
    undone = empty.relabel([450], "N").apply(made, record)
    assert (undone.spans, undone.warnings) == ((), ())


@pytest.mark.parametrize(
    ("sample", "label", "expected"),
    [(1500, "N", []), (700, "V", [[701, 2400]]), (2400, "X", [[301, 3000]]), (3000, "S", [[301, 2400]])],
)
def test_asystole_follows_added_and_removed_beats(record, empty, sample, label, expected):
    beats = replace(beats_at(300, 2400, 3000), spans=[Span("asystole", 301, 2400)])
    assert empty.relabel([sample], label).apply(beats, record).spans.bounds.tolist() == expected


def test_removing_false_beats_reveals_asystole_but_not_in_unreadable_time(record, empty):
    beats = replace(beats_at(300, 900, 1500, 2100), spans=[Span("unreadable", 3000, 3600)])
    corrected = empty.relabel([900, 1500, 2100], "X").apply(beats, record)
    assert corrected.spans == (Span("asystole", 301, 3000), *beats.spans)


def test_one_decision_changes_one_beat(record, empty):
    assert listed(empty.relabel([320], "X").apply(beats_at(300, 330), record)) == {300: "N"}


def test_later_decisions_win(empty):
    merged = empty.relabel([300, 600], "V").merge(empty.relabel([605, 900], "S"))
    assert listed(merged) == {300: "V", 605: "S", 900: "S"}


def test_a_withdrawal_takes_back_an_earlier_files_decision_until_it_is_made_again(record, empty):
    first = empty.relabel([300, 600], "V").relabel(900, "S")
    both = first.merge(empty.withdraw([305, 900]))
    assert listed(both.apply(beats_at(300, 600), record)) == {300: "N", 600: "V"} and not both.singly.size
    assert listed(first.merge(both)) == {600: "V"}
    again = both.relabel(302, "F")
    assert (listed(again), again.withdrawn.tolist(), again.singly.tolist()) == (
        {302: "F", 600: "V"},
        [900],
        [302],
    )


def test_is_refused_for_another_recording(record, empty, sample_signal):
    other = Record.from_array(sample_signal[1:3601], fs=360, name=record.name)
    with pytest.raises(InputError, match="another signal"):
        empty.apply(beats_at(300), other)
    with pytest.raises(InputError, match="different signals"):
        empty.merge(Corrections.for_record(other))
    with pytest.raises(InputError, match="beats are not from"):
        empty.apply(replace(beats_at(300), length=9999), record)
    assert len(empty.apply(beats_at(300), replace(record, name="renamed"))) == 1


@pytest.mark.parametrize(
    ("samples", "label"), [([1], "v"), ([1.5], "V"), ([-1], "V"), ([3600], "V"), ([True], "V")]
)
def test_bad_decisions_are_refused(empty, samples, label):
    with pytest.raises(InputError):
        empty.relabel(samples, label)


def test_saves_and_loads(tmp_path, empty):
    corrections = empty.relabel([300, 900], "S").relabel([600], "X").withdraw([1200])
    corrections = corrections.add_span("af", 0, 900).remove_span("vf", 5, 9).withdraw_span("vt", 5, 9)
    corrections.save(tmp_path / "c.json")
    assert Corrections.load(tmp_path / "c.json").to_document() == corrections.to_document()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens_however_an_editor_saved_it(tmp_path, encoding):
    (tmp_path / "c.json").write_text(VERSION_1, encoding, newline="\r\n")
    assert listed(Corrections.load(tmp_path / "c.json")) == {300: "V", 600: "X", 900: "V"}


def test_version_1_becomes_version_2_whatever_other_keys_it_had(tmp_path):
    (tmp_path / "c.json").write_text(VERSION_1.replace('"fs"', '"spans": "mine", "withdrawn": [300], "fs"'))
    assert Corrections.load(tmp_path / "c.json").to_document() == json.loads(VERSION_1) | {
        "version": 2,
        "labels": {"N": [], "S": [], "V": [300, 900], "F": [], "Q": [], "X": [600]},
        "singly": [],
        "withdrawn": [],
        "spans": {"added": [], "removed": [], "withdrawn": []},
        "saves": [],
    }


def test_version_2_opens_whole(tmp_path):
    (tmp_path / "c.json").write_text(VERSION_2)
    loaded = Corrections.load(tmp_path / "c.json")
    assert (loaded.singly.tolist(), loaded.withdrawn.tolist(), loaded.saves) == ([900], [1200], (5, 7))
    assert (loaded.spans.added, len(loaded.spans.removed)) == ((Span("af", 0, 2000),), 2)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 2', '"version": 3', "upgrade"),
        ("ecgsig-corrections", "other", "format"),
        ("[5, 7]}", "[5", "line 3"),
        ("[1200]", "[300]", "both labelled and withdrawn"),
        ('"af", 0,', '"pause", 0,', "none of the kinds"),
        ('"af", 0,', '"af", 2000,', "empty or outside"),
        ("2000, 2500", "1999, 2500", "overlap"),
        ("10, 20]", "10]", "a start and a stop"),
        ('"removed"', '"deleted"', "none of added"),
        ("[600]", "[300]", "two labels"),
        ("[600]", "[3600]", "outside"),
        ("[600]", "[600.5]", "whole numbers"),
        ("[600]", f"[{10**30}]", "too large"),
        pytest.param("[600]", "[" * 100_000, "usable", id="nested"),
        ('"X"', '"A"', "none of the labels"),
        ('"X"', '"V"', "twice"),
        ('"fs": 360', '"fs": NaN', "sampling rate"),
        ('"abc"', "null", "fingerprint"),
    ],
)
def test_a_damaged_file_gets_one_line(tmp_path, old, new, cause):
    (tmp_path / "c.json").write_text(VERSION_2.replace(old, new))
    with pytest.raises(ReadError, match=rf"\A[^\n]*c\.json [^\n]*{cause}[^\n]*\Z"):
        Corrections.load(tmp_path / "c.json")


def test_a_missing_or_huge_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ReadError, match="cannot be read"):
        Corrections.load(tmp_path / "c.json")
    (tmp_path / "c.json").write_text(VERSION_1)
    monkeypatch.setattr(module, "MAX_BYTES", 100)
    with pytest.raises(ReadError, match="limit"):
        Corrections.load(tmp_path / "c.json")


any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from("NVX?"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("NVX?"), inner, max_size=3),
    max_leaves=6,
)


@given(key=st.sampled_from(sorted(json.loads(VERSION_2))), value=any_json)
def test_any_value_is_loaded_or_refused(tmp_path_factory, key, value):
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    path.write_text(json.dumps(json.loads(VERSION_2) | {key: value}))
    try:
        corrections = Corrections.load(path)
    except ReadError as error:
        assert "fuzzed.json" in str(error)
    else:
        assert (np.diff(corrections.samples) > 0).all()
