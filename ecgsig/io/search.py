"""Find the recordings among files and folders, and give each an output name of its own."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ecgsig.errors import ReadError
from ecgsig.io.locating import EDF_SUFFIXES, HEADER, TEXT_SUFFIXES, main_file, record_name
from ecgsig.io.wfdb_header import read_header


@dataclass(frozen=True)
class Source:
    """A recording's main file, for `read`, and the relative name of its outputs, such as ``ward/100``."""

    path: Path
    name: str


def find(paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str]) -> list[Source]:
    """The recordings that ``paths`` name or hold, each once, in the order given and then by name.

    Folders are searched recursively. The segments of a WFDB record are left out, and so is text found in
    a folder that is no recording. A path that is missing or unreadable is kept, so that reading it says why.
    """
    found: dict[str, Source] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        for source in _walk(path) if os.path.isdir(path) else [_named(path)]:  # noqa: PTH112
            found.setdefault(_identity(source.path), source)
    for source in list(found.values()):
        for part in _parts(source.path):
            found.pop(_identity(part), None)
    return _with_unique_names(list(found.values()))


def _named(path: Path) -> Source:
    file = main_file(path)
    return Source(file, record_name(file))


def _identity(path: Path) -> str:
    # Only the folder is resolved: stores such as git-annex link equal files of different records together.
    return os.path.join(os.path.realpath(path.parent), path.name)  # noqa: PTH118


def _walk(root: Path) -> Iterator[Source]:
    visited = set()
    unreadable: list[OSError] = []
    for name, folders, files in os.walk(root, followlinks=True, onerror=unreadable.append):
        folder = Path(name)
        if folder.resolve() in visited:
            folders.clear()
            continue
        visited.add(folder.resolve())
        folders[:] = sorted(child for child in folders if not child.startswith((".", "__MACOSX")))
        for file in sorted({*files, *_lost_headers(folder, set(files))}):
            if not file.startswith(".") and _is_recording(path := folder / file):
                yield Source(path, (folder.relative_to(root) / record_name(path)).as_posix())
    for error in unreadable:
        path = Path(error.filename)
        yield Source(path, path.relative_to(root).as_posix() if path != root else root.resolve().name)


def _lost_headers(folder: Path, files: set[str]) -> list[str]:
    """Headers that ``RECORDS`` and a signal file both call for. A wholly absent record was not wanted."""
    with suppress(OSError):
        if "RECORDS" in files and (folder / "RECORDS").is_file():
            names = (folder / "RECORDS").read_text(encoding="utf-8", errors="replace").split()
            return [name + HEADER for name in names if f"{name}.dat" in files]
    return []


def _is_recording(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in TEXT_SUFFIXES and path.name != "SHA256SUMS.txt" and path.is_file():
        from ecgsig.io.text_columns import is_recording

        return is_recording(path)
    return suffix in (HEADER, *EDF_SUFFIXES)


def _parts(path: Path) -> Iterator[Path]:
    """The files that belong to a WFDB record and are no recordings of their own."""
    if path.suffix.lower() == HEADER:
        with suppress(ReadError, OSError):
            header = read_header(path)
            names = [f"{name}.hea" for name, _ in header.segments] + [s.file for s in header.signals]
            yield from (path.parent / name for name in set(names) if name != path.name)


def _with_unique_names(sources: list[Source]) -> list[Source]:
    """Tell namesakes apart by their folders, then by their extensions, and at last by a number."""
    names = [source.name for source in sources]
    for group in _namesakes(names):
        folders = [Path(_identity(sources[i].path)).parent.parts[1:] for i in group]
        depth = len(PurePosixPath(names[group[0]]).parts) - 1
        while len({parts[max(0, len(parts) - depth) :] for parts in folders}) < len(set(folders)):
            depth += 1
        if len(set(folders)) > 1:
            for i, parts in zip(group, folders, strict=True):
                names[i] = "/".join([*parts[max(0, len(parts) - depth) :], PurePosixPath(names[i]).name])
    for group in _namesakes(names):
        for i in group:
            if (path := sources[i].path).suffix.lower() != HEADER and record_name(path) != path.name:
                names[i] += path.suffix
    taken = set(map(_folded, names))
    for group in _namesakes(names):
        for i in group[1:]:
            number = 2
            while _folded(f"{names[i]}-{number}") in taken:
                number += 1
            names[i] += f"-{number}"
            taken.add(_folded(names[i]))
    return [Source(source.path, name) for source, name in zip(sources, names, strict=True)]


def _namesakes(names: list[str]) -> list[list[int]]:
    groups = defaultdict(list)
    for i, name in enumerate(names):
        groups[_folded(name)].append(i)
    return [group for group in groups.values() if len(group) > 1]


def _folded(name: str) -> str:
    """A name as the file systems of macOS and Windows compare it."""
    return unicodedata.normalize("NFC", name).casefold()
