"""A result passes as up to date by its input's bytes only where reading the samples would agree."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from ecgsig.batch import Manifest, label_folder, task

SCRIPT = """
import sys
from ecgsig import cli
try:
    cli.main(["label", *sys.argv[1:]])
finally:
    print({"numba", "pandas"} & sys.modules.keys())
"""


def test_an_unchanged_folder_needs_no_heavy_library(inputs, out):
    (inputs / "REFERENCE.csv").write_text("a,N\nb,A\nc,N\n")
    label_folder(inputs, out)
    manifest = (out / "manifest.jsonl").read_bytes()
    run = subprocess.run([sys.executable, "-c", SCRIPT, inputs, "-o", out], capture_output=True, text=True)
    assert "(3 already up to date)" in run.stdout and run.stdout.endswith("set()\n")
    assert (out / "manifest.jsonl").read_bytes() == manifest


@pytest.mark.parametrize("change", ["a comment", "an earlier manifest"])
def test_other_bytes_with_the_same_samples_are_decoded_once(inputs, out, monkeypatch, change):
    label_folder(inputs, out)
    if change == "a comment":
        (inputs / "a.hea").write_text((inputs / "a.hea").read_text() + "# Seen\n")
    else:
        manifest = Manifest(out)
        manifest.add_result(replace(manifest.results["a"], inputs=""))
    read, real = [], task.io.fingerprint
    monkeypatch.setattr(task.io, "fingerprint", lambda record: read.append(record.name) or real(record))
    assert [label_folder(inputs, out).reused for _ in range(2)] == [3, 3] and read == ["a"]


def test_a_change_in_a_segments_signal_file_is_noticed(inputs, out):
    (inputs / "whole.hea").write_text("whole/2 1 360 7200\na 3600\nb 3600\n")
    assert [label_folder(inputs / "whole", out).reused for _ in range(2)] == [0, 1]
    signal = inputs / f"{b'b'.hex()}.dat"
    signal.write_bytes(b"\1\1" + signal.read_bytes()[2:])
    assert "checksum" in label_folder(inputs / "whole", out).results[0].reason


def test_a_signal_file_that_takes_the_place_of_the_listed_one_is_noticed(inputs, out):
    (inputs / f"{b'a'.hex()}.dat").rename(inputs / "record.dat")
    (inputs / "a.hea").write_text((inputs / "a.hea").read_text().replace(f"{b'a'.hex()}.dat", "record.dat"))
    assert [label_folder(inputs / "a", out).reused for _ in range(2)] == [0, 1]
    (inputs / "a.dat").write_bytes(b"")
    assert "truncated" in label_folder(inputs / "a", out).results[0].reason


@pytest.mark.parametrize("options", [{"lead": "MLII"}, {"pause": 3}, {"clock": True}, {"time_scale": 2}])
def test_an_option_that_comes_or_goes_is_noticed(inputs, out, options):
    runs = [label_folder(inputs / "a", out, **x) for x in ({}, options, options, {})]
    assert [run.reused for run in runs] == [0, 0, 1, 0]


@pytest.mark.skipif(os.name != "posix", reason="makes a named pipe")
def test_a_pipe_in_place_of_a_signal_file_fails_its_record(inputs, out):
    label_folder(inputs, out)
    (signal := inputs / f"{b'a'.hex()}.dat").unlink()
    os.mkfifo(signal)
    assert label_folder(inputs, out).counts == {"ok": 2, "failed": 1}
