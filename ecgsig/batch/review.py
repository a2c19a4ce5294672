"""Find the record that a corrections file is for, and keep the corrections beside its outputs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ecgsig.batch.files import KEPT_CORRECTIONS
from ecgsig.batch.naming import signal_of
from ecgsig.batch.result import Result
from ecgsig.batch.task import Task
from ecgsig.errors import InputError
from ecgsig.review.corrections import Corrections


def keep_corrections(given: Mapping[Path, Corrections], tasks: Sequence[Task]) -> None:
    """Add each file's decisions to those kept for its record. If any file is refused, none is kept."""
    merged: dict[Path, Corrections] = {}
    for file, corrections in given.items():
        task = _owner(file, corrections, tasks)
        kept = task.files.path(KEPT_CORRECTIONS)
        if kept not in merged and (earlier := task.corrections_file(corrections.fingerprint)):
            merged[kept] = Corrections.load(earlier)
            if merged[kept].fingerprint != corrections.fingerprint:
                raise InputError(f"{kept} was made on other samples than {file}; move it away to replace it")
        merged[kept] = merged[kept].merge(corrections) if kept in merged else corrections
    for kept, corrections in merged.items():
        corrections.save(kept)


def reviewed_signals(output: Path, results: Mapping[str, Result]) -> dict[str, str]:
    """The name under which each corrected signal is kept, for when it is labelled under a new one."""
    corrected = (result for result in results.values() if "corrections" in result.options)
    return {r.signal: r.record for r in corrected if (output / (r.record + KEPT_CORRECTIONS)).exists()}


def _owner(file: Path, corrections: Corrections, tasks: Sequence[Task]) -> Task:
    """Only the samples decide. The manifest and the name just say which records to read first."""

    def unlikeliness(task: Task) -> tuple[bool, bool, bool]:
        seen = task.previous is not None and task.previous.signal == corrections.fingerprint
        return not seen, task.name != corrections.record, task.path.stem != corrections.record

    for task in sorted(tasks, key=unlikeliness):
        if signal_of(task.path, lead=task.options.lead, fs=task.options.fs) == corrections.fingerprint:
            return task
    raise InputError(
        f"{file} was made for another recording ({corrections.record}) than any given here; "
        "give the one that was reviewed, with the same --lead and --fs"
    )
