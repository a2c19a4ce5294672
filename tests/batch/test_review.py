import os
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from ecgsig import io
from ecgsig.batch import Manifest, label_folder
from ecgsig.errors import InputError, ReadError
from ecgsig.report import waveform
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


def reviewed(out, name="b"):
    return pd.read_csv(out / f"{name}.beats.csv").query("reviewed")["label"].to_dict()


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


def rename(inputs, old, new):
    (inputs / f"{old}.hea").rename(inputs / f"{new}.hea")


def test_a_recording_under_a_new_output_name_has_one_row_and_its_corrections(inputs, out, correct, summary):
    label_folder(inputs, out, corrections=correct(2, "Q"))
    label_folder(inputs.parent, out)
    assert list(summary(out)) == ["in/a", "in/b", "in/ward/c"] and reviewed(out, "in/b") == {2: "Q"}
    assert not list(out.glob("b.*")) and not (out / "ward").exists()
    assert 'href="../index.html"' in (out / "in/b.report.html").read_text(encoding="utf-8")
    label_folder(inputs.parent, out, corrections=correct(3, "F"))
    label_folder(inputs, out)
    assert list(summary(out)) == ["a", "b", "ward/c"] and reviewed(out) == {2: "Q", 3: "F"}
    (out / "b.kept-corrections.json").unlink()
    label_folder(inputs, out)
    assert reviewed(out) == {}


def test_corrections_follow_a_file_that_is_renamed_and_renamed_back(inputs, out, correct, summary):
    first, second = correct(2, "Q"), correct(3, "F")
    rename(inputs, "b", "z")
    label_folder(inputs, out, corrections=first)
    rename(inputs, "z", "b")
    label_folder(inputs, out)
    assert list(summary(out)) == ["a", "b", "ward/c"] and reviewed(out) == {2: "Q"}
    rename(inputs, "b", "z")
    label_folder(inputs, out, corrections=second)
    assert reviewed(out, "z") == {2: "Q", 3: "F"}
    assert [path.name for path in out.glob("*corrections*")] == ["z.kept-corrections.json"]


def test_corrections_follow_a_file_renamed_after_a_failed_run(inputs, out, correct, summary):
    label_folder(inputs / "b", out, corrections=correct(2, "Q"))
    assert not label_folder(inputs, out, lead="typo").succeeded
    rename(inputs, "b", "z")
    label_folder(inputs, out)
    assert list(summary(out)) == ["a", "ward/c", "z"] and reviewed(out, "z") == {2: "Q"}
    assert not list(out.glob("b.*")) and (out / "z.report.html").exists()


def test_results_follow_a_text_file_that_gets_another_extension(tmp_path, out, sample_signal, summary):
    (folder := tmp_path / "text").mkdir()
    (folder / "a.txt").write_text("fs=360\n" + "\n".join(map(str, sample_signal[:3600])))
    label_folder(folder, out)
    (folder / "a.txt").rename(folder / "z.csv")
    assert label_folder(folder, out).reused == 1 and list(summary(out)) == ["z"]


def test_a_copy_keeps_its_own_row_and_shares_the_corrections(inputs, out, correct, make_record, summary):
    label_folder(inputs, out, corrections=correct(2, "Q"))
    label_folder(make_record(inputs / "copy", 20), out)
    label_folder(inputs, out, corrections=correct(3, "F"))
    assert len(summary(out)) == 4 and reviewed(out) == reviewed(out, "copy") == {2: "Q", 3: "F"}


def test_a_name_is_free_again_once_its_recording_is_labelled_under_another(inputs, out, correct, make_record):
    label_folder(inputs, out, corrections=correct(2, "Q"))
    rename(inputs, "b", "z")
    rename(inputs, make_record(inputs / "new", 100).name, "b")
    assert [label_folder(inputs, out).succeeded for _ in range(2)] == [False, True]
    assert (reviewed(out), reviewed(out, "z")) == ({}, {2: "Q"})


def test_rows_and_corrections_that_a_folder_holds_twice_become_one(inputs, out, correct, summary):
    os.utime(shutil.copy(correct(2, "Q"), out / "twin.kept-corrections.json"), (0, 0))
    Corrections.load(correct(3, "F")).save(out / "b.kept-corrections.json")
    manifest = Manifest(out)
    manifest.add_result(replace(manifest.results["b"], record="twin"))
    shutil.copy(out / "b.ecgsig", out / "twin.ecgsig")
    label_folder(inputs, out)
    assert list(summary(out)) == ["a", "b", "ward/c"] and reviewed(out) == {2: "Q", 3: "F"}
    assert [path.name for path in out.glob("twin.*")] == ["twin.kept-corrections.json.old"]


def test_damaged_kept_corrections_fail_only_their_record(inputs, out, correct):
    (out / "b.kept-corrections.json").write_text("{")
    assert label_folder(inputs, out).counts == {"ok": 2, "failed": 1}
    with pytest.raises(ReadError, match=r"b\.kept-corrections\.json"):
        label_folder(inputs, out, corrections=correct(2, "Q"))
    assert (out / "b.kept-corrections.json").read_text() == "{"


def test_a_page_outlives_a_failed_run(inputs, out, contents):
    label_folder(inputs, out, report=True)
    before = contents(out)
    label_folder(inputs, out, lead="typo")
    label_folder(inputs, out)
    assert contents(out) == before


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


def test_a_folder_of_old_and_foreign_files(inputs, out, correct, tmp_path):
    downloads, notes = tmp_path / "Downloads", []
    downloads.mkdir()
    label_folder(inputs, out, corrections=downloads, notify=notes.append)
    for name, label, time_s in [("b.corrections (1).json", "Q", 100), ("renamed.json", "F", 200)]:
        os.utime(correct(2, label).rename(downloads / name), (time_s, time_s))
    Corrections.for_record(io.read(inputs / "a")).save(downloads / "a.corrections.json")
    (downloads / "other.json").write_text("[")
    label_folder(inputs / "b", out, corrections=downloads, notify=notes.append)
    assert reviewed(out) == {2: "F"}
    assert "holds no corrections" in notes[0] and notes[1].endswith("a.corrections.json") and len(notes) == 3
    assert "renamed.json disagree on 1 of the beats" in notes[2]

    replace(Corrections.load(correct(2, "S")), saves=(300_000,)).save(tmp_path / "newest.json")
    label_folder(inputs / "b", out, corrections=tmp_path / "newest.json")
    assert label_folder(inputs / "b", out, corrections=downloads).reused and reviewed(out) == {2: "S"}

    (downloads / "b.corrections (2).json").write_text("{")
    with pytest.raises(ReadError, match=r"\(2\)\.json"):
        label_folder(inputs / "b", out, corrections=downloads)


def test_signal_files_are_written_kept_current_moved_and_dropped(inputs, out, correct, monkeypatch):
    monkeypatch.setattr(waveform, "MAX_WHOLE_BLOCKS", 10)

    def signal_files():
        return sorted(path.relative_to(out).as_posix() for path in out.rglob("*.js"))

    assert [label_folder(inputs / "b", out, full_disclosure=True).reused for _ in range(2)] == [0, 1]
    label_folder(inputs, out, corrections=correct(2, "Q"))
    assert signal_files() == ["b.report.signal-0001.js"]
    rename(inputs, "b", "z")
    label_folder(inputs, out)
    assert signal_files() == ["z.report.signal-0001.js"] and '"files": 1' in (
        out / "z.report.html"
    ).read_text("utf-8")
    (out / "z.report.signal-0001.js").unlink()
    label_folder(inputs, out)
    assert not signal_files() and '"files": 0' in (out / "z.report.html").read_text("utf-8")
