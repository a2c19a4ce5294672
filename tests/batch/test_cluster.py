import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from ecgsig.batch import cluster, label_folder
from ecgsig.errors import InputError

pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """A scheduler process on loopback. ``dask.add_worker()`` starts a worker process in another folder."""
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True))
        return processes[-1]

    def wait_for_line(process, text):
        return next(line for line in process.stderr if text in line)

    def add_worker():
        worker = start("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path))
        wait_for_line(worker, "Registered to")
        return worker

    try:
        scheduler = start("scheduler", "--port", "0")
        address = wait_for_line(scheduler, "Scheduler at").split()[-1]
        yield SimpleNamespace(address=address, scheduler=scheduler, add_worker=add_worker)
    finally:
        for process in processes:
            process.kill()
            process.communicate()


def test_a_killed_worker_changes_nothing(dask, many_inputs, many_outputs, out, contents, monkeypatch):
    victim, _ = dask.add_worker(), dask.add_worker()
    killed_at = []

    def progress(done, total):
        if done >= 3 and not killed_at:
            killed_at.append(done)
            victim.kill()

    monkeypatch.chdir(many_inputs)
    assert label_folder(".", out, scheduler=dask.address, progress=progress).counts == {"ok": 80}
    assert killed_at[0] < 80
    assert contents(out) == many_outputs
    assert label_folder(".", out, scheduler=dask.address).reused == 80


def test_a_cluster_without_workers_is_not_waited_for_for_ever(dask, inputs, out, summary, monkeypatch):
    monkeypatch.setattr(cluster, "LOOK_S", 0.05)
    monkeypatch.setattr(cluster, "NO_WORKERS_S", 0.1)
    with pytest.raises(cluster.ClusterError, match="no workers"):
        label_folder(inputs, out, scheduler=dask.address)
    assert {row["status"] for row in summary(out).values()} == {"failed"}


def test_a_lost_scheduler_is_one_error(dask, inputs, out, monkeypatch):
    monkeypatch.setattr(cluster, "LOOK_S", 0.05)
    monkeypatch.setattr(cluster, "CONNECT_S", 2)
    with pytest.raises(cluster.ClusterError, match="stopped working"):
        label_folder(inputs, out, scheduler=dask.address, notify=lambda no_workers: dask.scheduler.kill())


def test_an_unreachable_scheduler_is_one_error(inputs, out, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_S", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # Held, but not listening.
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(cluster.ClusterError, match=f"no Dask scheduler answered at {address}"):
            label_folder(inputs, out, scheduler=address)
    assert not out.exists()


@pytest.mark.parametrize("address", ["", "nonsense", "http://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_a_malformed_address_is_a_wrong_call(inputs, out, address):
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        label_folder(inputs, out, scheduler=address)
