from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecgsig import Beats, Corrections, Record, Span, Spans, read_beats
from ecgsig.beats import SPAN_NAMES, SPAN_NOTICES
from ecgsig.errors import InputError
from ecgsig.io import write_annotations
from ecgsig.labelling.notices import Notices
from ecgsig.review.span_decisions import EXCLUSIVE
from ecgsig.rhythm import event_table, hourly_table, summarise

RECORD = Record.from_array(np.arange(6000.0), fs=100)
EMPTY = Corrections.for_record(RECORD)


def beating(*spans, labels="N"):
    """A beat every half second, but for the time from 20 to 30 s."""
    samples = np.r_[25:2000:50, 3025:6000:50]
    return Beats(
        samples,
        np.resize(list(labels), len(samples)),
        np.ones(len(samples)),
        100,
        6000,
        [Span(*x) for x in spans],
    )


def spans_after(corrections, beats):
    return [(x.kind, x.start, x.stop) for x in corrections.apply(beats, RECORD).spans]


@pytest.mark.parametrize(
    ("kind", "decide", "expected"),
    [
        ("vf", lambda c: c.remove_span("vf", 2000, 3000), [("unreadable", 2000, 3000)]),
        ("vf", lambda c: c.remove_span("vf", 2500, 3000), [("vf", 2000, 2500), ("unreadable", 2500, 3000)]),
        ("vf", lambda c: c.remove_span("vf", 2050, 2950), [("unreadable", 2050, 2950)]),
        ("vf", lambda c: c.remove_span("vf", 2000, 3000).relabel([2250, 2500, 2750], "N"), []),
        ("vf", lambda c: c.add_span("asystole", 2000, 3000), [("asystole", 2000, 3000)]),
        ("vf", lambda c: c.add_span("vt", 2000, 3000), [("vt", 2000, 3000), ("unreadable", 2000, 3000)]),
        ("vf", lambda c: c.remove_span("vf", 0, 6000).withdraw_span("vf", 0, 6000), [("vf", 2000, 3000)]),
        (
            "vf",
            lambda c: c.add_span("af", 0, 4000),
            [("af", 0, 2000), ("vf", 2000, 3000), ("af", 3000, 4000)],
        ),
        ("asystole", lambda c: c.remove_span("asystole", 2000, 3000), [("unreadable", 2000, 3000)]),
        ("unreadable", lambda c: c.remove_span("unreadable", 2000, 3000), [("asystole", 1976, 3025)]),
        ("unreadable", lambda c: c.add_span("vf", 1900, 3100), [("vf", 1900, 3100)]),
        (
            "unreadable",
            lambda c: c.add_span("asystole", 2000, 3000).relabel(2200, "V"),
            [("asystole", 2201, 3025)],
        ),
    ],
)
def test_what_becomes_of_time_without_beats(kind, decide, expected):
    assert sorted(spans_after(decide(EMPTY), beating((kind, 2000, 3000)))) == sorted(expected)


def test_labels_follow_an_added_span_unless_they_were_decided_singly():
    beats = beating(labels="NSNF")
    decided = EMPTY.relabel(beats.samples[:8], "S").relabel(beats.samples[1], "S")
    for kind, expected in [("af", "NSNNNNNNNNNF"), ("vt", "VSVVVVVVVVVF"), ("vf", "S"), ("unreadable", "S")]:
        corrected = decided.add_span(kind, 0, 600).apply(beats, RECORD)
        assert "".join(corrected.labels[corrected.samples < 600]) == expected
        assert corrected.spans == (Span(kind, 0, 600),)


def test_a_removed_tachycardia_stays_removed_though_its_beats_are_ventricular():
    beats = beating(("vt", 25, 1976), ("vt", 3025, 5976), labels="V")
    assert spans_after(EMPTY.remove_span("vt", 25, 1976), beats) == [("vt", 3025, 5976)]


def test_every_output_follows(tmp_path):
    notice = SPAN_NOTICES["asystole"]
    beats = replace(beating(("asystole", 2000, 3000)), notices=(notice, "Left out as no ECG: V1."))
    corrected = EMPTY.add_span("unreadable", 1500, 3000).add_span("af", 4000, 5000).apply(beats, RECORD)
    summary, hours = summarise(corrected), hourly_table(corrected)
    assert (summary.asystole_s, summary.unreadable_s, summary.af_s, summary.pauses) == (0, 15, 10, 0)
    assert (summary.beats, summary.warnings) == (len(beats) - 10, beats.notices[1:])
    assert (hours.readable_s.item(), hours.af_s.item()) == (45, 10)
    assert event_table(corrected).kind.tolist() == ["unreadable", "af"]
    write_annotations(tmp_path / "a.ecgsig", corrected)
    assert read_beats(tmp_path / "a.ecgsig").spans == corrected.spans


@pytest.mark.parametrize("kind", ["unreadable", "asystole"])
def test_each_notice_of_the_pipeline_goes_with_its_last_span(kind):
    beats = beating((kind, 2000, 4000))
    beats = replace(beats, notices=Notices(RECORD, False, flat=kind == "unreadable").sentences(beats))
    assert len(EMPTY.remove_span(kind, 2000, 2200).apply(beats, RECORD).notices) == 1
    assert not EMPTY.add_span("vf", 2000, 4000).apply(beats, RECORD).notices


@pytest.mark.parametrize(
    "span", [("pause", 0, 9), ("af", 9, 9), ("af", -1, 9), ("af", 0, 6001), ("af", 0.5, 9)]
)
def test_bad_spans_are_refused(span):
    with pytest.raises(InputError):
        EMPTY.add_span(*span)


edits = st.tuples(
    st.sampled_from(["add", "remove", "withdraw"]),
    st.sampled_from(list(SPAN_NAMES)),
    st.integers(0, 9),
    st.integers(1, 3),
)


@given(steps=st.lists(edits, max_size=8), cut=st.integers(0, 8))
def test_decisions_equal_painting_sample_by_sample_also_over_two_files(steps, cut):
    painted = {kind: np.full(6000, "withdraw") for kind in SPAN_NAMES}
    first = whole = EMPTY
    for number, (verb, kind, start, length) in enumerate(steps):
        start, stop = 500 * start, 500 * (start + length)
        for rival in EXCLUSIVE if verb == "add" and kind in EXCLUSIVE else ():
            painted[rival][start:stop][painted[rival][start:stop] == "add"] = "withdraw"
        painted[kind][start:stop] = verb
        whole = getattr(whole, f"{verb}_span")(kind, start, stop)
        first = whole if number < cut else first
    for decided in (whole.spans, first.merge(whole).spans):
        for kind, verdicts in painted.items():
            assert decided.added.of_kind(kind) == Spans.from_mask(kind, verdicts == "add")
            assert decided.removed.of_kind(kind) == Spans.from_mask(kind, verdicts == "remove")
    corrected = whole.apply(beating(("vf", 2000, 3000), ("af", 0, 2000)), RECORD)
    for kind in SPAN_NAMES:
        held = corrected.spans_of(kind).holds(np.arange(6000))
        assert not held[painted[kind] == "remove"].any()
        assert kind == "af" or held[painted[kind] == "add"].all()
    assert summarise(corrected).beats == len(corrected)
