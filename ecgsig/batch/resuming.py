"""Tell whether a record's earlier result still holds. Nothing here needs the model or a kernel."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ecgsig.batch.files import PAGE
from ecgsig.batch.request import Outcome, Task
from ecgsig.batch.result import Result
from ecgsig.batch.tables import has_every_figure
from ecgsig.io import Source
from ecgsig.io.formats import format_of
from ecgsig.io.output import sha256


def hash_inputs(task: Task) -> str:
    """A hash of the options and of every byte that the record is read from. Empty where that is not known."""
    given = task.options
    settings = (given.lead, given.fs, given.clock, given.pause, given.time_scale)
    return _hashed(task.path, task.parts, settings) if given.at is None else ""


def has_bytes_of(source: Source, result: Result) -> bool:
    """Whether the result was made from these very files. If not, it may still be of the same samples."""
    lead, fs, pause, time_scale = map(result.options.get, ("lead", "fs", "pause", "time_scale"))
    settings = (lead, fs, "clock" in result.options, pause, time_scale)
    return bool(result.inputs) and result.inputs == _hashed(source.path, source.parts, settings)


def _hashed(path: Path, parts: tuple[Path, ...], settings: tuple[object, ...]) -> str:
    if (kind := format_of(path)) is None or not kind.is_self_contained:
        return ""
    of_segments = (file for part in parts if part.name.endswith(kind.suffixes) for file in kind.parts(part))
    digests = [sha256(file) for file in (path, *parts, *of_segments)]
    return hashlib.sha256(ascii((settings, digests)).encode()).hexdigest()[:32]


def by_bytes(task: Task) -> Outcome | None:
    """The earlier result, if the input's bytes show that it holds. If they do not, the samples still may."""
    before, options = task.previous, task.options
    if before is None or not before.inputs or options.force:
        return None
    same = (
        (before.status, before.model, before.release) == ("ok", options.model, options.release)
        and not (options.full_disclosure or (PAGE in before.outputs and task.files.has_signal_files))
        and not ("corrections" in before.options or os.path.lexists(task.corrections_file(before.signal)))
        and before.inputs == hash_inputs(task)
    )
    return _if_whole(task, before, ()) if same else None


def by_samples(task: Task, wanted: Result, signal_files: Iterable[str]) -> Outcome | None:
    """The earlier result, if it came from all that the `wanted` one would."""
    assert task.previous is not None
    before = replace(task.previous, inputs=wanted.inputs)
    same = replace(before, origin=task.origin, outputs={}, figures={}, warnings=[]) == wanted
    return _if_whole(task, before, signal_files) if same else None


def _if_whole(task: Task, before: Result, signal_files: Iterable[str]) -> Outcome | None:
    asked_for = {*signal_files, *([PAGE] if task.options.report else [])}
    if asked_for - before.outputs.keys() or not has_every_figure(before) or not task.files.is_intact():
        return None
    has_moved = before.origin != task.origin
    return Outcome(replace(before, origin=task.origin) if has_moved else before, reused=True)
