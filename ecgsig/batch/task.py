"""Label one record into an output folder. Threads, processes and cluster workers all run this."""

import errno
import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ecgsig import __version__, io, models
from ecgsig.arrays import Floats, Positions
from ecgsig.batch.files import ANNOTATIONS, BEAT_TABLE, EVENTS, HOURS, PAGE, REPORT, Writer
from ecgsig.batch.folder import INDEX
from ecgsig.batch.request import Outcome, Task
from ecgsig.batch.result import Result, Status
from ecgsig.batch.resuming import by_samples, hash_inputs
from ecgsig.batch.tables import START_OF_DAY, clock_times, write_table
from ecgsig.errors import EcgsigError, InputError, ModelError, NoEcgError
from ecgsig.labelling.heartbeats import check_heartbeats
from ecgsig.labelling.pipeline import label
from ecgsig.models.model import Model
from ecgsig.record import Record
from ecgsig.review.corrections import Corrections
from ecgsig.rhythm.summary import summary_of
from ecgsig.rhythm.tables import event_columns, hourly_columns
from ecgsig.rhythm.time_of_day import clock_changes, seconds_of_day, times_of_day_s
from ecgsig.rhythm.timeline import Timeline

Watcher = Callable[[float], None]
"""Told which fraction of a record has been labelled. It may raise `Cancelled`."""


class Cancelled(BaseException):
    """The run is over, so a record in hand is dropped rather than reported as failed."""


def label_record(task: Task, watch: Watcher | None = None, threads: int = 1) -> Outcome:
    """Whatever is wrong with the record becomes its result. What would fail every record is raised."""
    options = task.options
    try:
        model = models.load_model(options.model_file)
        if (model.digest, __version__) != (options.model, options.release):
            raise ModelError(
                f"a worker has another model or release than this run's, {options.release}; match them"
            )
        inputs = hash_inputs(task)  # First, so that a file that changes meanwhile does not match it later.
        record = io.read(task.path, lead=options.lead, fs=options.fs)
        return _label(task, record, inputs, model, watch or (lambda fraction: None), threads)
    except Exception as error:
        return give_up(task, *failure_of(error, task.path))


def failure_of(error: Exception, path: Path) -> tuple[str, Status]:
    """The reason and the status of the record that met an error. One that would fail them all is raised."""
    if isinstance(error, ModelError):
        raise error
    if isinstance(error, EcgsigError):
        if getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise io.WriteError(f"{error}; make room, then run the same command to finish") from None
        return str(error), "skipped" if isinstance(error, NoEcgError) else "failed"
    if isinstance(error, OSError):
        return f"{error.filename or path}: {error.strerror or error}", "failed"
    if isinstance(error, MemoryError):
        return f"{path}: out of memory; try fewer --jobs", "failed"
    return f"{path}: a fault in ecgsig, please report it: {error!r}", "failed"


def give_up(task: Task, reason: str, status: Status = "failed") -> Outcome:
    """The outcome of a record that has no labels. Any from an earlier run stop looking current."""
    outputs = task.files.retire()
    # The signal is remembered so that its name, and its corrections, do not pass to a namesake.
    before = task.previous or Result(task.name, status)
    reason = " ".join(reason.splitlines())
    return Outcome(
        Result(task.name, status, reason, task.origin, before.signal, options=before.options, outputs=outputs)
    )


def _label(task: Task, record: Record, inputs: str, model: Model, watch: Watcher, threads: int) -> Outcome:
    options, files = task.options, task.files
    positions = None if options.at is None else io.beats_within(record, task.path, options.at).samples
    labelled = partial(label, model=model, at=positions, time_scale=options.time_scale, threads=threads)
    if task.previous is None or options.force:  # Nothing can be reused, so one reading serves both.
        passing = io.Fingerprinter(watched(record, watch))
        automatic = labelled(replace(record, source=passing))
        signal = passing.finish()
    else:
        automatic, signal = None, io.fingerprint(watched(record, lambda fraction: watch(0)))
    corrections = _kept_corrections(task, signal)
    provenance = partial(_provenance, task, record, inputs, signal, positions, corrections)
    if automatic is None:
        assert task.previous is not None
        scale = task.previous.time_scale
        if done := by_samples(task, provenance(scale), _signal_files(task, record, scale)):
            return done
        automatic = labelled(watched(record, watch))
    check_heartbeats(task.path, record, automatic, options.lead)
    scale = automatic.time_scale
    result, settings = provenance(scale), options.settings(scale)
    signal_files = _signal_files(task, record, scale)

    beats = automatic if corrections is None else corrections.apply(automatic, record)
    timeline = Timeline(beats, settings)
    of_day_s = partial(times_of_day_s, record.start) if options.clock else None
    tables = {BEAT_TABLE: timeline.columns, EVENTS: event_columns(timeline), HOURS: hourly_columns(timeline)}
    writers: dict[str, Writer] = {
        **{suffix: partial(write_table, columns=x, of_day_s=of_day_s) for suffix, x in tables.items()},
        ANNOTATIONS: partial(io.write_annotations, beats=beats),
        **signal_files,
    }
    if options.report or files.has_page:
        from ecgsig.report.page import write_page_alone

        index = options.output / INDEX
        writers[PAGE] = lambda path: write_page_alone(
            path,
            record,
            automatic,
            corrections=corrections,
            name=task.name,
            index=index,
            settings=settings,
            clock=options.clock,
            signal_files=len(signal_files),
        )
    figures = dict(vars(summary_of(timeline)))
    warnings = list(figures.pop("warnings"))
    notes: list[str] = []
    if options.clock and record.start is None:
        notes.append(f"{task.path} states no start time, so its clock is empty")
    elif of_day_s and record.start is not None:
        figures[START_OF_DAY] = seconds_of_day(record.start)
        figures |= {name: float(of_day_s(x)) for name, x in clock_times(figures).items() if x}
    outputs = files.replace(writers, notes.append)
    return Outcome(replace(result, outputs=outputs, figures=figures, warnings=warnings), notes=tuple(notes))


def _signal_files(task: Task, record: Record, time_scale: float) -> dict[str, Writer]:
    if not (task.options.full_disclosure or task.files.has_signal_files):
        return {}
    from ecgsig.report.disclosure import signal_writers

    return {REPORT + suffix: x for suffix, x in signal_writers(record, time_scale).items()}


def _provenance(
    task: Task,
    record: Record,
    inputs: str,
    signal: str,
    positions: Positions | None,
    corrections: Corrections | None,
    time_scale: float,
) -> Result:
    """Everything that the labels depend on."""
    options = task.options
    given = {"lead": options.lead, "fs": options.fs, "at": options.at, "pause": options.pause}
    given["time_scale"] = options.time_scale
    if options.time_scale is None and time_scale != 1:
        given["found_time_scale"] = time_scale
    if options.clock:
        given["clock"] = "" if record.start is None else seconds_of_day(record.start)
        given["clock_changes"] = (
            json.dumps(x) if (x := clock_changes(record.start, record.duration_s)) else None
        )
    if positions is not None:
        given["positions"] = hashlib.sha256(positions.astype("<i8").data).hexdigest()
    if corrections is not None:
        given["corrections"] = hashlib.sha256(json.dumps(corrections.to_document()).encode()).hexdigest()
    return Result(
        task.name,
        "ok",
        origin=task.origin,
        signal=signal,
        model=options.model,
        release=options.release,
        options={key: value for key, value in given.items() if value is not None},
        leads=list(record.leads),
        fs=float(record.fs),
        inputs=inputs,
    )


def _kept_corrections(task: Task, signal: str) -> Corrections | None:
    path = Path(task.corrections_file(signal))
    if not path.exists():
        return None
    corrections = Corrections.load(path)
    if corrections.fingerprint != signal:
        raise InputError(
            f"{path} holds corrections made on other samples; restore the recording and the --lead and --fs "
            "that were reviewed, label it under its new name and run again, or move that file away"
        )
    return corrections


def watched(record: Record, watch: Watcher) -> Record:
    furthest = 0

    def source(start: int, stop: int) -> Floats:
        nonlocal furthest
        furthest = max(furthest, start)
        watch(furthest / record.length)
        return record.source(start, stop)

    return replace(record, source=source)
