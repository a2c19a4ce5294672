import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ecgsig import Beats, Span, io
from ecgsig.batch import Manifest, Result, evaluate, label_folder
from ecgsig.errors import InputError, ReadError
from ecgsig.io.wfdb.annotation_file import Annotations, encode
from ecgsig.scoring import Events, Score


def annotate(path, labels):
    samples = 360 * np.arange(1, len(labels) + 1)
    io.write_annotations(path, Beats(samples, np.array(list(labels)), np.ones(len(labels)), 360.0, 3600))


@pytest.fixture
def annotated(inputs, out):
    for name, reference, test in [("a", "NVVV", "NVVV"), ("b", "NVNj", "NNNS"), ("ward/c", "NN", "NN")]:
        annotate(inputs / f"{name}.atr", reference)
        annotate(out / f"{name}.ecgsig", test)
    return inputs, out


@pytest.mark.parametrize("annotator", ["osea", "pert"])
@pytest.mark.parametrize("period", ["from_5min", "from_start"])
def test_every_matrix_and_statistic_equals_that_of_bxb(database, annotator, period):
    expected = json.loads((database("ec57") / "expected.json").read_text())[annotator]
    from_start = period == "from_start"
    found = evaluate(
        database("mitdb"), database("ec57"), annotator=annotator, from_start=from_start
    ).to_dict()
    assert found["records"].keys() == expected.keys() and len(expected) == 48
    for name, record in found["records"].items():
        assert record["matrix"] == expected[name][period], name
        for statistic, fraction in expected[name][f"{period}_stats"].items():
            kind, ratio = statistic.split("_")
            assert [record[kind]["hits"], record[kind]["actual" if ratio == "se" else "claimed"]] == fraction


def test_gross_weighs_beats_and_average_weighs_records(annotated):
    evaluation = evaluate(*annotated, from_start=True)
    assert evaluation.gross.score("V").se == 0.75
    assert evaluation.average("V") == {"se": 0.5, "ppv": 1, "f1": 0.5}
    assert evaluation.to_frame()["v_se"].dropna().to_dict() == {"a": 1, "b": 0}
    assert json.loads(json.dumps(evaluation.to_dict(), allow_nan=False))["records"]["b"]["v"]["ppv"] is None


def test_literature_classes(annotated):
    hits = [
        evaluate(*annotated, from_start=True, classes=c).gross.score("S").hits for c in ("ec57", "literature")
    ]
    assert hits == [1, 0]


def test_a_short_record_points_to_from_start(annotated):
    with pytest.raises(InputError, match=r"a\.hea ends after 10 s.*--from-start"):
        evaluate(*annotated)


def test_a_missing_test_file_is_an_error_unless_the_record_is_left_out(annotated, out):
    (out / "b.ecgsig").unlink()
    with pytest.raises(ReadError, match=r"no \.ecgsig file for b;"):
        evaluate(*annotated, from_start=True)
    assert list(evaluate(*annotated, records="a,c", from_start=True).records) == ["a", "ward/c"]
    with pytest.raises(ReadError, match="no record z"):
        evaluate(*annotated, records="a,z", from_start=True)


def test_a_record_with_no_reference_is_named(annotated, inputs):
    (inputs / "b.atr").unlink()
    assert "reference .atr file: b." in evaluate(*annotated, from_start=True).notices[0]
    with pytest.raises(ReadError, match=r"no \.atr file for b;"):
        evaluate(*annotated, records="a,b", from_start=True)


def test_a_damaged_test_file_is_an_error(annotated, out):
    (out / "a.ecgsig").write_bytes((out / "a.ecgsig").read_bytes()[:-3])
    with pytest.raises(ReadError, match=r"a\.ecgsig is damaged"):
        evaluate(*annotated, from_start=True)


def test_signal_files_are_not_needed(annotated, inputs):
    expected = evaluate(*annotated, from_start=True).gross
    for path in inputs.rglob("*.dat"):
        path.unlink()
    assert evaluate(*annotated, from_start=True).gross == expected


def test_training_records_are_known_by_their_samples_not_their_names(annotated, inputs, out):
    signals = {name: io.fingerprint(io.read(inputs / name)) for name in ("a", "b", "ward/c")}
    manifest = Manifest(out)
    manifest.add_model("m", {"db/renamed": signals["a"], "db/b": "another signal", "db/c": signals["ward/c"]})
    manifest.add_result(Result("a", "ok", signal=signals["a"], model="m"))
    manifest.add_result(Result("b", "ok", signal=signals["b"], model="m", options={"at": "atr"}))
    manifest.add_result(Result("ward/c", "ok", signal="one lead's", model="m", options={"lead": "V1"}))
    evaluation = evaluate(*annotated, from_start=True)
    assert [record.in_training for record in evaluation.records.values()] == [True, False, True]
    trained, given = evaluation.notices
    assert "trained on 2 of these" in trained and trained.endswith(": a, ward/c.")
    assert "--at" in given and given.endswith(": b.")
    assert evaluate(inputs / "ward", out / "ward", from_start=True).records["c"].in_training


@pytest.mark.parametrize("with_whole", [True, False])
def test_an_excerpt_of_a_training_record_is_one_too(tmp_path, out, make_record, with_whole):
    excerpts, manifest = tmp_path / "db" / "x_db", Manifest(out)
    wholes = [
        make_record(tmp_path / "db" / name, start_s, seconds=20) for name, start_s in [("a", 0), ("b", 40)]
    ]
    manifest.add_model("m", {"renamed" if with_whole else "db/a": io.fingerprint(io.read(wholes[0]))})
    for whole, start_s in zip(wholes, (0, 40), strict=True):
        path = make_record(excerpts / f"x_{whole.name}", start_s)
        manifest.add_result(Result(path.name, "ok", signal=io.fingerprint(io.read(path)), model="m"))
        annotate(path.with_suffix(".atr"), "NN")
        annotate(out / f"{path.name}.ecgsig", "NN")
        if not with_whole:
            whole.with_suffix(".hea").unlink()
    records = evaluate(excerpts, out, from_start=True).records
    assert {name: record.in_training for name, record in records.items()} == {"x_a": True, "x_b": False}


def test_without_a_manifest_training_is_unknown(annotated, inputs, out):
    evaluation = evaluate(*annotated, from_start=True)
    assert evaluation.records["a"].in_training is None
    assert "may have been trained" in evaluation.notices[0]
    shutil.copy(out / "a.ecgsig", out / "a.other")
    assert not evaluate(inputs, out, annotator="other", records="a", from_start=True).notices


def test_labels_made_from_another_recording_are_never_scored(tmp_path, inputs, out, make_record):
    label_folder(make_record(tmp_path / "other" / "a", 90), out)
    label_folder(inputs / "a", tmp_path / "own")
    shutil.copy(tmp_path / "own/a.ecgsig", inputs / "a.atr")
    with pytest.raises(ReadError, match=r"a\.ecgsig was made from another recording than .*a\.hea"):
        evaluate(inputs, out, from_start=True)
    assert label_folder(inputs / "a", out).results[0].record == "a-2"
    evaluation = evaluate(inputs, out, from_start=True)
    assert evaluation.records["a"].score("QRS").f1 == 1 and evaluation.records["a"].in_training is False


def test_a_header_with_no_signals_is_scored_if_it_has_labels_and_else_named(annotated, inputs, out):
    (inputs / "bare.hea").write_text("bare 0 360 0\n")
    annotate(inputs / "bare.atr", "NVN")
    evaluation = evaluate(*annotated, from_start=True)
    assert "bare" not in evaluation.records and "no ECG to label: bare." in evaluation.notices[0]
    with pytest.raises(ReadError, match="file for bare;"):
        evaluate(*annotated, records="bare", from_start=True)
    annotate(out / "bare.ecgsig", "NVNN")
    assert evaluate(*annotated, from_start=True).records["bare"].score("QRS") == Score(3, 3, 4)


def test_a_rhythm_mark_for_fibrillation_is_scored_as_time_and_hides_no_beat(annotated, inputs):
    marks = Annotations(
        np.array([0, 360, 1800]),
        np.array(list("+N+")),
        np.zeros(3, int),
        np.array(["(VF", "", "(N"], object),
        360,
    )
    (inputs / "a.atr").write_bytes(encode(marks))
    scores = evaluate(*annotated, from_start=True).records["a"]
    assert (scores.vf, scores.score("QRS")) == (Score(0, 5, 0), Score(1, 1, 4))


def test_runs_and_episodes_equal_those_of_rxr_and_epicmp(database):
    expected = json.loads((database("ec57-runs") / "expected.json").read_text())
    found = evaluate(database("mitdb"), database("ec57-runs"), annotator="auto").to_dict()
    assert len(expected) == 48
    assert {
        name: {kind: found["records"][name][kind] for kind in expected[name]} for name in expected
    } == expected
    assert found["gross"]["v_runs"]["short"]["found"] == sum(
        x["v_runs"]["short"]["found"] for x in expected.values()
    )


@pytest.mark.parametrize(
    ("test", "couplets", "short"),
    [
        ("NVVNVFVN", Events(1, 0, 1, 0), Events(1, 0, 1, 0)),
        ("NVVVNVVN", Events(1, 0, 1, 0), Events(0, 1, 0, 1)),
        ("NVNNVNVN", Events(0, 1, 0, 0), Events(0, 1, 0, 0)),
    ],
)
def test_a_run_is_found_by_one_of_its_size_or_larger(annotated, inputs, out, test, couplets, short):
    annotate(inputs / "a.atr", "NVVNVVVN")
    annotate(out / "a.ecgsig", test)
    events = evaluate(*annotated, from_start=True).records["a"].events
    assert (events["v_runs.couplet"], events["v_runs.short"]) == (couplets, short)


def test_episodes_and_shutdown(annotated, inputs, out):
    truth = Beats(360 * np.arange(1, 10), np.full(9, "N"), np.ones(9), 360.0, 3600, [Span("af", 0, 1500)])
    spans = [
        Span("af", 0, 400),
        Span("af", 700, 1100),
        Span("unreadable", 2000, 2360),
        Span("af", 2800, 3600),
    ]
    io.write_annotations(inputs / "a.atr", truth)
    io.write_annotations(out / "a.ecgsig", replace(truth, spans=spans)[truth.samples != 2160])
    found = evaluate(*annotated, from_start=True).to_dict()["records"]["a"]
    assert found["af_episodes"] == {"found": 1, "missed": 0, "true": 2, "false": 1}
    assert (found["shutdown"]["seconds"], found["shutdown"]["missed"]["n"]) == (1, 1 / 9)


def test_only_the_marked_span_can_be_scored(annotated, inputs, out):
    annotate(out / "a.ecgsig", "NNNNNNNN")
    io.write_annotations(
        inputs / "a.atr", Beats(np.array([1090, 1790]), np.full(2, "N"), np.ones(2), 360.0, 3600)
    )
    assert evaluate(*annotated, marked_span=True).records["a"].score("QRS") == Score(2, 2, 3)


def test_the_part_that_was_asked_for_is_scored_but_not_an_unfinished_one(annotated, inputs, tmp_path):
    out = label_folder(inputs, tmp_path / "part", records="a").output
    evaluation = evaluate(inputs, out, from_start=True)
    assert list(evaluation.records) == ["a"] and "never asked for: b, ward/c." in evaluation.notices[0]
    Manifest(out).add_request(["b"])  # As a run does before it is killed.
    with pytest.raises(ReadError, match="file for b;"):
        evaluate(inputs, out, from_start=True)
    label_folder(inputs, out, records="b")
    assert list(evaluate(inputs, out, from_start=True).records) == ["a", "b"]
    (out / "b.ecgsig").unlink()
    with pytest.raises(ReadError, match="file for b;"):
        evaluate(inputs, out, from_start=True)


def test_a_recording_with_the_labelled_bytes_is_not_decoded(inputs, out, make_record, monkeypatch):
    label_folder(inputs, out, records="a", pause=3)
    annotate(inputs / "a.atr", "NN")
    with monkeypatch.context() as patch:
        patch.setattr("ecgsig.io.wfdb.signal.SignalFile.load", None)
        assert list(evaluate(inputs, out, records="a", from_start=True).records) == ["a"]
    make_record(inputs / "a", 90)
    with pytest.raises(ReadError, match="made from another recording"):
        evaluate(inputs, out, records="a", from_start=True)
