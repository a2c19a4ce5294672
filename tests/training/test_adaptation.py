import shutil
from dataclasses import replace

import numpy as np
import pytest
import wfdb

import ecgsig
from ecgsig.cli import main
from ecgsig.errors import InputError, ReadError
from ecgsig.models.estimators import Estimator
from ecgsig.models.forest import constant, weighted_sum
from ecgsig.review.kept import KEPT_CORRECTIONS
from ecgsig.training import adaptation

MINUTE = 60 * 360


@pytest.fixture(scope="module")
def labelled():
    record = ecgsig.read(ecgsig.SAMPLE)
    return record, ecgsig.label(record)


def review(folder, record, beats, labels):
    corrections = replace(ecgsig.Corrections.for_record(record), samples=beats.samples, labels=labels)
    corrections.save(folder / "review.json")
    return ecgsig.label_folder(ecgsig.SAMPLE, folder / "out", corrections=folder / "review.json").output


def test_a_review_in_an_output_folder_carries_over_to_the_rest(labelled, tmp_path):
    record, beats = labelled
    seen, rest = beats[beats.samples < 2 * MINUTE], beats.samples >= 2 * MINUTE
    out = review(tmp_path, record, seen, np.where(seen.labels == "F", "N", seen.labels))
    file = tmp_path / "my.model"
    with pytest.raises(SystemExit, match="0"):
        main(["train", str(ecgsig.SAMPLE), "--from", "default", "--labels", str(out), "-o", str(file)])
    after = ecgsig.label(record, model=file)
    assert np.array_equal(after.samples, beats.samples)
    assert np.mean(after.labels[rest & (beats.labels == "F")] == "F") < 0.5
    assert np.mean(after.labels[beats.labels == "V"] == "V") > 0.95
    assert ecgsig.io.fingerprint(record) in ecgsig.load_model(file).training_records.values()


def test_classes_that_the_review_lacks_are_kept(labelled, tmp_path):
    record, beats = labelled
    normal = beats[beats.labels == "N"]
    labels = np.where(normal.confidence <= np.sort(normal.confidence)[5], "S", "N")
    model = ecgsig.adapt(ecgsig.SAMPLE, labels=review(tmp_path, record, normal, labels))
    after = ecgsig.label(record, model=model).labels
    assert (
        np.mean(after[beats.labels == "V"] == "V") > 0.97 and np.mean(after[beats.labels == "F"] == "F") > 0.8
    )


def test_annotation_files_serve_too(labelled, tmp_path):
    _, beats = labelled
    for suffix in (".hea", ".dat"):
        shutil.copy(ecgsig.SAMPLE.with_suffix(suffix), tmp_path)
    ecgsig.io.write_annotations(
        tmp_path / "sample.mine", replace(beats, labels=np.char.replace(beats.labels, "F", "V"))
    )
    model = ecgsig.adapt(tmp_path, annotator="mine")
    assert np.sum(ecgsig.label(labelled[0], model=model).labels == "F") < 0.1 * np.sum(beats.labels == "F")


@pytest.fixture
def learnt_from(monkeypatch, tmp_path):
    """The reviewer's and the model's class of each row that adapting to these corrections would fit."""

    def learnt_from(corrections=None, **options):
        parts = []
        monkeypatch.setattr(adaptation, "with_residuals", lambda model, rows: parts.extend(rows) or model)
        if corrections is not None:
            corrections.save(tmp_path / f"sample{KEPT_CORRECTIONS}")
        ecgsig.adapt(**options or {"paths": ecgsig.SAMPLE, "labels": tmp_path})
        return np.concatenate([x.labels for x in parts]), np.concatenate([x.automatic for x in parts])

    return learnt_from


@pytest.mark.parametrize("kind", ["unreadable", "vf"])
def test_nothing_is_learnt_where_the_reviewer_sees_no_beats(labelled, learnt_from, kind):
    record, beats = labelled
    early = beats.samples[beats.samples < MINUTE]
    decided = ecgsig.Corrections.for_record(record).relabel(early, "N").relabel(beats.samples[-20:], "Q")
    labels, _ = learnt_from(decided.relabel(beats.samples[-1], "F").add_span(kind, MINUTE, record.length))
    assert labels.tolist() == ["N"] * len(early)


def test_an_annotation_file_s_unreadable_time_is_left_out_too(labelled, learnt_from, tmp_path):
    record, beats = labelled
    for file in record.files:
        shutil.copy(file, tmp_path)
    marked = replace(beats, spans=[ecgsig.Span("unreadable", MINUTE, record.length)])
    ecgsig.io.write_annotations(tmp_path / "sample.atr", marked)
    assert len(learnt_from(paths=tmp_path)[0]) == np.sum(beats.samples < MINUTE)


def test_an_added_tachycardia_teaches_its_beats_and_a_deleted_beat_nothing(labelled, learnt_from):
    record, beats = labelled
    tachycardia = ecgsig.Corrections.for_record(record).add_span("vt", 0, MINUTE)
    labels, automatic = learnt_from(tachycardia)
    assert set(labels) == {"", "V"}
    assert np.sum(labels == "V") == np.isin(beats.labels[beats.samples < MINUTE], ["N", "S", "Q"]).sum()
    assert "V" in automatic
    assert "V" not in learnt_from(tachycardia.relabel(beats.samples[beats.labels == "V"], "X"))[1]


def test_what_cannot_be_adapted_says_why(labelled, tmp_path, sample_signal):
    record, beats = labelled
    with pytest.raises(ReadError, match=r"holds no \.kept"):
        ecgsig.adapt(ecgsig.SAMPLE, labels=tmp_path)
    out = review(tmp_path, record, beats[:3], beats.labels[:3])
    wfdb.wrsamp(
        "sample", 360, ["mV"], ["II"], sample_signal[:3600, None], fmt=["16"], write_dir=str(tmp_path)
    )
    with pytest.raises(InputError, match="give the recordings that were reviewed"):
        ecgsig.adapt(tmp_path / "sample", labels=out)
    model = ecgsig.load_model()
    stage = replace(model.stages["beats"], classifiers=(Estimator(None, np.arange(1)),) * 4)
    with pytest.raises(InputError, match="--classifier"):
        ecgsig.adapt(ecgsig.SAMPLE, model=replace(model, stages={"beats": stage}), labels=out)
    with pytest.raises(SystemExit, match="2"):
        main(
            [
                "train",
                str(ecgsig.SAMPLE),
                "--labels",
                str(out),
                "--recipe",
                "paper",
                "-o",
                str(tmp_path / "m"),
            ]
        )


def test_joined_trees_add_up():
    stage = ecgsig.load_model().stages["beats"]
    trees = stage.classifiers[1]
    expected = 2 + 0.5 * trees.log_odds(stage.probe)
    assert weighted_sum([constant(2), trees], [1, 0.5]).log_odds(stage.probe) == pytest.approx(
        expected, abs=1e-4
    )
