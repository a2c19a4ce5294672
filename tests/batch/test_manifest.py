import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from ecgsig.batch import Manifest, Result
from ecgsig.errors import ReadError

# As release 0.1.0 writes it. Every later release must read this.
VERSION_1 = """\
{"format": "ecgsig-manifest", "version": 1}
{"kind": "model", "digest": "m", "training_records": {"mitdb/101": "f"}}
{"kind": "result", "record": "a", "status": "failed", "reason": "why"}
{"kind": "result", "record": "a", "status": "ok", "reason": "", "origin": "o", "signal": "s", "model": "m", \
"release": "0.1.0", "options": {"lead": "II"}, "leads": ["II"], "fs": 360.0, "outputs": {".ecgsig": "h"}, \
"figures": {"beats": 3, "sdnn_ms": null}}
{"kind": "file", "name": "summary.csv", "sha256": "x"}
"""


def opened(folder, text):
    (folder / "manifest.jsonl").write_text(text)
    return Manifest(folder)


def test_version_1_opens_and_later_lines_win(tmp_path):
    manifest = opened(tmp_path, VERSION_1)
    result = manifest.results["a"]
    assert (result.status, result.options, result.figures["beats"]) == ("ok", {"lead": "II"}, 3)
    assert (manifest.models, manifest.files) == ({"m": {"mitdb/101": "f"}}, {"summary.csv": "x"})


def test_compacting_drops_only_replaced_lines(tmp_path):
    opened(tmp_path, VERSION_1).compact()
    lines = VERSION_1.splitlines()
    assert (tmp_path / "manifest.jsonl").read_text().splitlines() == lines[:2] + lines[3:]


def test_adding_a_result_only_appends(tmp_path):
    opened(tmp_path, VERSION_1).add_result(Result("b", "skipped"))
    assert (tmp_path / "manifest.jsonl").read_text().startswith(VERSION_1)
    assert Manifest(tmp_path).results.keys() == {"a", "b"}


def test_a_line_that_reached_the_file_outlives_ctrl_c_and_compaction(tmp_path, monkeypatch):
    manifest, plain_open = opened(tmp_path, VERSION_1), Path.open

    @contextmanager
    def interrupted_on_closing(*arguments, **options):
        with plain_open(*arguments, **options) as file:
            yield file
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "open", interrupted_on_closing)
        manifest.add_result(Result("b", "skipped"))
    assert "b" in Manifest(tmp_path).results
    manifest.compact()
    assert "b" in Manifest(tmp_path).results


def test_a_journal_cut_anywhere_keeps_its_whole_lines_and_takes_more(tmp_path):
    first_result_ends = len("\n".join(VERSION_1.splitlines()[:3]))
    for length in range(VERSION_1.index("\n"), len(VERSION_1), 3):
        opened(tmp_path, VERSION_1[:length]).add_result(Result("b", "ok"))
        manifest = Manifest(tmp_path)
        assert manifest.results.keys() == ({"a", "b"} if length >= first_result_ends else {"b"})
        assert manifest.damaged_lines == 0


@pytest.mark.parametrize(
    "change",
    [
        {"status": "fine"},
        {"record": 5},
        {"figures": {"beats": "=1"}},
        {"outputs": {"/../x": "h"}},
        {"leads": [1]},
        {"warnings": [1]},
        {"record": "../b"},
        {"figures": {"duration_s": float("nan")}},
    ],
)
def test_a_damaged_line_is_counted_and_passed_over(tmp_path, change):
    line = json.dumps({"kind": "result", "record": "b", "status": "ok"} | change)
    manifest = opened(tmp_path, f"{VERSION_1}{line}\n[1]\n\0\n")
    assert (list(manifest.results), manifest.damaged_lines) == (["a"], 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "damaged"),
        ('{"audio": "a.wav"}\n', "not ecgsig's"),
        (VERSION_1.replace(": 1}", ": 2}"), "upgrade"),
    ],
)
def test_a_foreign_or_later_manifest_is_refused(tmp_path, text, message):
    with pytest.raises(ReadError, match=message):
        opened(tmp_path, text)
