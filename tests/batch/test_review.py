import pandas as pd
import pytest

from ecgsig import io
from ecgsig.batch import label_folder
from ecgsig.errors import InputError
from ecgsig.review.corrections import Corrections


@pytest.fixture
def correct(tmp_path, inputs, out):
    """After a first run with pages, ``correct(row, label)`` saves one decision about record b."""
    label_folder(inputs, out, report=True)
    samples = pd.read_csv(out / "b.beats.csv")["sample"]

    def save(row, label):
        path = tmp_path / f"{row}{label}.json"
        Corrections.for_record(io.read(inputs / "b")).relabel([samples[row]], label).save(path)
        return path

    return save


def reviewed(out):
    return pd.read_csv(out / "b.beats.csv").query("reviewed")["label"].to_dict()


def test_every_output_is_updated(inputs, out, correct, contents):
    before = contents(out)
    assert label_folder(inputs, out, corrections=correct(2, "Q")).reused == 2
    changed = {name for name, _ in contents(out).items() - before.items()}
    assert changed >= {"b.ecgsig", "b.beats.csv", "b.report.html", "summary.csv"}
    assert reviewed(out) == {2: "Q"}


def test_corrections_outlive_their_file_and_add_up(inputs, out, correct):
    label_folder(inputs, out, corrections=[first := correct(2, "Q"), correct(3, "Q")])
    first.unlink()
    assert label_folder(inputs, out).reused == 3
    label_folder(inputs, out, force=True)
    assert reviewed(out) == {2: "Q", 3: "Q"}
    label_folder(inputs, out, corrections=correct(3, "F"))
    assert reviewed(out) == {2: "Q", 3: "F"}


def test_corrections_follow_a_recording_to_a_new_output_name(inputs, out, correct):
    label_folder(inputs, out, corrections=correct(2, "Q"))
    label_folder(inputs.parent, out, records="b")
    assert reviewed(out / "in") == {2: "Q"}
    (out / "in/b.kept-corrections.json").unlink()
    label_folder(inputs.parent, out, records="b")
    assert (reviewed(out / "in"), reviewed(out)) == ({}, {2: "Q"})


def test_another_recording_refuses_them(inputs, out, correct, contents):
    before = contents(out)
    with pytest.raises(InputError, match=r"another recording \(b\)"):
        label_folder(inputs / "a", out, corrections=correct(2, "Q"))
    assert contents(out) == before


def test_a_changed_recording_fails_rather_than_lose_them(inputs, out, correct, make_record):
    label_folder(inputs, out, corrections=correct(2, "Q"))
    make_record(inputs / "b", 100)
    (result,) = label_folder(inputs / "b", out).results
    assert result.status == "failed" and "b.kept-corrections.json" in result.reason
    make_record(inputs / "b", 20)
    label_folder(inputs, out)
    assert reviewed(out) == {2: "Q"}


def test_pages_can_be_added_later_and_the_index_stays_current(inputs, out, make_record):
    label_folder(inputs, out)
    label_folder(inputs, out, report=True)
    assert (out / "ward/c.report.html").exists()
    make_record(inputs / "latecomer", 80)
    assert label_folder(inputs, out).reused == 3
    index = (out / "index.html").read_text(encoding="utf-8")
    assert "ward/c.report.html" in index and "latecomer" in index
