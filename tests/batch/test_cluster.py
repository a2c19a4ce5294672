import re
import socket
import subprocess
import sys
import threading
import time
from functools import partial
from types import SimpleNamespace

import pytest

from ecgsig.batch import cluster, label_folder
from ecgsig.errors import InputError

pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PATIENCE_S = 600

DIE_IN_THE_FOURTH_TASK = """
import itertools, os
from distributed import WorkerPlugin

class Dying(WorkerPlugin):
    started = itertools.count(1)

    def transition(self, key, start, finish, **more):
        if finish == "executing" and next(self.started) == 4:
            os._exit(9)

async def dask_setup(worker):
    await worker.plugin_add(Dying())
"""


@pytest.fixture
def dask(tmp_path, monkeypatch):
    """A scheduler process on loopback. ``dask.add_worker()`` starts a worker process in another folder."""
    monkeypatch.setattr(cluster, "CONNECT_S", PATIENCE_S)
    processes, log = [], tmp_path / "dask.log"

    def start(*arguments):
        with log.open("a") as errors:  # A pipe that nobody read would fill, and stop the process.
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=errors))
        return processes[-1]

    def add_worker(*options):
        return start("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", ".", *options)

    try:
        scheduler = start("scheduler", "--port", "0")
        while not (found := re.search(r"Scheduler at: +(\S+)\n", log.read_text())):
            assert scheduler.poll() is None, log.read_text()
            time.sleep(0.05)
        address = found[1]
        yield SimpleNamespace(address=address, scheduler=scheduler, add_worker=add_worker)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_killed_worker_changes_nothing(dask, many_inputs, many_outputs, out, contents, monkeypatch):
    def take_over():
        victim.wait()
        dask.add_worker()

    victim = dask.add_worker("--preload", DIE_IN_THE_FOURTH_TASK)
    monkeypatch.chdir(many_inputs)
    (successor := threading.Thread(target=take_over, daemon=True)).start()
    assert label_folder(".", out, scheduler=dask.address).counts == {"ok": 80}
    assert victim.returncode == 9
    successor.join()
    assert contents(out) == many_outputs
    assert label_folder(".", out, scheduler=dask.address).reused == 80


def test_a_cluster_without_workers_is_not_waited_for_for_ever(dask, inputs, out, summary, monkeypatch):
    monkeypatch.setattr(cluster, "LOOK_S", 0.05)
    monkeypatch.setattr(cluster, "NO_WORKERS_S", 0.1)
    with pytest.raises(cluster.ClusterError, match="no workers"):
        label_folder(inputs, out, scheduler=dask.address)
    assert {row["status"] for row in summary(out).values()} == {"failed"}


def test_a_lost_scheduler_is_one_error(dask, inputs, out, monkeypatch):
    def impatiently(client, *rest):
        """Once it is connected, the client need not wait long for a scheduler that will never come back."""
        client._timeout, client.close = 1, partial(client.close, timeout=PATIENCE_S)
        run_on_cluster(client, *rest)

    run_on_cluster = cluster.run_on_cluster
    monkeypatch.setattr(cluster, "run_on_cluster", impatiently)
    monkeypatch.setattr(cluster, "LOOK_S", 0.05)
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
