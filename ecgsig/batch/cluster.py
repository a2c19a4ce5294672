"""Run tasks on an existing Dask cluster that shares the file system."""

import queue
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ecgsig import io
from ecgsig.batch.manifest import MANIFEST
from ecgsig.batch.request import Outcome, Task
from ecgsig.batch.resuming import by_bytes
from ecgsig.batch.task import give_up, label_record
from ecgsig.batch.workers import Collector
from ecgsig.errors import EcgsigError, InputError

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_S = 5
LOOK_S = 2.0  # With no result for this long, look at whether the cluster still has workers.
NO_WORKERS_S = 300.0  # Long enough for a cluster that starts workers on demand.

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?[^/\s]+:\d{1,5}")


class ClusterError(EcgsigError):
    """A Dask cluster cannot be reached, or cannot do the work."""


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    # Checked here because Dask, given no address, would start a cluster of its own.
    if not _ADDRESS.fullmatch(address):
        raise InputError(f"{address!r} is not a scheduler's address; give tcp://HOST:PORT")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask; in ecgsig's clone, run pip install '.[dask]'") from None
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False, direct_to_workers=False)
    except (OSError, RuntimeError, ValueError, TypeError) as error:
        raise ClusterError(
            f"no Dask scheduler answered at {address} within {CONNECT_S} s; check the address"
        ) from error
    try:
        yield client
    finally:
        client.close()


def run_on_cluster(
    client: "Client", tasks: Sequence[Task], collector: Collector, notify: Callable[[str], None]
) -> None:
    """Dask gives a dead worker's tasks to others. A record fails only if it kills several in turn."""
    finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
    # Wrapped, because Dask takes dataclasses apart in search of other tasks.
    futures = client.map(_work, [_Parcel(_anywhere(task)) for task in tasks], pure=False, key="ecgsig")
    waiting = dict(zip(futures, tasks, strict=True))
    for future in futures:
        future.add_done_callback(finished.put)
    while waiting:
        with _one_error():
            ready = [_next(finished, client, notify)]
            ready += [finished.get() for _ in range(finished.qsize())]
            sound = {waiting[future].name: future for future in ready if future.status == "finished"}
            # A worker may die with these results, so even this wait needs an end.
            gather = partial(client.gather, sound, asynchronous=True)
            outcomes = client.sync(gather, callback_timeout=NO_WORKERS_S)
        for future in ready:
            task = waiting.pop(future)
            collector.collect(outcomes.get(task.name) or _salvage(future, task))
            future.release()
        collector.tick(0)


@contextmanager
def _one_error() -> Iterator[None]:
    try:
        yield
    except EcgsigError:
        raise
    except Exception as error:
        raise ClusterError(
            f"the Dask cluster stopped working ({type(error).__name__}); check that it runs and has this "
            "release of ecgsig, then run the same command to finish"
        ) from error


def _salvage(future: "Future", task: Task) -> Outcome:
    """The outcome of a task that failed, or whose result was lost with its worker and is being made again."""
    from distributed import KilledWorker

    with _one_error():
        try:
            return future.result(timeout=NO_WORKERS_S)
        except KilledWorker:
            return give_up(task, f"{task.path}: its workers died; check the file and their memory")


def _next(finished: "queue.SimpleQueue[Future]", client: "Client", notify: Callable[[str], None]) -> "Future":
    """Wait for as long as the cluster has workers."""
    alone_since = None
    while True:
        try:
            return finished.get(timeout=LOOK_S)
        except queue.Empty:
            if client.nthreads():
                alone_since = None
            elif alone_since is None:
                alone_since = time.monotonic()
                notify(f"The Dask cluster has no workers; waiting up to {NO_WORKERS_S:.0f} s for one")
            elif time.monotonic() - alone_since > NO_WORKERS_S:
                raise ClusterError("the Dask cluster has no workers; start some and run again") from None


class _Parcel:
    def __init__(self, task: Task) -> None:
        self.task = task


def _anywhere(task: Task) -> Task:
    """The same task, for a worker in another working directory."""
    model_file = task.options.model_file and task.options.model_file.absolute()
    options = replace(task.options, output=task.options.output.absolute(), model_file=model_file)
    parts = tuple(part.absolute() for part in task.parts)
    return replace(task, path=task.path.absolute(), parts=parts, options=options)


def _work(parcel: _Parcel) -> Outcome:
    output = parcel.task.options.output
    if not (output / MANIFEST).exists():
        raise io.WriteError(f"a Dask worker cannot see {output}; use a folder that all the machines share")
    return by_bytes(parcel.task) or label_record(parcel.task)
