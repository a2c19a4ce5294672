import json
import shutil

import numpy as np
import pytest

from ecgsig import Beats, io
from ecgsig.batch import Manifest, Result, evaluate, label_folder
from ecgsig.errors import InputError, ReadError
from ecgsig.io.wfdb.annotation_file import Annotations, encode
from ecgsig.scoring import Score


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
