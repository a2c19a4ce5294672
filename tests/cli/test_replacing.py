"""No command replaces a file that it did not write, unless forced."""

import os
import shutil
import sys

import pandas as pd
import pytest

import ecgsig
from ecgsig.cli import main
from ecgsig.models.model_file import SHIPPED

QUICK_BENCH = "--tasks matrix --lengths 8 --radii 2 --threads 1 --peers , --beats 2 --rounds 1 --seconds 0"


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


@pytest.fixture
def recording(tmp_path, sample_signal):
    (tmp_path / "in").mkdir()
    pd.DataFrame({"ECG": sample_signal[:3600]}).to_csv(tmp_path / "in/a.csv", index=False)
    return tmp_path / "in/a.csv"


@pytest.mark.parametrize(
    ("command", "name"), [("features", "patients.csv"), ("train", "patients.npz"), ("bench", "patients.png")]
)
def test_only_its_own_file_is_replaced_unless_forced(tmp_path, recording, monkeypatch, capsys, command, name):
    monkeypatch.setattr(ecgsig, "train", lambda *given, **options: ecgsig.load_model())
    options = (
        ["dtw", *QUICK_BENCH.split(), "--plot"] if command == "bench" else [recording, "--fs", 360, "-o"]
    )
    (target := tmp_path / name).write_text("patient,age\n")
    assert run(command, *options, target) == 2
    assert target.read_text() == "patient,age\n"
    assert f"{target} exists" in (error := capsys.readouterr().err) and "--force" in error
    assert run(command, *options, target, "--force") == 0
    assert target.read_bytes() != b"patient,age\n"
    assert run(command, *options, target) == 0


@pytest.mark.parametrize("name", ["summary.csv", "index.html", "manifest.jsonl", "sample.beats.csv"])
def test_the_demo_loses_no_file_in_its_folder(tmp_path, name):
    (tmp_path / name).write_text("patient,age\n")
    run("demo", "-o", tmp_path)
    assert b"patient,age\n" in [path.read_bytes() for path in tmp_path.glob(f"{name}*")]


def test_one_commands_file_is_foreign_to_another(tmp_path, recording):
    model = shutil.copy(SHIPPED, tmp_path / "my.model")
    assert run("features", recording, "--fs", 360, "-o", model) == 2
    assert model.read_bytes() == SHIPPED.read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_features_on_a_file_name_that_is_not_utf_8(tmp_path, recording):
    recording.rename(recording.with_name(os.fsdecode(b"caf\xe9.csv")))
    assert run("features", recording.parent, "--fs", 360, "-o", tmp_path / "beats.csv") == 0
    assert set(pd.read_csv(tmp_path / "beats.csv")["record"]) == {"caf\\udce9"}
