"""Finding the records to train on or to tabulate, and their reference labels."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ecgsig import io
from ecgsig.errors import EcgsigError, InputError, NoEcgError, ReadError
from ecgsig.paths import PathLike, Paths, as_path
from ecgsig.record import Record
from ecgsig.scoring.splits import select

Names = str | Iterable[str] | None
Notify = Callable[[str], object]
LOG = logging.getLogger("ecgsig")


@dataclass(frozen=True)
class Recording:
    """A record with its name among the others, and its main file."""

    name: str
    path: Path
    record: Record

    @property
    def folder(self) -> Path:
        return self.path.absolute().parent

    def reference(self, annotator: str) -> io.Annotations | None:
        """Its annotations, or None if there is no such file. A damaged one is an error."""
        if not (self.path.with_suffix(f".{annotator}").exists() or Path(f"{self.path}.{annotator}").exists()):
            return None
        return io.read_annotations(self.path, annotator, fs=self.record.fs)


def find_recordings(
    paths: Paths, records: Names, *, lead: str | None = None, fs: float | None = None
) -> list[Recording]:
    """All of `each_recording` at once."""
    return list(each_recording(paths, records, lead=lead, fs=fs))


def each_recording(
    paths: Paths,
    records: Names,
    *,
    lead: str | None = None,
    fs: float | None = None,
    failed: Callable[[EcgsigError], None] | None = None,
    progress: Callable[[float, int], None] | None = None,
) -> Iterator[Recording]:
    """The recordings with an ECG that ``paths`` hold, or those of them that ``records`` names.

    They are opened one at a time, as an open record may hold its samples. One that cannot be read is an
    error, unless there is a ``failed`` to tell.
    """
    sources, absent = select(io.find(paths), records)
    if absent:
        raise InputError(f"no record named {', '.join(absent)} is in the folders given")
    found = False
    cause: EcgsigError = ReadError("the folders given hold no readable ECG recording")
    for done, source in enumerate(sources, 1):
        try:
            record = io.read(source.path, lead=lead, fs=fs)
        except NoEcgError:
            pass
        except EcgsigError as error:
            if failed is None:
                raise
            failed(cause := error)
        else:
            found = True
            yield Recording(source.name, source.path, record)
        if progress:
            progress(done, len(sources))
    if not found:
        raise cause


def warn(name: str, warnings: Iterable[str], notify: Notify) -> None:
    """Tell of a record's warnings as ``label`` does."""
    if sentences := " ".join(warnings):
        notify(f"warning: {name}: {sentences}")


def check_output(path: PathLike, inputs: Paths) -> None:
    """Refuse, before any work, to write over a folder or over a file of one of the recordings."""
    target = as_path(path).resolve()
    if target.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    if target.exists() and any(
        x.path.resolve().with_suffix("") == target.with_suffix("") for x in io.find(inputs)
    ):
        raise InputError(f"{path} belongs to one of the recordings; name another file to write")
