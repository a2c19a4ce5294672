import numpy as np
import pytest
import wfdb

from ecgsig.beats import SPAN_NAMES, Beats, Span
from ecgsig.errors import InputError
from ecgsig.io import Annotations, annotations_to_beats, read_annotations, write_annotations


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
