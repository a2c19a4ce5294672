import shutil

import numpy as np
import pandas as pd
import pytest

import ecgsig
from ecgsig.cli import main
from tests.signals import sinus, steady

RR_MS = (800 + 30 * np.sin(np.arange(400)) + 20 * np.sin(0.2 * np.arange(400))).round(1)


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["hrv", *map(str, arguments)])
    return stop.value.code


@pytest.fixture
def study(tmp_path):
    (folder := tmp_path / "study" / "ward").mkdir(parents=True)
    signal = sinus(steady(70, 130), 130)
    pd.DataFrame({"time": np.arange(len(signal)) / 360, "ECG": signal}).to_csv(folder / "a.csv", index=False)
    return folder.parent


def test_the_table_is_that_of_the_function_with_a_plot_for_each_record(study, tmp_path):
    out = tmp_path / "hrv.csv"
    assert run(study, "-o", out, "--window", 65, "--plots", tmp_path / "plots") == 0
    expected = ecgsig.hrv(ecgsig.label(ecgsig.read(study / "ward/a.csv")), 65)
    table = pd.read_csv(out)
    assert table.record.tolist() == ["ward/a"] * 2 and table.hf_ms2.notna().all()
    np.testing.assert_allclose(table[expected.columns], expected, atol=1e-4)
    assert (tmp_path / "plots/ward/a.hrv.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "text",
    [
        "record,start_s,stop_s,condition\na,0,60,rest\nward/a,60,120.5,=1+1\n",
        "Study 3\n\nCondition;File;Onset (min);Duration (s)\nrest;a.csv;0;60\n\n=1+1;a.csv;1;60,5\n",
        "record\tStart\tEnd\tcondition\r\na\t0:00\t1:00\trest\r\na\t1:00\t0:02:00.5\t=1+1\r\n",
    ],
)
def test_epochs_keep_their_conditions_as_text(study, tmp_path, text):
    (tmp_path / "epochs.csv").write_text(text)
    out = tmp_path / "hrv.csv"
    assert run(study, "-o", out, "--epochs", tmp_path / "epochs.csv") == 0
    table = pd.read_csv(out).rename(columns=str.lower)
    assert table[["start_s", "stop_s", "condition"]].to_numpy().tolist() == [
        [0, 60, "rest"],
        [60, 120.5, "'=1+1"],
    ]


def test_a_wrong_epoch_is_named(study, tmp_path, capsys):
    (epochs := tmp_path / "epochs.csv").write_text("record,start_s,stop_s\na,0,60\nb,0,60\na,100,400\n")
    out = tmp_path / "hrv.csv"
    assert run(study, "-o", out, "--epochs", epochs) == 1
    table = pd.read_csv(out)
    assert table.status.tolist() == ["failed", "ok", "ok"] and np.isnan(table.sdnn_ms[2])
    assert "ends after the recording" in table.warnings[2]
    epochs.write_text("record,start_s,stop_s\na,0,60\na,90,60\n")
    assert run(study, "-o", out, "--epochs", epochs) != 0 and "line 3" in capsys.readouterr().err


def test_corrections_are_used_from_a_file_or_from_the_output_folder(study, tmp_path):
    record = ecgsig.read(study / "ward/a.csv")
    review = ecgsig.Corrections.for_record(record).relabel(ecgsig.detect_peaks(record)[[20, 50]], "V")
    review.save(file := tmp_path / "a.corrections.json")
    ecgsig.label_folder(study, tmp_path / "out", corrections=[file])
    plain, *corrected = (
        ecgsig.hrv_folder(study, corrections=x).nn_intervals[0] for x in ((), file, tmp_path / "out")
    )
    assert corrected == [plain - 4] * 2
    assert ecgsig.hrv_folder(tmp_path / "out").nn_intervals.tolist() == [plain - 4]
    with pytest.raises(ecgsig.EcgsigError, match="another recording"):
        ecgsig.hrv_folder(ecgsig.SAMPLE, corrections=file)


def test_annotation_files_need_no_signal(tmp_path):
    labels, samples = np.array(list("N" * 50 + "V" + "N" * 349)), RR_MS.cumsum().astype(int)
    beats = ecgsig.Beats(samples, labels, np.ones(400), 1000, samples[-1] + 1)
    ecgsig.io.write_annotations(tmp_path / "sample.atr", beats)
    expected = pytest.approx(ecgsig.hrv(beats).rmssd_ms.tolist())
    assert ecgsig.hrv_folder(tmp_path, at="atr").rmssd_ms.tolist() == expected
    assert ecgsig.hrv_folder(tmp_path / "sample.atr").rmssd_ms.tolist() == expected
    for file in ecgsig.read(ecgsig.SAMPLE).files:
        shutil.copy(file, tmp_path)
    for table in (ecgsig.hrv_folder(tmp_path, at="atr"), ecgsig.hrv_folder(tmp_path / "sample.atr")):
        assert table.record.tolist() == ["sample"] and table.mean_nn_ms[0] == pytest.approx(800, abs=1)


@pytest.mark.parametrize(
    ("above", "row"),
    [
        ("", "{}".format),
        ("RR (s)\n", lambda x: f"{x / 1000:.4f}"),
        (
            "Strap export\n\nPhone timestamp;RR-interval [ms]\n",
            lambda x: f"2024-03-21T09:30:00;{x}".replace(".", ","),
        ),
    ],
)
def test_a_column_of_rr_intervals(tmp_path, above, row):
    (tmp_path / "rr.txt").write_text(above + "\n".join(map(row, RR_MS)))
    for path in (tmp_path, tmp_path / "rr.txt"):
        table = ecgsig.hrv_folder(path, window_s=0)
        assert table.nn_intervals.tolist() == [400] and table.sdnn_ms[0] == pytest.approx(RR_MS.std(ddof=1))


def test_a_spreadsheets_error_is_a_gap(tmp_path):
    (tmp_path / "rr.csv").write_text("RR\n" + "800\n" * 30 + "#DIV/0!\n" + "900\n" * 30)
    assert ecgsig.hrv_folder(tmp_path).rmssd_ms[0] == pytest.approx(0, abs=1e-9)


def test_an_ecg_in_a_converters_counts_is_never_taken_for_intervals(tmp_path, sample_signal):
    np.savetxt(tmp_path / "counts.txt", 1024 + 200 * sample_signal[:7200], "%d")
    assert "--fs" in ecgsig.hrv_folder(tmp_path).reason[0]
