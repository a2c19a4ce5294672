"""What release 0.2.0 stored still opens, resumes and applies. Neither file may ever be written again.

``format-2.outputs.zip`` holds ``recordings``, cut from the bundled sample, and ``out``, which that release
made of them with ``--report``, two decisions on beats and one on a span. ``format-2.corrections.json`` holds
every other kind of decision.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ecgsig
from ecgsig.batch import Manifest
from ecgsig.batch.files import FileSet
from tests.released.test_outputs import assert_decided

HERE = Path(__file__).parent
CORRECTIONS = HERE / "format-2.corrections.json"


@pytest.fixture
def folders(tmp_path):
    shutil.unpack_archive(HERE / "format-2.outputs.zip", tmp_path)
    return tmp_path / "recordings", tmp_path / "out"


def test_the_corrections_open_whole_and_apply(folders):
    record, corrections = ecgsig.read(folders[0] / "reviewed"), ecgsig.Corrections.load(CORRECTIONS)
    assert corrections.to_document().items() >= json.loads(CORRECTIONS.read_text()).items()
    beats = corrections.apply(ecgsig.label(record), record)
    assert_decided(beats.to_frame(), CORRECTIONS)
    assert ecgsig.Span("unreadable", 9720, 10440) in beats.spans


def test_the_folder_opens_whole(folders):
    recordings, out = folders
    manifest = Manifest(out)
    statuses = {name: result.status for name, result in manifest.results.items()}
    assert statuses == {"pressure": "skipped", "reviewed": "ok", "ward/plain": "ok"}
    assert manifest.damaged_lines == 0
    for name in ("reviewed", "ward/plain"):
        result, record = manifest.results[name], ecgsig.read(recordings / name)
        assert result.signal == ecgsig.io.fingerprint(record)
        assert FileSet(str(out / name), result.outputs).is_intact()
        annotations = ecgsig.io.read_annotations(out / name, "ecgsig")
        beats = ecgsig.io.annotations_to_beats(annotations, fs=record.fs, length=record.length)
        table = pd.read_csv(out / f"{name}.beats.csv")
        assert beats.samples.tolist() == list(table["sample"])
        assert beats.labels.tolist() == list(table["label"])


def test_the_folder_resumes_with_its_decisions_and_columns_and_takes_more(folders, tmp_path):
    recordings, out = folders
    columns = {path: list(pd.read_csv(path)) for path in out.rglob("*.csv")}
    kept = shutil.copy(out / "reviewed.kept-corrections.json", tmp_path)
    assert ecgsig.label_folder(recordings, out, corrections=CORRECTIONS).counts == {"ok": 2, "skipped": 1}
    assert_decided(pd.read_csv(out / "reviewed.beats.csv"), kept, CORRECTIONS)
    assert {"af", "unreadable"} <= set(pd.read_csv(out / "reviewed.events.csv")["kind"])
    for path, released in columns.items():
        assert list(pd.read_csv(path))[: len(released)] == released
