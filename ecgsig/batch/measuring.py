"""Measure the waves of files and folders into one table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecgsig import io, models
from ecgsig.batch.result import Result, Status
from ecgsig.batch.run import LOG, check_options, find_sources
from ecgsig.batch.tables import BETWEEN_WARNINGS
from ecgsig.batch.task import Watcher, failure_of, watched
from ecgsig.batch.workers import Work, run_tasks
from ecgsig.labelling.heartbeats import check_heartbeats, screened
from ecgsig.labelling.pipeline import label_in_steps
from ecgsig.labelling.steps import Steps
from ecgsig.labelling.time_scale import check_time_scale
from ecgsig.measurement import COLUMNS, check_period, measured_rows
from ecgsig.paths import PathLike, Paths, as_path

if TYPE_CHECKING:
    import pandas as pd

TEXT = ("record", "status", "reason", "warnings")
DECIMALS = {"s": 3, "bpm": 1, "ms": 1, "deg": 0, "mv": 3}  # By a column's unit.


@dataclass(frozen=True)
class Task:
    path: Path
    name: str
    model_file: Path | None
    lead: str | None
    fs: float | None
    period_s: float | None
    time_scale: float


Rows = list[dict[str, Any]]
Outcome = tuple[Result, Rows]


def measure_folder(
    paths: Paths,
    *,
    period_s: float | None = None,
    records: str | Iterable[str] | None = None,
    lead: str | None = None,
    fs: float | None = None,
    model: PathLike | None = None,
    time_scale: float = 1.0,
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
    import pandas as pd

    check_options(fs=fs, jobs=jobs)
    check_period(period_s)
    check_time_scale(time_scale)
    sources, absent = find_sources(paths, records)
    model_file = None if model is None else as_path(model)
    tasks = [Task(x.path, x.name, model_file, lead, fs, period_s, time_scale) for x in sources]
    ledger = _Ledger(len(tasks) + len(absent), progress, notify)
    for result in absent:
        ledger.collect((result, []))
    run_tasks(Work(_measure_record, _give_up, model_file), tasks, ledger, jobs=jobs)

    table = pd.DataFrame([row for name in sorted(ledger.tables) for row in ledger.tables[name]])
    columns = dict.fromkeys((*TEXT, *COLUMNS, *table.columns))
    return table.reindex(columns=list(columns)).astype({"beats": "Int64", "median_beats": "Int64"})


def write_measurements(table: "pd.DataFrame", path: Path) -> None:
    decimals = {name: DECIMALS[unit] for name in table if (unit := name.rpartition("_")[2]) in DECIMALS}
    cells = table.round(decimals).replace(-0.0, 0.0)
    cells = cells.assign(**{name: table[name].map(io.as_text_cell) for name in TEXT})
    cells.to_csv(path, index=False, lineterminator="\n")


@dataclass
class _Ledger:
    total: int
    progress: Callable[[float, int], None]
    notify: Callable[[str], None]
    tables: dict[str, Rows] = field(default_factory=dict)

    def collect(self, outcome: Outcome) -> None:
        result, rows = outcome
        warnings = BETWEEN_WARNINGS.join(result.warnings)
        text = dict(zip(TEXT, (result.record, result.status, result.reason, warnings), strict=True))
        self.tables[result.record] = [text | row for row in rows or [{}]]
        if result.status != "ok":
            self.notify(result.complaint)
        elif warnings:
            self.notify(f"warning: {result.record}: {' '.join(result.warnings)}")

    def tick(self, in_hand: float) -> None:
        self.progress(len(self.tables) + in_hand, self.total)


def _measure_record(task: Task, watch: Watcher = lambda fraction: None, threads: int = 1) -> Steps[Outcome]:
    try:
        model = models.load_model(task.model_file)
        record = screened(io.read(task.path, lead=task.lead, fs=task.fs), model, task.time_scale)
        first_half = watched(record, lambda fraction: watch(fraction / 2))
        second_half = watched(record, lambda fraction: watch((1 + fraction) / 2))
        beats = yield from label_in_steps(first_half, model, None, task.time_scale, threads)
        check_heartbeats(task.path, record, beats, task.lead)
        rows = list(measured_rows(second_half, beats, task.period_s))
    except Exception as error:
        return _give_up(task, *failure_of(error, task.path))
    return Result(task.name, "ok", warnings=list(beats.warnings)), rows


def _give_up(task: Task, reason: str, status: Status = "failed") -> Outcome:
    return Result(task.name, status, " ".join(reason.splitlines())), []
