import numpy as np
import pandas as pd
import pytest
import wfdb

import ecgsig
from ecgsig.batch import row_tables, workers
from ecgsig.cli import main


def measure(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["measure", *map(str, arguments)])
    return stop.value.code


@pytest.fixture
def folder(tmp_path, sample_signal):
    folder, signal = tmp_path / "in", sample_signal[:7200, None]
    folder.mkdir()
    for name, lead in (("a", "MLII"), ("b", "V5"), ("pressure", "ABP")):
        wfdb.wrsamp(
            name, 360, ["mV"], [lead], signal, fmt=["16"], comments=["Jane Doe"], write_dir=str(folder)
        )
    np.savetxt(
        folder / "=1+1.csv", np.c_[np.arange(7200) / 360, signal], "%.5f", ",", header="time,II", comments=""
    )
    return folder


def test_a_folder_gives_one_table(folder, tmp_path, capsys):
    out = tmp_path / "new" / "table.csv"
    assert measure(folder, "-o", out) == 0
    assert "Records: 3 measured, 1 skipped, 0 failed" in capsys.readouterr().out
    table = pd.read_csv(out, index_col="record")
    assert table.status.to_dict() == {"'=1+1": "ok", "a": "ok", "b": "ok", "pressure": "skipped"}
    assert table.ii_r_mv.notna().tolist() == [False, True, False, False] and table.v5_r_mv["b"] > 1
    expected = ecgsig.measure(ecgsig.read(folder / "a")).loc[0, "rate_bpm":]
    np.testing.assert_allclose(
        table.loc["a", expected.index].astype(float), expected.astype(float), atol=0.06
    )
    assert "Jane" not in out.read_text()
    assert measure(folder, "-o", out, "--records", "a", "--period", 10) == 0
    assert pd.read_csv(out).start_s.tolist() == [0, 10]


def test_a_failure_has_a_row_and_costs_no_other_record(folder, tmp_path, capsys):
    (folder / "a.dat").unlink()
    assert measure(folder, "-o", tmp_path / "t.csv", "--records", "a,b,c") == 1
    table = pd.read_csv(tmp_path / "t.csv")
    assert table.status.tolist() == ["failed", "ok", "failed"] and "a.dat" in table.reason[0]
    assert capsys.readouterr().err.count("error: ") == 2
    assert measure(folder / "pressure", "-o", tmp_path / "t.csv") == 1


def test_other_files_are_not_replaced(folder, tmp_path):
    other = tmp_path / "notes.csv"
    other.write_text("mine")
    assert measure(folder, "-o", other) != 0 and other.read_text() == "mine"
    assert measure(folder, "-o", folder / "=1+1.csv", "--force") != 0
    assert measure(folder / "a", "-o", other, "--force") == 0


def test_an_earlier_table_is_no_recording_and_survives_ctrl_c(folder, monkeypatch):
    out = folder / "table.csv"
    assert measure(folder, "-o", out) == 0
    before = out.read_bytes()
    assert measure(folder, "-o", out) == 0 and out.read_bytes() == before

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(row_tables.Ledger, "tick", interrupt)
    assert measure(folder, "-o", out) == 130 and out.read_bytes() == before


def test_processes_give_what_threads_do(folder, monkeypatch):
    expected = ecgsig.measure_folder(folder, jobs=1)
    monkeypatch.setattr(workers, "PROCESSES_FROM", 1)
    pd.testing.assert_frame_equal(ecgsig.measure_folder(folder, jobs=2), expected)


def test_warnings_are_parted_as_in_the_summary(tmp_path):
    (tmp_path / "flat.csv").write_text("fs=360\nECG\n" + "0\n" * 3600)
    summary = ecgsig.label_folder(tmp_path / "flat.csv", tmp_path / "out").to_frame()
    assert " | " in summary.warnings[0] == ecgsig.measure_folder(tmp_path / "flat.csv").warnings[0]
