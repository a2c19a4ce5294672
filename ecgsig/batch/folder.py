"""The output folder as a whole: its lock, its summary and its index page."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ecgsig import io
from ecgsig.batch.files import OUTPUTS, PAGE, FileSet, Writer
from ecgsig.batch.manifest import MANIFEST, Manifest
from ecgsig.batch.result import Result
from ecgsig.batch.tables import summary_of, write_summary
from ecgsig.errors import InputError
from ecgsig.review.kept import KEPT_CORRECTIONS

SUMMARY = "summary.csv"
INDEX = "index.html"
LOCK = ".ecgsig.lock"


@contextmanager
def locked(output: Path, notify: Callable[[str], None]) -> Iterator[None]:
    """Make the folder and have it alone, after any run that is using it. A killed run holds no lock."""
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file; give a folder for the outputs")
    lock = FileLock(output / LOCK)
    try:
        output.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            notify(f"Waiting for another run that is writing to {output}")
            lock.acquire()
    except OSError as error:
        raise io.WriteError(f"cannot write to {output}: {error.strerror}; choose another folder") from error
    try:
        yield
    finally:
        lock.release()


def protect_inputs(output: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    """Refuse a run in which an output would take the place of an input."""
    by_name: dict[str, list[Path]] = {}
    for path in inputs:
        by_name.setdefault(path.name.casefold(), []).append(path)
    own = (name + suffix for name in names for suffix in (*OUTPUTS, KEPT_CORRECTIONS))
    for name in (SUMMARY, INDEX, MANIFEST, *own):
        namesakes = by_name.get(name.rpartition("/")[2].casefold(), [])
        if namesakes and (target := output / name).exists():
            for path in namesakes:
                if path.exists() and target.samefile(path):
                    raise InputError(f"{path} is an input and would be overwritten; choose another folder")


def protect_strangers(output: Path, manifest: Manifest, *, report: bool) -> None:
    """Refuse to displace somebody else's summary or index page."""
    for name, mark in {SUMMARY: b"record,status,reason,", **({INDEX: b"ecgsig"} if report else {})}.items():
        path = output / name
        if name not in manifest.files and path.exists() and mark not in path.read_bytes():
            raise InputError(f"{path} is not ecgsig's and would be overwritten; choose another folder")


def write_overview(
    output: Path,
    manifest: Manifest,
    results: Sequence[Result],
    notify: Callable[[str], None],
    *,
    report: bool,
) -> None:
    """Write the summary, and the index page if one is wanted or was before."""
    writers: dict[str, Writer] = {SUMMARY: lambda path: write_summary(path, results)}
    if report or INDEX in manifest.files:
        writers[INDEX] = lambda path: _write_index(path, results)
    for name, digest in FileSet(f"{output}{os.sep}", manifest.files).replace(writers, notify).items():
        manifest.add_file(name, digest)


def _write_index(path: Path, results: Sequence[Result]) -> None:
    from ecgsig.report import IndexRow, write_index

    def row(result: Result) -> IndexRow:
        summary = summary_of(result) if result.status == "ok" else None
        page = path.parent / (result.record + PAGE) if PAGE in result.outputs else None
        return IndexRow(result.record, result.status, summary, result.reason, page)

    write_index(path, [row(result) for result in results])
