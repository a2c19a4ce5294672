from dataclasses import replace

import pandas as pd
import pytest

from ecgsig import SAMPLE, Corrections, Span, detect_peaks, read
from ecgsig.cli import main
from ecgsig.labelling import pipeline


def label(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["label", *map(str, arguments)])
    return stop.value.code


def test_totals_go_to_standard_output(tmp_path, capsys):
    assert label(SAMPLE, "-o", tmp_path) == 0
    beats = len((tmp_path / "sample.beats.csv").read_text().splitlines()) - 1
    assert f"Records: 1 labelled, 0 skipped, 0 failed\nBeats:   {beats} (N " in capsys.readouterr().out
    assert label(SAMPLE, "-o", tmp_path) == 0
    assert "1 already up to date" in capsys.readouterr().out


def test_corrections_are_acknowledged(tmp_path, capsys):
    record = read(SAMPLE)
    Corrections.for_record(record).relabel(detect_peaks(record)[:3], "Q").save(tmp_path / "review.json")
    assert label(SAMPLE, "-o", tmp_path / "out", "--corrections", tmp_path) == 0
    assert "Review:  3 of the beats" in capsys.readouterr().out


def test_warnings_are_printed_and_stored_and_survive_resuming(tmp_path, capsys, monkeypatch):
    def alarming(*given, **options):
        beats = pipeline.label(*given, **options)
        return replace(beats, spans=[Span("vf", 0, 720)], notices=("V1 is no ECG.",))

    monkeypatch.setattr("ecgsig.batch.task.label", alarming)
    warnings = ["Suspected ventricular flutter or fibrillation for 2 s.", "V1 is no ECG."]
    for reused in (False, True):
        assert label(SAMPLE, "-o", tmp_path) == 0
        printed = capsys.readouterr()
        assert ("up to date" in printed.out) == reused and "Warned:  1 of" in printed.out
        assert f"warning: sample: {' '.join(warnings)}\n" in printed.err
        assert pd.read_csv(tmp_path / "summary.csv")["warnings"][0].split(" | ") == warnings


def test_a_missing_record_is_one_line_and_the_rest_are_labelled(tmp_path, capsys):
    assert label(tmp_path / "[red]gone\n", SAMPLE, "-o", tmp_path) == 1
    (line,) = (line for line in capsys.readouterr().err.splitlines() if "gone" in line)
    assert line.startswith("error: ") and "[red]gone" in line and "no such file" in line
    assert (tmp_path / "sample.ecgsig").exists()


def test_nothing_labelled_is_a_failure(tmp_path, capsys):
    (tmp_path / "p.hea").write_text("p 1 125 2\np.dat 16 200 16 0 0 0 0 ABP\n")
    (tmp_path / "p.dat").write_bytes(bytes(4))
    assert label(tmp_path, "-o", tmp_path / "out") == 1
    assert "skipped: " in capsys.readouterr().err


@pytest.mark.parametrize("options", [["--jobs", "0"], ["--fs", "-1"], ["--records", ","], ["--unknown"]])
def test_a_wrong_call_exits_with_2(tmp_path, options):
    assert label(SAMPLE, "-o", tmp_path, *options) == 2


def test_the_output_must_be_a_folder(tmp_path, capsys):
    (file := tmp_path / "file").write_text("mine")
    assert (label(SAMPLE, "-o", file), label(SAMPLE, "-o", file / "below")) == (2, 1)
    assert len(capsys.readouterr().err.splitlines()) == 2 and file.read_text() == "mine"
