"""Find the recordings among files and folders, and give each an output name of its own."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import TypeVar

from ecgsig.io.formats import FORMATS, TEXT, Format, format_of, is_recording, main_file, record_name
from ecgsig.paths import Paths, as_path, as_paths


@dataclass(frozen=True)
class Source:
    """A recording's main file, for `read`, and the relative name of its outputs, such as ``ward/100``."""

    path: Path
    name: str


AnySource = TypeVar("AnySource", bound=Source)


def find(paths: Paths) -> list[Source]:
    """The recordings that ``paths`` name or hold, each once, in the order given and then by name.

    Folders are searched recursively. Segments and excerpts of a record that is found too are left out, and so
    are files in a folder that are no recordings. A path that is missing or unreadable is kept, so that
    reading it says why.

    Parameters
    ----------
    paths
        Files, WFDB record names or folders.

    Returns
    -------
    list of Source
        Each has the ``path`` to give to `read`, and the ``name`` that its outputs get.

    Examples
    --------
    >>> import ecgsig
    >>> [source.name for source in ecgsig.io.find(ecgsig.SAMPLE.parent)]
    ['sample']
    """
    found: dict[str, Source] = {}
    for path in as_paths(paths):
        for source in _walk(path) if os.path.isdir(path) else [_named(path)]:  # noqa: PTH112
            found.setdefault(_identity(source.path), source)
    names = {source.path.name for source in found.values()}
    for source in list(found.values()):
        for part in _format(source.path).parts(source.path):
            if part.name in names:  # Resolving a folder is slow, and most parts were never found.
                found.pop(_identity(part), None)
        if (whole := _format(source.path).whole(source.path)) and _identity(whole) in found:
            found.pop(_identity(source.path), None)
    return with_unique_names(list(found.values()))


def _format(path: Path) -> Format:
    return format_of(path) or TEXT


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
        lost = [name for each in FORMATS.values() for name in each.lost(folder, set(files))]
        for path in (as_path(name) / file for file in sorted({*files, *lost}) if not file.startswith(".")):
            if is_recording(path):
                yield Source(path, (folder.relative_to(root) / record_name(path)).as_posix())
    for error in unreadable:
        path = Path(error.filename)
        yield Source(path, path.relative_to(root).as_posix() if path != root else root.resolve().name)


def with_unique_names(sources: list[AnySource]) -> list[AnySource]:
    """Tell namesakes apart by their folders, then by their extensions, and at last by a number."""
    names = [source.name for source in sources]
    for group in _namesakes(names):
        originals = {sources[i].path.parent for i in group if not _format(sources[i].path).is_a_copy}
        for i in group:
            if _format(path := sources[i].path).is_a_copy and path.parent in originals:
                names[i] += _extension(path)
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
            if not _format(path := sources[i].path).part_suffixes and record_name(path) != path.name:
                names[i] += _extension(path)
    taken = set(map(folded, names))
    for group in _namesakes(names):
        for i in group[1:]:
            number = 2
            while folded(f"{names[i]}-{number}") in taken:
                number += 1
            names[i] += f"-{number}"
            taken.add(folded(names[i]))
    return [replace(source, name=name) for source, name in zip(sources, names, strict=True)]


def _extension(path: Path) -> str:
    return path.name.removeprefix(record_name(path))


def _namesakes(names: list[str]) -> list[list[int]]:
    groups = defaultdict(list)
    for i, name in enumerate(names):
        groups[folded(name)].append(i)
    return [group for group in groups.values() if len(group) > 1]


def folded(name: str) -> str:
    """A name as the file systems of macOS and Windows compare it."""
    return unicodedata.normalize("NFC", name).casefold()
