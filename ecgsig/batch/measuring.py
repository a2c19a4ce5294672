"""Measure the waves of files and folders into one table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ecgsig import io, models
from ecgsig.batch.result import Result
from ecgsig.batch.row_tables import Ledger, Outcome, give_up
from ecgsig.batch.run import LOG, check_options, find_sources
from ecgsig.batch.task import Watcher, failure_of, watched
from ecgsig.batch.workers import Work, run_tasks
from ecgsig.findings import FINDINGS, SWAPPED_ARMS
from ecgsig.labelling.heartbeats import check_heartbeats, screened
from ecgsig.labelling.pipeline import label
from ecgsig.labelling.time_scale import check_time_scale
from ecgsig.measurement import COLUMNS, check_period, measured_rows
from ecgsig.paths import PathLike, Paths, as_path

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Task:
    path: Path
    name: str
    model_file: Path | None
    lead: str | None
    fs: float | None
    period_s: float | None
    time_scale: float | None


def measure_folder(
    paths: Paths,
    *,
    period_s: float | None = None,
    records: str | Iterable[str] | None = None,
    lead: str | None = None,
    fs: float | None = None,
    model: PathLike | None = None,
    time_scale: float | None = None,
    jobs: int | None = None,
    progress: Callable[[float, int], None] = lambda done, total: None,
    notify: Callable[[str], None] = LOG.warning,
) -> "pd.DataFrame":
    """Measure the waves of many recordings, as ``ecgsig measure`` does.

    A record that cannot be measured gets a ``failed`` or ``skipped`` row, and the others carry on.

    Parameters
    ----------
    paths, records, lead, fs, model, time_scale, jobs, progress, notify
        As for `label_folder`.
    period_s
        As for `measure`.

    Returns
    -------
    pandas.DataFrame
        A row for each record or period, in order of name.

    Examples
    --------
    >>> import ecgsig
    >>> ecgsig.measure_folder(ecgsig.SAMPLE.parent)[["record", "status"]]
       record status
    0  sample     ok
    """
    check_options(fs=fs, jobs=jobs)
    check_period(period_s)
    check_time_scale(time_scale)
    sources, absent = find_sources(paths, records)
    model_file = None if model is None else as_path(model)
    tasks = [Task(x.path, x.name, model_file, lead, fs, period_s, time_scale) for x in sources]
    ledger = Ledger(len(tasks) + len(absent), progress, notify)
    for result in absent:
        ledger.collect((result, []))
    run_tasks(Work(_measure_record, give_up, model_file), tasks, ledger, jobs=jobs)

    return ledger.frame(COLUMNS).astype(dict.fromkeys(("beats", "median_beats", *FINDINGS), "Int64"))


def _measure_record(task: Task, watch: Watcher = lambda fraction: None, threads: int = 1) -> Outcome:
    try:
        model = models.load_model(task.model_file)
        record = screened(io.read(task.path, lead=task.lead, fs=task.fs), model, task.time_scale)
        first_half = watched(record, lambda fraction: watch(fraction / 2))
        second_half = watched(record, lambda fraction: watch((1 + fraction) / 2))
        beats = label(first_half, model=model, time_scale=task.time_scale, threads=threads)
        check_heartbeats(task.path, record, beats, task.lead)
        rows = list(measured_rows(second_half, beats, task.period_s))
    except Exception as error:
        return give_up(task, *failure_of(error, task.path))
    swapped = [SWAPPED_ARMS] * any(row["arms_swapped"] == 1 for row in rows)
    return Result(task.name, "ok", warnings=[*beats.warnings, *swapped]), rows
