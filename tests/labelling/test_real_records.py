"""The shipped model's error counts on real records, so that they cannot quietly worsen.

Each limit is a little above the count of the model that set it, for rounding that differs between processors.
"""

import numpy as np
import pytest

import ecgsig
from ecgsig import io
from ecgsig.scoring import splits


@pytest.fixture(scope="module")
def labelled(database, tmp_path_factory):
    out = tmp_path_factory.mktemp("labelled")
    assert ecgsig.label_folder(database("mitdb"), out).counts["ok"] == 48
    return out


@pytest.mark.parametrize(
    ("records", "limits"),
    [
        pytest.param(
            "ds2", {"QRS": (16, 24), "V": (68, 34), "S": (452, 176), "F": (192, 22), "Q": (7, 4)}, id="ds2"
        ),
        pytest.param(splits.PACED_TEST, {"QRS": (3, 2), "V": (7, 3), "Q": (80, 6)}, id="paced"),
        pytest.param(
            splits.TRAINING["mitdb"], {"QRS": (10, 28), "V": (54, 52), "S": (144, 36)}, id="training"
        ),
    ],
)
def test_missed_and_false_beats(database, labelled, records, limits):
    gross = ecgsig.evaluate(database("mitdb"), labelled, records=records).gross
    scores = {kind: gross.score(kind) for kind in limits}
    errors = {kind: (x.actual - x.hits, x.claimed - x.hits) for kind, x in scores.items()}
    assert not {kind: x for kind, x in errors.items() if np.greater(x, limits[kind]).any()}


@pytest.mark.parametrize(("name", "kind", "least_f1"), [("207", "vf", 0.92), ("201", "af", 0.9)])
def test_fibrillation_is_marked(database, name, kind, least_f1):
    record = ecgsig.read(database("mitdb") / name)
    annotations = io.read_annotations(database("mitdb") / name, "atr")
    reference = io.annotations_to_beats(annotations, fs=record.fs, length=record.length)
    beats, marked = ecgsig.label(record), reference.spans_of(kind)
    assert ecgsig.scoring.compare_spans(reference, beats, kind, from_start=True).f1 >= least_f1
    # Flutter with distinct beats is marked as tachycardia.
    assert (marked - beats.spans_of(kind, "vt")).covered < 0.04 * marked.covered


def test_every_marked_beat_of_the_ten_second_records_is_found_and_no_other(database):
    headers = sorted(database("ludb").rglob("*0.hea"))
    assert len(headers) == 20
    for header in headers:
        record, marks = ecgsig.read(header), io.read_annotations(header, "ii")
        peaks, expected = ecgsig.detect_peaks(record), marks.samples[marks.symbols == "N"]
        inside = peaks[(peaks >= marks.samples[0]) & (peaks <= marks.samples[-1])]
        assert len(inside) == len(expected), header.name
        assert np.abs(inside - expected).max() <= 0.15 * record.fs, header.name
