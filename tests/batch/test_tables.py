import numpy as np
import pandas as pd
import pytest

from ecgsig import Beats
from ecgsig.batch import Result
from ecgsig.batch.tables import write_summary, write_table


@pytest.mark.parametrize("count", [1, 45_000])
def test_the_beat_table_is_the_frame_rounded(tmp_path, count):
    rng = np.random.default_rng(0)
    samples, labels = np.cumsum(rng.integers(100, 400, count)), rng.choice(list("NSVFQ"), count)
    extras = {"reviewed": rng.random(count) < 0.1, "quality": rng.random(count) if count > 1 else None}
    beats = Beats(samples, labels, rng.random(count), 360.0, 10**8, **extras)
    write_table(tmp_path / "beats.csv", beats.columns())
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "beats.csv"), beats.to_frame(), rtol=0, atol=5.1e-5)


def test_no_beats_give_a_header(tmp_path):
    write_table(
        tmp_path / "beats.csv", Beats(np.empty(0, int), np.empty(0, str), np.empty(0), 360.0, 1).columns()
    )
    assert (
        tmp_path / "beats.csv"
    ).read_text() == "sample,time_s,label,confidence,reviewed,rr_ms,is_nn,quality,morphology,template\n"


def test_names_stay_text_in_a_spreadsheet(tmp_path, summary):
    results = [Result("=1+1", "failed", "@x", leads=["-aVR"]), Result('é,"\r\n', "ok", figures={"beats": 0})]
    write_summary(tmp_path / "summary.csv", results)
    rows = summary(tmp_path)
    assert (rows["'=1+1"]["reason"], rows["'=1+1"]["leads"], rows["'=1+1"]["beats"]) == ("'@x", "'-aVR", "")
    assert rows['é,"\r\n']["beats"] == "0"
