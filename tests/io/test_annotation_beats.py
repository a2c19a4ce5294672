import numpy as np
import pytest
import wfdb

from ecgsig.beats import SPAN_NAMES, Beats, Span
from ecgsig.errors import InputError
from ecgsig.io import Annotations, annotations_to_beats, read_annotations, read_beats, write_annotations


def beats_at(samples, labels, spans=()):
    return Beats(
        np.array(samples, np.int64), np.array(list(labels), "U1"), np.ones(len(labels)), 360, 9000, spans
    )


def test_beats_and_spans_as_wfdb_sees_them(tmp_path):
    spans = (Span("unreadable", 0, 50), Span("af", 300, 2000), Span("vf", 5000, 6000), Span("af", 7000, 9000))
    beats = beats_at([50, 300, 600, 2000, 8999], "NSVFQ", spans)
    write_annotations(tmp_path / "rec.ecgsig", beats)

    seen = wfdb.rdann(str(tmp_path / "rec"), "ecgsig")
    assert seen.fs == 360
    assert "".join(seen.symbol) == "~~N+SV+F[]+Q"
    assert seen.sample.tolist() == [0, 49, 50, 300, 300, 600, 2000, 2000, 5000, 5999, 7000, 8999]
    assert seen.subtype[:2].tolist() == [-1, 0]
    assert list(filter(None, seen.aux_note)) == ["(AFIB", "(N", "(AFIB"]

    again = annotations_to_beats(read_annotations(tmp_path / "rec", "ecgsig"), fs=360, length=9000)
    assert (again.spans, again.labels.tolist()) == (spans, list("NSVFQ"))
    assert again.samples.tolist() == beats.samples.tolist()


@pytest.mark.parametrize("spans", [(), (Span("unreadable", 0, 9000),)])
def test_no_beats_and_any_file_name(tmp_path, spans):
    write_annotations(tmp_path / "é v1.2.run3", beats_at([], "", spans))
    again = annotations_to_beats(read_annotations(tmp_path / "é v1.2", "run3"), fs=360, length=9000)
    assert (len(again), again.spans) == (0, spans)


def test_classes_follow_ec57_and_open_spans_run_to_the_end():
    symbols = np.array(list("NLRBAaJSejnVrEFQ/f?|x!~~["))
    subtypes = np.zeros(len(symbols), int)
    subtypes[-3:-1] = 0x11, 0x33  # One lead unreadable, and then both.
    annotations = Annotations(
        np.arange(len(symbols)), symbols, subtypes, np.full(len(symbols), "", object), 180
    )
    beats = annotations_to_beats(annotations, fs=360, length=100)
    assert "".join(beats.labels) == "NNNNSSSSSSSVVVFQQQQ"
    assert beats.spans == (Span("unreadable", 46, 100), Span("vf", 48, 100))


def test_every_kind_of_span_is_read_back_and_no_other_is_written(tmp_path):
    spans = tuple(Span(kind, 1000 * i, 1000 * i + 500) for i, kind in enumerate(SPAN_NAMES))
    write_annotations(tmp_path / "rec.ecgsig", beats_at([], "", spans))
    assert (
        annotations_to_beats(read_annotations(tmp_path / "rec", "ecgsig"), fs=360, length=9000).spans == spans
    )
    with pytest.raises(InputError, match="'flutter' cannot be written"):
        write_annotations(tmp_path / "other.ecgsig", beats_at([], "", [Span("flutter", 0, 9)]))
    assert not (tmp_path / "other.ecgsig").exists()


def marked(tmp_path, beats):
    """The rhythm marks as wfdb reads them, and the beats as ecgsig does."""
    write_annotations(tmp_path / "rec.ecgsig", beats)
    seen = wfdb.rdann(str(tmp_path / "rec"), "ecgsig")
    again = annotations_to_beats(read_annotations(tmp_path / "rec", "ecgsig"), fs=360, length=9000)
    return {int(at): note for at, note in zip(seen.sample, seen.aux_note, strict=True) if note}, again


@pytest.mark.parametrize(
    ("labels", "spans", "expected"),
    [
        ("NNNN", [("af", 0, 9000), ("unreadable", 3000, 4000)], {0: "(AFIB"}),
        ("NNNN", [("af", 0, 3000), ("unreadable", 3000, 4000)], {0: "(AFIB", 3000: "(NOISE", 4000: "(N"}),
        ("NN", [("af", 0, 2900), ("unreadable", 3000, 9000)], {0: "(AFIB", 2900: "(NOISE"}),
        ("NNNN", [("af", 0, 1500), ("unreadable", 3000, 4000)], {0: "(AFIB", 1500: "(N"}),
        ("NNNN", [("asystole", 2001, 5000)], {2001: "(ASYS", 5000: "(N"}),
        ("VVVN", [("vt", 1000, 2001)], {1000: "(VT", 2001: "(IVR", 6000: "(N"}),
        (
            "VV",
            [("vt", 1000, 2001), ("vf", 2100, 5000), ("asystole", 5000, 9000)],
            {1000: "(VT", 2001: "(VF", 5000: "(ASYS", 8999: "(ASYS"},
        ),
    ],
)
def test_sinus_rhythm_is_marked_only_where_beats_show_it(tmp_path, labels, spans, expected):
    beats = beats_at([1000, 2000, 5000, 6000][: len(labels)], labels, [Span(*span) for span in spans])
    marks, again = marked(tmp_path, beats)
    assert (marks, again.spans) == (expected, beats.spans)


def test_an_asystole_that_ends_the_recording_keeps_its_length_without_a_header(tmp_path):
    beats = beats_at([1000, 2000], "NN", [Span("asystole", 2001, 9000)])
    write_annotations(tmp_path / "rec.ecgsig", beats)
    assert read_beats(tmp_path / "rec.ecgsig").spans == beats.spans


def test_atrial_fibrillation_resumes_after_a_graver_rhythm(tmp_path):
    spans = [Span("af", 0, 9000), Span("vt", 1000, 1401), Span("vf", 3000, 4000)]
    marks, _ = marked(tmp_path, beats_at([1000, 1200, 1400, 2000, 5000], "VVVNN", spans))
    assert marks == {0: "(AFIB", 1000: "(VT", 1401: "(AFIB", 3000: "(VF", 4000: "(AFIB"}


def test_rhythm_notes_make_spans_but_brackets_bound_theirs():
    notes = ["(VT", "(VFL", "(VFIB", "(ASYS", "(NOISE", "(VF", "", "", "(N"]
    symbols = np.array(list("++++++[]+"))
    annotations = Annotations(10 * np.arange(9), symbols, np.zeros(9, int), np.array(notes, object), 360)
    expected = (Span("vt", 0, 10), Span("vf", 10, 30), Span("asystole", 30, 40), Span("vf", 60, 71))
    assert annotations_to_beats(annotations, fs=360, length=100).spans == expected
    assert annotations_to_beats(annotations, fs=360, length=100, rhythms=False).spans == expected[3:]


@pytest.mark.parametrize("rhythms", [False, True])
def test_a_lone_shutdown_mark_covers_only_the_gap_between_its_beats(tmp_path, rhythms):
    samples, symbols = np.array([100, 400, 900, 1500, 1800, 2400, 3000]), list("NN~NN~N")
    wfdb.wrann(
        "a", "atr", samples, symbols, np.array([0, 0, -1, 0, 0, -1, 0]), fs=360, write_dir=str(tmp_path)
    )
    beats = annotations_to_beats(
        read_annotations(tmp_path / "a", "atr"), fs=360, length=9000, rhythms=rhythms
    )
    assert beats.spans.bounds.tolist() == [[454, 1447], [1854, 2947]]


@pytest.mark.parametrize("fs", [-1, 0, float("nan")])
def test_an_impossible_rate_is_refused(tmp_path, fs):
    with pytest.raises(InputError, match="sampling rate"):
        read_beats(tmp_path / "a.atr", fs=fs)
