import os
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import psutil
import pytest

from ecgsig.batch import Manifest, label_folder, run, task, workers
from ecgsig.batch.files import OUTPUTS, PAGE
from ecgsig.labelling import pieces
from ecgsig.sample import SAMPLE

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

COMMAND = """
import signal, sys
from ecgsig import cli
from ecgsig.batch import run, workers
signal.signal(signal.SIGINT, signal.default_int_handler)
workers.PROCESSES_FROM = int(sys.argv[1])

def wait_to_be_stopped(ledger, _):
    if len(ledger.results) >= 5:
        run._Ledger.tick = lambda *_: None
        print("ready", flush=True)
        sys.stdin.read()

run._Ledger.tick = wait_to_be_stopped
cli.main(sys.argv[2:])
"""


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_what_stops_the_workers_is_always_installed():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert any(requirement.startswith("psutil") for requirement in project["dependencies"])


def test_threads_give_the_same_files(many_inputs, many_outputs, out, contents):
    label_folder(many_inputs, out, jobs=3)
    assert contents(out) == many_outputs
    assert list(Manifest(out).results) == sorted(Manifest(out).results)


def test_one_long_record_gives_the_same_files_on_any_number_of_cores(tmp_path, contents, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_S", 60.0)
    monkeypatch.setattr(pieces, "_SHORTEST_S", 60.0)
    asked, real = [], pieces.in_order
    monkeypatch.setattr(pieces, "in_order", lambda *given: asked.append(given[-1]) or real(*given))
    for jobs in (1, 3):
        label_folder(SAMPLE, tmp_path / str(jobs), jobs=jobs)
        assert asked[-1] == jobs
    assert contents(tmp_path / "1") == contents(tmp_path / "3")


def test_processes_give_the_same_files_in_parcels(many_inputs, many_outputs, out, contents, monkeypatch):
    monkeypatch.setattr(workers, "PROCESSES_FROM", 1)
    monkeypatch.setattr(workers, "PARCEL_S", 1e9)
    label_folder(many_inputs, out, jobs=2)
    assert contents(out) == many_outputs


def test_a_record_in_a_parcel_fails_alone(many_inputs, many_outputs, out, contents, monkeypatch):
    real, run_parcel, sizes = task.label, workers._run_parcel, []
    monkeypatch.setattr(task, "label", lambda x, **options: 1 / 0 if x.name == "r050" else real(x, **options))
    monkeypatch.setattr(workers, "PARCEL_S", 1e9)
    monkeypatch.setattr(workers, "_run_parcel", lambda run, x: sizes.append(len(x)) or run_parcel(run, x))
    assert label_folder(many_inputs, out, jobs=1).counts == {"ok": 79, "failed": 1}
    assert max(sizes) == workers.LARGEST_PARCEL
    differences = {name for name, _ in contents(out).items() ^ many_outputs.items()}
    assert differences == {"summary.csv", *(f"r050{suffix}" for suffix in OUTPUTS if suffix != PAGE)}


def test_only_a_record_that_kills_its_worker_fails(many_inputs, many_outputs, out, contents, monkeypatch):
    def crash_on_one(job):
        return os._exit(1) if job.name == "r050" else task.label_record(job)

    monkeypatch.setattr(workers, "PROCESSES_FROM", 1)
    monkeypatch.setattr(workers, "label_record", crash_on_one)
    results = label_folder(many_inputs, out, jobs=2).results
    assert [(r.record, "worker died" in r.reason) for r in results if r.status != "ok"] == [("r050", True)]
    differences = {name for name, _ in contents(out).items() ^ many_outputs.items()}
    assert differences == {"summary.csv", *(f"r050{suffix}" for suffix in OUTPUTS if suffix != PAGE)}


def test_a_long_record_shows_progress_and_is_dropped_on_ctrl_c(tmp_path, out, make_record, monkeypatch):
    def interrupt_midway(done, total):
        if 0 < done < total:
            raise KeyboardInterrupt

    def held_midway(job, watch, threads):
        def watch_until_cancelled(fraction):
            watch(fraction)
            wait_for(lambda: not 0 < fraction < 1 or watch(fraction))

        return task.label_record(job, watch_until_cancelled, threads)

    monkeypatch.setattr(workers, "label_record", held_midway)
    with pytest.raises(KeyboardInterrupt):
        label_folder(make_record(tmp_path / "long", seconds=2 * 3600), out, progress=interrupt_midway)
    assert not list(out.glob("long.*"))


def test_the_summary_agrees_with_the_manifest_whenever_a_result_is_interrupted(inputs, tmp_path, summary):
    def interrupting(lines):
        """A tracer that raises at that line of the ledger's work on a result."""

        def trace(frame, event, _):
            nonlocal lines
            if frame.f_code is not run._Ledger.collect.__code__:
                return None
            if event == "line" and (lines := lines - 1) < 0:
                raise KeyboardInterrupt
            return trace

        return trace

    seen, before = set(), sys.gettrace()
    for lines in range(4):
        out = tmp_path / str(lines)
        sys.settrace(interrupting(lines))
        try:
            with pytest.raises(KeyboardInterrupt):
                label_folder(inputs, out, jobs=1)
        finally:
            sys.settrace(before)
        done = Manifest(out).results.keys()
        assert {name for name, row in summary(out).items() if row["status"] == "ok"} == done
        seen.add(len(done))
    assert seen == {0, 1}


@posix_only
@pytest.mark.parametrize("processes_from", [1, 1000], ids=["processes", "threads"])
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_a_stopped_run_leaves_whole_files_and_the_next_finishes(
    many_inputs, many_outputs, out, contents, summary, how, processes_from
):
    arguments = [
        sys.executable,
        "-c",
        COMMAND,
        str(processes_from),
        "label",
        many_inputs,
        "-o",
        out,
        "-j",
        "2",
    ]
    no_pgrep = os.environ | {"PATH": ""}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(arguments, env=no_pgrep, text=True, start_new_session=True, **pipes) as command:
        assert "ready\n" in command.stdout
        children = psutil.Process(command.pid).children()
        os.killpg(command.pid, signal.SIGINT) if how == "ctrl-c" else command.kill()
        errors = command.communicate(timeout=600)[1]
    wait_for(lambda: not any(map(is_running, children)))

    done = Manifest(out).results
    assert 5 <= len(done) < 80
    visible = {name: data for name, data in contents(out).items() if name.startswith("r")}
    assert visible.items() < many_outputs.items()
    if how == "ctrl-c":
        assert command.returncode == 130 and "Traceback" not in errors
        assert {name for name, row in summary(out).items() if row["status"] == "ok"} == done.keys()
        assert len(summary(out)) == 80

    (out / f".{'0' * 16}.part").write_bytes(b"half")
    assert label_folder(many_inputs, out).reused == len(done)
    assert contents(out) == many_outputs
