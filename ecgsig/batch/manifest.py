"""The record of what produced each result in an output folder.

It is a journal of JSON lines. A result is appended as soon as it exists, so a killed run loses nothing and
the cost per record does not grow. A later line replaces an earlier one about the same thing.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from ecgsig import io
from ecgsig.batch.result import Result, Status
from ecgsig.errors import ReadError
from ecgsig.paths import PathLike, as_path

MANIFEST = "manifest.jsonl"
FORMAT = "ecgsig-manifest"
VERSION = 1

_FIELDS = frozenset(field.name for field in fields(Result))
_NUMBER_TYPES = {int, float, bool, type(None)}
_TYPES = {key: type(value) for key, value in vars(Result("", "ok")).items() if key != "fs"}


class Manifest:
    """What produced the results in an output folder. Only the holder of the folder's lock may change it.

    Parameters
    ----------
    folder
        The output folder. If it has no manifest, this one is empty.

    Attributes
    ----------
    results
        By record name.
    models
        Each model's training records (name to fingerprint), by the model's digest.
    files
        The SHA-256 of the summary and of the index page, as last written.
    waiting
        The records that were asked for and have no result yet. ``None`` if the manifest does not say.
    damaged_lines
        How many lines could not be understood. What they described is labelled again when next asked for.

    Examples
    --------
    >>> import ecgsig
    >>> from ecgsig.batch import Manifest
    >>> run = ecgsig.label_folder(ecgsig.SAMPLE, "out")
    >>> Manifest("out").results["sample"].status
    'ok'
    """

    def __init__(self, folder: PathLike) -> None:
        self.path = as_path(folder) / MANIFEST
        self.results: dict[str, Result] = {}
        self.models: dict[str, dict[str, str]] = {}
        self.files: dict[str, str] = {}
        self.waiting: set[str] | None = None
        self.damaged_lines = 0
        self._appendable = self._is_compact = False
        if self.path.exists():
            self._load()

    def add_result(self, result: Result) -> None:
        if (known := self.results.get(result.record)) is not result and known != result:
            self._append(_result_line(result))

    def add_request(self, names: Iterable[str]) -> None:
        waiting = {*(self.waiting or ()), *names} - self.results.keys()
        if waiting != self.waiting:
            self._append(_waiting_line(waiting))

    def add_model(self, digest: str, training_records: Mapping[str, str]) -> None:
        if digest not in self.models:
            self._append(_model_line(digest, training_records))

    def add_file(self, name: str, sha256: str) -> None:
        if self.files.get(name) != sha256:
            self._append(_file_line(name, sha256))

    def compact(self) -> None:
        """Drop the lines that later ones have replaced, and sort the rest, whichever worker was first."""
        if not self._is_compact:
            with io.atomic(self.path) as partial, partial.open("w", encoding="ascii") as file:
                file.writelines(json.dumps(line) + "\n" for line in self._current_lines())
        self._appendable = True

    def remove_result(self, name: str) -> None:
        """It leaves the file at the next `compact`."""
        self._is_compact = False
        del self.results[name]

    def _load(self) -> None:
        with self.path.open("rb") as file:
            self._check_header(last := file.readline(1000))
            count = 0
            for count, last in enumerate(file, 1):  # noqa: B007
                try:
                    self._take(json.loads(last))
                except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
                    self.damaged_lines += last.endswith(b"\n")  # A last line cut short by a kill is expected.
        self._appendable = last.endswith(b"\n")
        needed = len(self.models) + len(self.results) + len(self.files) + (self.waiting is not None)
        self._is_compact = self._appendable and count == needed and list(self.results) == sorted(self.results)

    def _check_header(self, line: bytes) -> None:
        try:
            header = json.loads(line)
            ours, later = header["format"] == FORMAT, header["version"] > VERSION
        except (ValueError, KeyError, TypeError, RecursionError):
            ours = later = False
        if not ours:
            raise ReadError(f"{self.path} is damaged or is not ecgsig's manifest; move it out of the folder")
        if later:
            raise ReadError(f"{self.path} was written by a later release; upgrade ecgsig")

    def _take(self, line: dict[str, Any]) -> None:
        match line["kind"]:
            case "result":
                result = _checked(Result(**{key: line[key] for key in _FIELDS.intersection(line)}))
                self.results[result.record] = result
                if self.waiting:
                    self.waiting.discard(result.record)
            case "waiting":
                self.waiting = set(map(str, line["records"]))
            case "model":
                self.models[line["digest"]] = dict(line["training_records"])
            case "file":
                self.files[line["name"]] = line["sha256"]

    def _append(self, line: dict[str, Any]) -> None:
        if not self._appendable:
            self.compact()
        self._appendable = self._is_compact = False  # Until the line is known to be whole.
        self._take(line)  # First, or a compaction after Ctrl-C could drop a line that reached the file.
        try:
            with self.path.open("a", encoding="ascii") as file:
                file.write(json.dumps(line) + "\n")
        except OSError as error:
            raise io.WriteError(f"cannot write {self.path}: {error.strerror}") from error
        self._appendable = True

    def _current_lines(self) -> Iterator[dict[str, Any]]:
        yield {"format": FORMAT, "version": VERSION}
        yield from (_model_line(*item) for item in self.models.items())
        yield from (_result_line(self.results[name]) for name in sorted(self.results))
        if self.waiting is not None:
            yield _waiting_line(self.waiting)
        yield from (_file_line(*item) for item in self.files.items())


def _result_line(result: Result) -> dict[str, Any]:
    return {
        "kind": "result",
        **{key: x for key, x in vars(result).items() if x or key not in ("warnings", "inputs")},
    }


def _waiting_line(names: set[str]) -> dict[str, Any]:
    return {"kind": "waiting", "records": sorted(names)}


def _model_line(digest: str, training_records: Mapping[str, str]) -> dict[str, Any]:
    return {"kind": "model", "digest": digest, "training_records": dict(training_records)}


def _file_line(name: str, sha256: str) -> dict[str, Any]:
    return {"kind": "file", "name": name, "sha256": sha256}


def _checked(result: Result) -> Result:
    numbers = (result.fs, *dict(result.figures).values())
    if (
        result.status not in get_args(Status)
        or any(type(getattr(result, key)) is not kind for key, kind in _TYPES.items())
        or not _NUMBER_TYPES.issuperset(map(type, numbers))
        or not sum(map(abs, filter(None, numbers))) < 1e300
        or not all(isinstance(text, str) for text in (*result.leads, *result.warnings))
        or os.path.isabs(result.record)  # noqa: PTH117
        or (".." in result.record and ".." in Path(result.record).parts)
        or any("/" in suffix or "\\" in suffix for suffix in result.outputs)
    ):
        raise ValueError("not a result")
    return result
