import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ecgsig
from ecgsig import tabular
from ecgsig.cli import main


@pytest.fixture
def run(capsys):
    """A command, in this process to spare the imports."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return subprocess.CompletedProcess(arguments, stop.value.code, *capsys.readouterr())

    return run


def test_train_then_label_then_evaluate(run, annotated, tmp_path):
    model, out = tmp_path / "my.model", tmp_path / "out"
    assert run("train", annotated, "-o", model, "--records", "a,b", "--recipe", "paper").returncode == 0
    assert run("label", annotated, "-o", out, "--model", model).returncode == 0
    records = json.loads(run("evaluate", annotated, out, "--from-start", "--json").stdout)["records"]
    assert {name: record["in_training"] for name, record in records.items()} == {
        "a": True,
        "b": True,
        "c": False,
    }


def test_an_output_never_replaces_a_recordings_file(run, annotated):
    before = (annotated / "a.atr").read_bytes()
    for command in ("train", "features"):
        result = run(command, annotated, "-o", annotated / "a.atr")
        assert (result.returncode, "belongs to one of the recordings" in result.stderr) == (2, True)
    assert (annotated / "a.atr").read_bytes() == before


def test_the_table_has_a_row_per_beat_and_flags_the_templates_records(annotated, paper_model):
    table = ecgsig.beat_table(annotated, model=paper_model)
    about = ["record", "sample", "time_s", "reference", "template_source"]
    assert list(table) == [*about, *paper_model.stages["beats"].columns]
    assert table.groupby("record").template_source.mean().to_dict() == {"a": 1, "b": 1, "c": 0}
    peaks = ecgsig.detect_peaks(ecgsig.read(annotated / "c"), model=paper_model)
    assert np.array_equal(table[table.record == "c"]["sample"], peaks)


def test_features_carries_on_past_a_damaged_record_and_one_without_labels(run, annotated, tmp_path):
    folder = shutil.copytree(annotated, tmp_path / "in")
    (folder / "a.dat").write_bytes(b"short")
    (folder / "b.atr").unlink()
    result = run("features", folder, "-o", tmp_path / "beats.csv")
    assert result.returncode == 1
    assert "a.dat" in result.stderr
    table = pd.read_csv(tmp_path / "beats.csv")
    assert table[table.record == "b"].reference.isna().all()
    assert (
        table[table.record == "c"].reference.tolist()
        == ecgsig.label(ecgsig.read(folder / "c")).labels.tolist()
    )


def test_compare_splits_the_table_by_record(run, annotated, tmp_path):
    assert run("features", annotated, "-o", tmp_path / "beats.csv").returncode == 0
    table = tabular.read_table(tmp_path / "beats.csv")
    assert set(table.groups) == {"a", "b", "c"}
    earlier = ecgsig.load_model(Path(__file__).parents[1] / "released" / "format-2.shipped.model")
    released = earlier.stages["beats"].columns
    assert tuple(table.columns)[: len(released)] == released
    assert set(table.columns) == {*released, *ecgsig.load_model().stages["beats"].columns}
