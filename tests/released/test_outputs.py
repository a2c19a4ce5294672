"""What release 0.1.0 stored still opens, resumes and applies. Neither file may ever be written again.

``format-1.outputs.zip`` holds ``recordings``, cut from the bundled sample, and ``out``, which that release
made of them with ``--report`` and two decisions on ``reviewed``. ``format-1.corrections.json`` holds four
more. Nothing here depends on what the shipped model answers.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import ecgsig
from ecgsig.batch import Manifest
from ecgsig.batch.files import FileSet
from ecgsig.batch.tables import OUTDATED

HERE = Path(__file__).parent
CORRECTIONS = HERE / "format-1.corrections.json"
NEAR = 54  # Samples in the 150 ms within which a decision finds its beat.


@pytest.fixture
def folders(tmp_path):
    shutil.unpack_archive(HERE / "format-1.outputs.zip", tmp_path)
    return tmp_path / "recordings", tmp_path / "out"


def assert_decided(table, *files):
    decided = []
    for corrections in map(ecgsig.Corrections.load, files):
        for sample, label in zip(corrections.samples, corrections.labels, strict=True):
            near = table[(table["sample"] - sample).abs() <= NEAR]
            assert near["label"].tolist() == ([] if label == "X" else [label])
            decided += near.index.tolist()
    assert table.index[table["reviewed"]].tolist() == sorted(decided) != []


def test_the_corrections_open_whole_and_apply(folders):
    record, corrections = ecgsig.read(folders[0] / "reviewed"), ecgsig.Corrections.load(CORRECTIONS)
    assert (corrections.record, corrections.fs, corrections.length) == ("reviewed", 360, 4320)
    assert "".join(corrections.labels) == "SSXF"
    assert_decided(corrections.apply(ecgsig.label(record), record).to_frame(), CORRECTIONS)


def test_the_folder_opens_whole(folders):
    recordings, out = folders
    manifest = Manifest(out)
    statuses = {name: result.status for name, result in manifest.results.items()}
    assert statuses == {"pressure": "skipped", "reviewed": "ok", "ward/plain": "ok"}
    assert (manifest.damaged_lines, set(manifest.files)) == (0, {"summary.csv", "index.html"})
    for name in ("reviewed", "ward/plain"):
        result, record = manifest.results[name], ecgsig.read(recordings / name)
        assert result.signal == ecgsig.io.fingerprint(record) and result.model in manifest.models
        assert len(result.outputs) == 3 and FileSet(str(out / name), result.outputs).is_intact()
        annotations = ecgsig.io.read_annotations(out / name, "ecgsig")
        beats = ecgsig.io.annotations_to_beats(annotations, fs=record.fs, length=record.length)
        table = pd.read_csv(out / f"{name}.beats.csv")
        assert (beats.samples.tolist(), beats.labels.tolist()) == (
            list(table["sample"]),
            list(table["label"]),
        )
        assert len(beats) == result.figures["beats"]


def test_the_folder_resumes_with_its_decisions_and_takes_more(folders, tmp_path):
    recordings, out = folders
    files, columns = set(out.rglob("*")), list(pd.read_csv(out / "summary.csv"))
    kept = shutil.copy(out / "reviewed.kept-corrections.json", tmp_path)
    assert ecgsig.label_folder(recordings, out).counts == {"ok": 2, "skipped": 1}
    assert_decided(pd.read_csv(out / "reviewed.beats.csv"), kept)
    assert ecgsig.label_folder(recordings, out, corrections=CORRECTIONS).reused == 1
    assert_decided(pd.read_csv(out / "reviewed.beats.csv"), kept, CORRECTIONS)
    added = {path.name.partition(".")[2] for path in files ^ set(out.rglob("*")) if path.suffix != ".lock"}
    assert added == {"events.csv", "hourly.csv"}
    assert list(pd.read_csv(out / "summary.csv"))[: len(columns)] == columns


def test_its_results_are_labelled_again_and_flagged_until_then(folders):
    """Even if the model and the release number were the same: they were never searched for asystole."""
    recordings, out = folders
    manifest = Manifest(out)
    same = {"model": ecgsig.load_model().digest, "release": ecgsig.__version__}
    manifest.add_result(replace(manifest.results["ward/plain"], **same))
    assert ecgsig.label_folder(recordings, out, records="plain").reused == 0
    rows = pd.read_csv(out / "summary.csv", index_col="record")
    assert rows["warnings"].eq(OUTDATED).tolist() == [False, True, False]
    assert rows["asystole_s"].isna().tolist() == [True, True, False]
    assert OUTDATED in (out / "index.html").read_text(encoding="utf-8")
