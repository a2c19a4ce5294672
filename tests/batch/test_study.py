import re

import pandas as pd
import pytest

import ecgsig
from ecgsig.batch import label_folder
from ecgsig.cli import main


def test_the_tables_are_those_of_python_and_are_no_recordings(inputs):
    label_folder(inputs, inputs)
    beats = ecgsig.label(ecgsig.read(inputs / "b"))
    for name, table in {"events": ecgsig.event_table(beats), "hourly": ecgsig.hourly_table(beats)}.items():
        written = pd.read_csv(inputs / f"b.{name}.csv")
        pd.testing.assert_frame_equal(written, table, rtol=0, atol=5.1e-5, check_dtype=False)
    assert label_folder(inputs, inputs).counts == {"ok": 3}


def test_the_clock_is_given_only_on_request_and_never_with_a_date(inputs, out, summary):
    header = inputs / "a.hea"
    header.write_text(header.read_text().replace("3600\n", "3600 23:59:57 05/06/1987\n"))
    label_folder(inputs, out)
    assert not any(re.search(rb"23:59|\b86397\b", path.read_bytes()) for path in out.glob("*.*"))
    notes = []
    assert label_folder(inputs, out, clock=True, notify=notes.append).reused == 0
    assert [summary(out)[name]["start_clock"] for name in "ab"] == ["23:59:57", ""]
    assert pd.read_csv(out / "a.beats.csv").clock.iloc[[0, -1]].tolist() == ["23:59:57", "00:00:06"]
    assert pd.read_csv(out / "b.hourly.csv").clock.isna().all() and "states no start" in notes[0]
    assert "1987" not in (out / "a.hourly.csv").read_text() + summary(out)["a"]["start_clock"]
    assert label_folder(inputs, out, clock=True).reused == 3


def test_the_pause_is_in_true_seconds_at_any_time_scale(inputs, out, summary):
    label_folder(inputs / "a", out, pause=0.5)
    header, human = inputs / "a.hea", summary(out)["a"]
    header.write_text(header.read_text().replace(" 360 ", " 2880 "))
    with pytest.raises(SystemExit, match="0"):
        main(["label", str(header), "-o", str(out), "--time-scale", "8", "--pause", "0.0625", "--report"])
    fast = summary(out)["a"]
    assert int(fast["pauses"]) == int(human["pauses"]) > 0
    assert float(fast["hr_mean_bpm"]) == pytest.approx(8 * float(human["hr_mean_bpm"]), abs=0.01)


@pytest.mark.parametrize("options", [{"pause": 0}, {"pause": float("nan")}, {"time_scale": -1}])
def test_wrong_options_are_refused_before_any_work(inputs, out, options):
    with pytest.raises(ValueError, match="must be a number"):
        label_folder(inputs, out, **options)
    assert not out.exists()
