"""Measure the heart-rate variability of files and folders into one table."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ecgsig import io, models
from ecgsig.batch.beat_sources import BeatSource, find_beat_sources
from ecgsig.batch.result import Result
from ecgsig.batch.row_tables import TEXT, Ledger, Outcome, Rows, give_up
from ecgsig.batch.run import check_options
from ecgsig.batch.task import Watcher, failure_of, watched
from ecgsig.batch.workers import Work, run_tasks
from ecgsig.beats import Beats
from ecgsig.errors import InputError
from ecgsig.io.formats import record_name
from ecgsig.io.text.epochs import Epoch, read_epochs
from ecgsig.io.text.rr_column import read_intervals
from ecgsig.labelling.heartbeats import check_heartbeats
from ecgsig.labelling.pipeline import label
from ecgsig.labelling.time_scale import check_time_scale
from ecgsig.paths import PathLike, Paths, as_path, as_paths
from ecgsig.review.corrections import Corrections
from ecgsig.review.kept import KEPT_CORRECTIONS
from ecgsig.review.saved import SavedFile, merge_saved, saved_files
from ecgsig.scoring.splits import select
from ecgsig.variability.table import COLUMNS, check_window, hrv_rows

if TYPE_CHECKING:
    import pandas as pd

LOG = logging.getLogger("ecgsig")


@dataclass(frozen=True)
class Options:
    window_s: float | None
    model_file: Path | None
    lead: str | None
    fs: float | None
    time_scale: float | None
    plots: Path | None
    corrections: Mapping[str, Corrections]


@dataclass(frozen=True)
class Task:
    path: Path
    name: str
    source: BeatSource
    epochs: Sequence[Epoch] | None
    options: Options


def hrv_folder(
    paths: Paths,
    *,
    window_s: float | None = 300,
    epochs: PathLike | None = None,
    at: str | None = None,
    corrections: Paths = (),
    plots: PathLike | None = None,
    records: str | Iterable[str] | None = None,
    lead: str | None = None,
    fs: float | None = None,
    model: PathLike | None = None,
    time_scale: float | None = None,
    jobs: int | None = None,
    progress: Callable[[float, int], None] = lambda done, total: None,
    notify: Callable[[str], None] = LOG.warning,
) -> "pd.DataFrame":
    """Measure the heart-rate variability of many recordings, as ``ecgsig hrv`` does.

    A record that cannot be measured gets a ``failed`` or ``skipped`` row, and the others carry on.

    Parameters
    ----------
    paths
        Recordings, annotation files, columns of RR intervals, or folders of them.
    window_s
        As for `hrv`.
    epochs
        A table with the columns ``record``, ``start_s`` and ``stop_s``. Its others are copied.
    at
        An annotator, whose beats, classes and rhythms are used in place of ecgsig's. It needs no signal.
    corrections
        Files that report pages saved, or folders of them, such as the output folder that keeps them.
    plots
        A folder in which to save each record's `ecgsig.report.plot_hrv`.
    records, lead, fs, model, time_scale, jobs, progress, notify
        As for `label_folder`.

    Returns
    -------
    pandas.DataFrame
        A row for each window or epoch, in order of name.

    Examples
    --------
    >>> import ecgsig
    >>> ecgsig.hrv_folder(ecgsig.SAMPLE, window_s=100)[["record", "start_s", "stop_s"]].tail(1)
       record  start_s  stop_s
    2  sample    200.0   300.0
    """
    check_options(fs=fs, jobs=jobs, at=at)
    check_window(window_s)
    check_time_scale(time_scale)
    saved = _saved(as_paths(corrections), notify)
    if saved and at is not None:
        raise InputError("corrections apply to ecgsig's own labels, so they cannot be used with --at")
    sources, absent = select(find_beat_sources(paths, at, fs), records)
    table = [] if epochs is None else read_epochs(as_path(epochs))
    by_record = _by_record(table, [x.name for x in sources])
    if epochs is not None:
        absent += [name for name in by_record.keys() - {x.name for x in sources} if records is None]
        sources = [x for x in sources if x.name in by_record]
    merged = {signal: merge_saved(None, files, notify) for signal, files in saved.items()}
    model_file, folder = (None if x is None else as_path(x) for x in (model, plots))
    options = Options(window_s, model_file, lead, fs, time_scale, folder, merged)
    tasks = [Task(x.path, x.name, x, by_record.get(x.name), options) for x in sources]

    ledger = _Ledger(len(tasks) + len(absent), progress, notify)
    for name in absent:
        ledger.collect((Result(name, "failed", f"no record {name} is among those given"), []))
    run_tasks(Work(_measure_record, give_up, model_file), tasks, ledger, jobs=jobs)
    for file in (x for signal, files in saved.items() if signal not in ledger.reviewed for x in files):
        message = f"{file.path} was made for another recording than any given here, or another --lead or --fs"
        if file.named:
            raise InputError(message)
        notify(f"Not applied: {message}")
    return ledger.frame(COLUMNS).astype({"nn_intervals": "Int64", "turbulence_beats": "Int64"})


class _Ledger(Ledger):
    reviewed: frozenset[str] = frozenset()

    def collect(self, outcome: Outcome) -> None:
        self.reviewed |= {outcome[0].signal}
        super().collect(outcome)


def _saved(paths: Sequence[Path], notify: Callable[[str], None]) -> dict[str, list[SavedFile]]:
    """By fingerprint. An output folder keeps them in the sub-folders of their records too."""
    saved = defaultdict(list)
    for path in paths:
        below = {x.parent for x in path.rglob(f"*{KEPT_CORRECTIONS}")} - {path}
        files = [x for each in sorted(below) for x in saved_files(each, notify)]
        for file in (*files, *saved_files(path, (lambda message: None) if files else notify)):
            saved[file.corrections.fingerprint].append(file)
    return saved


def _by_record(epochs: Sequence[Epoch], names: Sequence[str]) -> dict[str, list[Epoch]]:
    """A record may be named with its extension, or without its folder if no other is called so."""
    known, by_record = set(names), defaultdict(list)
    for epoch in epochs:
        if taken := {*TEXT, *COLUMNS} & epoch.about.keys():
            raise InputError(f"the table of epochs has a column {min(taken)}, as the result does; rename it")
        bare = record_name(Path(epoch.record))
        alike = (
            [epoch.record] if epoch.record in known else [x for x in names if PurePosixPath(x).name == bare]
        )
        by_record[alike[0] if len(alike) == 1 else epoch.record].append(epoch)
    return by_record


def _measure_record(task: Task, watch: Watcher = lambda fraction: None, threads: int = 1) -> Outcome:
    options, epochs = task.options, task.epochs
    try:
        beats, signal = _beats(task, watch, threads)
        bounds = None if epochs is None else [(x.start_s, x.stop_s) for x in epochs]
        rows: Rows = list(hrv_rows(beats, options.window_s, bounds))
        warnings = list(beats.warnings)
        if epochs is not None:
            rows = [row | epoch.about for row, epoch in zip(rows, epochs, strict=True)]
            if max(x.stop_s for x in epochs) > (end_s := beats.length / beats.fs) + 1:
                warnings.append(f"An epoch ends after the recording, which lasts {end_s:,.0f} s.")
        if options.plots:
            from ecgsig.report.plots.hrv import save_hrv_plot

            save_hrv_plot(beats, options.plots / f"{task.name}.hrv.png")
    except Exception as error:
        return give_up(task, *failure_of(error, task.path))
    return Result(task.name, "ok", signal=signal, warnings=warnings), rows


def _beats(task: Task, watch: Watcher, threads: int) -> tuple[Beats, str]:
    """With the fingerprint of the signal, if there are corrections to look for."""
    options, source = task.options, task.source
    if source.annotator is not None or source.is_intervals:
        beats = (
            read_intervals(task.path)
            if source.is_intervals
            else io.read_beats(task.path, source.annotator, fs=options.fs)
        )
        return replace(beats, time_scale=options.time_scale or 1.0), ""
    record, model = (
        io.read(task.path, lead=options.lead, fs=options.fs),
        models.load_model(options.model_file),
    )
    beats = label(watched(record, watch), model=model, time_scale=options.time_scale, threads=threads)
    check_heartbeats(task.path, record, beats, options.lead)
    signal = io.fingerprint(record) if options.corrections else ""
    return options.corrections[signal].apply(
        beats, record
    ) if signal in options.corrections else beats, signal
