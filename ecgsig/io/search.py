"""Find the recordings among files and folders, and give each an output name of its own."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import TypeVar

from ecgsig.io.formats import (
    FORMATS,
    TEXT,
    Format,
    could_be_recording,
    format_of,
    is_recording,
    main_file,
    record_name,
)
from ecgsig.paths import Paths, as_path, as_paths


@dataclass(frozen=True)
class Source:
    """A recording's main file, a relative name for its outputs, such as ``ward/100``, and its other files."""

    path: Path
    name: str
    parts: tuple[Path, ...] = field(default=(), kw_only=True, repr=False, compare=False)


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
    found: dict[tuple[str, str], Source] = {}
    resolve = cache(os.path.realpath)

    def identity(path: Path) -> tuple[str, str]:
        # Only the folder is resolved: git-annex links equal files of different records together.
        folder, name = os.path.split(path)
        return resolve(folder), name

    for path in as_paths(paths):
        for source in _walk(path) if os.path.isdir(path) else [_named(path)]:  # noqa: PTH112
            found.setdefault(identity(source.path), source)
    names = {source.path.name for source in found.values()}
    for source in list(found.values()):
        for part in source.parts:
            if part.name in names:
                found.pop(identity(part), None)
        if (whole := _format(source.path).whole(source.path)) and identity(whole) in found:
            found.pop(identity(source.path), None)
    return with_unique_names(list(found.values()))


def _format(path: Path) -> Format:
    return format_of(path) or TEXT


def _named(path: Path) -> Source:
    file = main_file(path)
    return _source(file, record_name(file))


def _source(path: Path, name: str) -> Source:
    return Source(path, name, parts=tuple(_format(path).parts(path)))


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
        here, above = as_path(name), "".join(f"{part}/" for part in folder.relative_to(root).parts)
        for path in (here / file for file in sorted({*files, *lost}) if could_be_recording(file)):
            if is_recording(path):
                yield _source(path, above + record_name(path))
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
        folders = [Path(os.path.realpath(sources[i].path.parent)).parts[1:] for i in group]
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
    return [x if x.name == name else replace(x, name=name) for x, name in zip(sources, names, strict=True)]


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
