"""Run tasks on this machine's cores."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import loky
from threadpoolctl import threadpool_limits

from ecgsig.batch.first_run import warm_up
from ecgsig.batch.interruption import deferred_ctrl_c
from ecgsig.batch.request import Task
from ecgsig.batch.task import Cancelled, give_up, label_record
from ecgsig.process import ONE_THREAD, serve

# Threads start at once, and long records seldom hold the GIL. Short ones mostly do, and from about this
# many records, processes win back the second that they take to start.
PROCESSES_FROM = 200
TICK_S = 0.25  # Between looks at the progress inside long records.
PARCEL_S, LARGEST_PARCEL = 0.2, 32  # A worker gets about this much at a time.


class Named(Protocol):
    """A task on one record."""

    @property
    def name(self) -> str: ...

    @property
    def path(self) -> Path: ...


AnyTask = TypeVar("AnyTask", bound=Named)


@dataclass(frozen=True)
class Work(Generic[AnyTask]):
    """``run(task, watch=None, threads=1)`` gives an outcome; ``give_up(task, reason)`` is a lost one."""

    run: Callable[..., Any]
    give_up: Callable[[AnyTask, str], Any]
    model_file: Path | None


class Collector(Protocol):
    """Where outcomes go. It is only ever called from the thread that started the run."""

    def collect(self, outcome: Any) -> None: ...

    def tick(self, in_hand: float) -> None:
        """`in_hand` sums the finished fractions of the records being labelled."""


def run_locally(tasks: Sequence[Task], collector: Collector, *, jobs: int | None) -> None:
    run_tasks(Work(label_record, give_up, tasks[0].options.model_file), tasks, collector, jobs=jobs)


def run_tasks(
    work: Work[AnyTask], tasks: Sequence[AnyTask], collector: Collector, *, jobs: int | None
) -> None:
    """Use `jobs` cores, by default all that this process has: one for each task, or more if tasks are few."""
    cores = jobs or loky.cpu_count()
    jobs = min(cores, max(len(tasks), 1))
    warm_up(work.model_file, cores)
    if jobs > 1 and len(tasks) >= PROCESSES_FROM:
        _in_processes(work, deque(tasks), collector, jobs)
    else:
        with threadpool_limits(1):
            _in_threads(work, deque(tasks), collector, jobs, cores // jobs)


def _in_threads(
    work: Work[AnyTask], queue: deque[AnyTask], collector: Collector, jobs: int, threads: int
) -> None:
    over = threading.Event()
    fractions: dict[str, float] = {}

    def run(task: AnyTask) -> Any:
        def watch(fraction: float) -> None:
            if over.is_set():
                raise Cancelled
            fractions[task.name] = max(fraction, fractions.get(task.name, 0))

        try:
            return work.run(task, watch, threads)
        finally:
            fractions.pop(task.name, None)

    # OpenMP keeps a limit for each thread.
    pool = ThreadPoolExecutor(jobs, initializer=threadpool_limits, initargs=(1, "openmp"))
    try:
        _drain(queue, {}, lambda x: pool.submit(_run_parcel, run, x), collector, jobs, 2 * jobs, fractions)
    finally:
        over.set()
        pool.shutdown(cancel_futures=True)


def _in_processes(work: Work[AnyTask], queue: deque[AnyTask], collector: Collector, jobs: int) -> None:
    """When a worker dies, the tasks in hand are tried one at a time, and only one that kills again fails."""
    while queue:
        suspects = _until_a_worker_dies(work, queue, collector, jobs, ahead=4 * jobs)
        while suspects:
            for task in _until_a_worker_dies(work, suspects, collector, 1, ahead=1):
                reason = f"{task.path}: its worker died twice; check the file and the free memory"
                collector.collect(work.give_up(task, reason))


def _until_a_worker_dies(
    work: Work[AnyTask], queue: deque[AnyTask], collector: Collector, jobs: int, *, ahead: int
) -> deque[AnyTask]:
    """Returns the tasks that were in hand at the time, if any."""
    pool = loky.ProcessPoolExecutor(jobs, initializer=serve, initargs=(os.getpid(),), env=ONE_THREAD)
    in_hand: dict[Future[Any], list[AnyTask]] = {}
    try:
        _drain(queue, in_hand, lambda x: pool.submit(_run_parcel, work.run, x), collector, jobs, ahead, {})
    except BrokenExecutor:
        pass
    finally:
        pool.shutdown(kill_workers=True)
    return deque(chain.from_iterable(in_hand.values()))


def _run_parcel(run: Callable[[AnyTask], Any], tasks: list[AnyTask]) -> list[Any]:
    return list(map(run, tasks))


def _drain(
    queue: deque[AnyTask],
    in_hand: dict[Future[Any], list[AnyTask]],
    submit: Callable[[list[AnyTask]], Future[Any]],
    collector: Collector,
    jobs: int,
    ahead: int,
    fractions: dict[str, float],
) -> None:
    """Keep `ahead` parcels submitted. After an error, each unfinished task is in `queue` or `in_hand`."""
    began, done = time.monotonic(), 0
    with deferred_ctrl_c() as raise_if_pressed:
        while queue or in_hand:
            while queue and len(in_hand) < ahead:
                fitting = int(PARCEL_S * done / (time.monotonic() - began + TICK_S) / jobs)
                count = min(fitting, LARGEST_PARCEL, len(queue) // ahead) if ahead > 1 else 1
                parcel = list(islice(queue, max(count, 1)))
                in_hand[submit(parcel)] = parcel
                for _ in parcel:  # Only now, so that they stay in the queue if submitting fails.
                    queue.popleft()
            for future in wait(in_hand, TICK_S, FIRST_COMPLETED).done:
                for outcome in future.result():
                    collector.collect(outcome)
                done += len(in_hand.pop(future))
            collector.tick(sum(fractions.copy().values()))
            raise_if_pressed()
