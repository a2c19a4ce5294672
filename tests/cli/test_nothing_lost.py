"""Warnings, edits and the time of day reach the user, and no name does."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ecgsig
from ecgsig.cli import main
from ecgsig.errors import InputError


def run(arguments):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    return stop.value.code


@pytest.fixture
def save(tmp_path, sample_signal):
    def save(name, heading="ECG [mV]", seconds=20, times=None):
        ecg = sample_signal[: 360 * seconds]
        times = np.arange(len(ecg)) / 360 if times is None else times
        (tmp_path / "in").mkdir(exist_ok=True)
        pd.DataFrame({"time": times, heading: ecg}).to_csv(tmp_path / "in" / name, index=False)
        return str(tmp_path / "in" / name)

    return save


@pytest.mark.parametrize("command", ["measure", "features"])
def test_an_edited_table_is_kept_and_an_untouched_one_replaced(save, tmp_path, capsys, command):
    out = tmp_path / "table.csv"
    assert run([command, save("a.csv"), "-o", str(out)]) == 0
    assert run([command, save("b.csv"), "-o", str(out)]) == 0
    assert not list(tmp_path.glob("*.old"))
    pd.read_csv(out).copy().assign(group="control").to_csv(out, index=False)
    assert run([command, save("a.csv"), "-o", str(out)]) == 0
    assert set(pd.read_csv(f"{out}.old").group) == {"control"} and "group" not in pd.read_csv(out)
    assert "kept as table.csv.old" in capsys.readouterr().err


@pytest.mark.parametrize(("command", "out"), [("windows", "a.npz"), ("features", "a.csv")])
def test_exports_give_the_warnings_of_labelling(save, tmp_path, capsys, command, out):
    table = pd.read_csv(path := save("quiet.csv", seconds=30))
    table.iloc[3600:6000, 1] = table.iloc[3600, 1] + np.random.default_rng(0).normal(0, 0.004, 2400)
    table.to_csv(path, index=False)
    assert run([command, path, "-o", str(tmp_path / out)]) == 0
    assert "warning: quiet: Suspected asystole" in capsys.readouterr().err


def test_windows_say_which_records_are_in_millivolts(save):
    said = []
    found = ecgsig.beat_windows([save("known.csv"), save("counts.csv", "ECG")], notify=said.append)
    assert found["is_mv"][:, 0].tolist() == (found["record"] == "known").tolist()
    assert [x.split(": ")[1] for x in said if "not in millivolts" in x] == ["counts"]
    with pytest.raises(InputError, match="beat_windows has no option 'befor'; its options are records, at"):
        ecgsig.beat_windows(ecgsig.SAMPLE, befor=1)


def test_of_a_heading_only_the_leads_name_reaches_an_output(save, tmp_path, capsys):
    for name, heading in {"a": "ECG Jane Doe 1950-02-03", "b": "RESP Jane Doe", "c": "Jane Doe [mV]"}.items():
        save(f"{name}.csv", heading)
    folder, out = str(tmp_path / "in"), tmp_path / "out"
    run(["label", folder, "-o", str(out), "--report"])
    run(["measure", folder, "-o", str(out / "measured.csv")])
    run(["windows", folder, "-o", str(tmp_path / "a.npz")])
    assert pd.read_csv(out / "summary.csv").leads.fillna("").tolist() == ["ECG", "", "unknown 2"]
    texts = [*(x.read_text("latin-1") for x in out.iterdir() if x.is_file()), *capsys.readouterr()]
    texts.append(str(set(np.load(tmp_path / "a.npz")["leads"].ravel())))
    assert not any(
        word in text.lower() for text in texts for word in ("jane doe", "jane_doe", "1950-02", "1950_02")
    )


@pytest.mark.parametrize("spelling", ["%Y-%m-%dT%H:%M:%S.%f%z", "%d.%m.%Y %H:%M:%S.%f %z"])
@pytest.mark.parametrize(("start", "later"), [("2024-03-31 00:59", "03:00"), ("2024-10-27 00:59", "02:00")])
def test_the_clock_follows_a_change_of_utc_offset(save, tmp_path, spelling, start, later):
    moments = pd.Timestamp(start, tz="UTC") + pd.to_timedelta(np.arange(360 * 125) / 360, "s")
    local = moments.tz_convert("Europe/Berlin")
    path = save("a.csv", seconds=125, times=local.strftime(spelling))
    row = ecgsig.label_folder(path, tmp_path / "out", clock=True).to_frame().iloc[0]
    table = pd.read_csv(tmp_path / "out" / "a.beats.csv")
    assert table.clock.tolist() == local[table["sample"]].strftime("%H:%M:%S").tolist()
    assert table.clock[table.time_s > 60].iloc[0].startswith(later)
    for name in ("hr_min", "hr_max"):
        assert row[f"{name}_clock"] == local[round(row[f"{name}_at_s"] * 360)].strftime("%H:%M:%S")


def test_a_file_name_that_is_not_utf_8_fits_in_every_table(save, tmp_path):
    path = Path(save("a.csv")).rename(tmp_path / "caf\udce9.csv")
    labelled = ecgsig.label_folder(path, tmp_path / "out").to_frame()
    for table in (labelled, ecgsig.measure_folder(path), ecgsig.hrv_folder(path)):
        assert table.record.tolist() == ["caf\\udce9"]
