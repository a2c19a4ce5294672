import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest
import wfdb

from ecgsig import io, labelling
from ecgsig.batch import Manifest, label_folder, task
from ecgsig.errors import InputError, ModelError, ReadError


def statuses(rows):
    return {name: row["status"] for name, row in rows.items()}


def test_the_outputs_hold_what_label_gives(inputs, out, contents, summary):
    before = contents(inputs)
    run = label_folder(inputs, out)
    beats = labelling.label(io.read(inputs / "ward/c"))
    annotations, table = wfdb.rdann(str(out / "ward/c"), "ecgsig"), pd.read_csv(out / "ward/c.beats.csv")
    marks = [(at, symbol) for at, symbol in zip(annotations.sample, annotations.symbol, strict=True)]
    expected = list(zip(beats.samples, beats.labels, strict=True))
    assert len(expected) > 10
    assert [mark for mark in marks if mark[1] in "NSVFQ"] == expected
    assert list(zip(table["sample"], table["label"], strict=True)) == expected
    assert statuses(summary(out)) == {"a": "ok", "b": "ok", "ward/c": "ok"}
    assert summary(out)["ward/c"]["beats"] == str(len(beats))
    assert run.succeeded and list(run.to_frame()) == list(summary(out)["a"])
    assert contents(inputs) == before


def test_bad_records_fail_alone(inputs, out, make_record, summary):
    make_record(inputs / "pressure", leads=["ABP"])
    (inputs / "b.hea").write_text("nonsense")
    lines = []
    run = label_folder([inputs, inputs / "absent"], out, notify=lines.append)
    rows = summary(out)
    assert statuses(rows) == {
        "a": "ok",
        "absent": "failed",
        "b": "failed",
        "pressure": "skipped",
        "ward/c": "ok",
    }
    assert "ABP" in rows["pressure"]["reason"] and "b.hea" in rows["b"]["reason"]
    assert len(lines) == 3 and not run.succeeded


def test_an_unexpected_fault_costs_one_record(inputs, out, monkeypatch, summary):
    real = task.label
    monkeypatch.setattr(task, "label", lambda r, **kw: 1 / 0 if r.name == "b" else real(r, **kw))
    assert label_folder(inputs, out).counts == {"ok": 2, "failed": 1}
    assert "ZeroDivisionError" in summary(out)["b"]["reason"]


def test_records_chooses_and_reports_what_is_absent(inputs, out, summary):
    label_folder(inputs, out, records="c,z")
    assert statuses(summary(out)) == {"ward/c": "ok", "z": "failed"}


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"jobs": 0}, InputError),
        ({"fs": float("nan")}, InputError),
        ({"at": "../atr"}, InputError),
        ({"model": "absent.model"}, (ModelError, ReadError)),
        ({"corrections": "absent.json"}, ReadError),
    ],
)
def test_a_wrong_call_writes_nothing(inputs, out, options, error):
    with pytest.raises(error):
        label_folder(inputs, out, **options)
    assert not out.exists()


def test_an_empty_folder_is_an_error(tmp_path, out):
    with pytest.raises(ReadError, match="found no recording"):
        label_folder(tmp_path, out)


def test_progress_reaches_the_total(inputs, out):
    calls = []
    label_folder(inputs, out, progress=lambda *call: calls.append(call))
    assert calls[-1] == (3, 3)


class TestRunningAgain:
    @pytest.fixture(autouse=True)
    def first(self, inputs, out, contents):
        label_folder(inputs, out)
        return contents(out)

    def test_nothing_is_redone(self, inputs, out, first, contents):
        (inputs / "a.hea").touch()
        written = (out / "a.ecgsig").stat().st_mtime_ns
        assert label_folder(inputs, out).reused == 3
        assert contents(out) == first and (out / "a.ecgsig").stat().st_mtime_ns == written

    def test_changed_samples_are_noticed_at_the_same_size_and_date(self, inputs, out, first, make_record):
        dates = {path: path.stat() for path in inputs.iterdir()}
        make_record(inputs / "a", 100)
        for path, stat in dates.items():
            os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        assert label_folder(inputs, out).reused == 2
        assert (out / "a.beats.csv").read_bytes() != first["a.beats.csv"]

    @pytest.mark.parametrize("options", [{"lead": "MLII"}, {"force": True}])
    def test_changed_options(self, inputs, out, options):
        run = label_folder(inputs, out, **options)
        assert (run.reused, run.counts) == (0, {"ok": 3})

    @pytest.mark.parametrize("field", ["model", "release"])
    def test_another_model_or_release(self, inputs, out, field):
        manifest = Manifest(out)
        manifest.add_result(replace(manifest.results["a"], **{field: "another"}))
        assert label_folder(inputs, out).reused == 2

    def test_changed_positions(self, inputs, out):
        for source in ("a", "b"):
            shutil.copy(out / f"{source}.ecgsig", inputs / "a.qrs")
            assert [label_folder(inputs / "a", out, at="qrs").reused for _ in range(2)] == [0, 1]
            given = io.annotations_to_beats(io.read_annotations(inputs / "a", "qrs"), fs=360, length=3600)
            assert pd.read_csv(out / "a.beats.csv")["sample"].tolist() == given.samples.tolist()

    def test_deleted_outputs_come_back(self, inputs, out, first, contents):
        (out / "a.beats.csv").unlink()
        (out / "summary.csv").unlink()
        assert label_folder(inputs, out).reused == 2
        assert contents(out) == first

    def test_edited_outputs_are_kept_aside(self, inputs, out, first, contents):
        edits = {"a.ecgsig.old": b"edited", "a.ecgsig.old2": b"again", "summary.csv.old": b"my notes"}
        lines = []
        for name, data in edits.items():
            (out / name).with_suffix("").write_bytes(data)
            label_folder(inputs, out, notify=lines.append)
        assert contents(out) == first | edits and len(lines) == 3

    def test_earlier_rows_are_kept(self, tmp_path, out, make_record, summary):
        before = summary(out)
        run = label_folder(make_record(tmp_path / "d", 70), out)
        assert summary(out) == before | {"d": summary(out)["d"]} and len(run.results) == 1

    def test_a_namesake_gets_its_own_name(self, tmp_path, inputs, out, first, make_record):
        other = make_record(tmp_path / "other" / "A", 90)
        assert [label_folder(other, out).results[0].record for _ in range(2)] == ["A-2", "A-2"]
        assert (out / "a.ecgsig").read_bytes() == first["a.ecgsig"]
        assert label_folder(inputs, out).reused == 3

    def test_moved_inputs_keep_their_names(self, tmp_path, inputs, out, first, contents):
        assert label_folder(inputs.rename(tmp_path / "moved"), out).reused == 3
        assert contents(out) == first

    def test_a_study_takes_over_the_results_of_its_site(self, inputs, out, first, make_record, summary):
        make_record(inputs.parent / "a", 90)
        lines = []
        run = label_folder([inputs.parent], out, notify=lines.append)
        assert list(summary(out)) == ["a", "in/a", "in/b", "in/ward/c"] and run.reused == 3
        assert (out / "in/a.ecgsig").read_bytes() == first["a.ecgsig"] != (out / "a.ecgsig").read_bytes()
        assert len(lines) == 1 and "a is now in/a" in lines[0]
        assert [result.record for result in label_folder(inputs, out).results] == ["b", "in/a", "ward/c"]

    @pytest.mark.parametrize("figures", [{}, {"beats": 3}])
    def test_a_row_without_its_figures_is_shown_and_then_redone(self, inputs, out, first, summary, figures):
        manifest = Manifest(out)
        manifest.add_result(replace(manifest.results["a"], figures=figures))
        assert label_folder(inputs / "b", out, report=True).succeeded
        assert "label the recording again" in summary(out)["a"]["warnings"]
        assert label_folder(inputs, out).reused == 2
        assert (out / "summary.csv").read_bytes() == first["summary.csv"]

    def test_a_mistyped_path_harms_nothing(self, tmp_path, inputs, out, first, contents):
        assert not label_folder(tmp_path / "typo" / "a", out).succeeded
        assert not label_folder(inputs / "ward", out, records="a").succeeded
        assert contents(out) == first

    def test_outputs_of_a_record_that_now_fails_are_set_aside(self, inputs, out, first, contents, summary):
        header = (inputs / "a.hea").read_text()
        (inputs / "a.hea").write_text("nonsense")
        for _ in range(2):
            label_folder(inputs, out)
            assert {path.name for path in out.glob("a.*")} == {
                f"a.{x}.old" for x in ("ecgsig", "beats.csv", "events.csv", "hourly.csv")
            }
        assert (summary(out)["a"]["status"], summary(out)["a"]["beats"]) == ("failed", "")
        (inputs / "a.hea").write_text(header)
        label_folder(inputs, out)
        assert contents(out) == first

    def test_a_full_disk_stops_the_run_and_keeps_the_old_outputs(
        self, inputs, out, first, contents, monkeypatch
    ):
        def fill(path, beats):
            with io.atomic(path) as partial:
                partial.write_bytes(b"half")
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(task.io, "write_annotations", fill)
        with pytest.raises(io.WriteError, match=r"\.ecgsig: No space left.*same command"):
            label_folder(inputs, out, force=True)
        assert contents(out) == first


class TestWritingAmongTheInputs:
    def test_references_are_untouched_and_outputs_are_not_inputs(self, inputs, contents):
        (inputs / "a.atr").write_bytes(b"\0\0")
        before = contents(inputs)
        label_folder(inputs, inputs, report=True)
        run = label_folder(inputs, inputs, report=True)
        assert (run.reused, run.counts) == (3, {"ok": 3})
        assert before.items() < contents(inputs).items()

    def test_given_positions_are_never_overwritten(self, inputs, contents):
        label_folder(inputs, inputs)
        with pytest.raises(InputError, match=r"a\.ecgsig is an input"):
            label_folder(inputs, inputs, at="ecgsig")

    @pytest.mark.parametrize("name", ["summary.csv", "index.html"])
    def test_a_strangers_file_is_never_displaced(self, inputs, contents, name):
        (inputs / name).write_text("patient,age\n")
        before = contents(inputs)
        with pytest.raises(InputError, match=name):
            label_folder(inputs, inputs, report=True)
        assert contents(inputs) == before


def test_two_runs_at_once_both_reach_the_summary(many_inputs, many_outputs, out, contents):
    headers = sorted(many_inputs.glob("*.hea"))
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda part: label_folder(part, out, jobs=1), [headers[:50], headers[30:]]))
    assert sum(run.reused for run in runs) == 20
    assert contents(out) == many_outputs
