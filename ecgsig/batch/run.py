"""Label files and folders into an output folder."""

import logging
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ecgsig import io, models
from ecgsig.batch import folder
from ecgsig.batch.files import annotation_files, remove_partials
from ecgsig.batch.manifest import Manifest
from ecgsig.batch.moving import move_results
from ecgsig.batch.naming import Placement, place
from ecgsig.batch.request import Options, Outcome, Task
from ecgsig.batch.result import Result, Status
from ecgsig.batch.resuming import by_bytes
from ecgsig.batch.review import find_owners, keep_corrections
from ecgsig.batch.tables import SUMMARY_COLUMNS, summary_row
from ecgsig.errors import EcgsigError, InputError, ReadError
from ecgsig.io.output import sha256
from ecgsig.labelling.time_scale import check_time_scale
from ecgsig.paths import PathLike, Paths, as_path, as_paths
from ecgsig.record import MAX_FS, MIN_FS
from ecgsig.sample import SAMPLE
from ecgsig.scoring.splits import select

if TYPE_CHECKING:
    import pandas as pd

    from ecgsig.review.saved import SavedFile

LOG = logging.getLogger("ecgsig")
UNFINISHED = "the run stopped before this record; run the same command to finish"


@dataclass(frozen=True)
class Run:
    """What one call of `label_folder` did. The summary in `output` also holds the records of earlier calls.

    Attributes
    ----------
    output
        The folder that was written.
    results
        One for each record asked for, in order of name.
    reused
        How many of them were up to date already.

    Examples
    --------
    >>> import ecgsig
    >>> run = ecgsig.label_folder(ecgsig.SAMPLE, "out")
    >>> run.to_frame()[["record", "status"]]
       record status
    0  sample     ok
    """

    output: Path
    results: tuple[Result, ...] = field(repr=False)
    reused: int

    @property
    def counts(self) -> Counter[Status]:
        """How many records are ``ok``, ``skipped`` and ``failed``."""
        return Counter(result.status for result in self.results)

    @property
    def succeeded(self) -> bool:
        """A record was labelled and none failed."""
        return self.counts["ok"] > 0 and self.counts["failed"] == 0

    def to_frame(self) -> "pd.DataFrame":
        """The columns of ``summary.csv``."""
        import pandas as pd

        return pd.DataFrame(map(summary_row, self.results), columns=SUMMARY_COLUMNS)


def label_folder(
    paths: Paths,
    output: PathLike,
    *,
    records: str | Iterable[str] | None = None,
    lead: str | None = None,
    fs: float | None = None,
    model: PathLike | None = None,
    at: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    corrections: Paths = (),
    report: bool = False,
    force: bool = False,
    clock: bool = False,
    pause: float | None = None,
    time_scale: float | None = None,
    full_disclosure: bool = False,
    progress: Callable[[float, int], None] = lambda done, total: None,
    notify: Callable[[str], None] = LOG.warning,
) -> Run:
    """Label recordings and write their outputs, as ``ecgsig label`` does.

    A record that cannot be labelled gets a ``failed`` result, and the others carry on. From 200 records up
    the work goes to other processes, for which your script needs no ``__main__`` guard.

    Parameters
    ----------
    paths
        Files, WFDB record names or folders.
    output
        The folder to write to. Records that are up to date there are not labelled again.
    records
        Only these names, or a set such as ``"ds2"``.
    lead, fs
        As for `read`.
    model
        A model file. The shipped model by default.
    at
        An annotator, whose beat positions are classified in place of detected ones.
    jobs
        Records at a time. By default, one for each core.
    scheduler
        The address of a Dask cluster to run on.
    corrections
        Files saved by a report page, or folders of them, to apply and keep.
    report, full_disclosure
        Whether to write pages for review, and with them all the signal of a long recording.
    force
        Whether to redo records that are up to date.
    clock
        Whether to add the time of day, where a file states its start.
    pause
        An RR interval over this many seconds is a pause. By default 2, divided by the time scale.
    time_scale
        As for `label`.
    progress
        Called with the number of records done, which includes fractions of long ones, and the total.
    notify
        Called with one line for each record that fails or is skipped, and for other things worth knowing.

    Returns
    -------
    Run
        Each record's result. Check ``succeeded``.

    Examples
    --------
    >>> import ecgsig
    >>> run = ecgsig.label_folder(ecgsig.SAMPLE.parent, "out")
    >>> run.succeeded
    True
    """
    check_options(fs=fs, jobs=jobs, at=at, pause=pause)
    check_time_scale(time_scale)
    report = report or full_disclosure
    output, model_file = as_path(output), None if model is None else as_path(model)
    sources, absent = find_sources(paths, records)
    given = [file for path in as_paths(corrections) for file in _saved_files(path, notify)]
    digest = _model_digest(model_file)
    options = Options(
        output,
        model_file,
        digest,
        lead if lead is None or isinstance(lead, str) else ",".join(lead),
        None if fs is None else float(fs),
        at,
        report,
        force,
        bool(clock),
        None if pause is None else float(pause),
        None if time_scale is None else float(time_scale),
        bool(full_disclosure),
    )

    with ExitStack() as stack:
        if scheduler is not None:
            from ecgsig.batch import cluster

            client = stack.enter_context(cluster.connect(scheduler))
        stack.enter_context(folder.locked(output, notify))
        manifest = Manifest(output)
        placements, missing = _plan(sources, absent, manifest, notify)
        folder.protect_inputs(output, (x.name for x in placements), _inputs(sources, at))
        folder.protect_strangers(output, manifest, report=report)
        owned = find_owners(given, placements, manifest.results, options, notify)
        move_results(placements, manifest, notify)
        reviewed = keep_corrections(output, manifest.results, owned, notify)
        tasks = [
            Task(
                x.source.path,
                x.name,
                x.origin,
                manifest.results.get(x.name),
                options,
                reviewed,
                x.source.parts,
            )
            for x in placements
        ]
        if digest not in manifest.models:
            manifest.add_model(digest, models.load_model(model_file).seen_records)
        manifest.add_request(task.name for task in tasks)

        ledger = _Ledger(manifest, len(tasks) + len(missing), progress, notify)
        try:
            for result in missing:
                ledger.collect_missing(result)
            if scheduler is None:
                _run_here(tasks, ledger, jobs)
            else:
                cluster.run_on_cluster(client, tasks, ledger, notify)
        except BaseException:
            with suppress(EcgsigError, OSError):  # The first error is the one to tell.
                _close(ledger, tasks, options)
            raise
        _close(ledger, tasks, options)
    return Run(output, tuple(sorted(ledger.results, key=lambda result: result.record)), ledger.reused)


@dataclass
class _Ledger:
    """Records each outcome as it arrives."""

    manifest: Manifest
    total: int
    progress: Callable[[float, int], None]
    notify: Callable[[str], None]
    results: list[Result] = field(default_factory=list)
    reused: int = 0

    def collect(self, outcome: Outcome) -> None:
        self.manifest.add_result(outcome.result)
        self.reused += outcome.reused
        self._tell(outcome.result)
        for note in outcome.notes:
            self.notify(note)

    def collect_missing(self, result: Result) -> None:
        """A mistyped name gets a row, but not one that a real recording has."""
        if result.record not in self.manifest.results:
            self.manifest.add_result(result)
        self._tell(result)

    def tick(self, in_hand: float) -> None:
        self.progress(len(self.results) + in_hand, self.total)

    def _tell(self, result: Result) -> None:
        self.results.append(result)
        if result.status != "ok":
            self.notify(result.complaint)


def _run_here(tasks: Sequence[Task], ledger: _Ledger, jobs: int | None) -> None:
    """The labeller takes as long to load as thousands of records to check, so one has to need it."""
    left = []
    for task in tasks:
        if outcome := by_bytes(task):
            ledger.collect(outcome)
            ledger.tick(0)
        else:
            left.append(task)
    if left:
        from ecgsig.batch.workers import run_locally

        run_locally(left, ledger, jobs=jobs)


def _model_digest(file: Path | None) -> str:
    """A user's model is opened at once, so that a wrong file stops the run before anything is written."""
    return (file is None and sha256(SAMPLE.with_name("default.model"))) or models.load_model(file).digest


def _saved_files(path: Path, notify: Callable[[str], None]) -> "list[SavedFile]":
    from ecgsig.review.saved import saved_files

    return saved_files(path, notify)


def check_options(
    *, fs: float | None, jobs: int | None, at: str | None = None, pause: float | None = None
) -> None:
    if pause is not None and not 0 < pause < math.inf:
        raise InputError(f"--pause must be a number of seconds above 0, not {pause:g}")
    if fs is not None and not MIN_FS <= fs <= MAX_FS:
        raise InputError(f"--fs must be from {MIN_FS:g} to {MAX_FS:g} Hz, not {fs:g}")
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}; leave it out to use every core")
    if at is not None and (not at or Path(at).name != at):
        raise InputError(f"--at takes an annotation file's extension, such as atr, not {at!r}")


def find_sources(given: Paths, records: str | Iterable[str] | None) -> tuple[list[io.Source], list[Result]]:
    """The recordings to label, and a failure for each of `records` that is not among them."""
    paths = as_paths(given)
    sources, absent = select(io.find(paths), records)
    where = ", ".join(map(str, paths[:3])) + (" and the rest" if len(paths) > 3 else "")
    if not sources and not absent:
        raise ReadError(f"found no recording in {where}; docs/inputs.md lists the formats")
    return sources, [
        Result(name, "failed", f"no record {name} in {where}; check --records") for name in absent
    ]


def _plan(
    sources: Sequence[io.Source], absent: Sequence[Result], manifest: Manifest, notify: Callable[[str], None]
) -> tuple[list[Placement], list[Result]]:
    if manifest.damaged_lines:
        notify(f"{manifest.path} has {manifest.damaged_lines} damaged lines; their records count as not done")
    placements, missing = [], list(absent)
    for placement in place(sources, manifest.results):
        source, name = placement.source, placement.name
        if name != source.name and name not in manifest.results:
            if not os.path.lexists(source.path):
                missing.append(Result(source.name, "failed", f"{source.path}: no such file or WFDB record"))
                continue
            output = manifest.path.parent
            notify(f"{output} holds another recording named {source.name}, so {source.path} is {name}")
        placements.append(placement)
    return placements, missing


def _inputs(sources: Sequence[io.Source], at: str | None) -> Iterable[Path]:
    for source in sources:
        yield source.path
        if at is not None:
            yield from annotation_files(source.path, at)


def _close(ledger: _Ledger, tasks: Sequence[Task], options: Options) -> None:
    """Bring the summary up to date. After an interruption it shows which records are still to do."""
    remove_partials(
        {options.output / name for name in {"", *(task.name.rpartition("/")[0] for task in tasks)}}
    )
    rows, reached = dict(ledger.manifest.results), {result.record for result in ledger.results}
    for task in tasks:
        # The manifest hears of a result first, and an interruption may come before the ledger does.
        finished = task.name in reached or rows.get(task.name) != task.previous
        if not finished and not (task.previous and task.files.is_intact()):
            rows[task.name] = Result(task.name, "failed", UNFINISHED)
    results = [rows[name] for name in sorted(rows)]
    folder.write_overview(options.output, ledger.manifest, results, ledger.notify, report=options.report)
    ledger.manifest.compact()
